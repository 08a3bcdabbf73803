#pragma once

namespace clgemm::detail::kernels {

/// Carries an operand's tiles from global memory, through registers, to local memory. A and B look
/// alike here: p is A's row or B's column, and the local tile is TILE_K lines along p.
inline constexpr const char* gemm_tiles = R"CL(
#define ITEMS (GROUP_M * GROUP_N * GROUP_K)

// Constants only. In global memory a tile is `lines` lines of `length` adjacent elements. The items
// cover it in rounds, `across` of them side by side, each with `vector` elements.
typedef struct {
  int lines, length, across, vector, pitch;
  bool k_fast, aligned;
} Tiling;

#define TILE_LINES(extent, k_fast) ((k_fast) ? (extent) : TILE_K)
#define TILE_LENGTH(extent, k_fast) ((k_fast) ? TILE_K : (extent))
#define ROUNDS(lines, length, across, vector) \
  (CEIL_DIV(lines, ITEMS / (across)) * CEIL_DIV(length, (across) * (vector)))

INLINE int rounds(Tiling t) { return ROUNDS(t.lines, t.length, t.across, t.vector); }

// Places in a tile are (element within the line, line).
INLINE int2 own_place(Tiling t) {
  const uint item = get_local_id(0);
  // Items along k write to the same banks of local memory, so only four of them are neighbours.
  const uint near = t.k_fast && t.across % 4 == 0 ? 4 : t.across, down = ITEMS / t.across;
  const uint place = near == t.across ? item % near : item / near / down * near + item % near;
  return (int2)(place * t.vector, item / near % down);
}

INLINE int2 round_place(Tiling t, int round) {
  const int span = t.across * t.vector, per_line = CEIL_DIV(t.length, span);
  return (int2)(round % per_line * span, round / per_line * (ITEMS / t.across));
}

// Folds to true where the items cover the tile evenly.
INLINE bool in_tile(Tiling t, int2 place) {
  return (t.length % (t.across * t.vector) == 0 || place.x < t.length) &&
         (t.lines % (ITEMS / t.across) == 0 || place.y < t.lines);
}

typedef struct {
  global const input* next;  // this item's first element of the next tile
  long ld;
  int p_left;  // from the tile's first p to the operand's edge
} Stream;

INLINE Stream open_stream(Tiling t, global const input* operand, long offset, long ld, int extent,
                          int p, int k) {
  const int2 place = own_place(t) + (t.k_fast ? (int2)(k, p) : (int2)(p, k));
  const Stream stream = {operand + (offset + place.x + place.y * ld) * PARTS, ld, extent - p};
  return stream;
}

// Starts the loads of the next tile. What lies beyond the operand becomes zero.
INLINE void fetch(Tiling t, input* held, Stream* stream, int k_left) {
  const int2 own = own_place(t);
  const int2 edge = t.k_fast ? (int2)(k_left, stream->p_left) : (int2)(stream->p_left, k_left);
  const int count = t.vector * PARTS;
  if (edge.x >= t.length && edge.y >= t.lines) {
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      if (in_tile(t, own + step))
        read_input(held + round * count, stream->next + (step.x + step.y * stream->ld) * PARTS,
                   count, t.aligned ? MOVE_WIDTH(count) : 1);
    }
  } else {
    const int2 room = min(edge, (int2)(t.length, t.lines)) - own;
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      global const input* from = stream->next + (step.x + step.y * stream->ld) * PARTS;
      UNROLLED(i, count)
        held[round * count + i] = step.y < room.y && step.x + i / PARTS < room.x ? from[i] : 0;
    }
  }
  stream->next += (t.k_fast ? TILE_K : TILE_K * stream->ld) * PARTS;
}

// Writes the fetched elements to the local tile, with their imaginary parts times `sign`.
INLINE void stage(Tiling t, local real* tile, const input* held, real sign) {
  const int2 own = own_place(t);
  const int run = t.k_fast ? 1 : t.vector;  // elements that stay adjacent
  tile += (t.k_fast ? own.x * t.pitch + own.y : own.y * t.pitch + own.x) * PARTS;
  UNROLLED(round, rounds(t)) {
    const int2 step = round_place(t, round);
    if (!in_tile(t, own + step)) continue;
    real wide[16 * PARTS];
    UNROLLED(i, t.vector * PARTS)
      wide[i] = widen(held[round * t.vector * PARTS + i]) * (i % PARTS == 1 ? sign : 1);
    UNROLLED(i, t.vector / run) {
      const int at = t.k_fast ? (step.x + i) * t.pitch + step.y : step.y * t.pitch + step.x;
      write_local(tile + at * PARTS, wide + i * PARTS, run * PARTS,
                  MOVE_WIDTH((run | t.pitch) * PARTS));
    }
  }
}
)CL";

}  // namespace clgemm::detail::kernels

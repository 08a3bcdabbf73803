#pragma once

namespace clgemm::detail::kernels {

/// How a work-group's ITEMS items share the loading of an operand's tiles. A and B look alike here:
/// p is A's row or B's column.
inline constexpr const char* gemm_tiles = R"CL(
// Constants only. In global memory a tile is `lines` lines of `length` adjacent elements. The items
// cover it in rounds, `across` of them side by side, each with `vector` elements, and `near` of
// those with consecutive numbers. In local memory, lines are `pitch` elements apart.
typedef struct {
  int lines, length, across, vector, near, pitch;
  bool k_fast, aligned;
} Tiling;

#define TILE_LINES(extent, k_fast) ((k_fast) ? (extent) : TILE_K)
#define TILE_LENGTH(extent, k_fast) ((k_fast) ? TILE_K : (extent))
#define ROUNDS(lines, length, across, vector) \
  (CEIL_DIV(lines, ITEMS / (across)) * CEIL_DIV(length, (across) * (vector)))

INLINE int rounds(Tiling t) { return ROUNDS(t.lines, t.length, t.across, t.vector); }

// Places in a tile are (element within the line, line).
INLINE int2 own_place(Tiling t) {
  const uint item = get_local_id(0), near = t.near, down = ITEMS / t.across;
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

// From the next tile's first element to the operand's edges.
INLINE int2 edge_of(Tiling t, const Stream* stream, int k_left) {
  return t.k_fast ? (int2)(k_left, stream->p_left) : (int2)(stream->p_left, k_left);
}

INLINE global const input* element_at(const Stream* stream, int2 step) {
  return stream->next + (step.x + step.y * stream->ld) * PARTS;
}

INLINE void advance(Tiling t, Stream* stream) {
  stream->next += (t.k_fast ? TILE_K : TILE_K * stream->ld) * PARTS;
}
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

#include "../common/vector.hpp"
#include "../conv/gather.hpp"

namespace clgemm::detail::kernels {

/// How a work-group shares the loading of an operand's tiles. A and B look alike here: p is A's row
/// or B's column.
inline constexpr Source gemm_tiles({&patches}, {"kernels/gemm/loads.hpp", __LINE__, R"CL(
// Constants only. In global memory a tile is `lines` lines of `length` adjacent elements. The
// work-items cover it in rounds, `across` of them side by side, each with `vector` elements, and
// `near` of those with consecutive numbers. In local memory, lines are `pitch` elements apart.
typedef struct {
  int lines, length, across, vector, near, pitch;
  bool k_fast, aligned;
  int form;
} TileLayout;

#define TILE_LINES(extent, k_fast) ((k_fast) ? (extent) : TILE_K)
#define TILE_LENGTH(extent, k_fast) ((k_fast) ? TILE_K : (extent))
#define ROUNDS(lines, length, across, vector) \
  (CEIL_DIV(lines, GROUP_SIZE / (across)) * CEIL_DIV(length, (across) * (vector)))

INLINE int rounds(TileLayout t) { return ROUNDS(t.lines, t.length, t.across, t.vector); }

// Places in a tile are (element within the line, line).
INLINE int2 own_place(TileLayout t) {
  const uint local_id = get_local_id(0), near = t.near, down = GROUP_SIZE / t.across;
  const uint place =
      t.near == t.across ? local_id % near : local_id / near / down * near + local_id % near;
  return (int2)(place * t.vector, local_id / near % down);
}

INLINE int2 round_place(TileLayout t, int round) {
  const int span = t.across * t.vector, per_line = CEIL_DIV(t.length, span);
  return (int2)(round % per_line * span, round / per_line * (GROUP_SIZE / t.across));
}

// Folds to true where the work-items cover the tile evenly.
INLINE bool in_tile(TileLayout t, int2 place) {
  return (t.length % (t.across * t.vector) == 0 || place.x < t.length) &&
         (t.lines % (GROUP_SIZE / t.across) == 0 || place.y < t.lines);
}

typedef struct {
  Cursor next;  // this work-item's first element of the next tile; for patches, the images
  long ld;
  int p_left;  // from the tile's first p to the operand's edge
  int2 place;  // of that element in the operand
  int last_p;
  PlaneGaps planes;
  WindowArgs window;
} Stream;

INLINE Stream open_stream(TileLayout t, Cursor first, InputArgs x, WindowArgs window, int extent,
                          int p, int k) {
  const int2 place = own_place(t) + (t.k_fast ? (int2)(k, p) : (int2)(p, k));
  if (!IS_GATHERED(t.form)) first = seek(first, (place.x + place.y * x.ld) * PARTS);
  const Stream stream = {first, x.ld, extent - p, place, extent - 1, x.planes, window};
  return stream;
}

#define STREAM_OF(layout, x, extent, p, work)                                            \
  open_stream(layout, seek(cursor_##x(x), START_OF(args.x, work.entry) * PARTS), args.x, \
              args.window, extent, p, work.first_k)

// From the next tile's first element to the operand's edges.
INLINE int2 edge_of(TileLayout t, const Stream* stream, int k_left) {
  return t.k_fast ? (int2)(k_left, stream->p_left) : (int2)(stream->p_left, k_left);
}

// An operand in planes has its lines along k.
INLINE Cursor element_at(TileLayout t, const Stream* stream, int2 step) {
  const long gap =
      t.form == FORM_IN_PLANES ? gap_before(stream->planes, stream->place.y + step.y) : 0;
  return seek(stream->next, (step.x + step.y * stream->ld + gap) * PARTS);
}

// The same for patches. Returns false for an element that is zero, and must not be read.
INLINE bool find_in_images(TileLayout t, const Stream* stream, int2 step, int k_left,
                           Cursor* element) {
  const int2 own = own_place(t) + step, place = stream->place + step;
  const Spot window = window_of(stream->window, min(t.k_fast ? place.y : place.x, stream->last_p));
  const Spot tap = tap_of(stream->window, t.form, t.k_fast ? place.x : place.y);
  *element = seek(stream->next, offset_in_images(window, tap));
  return ((t.k_fast ? own.x : own.y) < k_left) & is_in_image(stream->window, window, tap);
}

INLINE void advance(TileLayout t, Stream* stream) {
  if (IS_GATHERED(t.form))
    stream->place += t.k_fast ? (int2)(TILE_K, 0) : (int2)(0, TILE_K);
  else
    stream->next = seek(stream->next, (t.k_fast ? TILE_K : TILE_K * stream->ld) * PARTS);
}
)CL"});

/// Carries a tile from global memory, through registers, to local memory, where it is TILE_K lines
/// along p.
inline constexpr Source gemm_staging({&gemm_tiles, &vector_moves},
                                     {"kernels/gemm/loads.hpp", __LINE__, R"CL(
// Work-items along k write to the same bank of local memory, so only four of them are consecutive.
#define NEAR(across, k_fast) ((k_fast) && (across) % 4 == 0 ? 4 : (across))

// In aligned patches, a vector of channels is all inside the image or all outside.
INLINE void gather(TileLayout t, raw* held, const Stream* stream, int k_left) {
  const int width = t.aligned && t.k_fast ? MOVE_WIDTH(t.vector) : 1;
  UNROLLED(round, rounds(t)) UNROLLED(i, t.vector / width) {
    const int2 step = round_place(t, round);
    raw* const to = held + round * t.vector + i * width;
    Cursor from;
    UNROLLED(e, width) to[e] = 0;
    if (find_in_images(t, stream, step + (int2)(i * width, 0), k_left, &from))
      read_input(to, from, width, width);
  }
}

// Starts the loads of the next tile. What lies beyond the operand becomes zero.
INLINE void fetch(TileLayout t, raw* held, Stream* stream, int k_left) {
  const int2 own = own_place(t);
  const int2 edge = edge_of(t, stream, k_left);
  const int count = t.vector * PARTS;
  if (IS_GATHERED(t.form)) {
    gather(t, held, stream, k_left);
  } else if (edge.x >= t.length && edge.y >= t.lines) {
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      if (in_tile(t, own + step))
        read_input(held + round * count, element_at(t, stream, step),
                   count, t.aligned ? MOVE_WIDTH(count) : 1);
    }
  } else {
    const int2 room = min(edge, (int2)(t.length, t.lines)) - own;
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      Cursor from = element_at(t, stream, step);
      UNROLLED(i, count)
        held[round * count + i] =
            step.y < room.y && step.x + i / PARTS < room.x ? load_raw(from, i) : 0;
    }
  }
  advance(t, stream);
}

// Writes the fetched elements to the local tile, with their imaginary parts times `sign`.
INLINE void stage(TileLayout t, local real* tile, const raw* held, real sign) {
  const int2 own = own_place(t);
  const int width = t.k_fast ? 1 : t.vector;  // elements that stay adjacent
  tile += (t.k_fast ? own.x * t.pitch + own.y : own.y * t.pitch + own.x) * PARTS;
  UNROLLED(round, rounds(t)) {
    const int2 step = round_place(t, round);
    if (!in_tile(t, own + step)) continue;
    real wide[16 * PARTS];
    UNROLLED(i, t.vector * PARTS)
      wide[i] = widen(held[round * t.vector * PARTS + i]) * (i % PARTS == 1 ? sign : 1);
    UNROLLED(i, t.vector / width) {
      const int at = t.k_fast ? (step.x + i) * t.pitch + step.y : step.y * t.pitch + step.x;
      write_local(tile + at * PARTS, wide + i * PARTS, width * PARTS,
                  MOVE_WIDTH((width | t.pitch) * PARTS));
    }
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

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
  int access;
} Tiling;

#define TILE_LINES(extent, k_fast) ((k_fast) ? (extent) : TILE_K)
#define TILE_LENGTH(extent, k_fast) ((k_fast) ? TILE_K : (extent))
#define ROUNDS(lines, length, across, vector) \
  (CEIL_DIV(lines, ITEMS / (across)) * CEIL_DIV(length, (across) * (vector)))

INLINE int rounds(Tiling t) { return ROUNDS(t.lines, t.length, t.across, t.vector); }

// Places in a tile are (element within the line, line).
INLINE int2 own_place(Tiling t) {
  const uint item = get_local_id(0), near = t.near, down = ITEMS / t.across;
  const uint place = t.near == t.across ? item % near : item / near / down * near + item % near;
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
  global const input* next;  // this item's first element of the next tile; for patches, the images
  long ld;
  int p_left;  // from the tile's first p to the operand's edge
  int2 place;  // of that element in the operand
  int last_p;
  Planes planes;
  Window window;
} Stream;

INLINE Stream open_stream(Tiling t, global const input* first, Factor x, Window window, int extent,
                          int p, int k) {
  const int2 place = own_place(t) + (t.k_fast ? (int2)(k, p) : (int2)(p, k));
  if (!IS_GATHERED(t.access)) first += (place.x + place.y * x.ld) * PARTS;
  const Stream stream = {first, x.ld, extent - p, place, extent - 1, x.planes, window};
  return stream;
}

#define STREAM_OF(tiling, x, extent, p, job) \
  open_stream(tiling, x + START_OF(size.x, job.member) * PARTS, size.x, size.window, extent, p, \
              job.first_k)

// From the next tile's first element to the operand's edges.
INLINE int2 edge_of(Tiling t, const Stream* stream, int k_left) {
  return t.k_fast ? (int2)(k_left, stream->p_left) : (int2)(stream->p_left, k_left);
}

// An operand in planes has its lines along k.
INLINE global const input* element_at(Tiling t, const Stream* stream, int2 step) {
  const long gap = t.access == IN_PLANES ? gap_before(stream->planes, stream->place.y + step.y) : 0;
  return stream->next + (step.x + step.y * stream->ld + gap) * PARTS;
}

// The same for patches. Returns false for an element that is zero, and must not be read.
INLINE bool find_in_images(Tiling t, const Stream* stream, int2 step, int k_left,
                           global const input** element) {
  const int2 own = own_place(t) + step, place = stream->place + step;
  const Spot window = window_of(stream->window, min(t.k_fast ? place.y : place.x, stream->last_p));
  const Spot tap = tap_of(stream->window, t.access, t.k_fast ? place.x : place.y);
  *element = stream->next + offset_in_images(window, tap);
  return ((t.k_fast ? own.x : own.y) < k_left) & is_in_image(stream->window, window, tap);
}

INLINE void advance(Tiling t, Stream* stream) {
  if (IS_GATHERED(t.access))
    stream->place += t.k_fast ? (int2)(TILE_K, 0) : (int2)(0, TILE_K);
  else
    stream->next += (t.k_fast ? TILE_K : TILE_K * stream->ld) * PARTS;
}
)CL";

}  // namespace clgemm::detail::kernels

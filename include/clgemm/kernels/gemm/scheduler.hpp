#pragma once

#include "args.hpp"

namespace clgemm::detail::kernels {

/// The tile scheduler: the order in which work-groups take C's tiles of TILE_M x TILE_N, and each
/// one's range of k. They go in bands of tile rows, so that those in flight share operands in L2.
inline constexpr Source gemm_scheduler({&gemm_args}, {"kernels/gemm/scheduler.hpp", __LINE__, R"CL(
#define BAND 8

#ifndef TILE_M
#define TILE_M args.tile_m
#endif

#if MASKED
// The tiles of that row which hold a stored element, from one edge of C to the diagonal.
INLINE int tiles_in_row(int row, GemmArgs args) {
  const StoredTriangle t = args.triangle;
  const int first = max(row * TILE_M + t.shift, 0), end = min((row + 1) * TILE_M, args.m) + t.shift;
  if (t.side > 0) return CEIL_DIV(clamp(end, 0, args.n), TILE_N);
  return first < args.n ? CEIL_DIV(args.n, TILE_N) - first / TILE_N : 0;
}

// Only those tiles have numbers, so that work-groups which take several get equal shares. A band
// starts with the columns that all its rows have, and ends with the rest of each row.
INLINE int2 tile_origin(int tile, GemmArgs args) {
  const int down = CEIL_DIV(args.m, TILE_M);
  int2 found = -1;
  for (int first = 0; found.x < 0 && first < down; first += BAND) {
    const int height = min(BAND, down - first);
    const int shared = min(tiles_in_row(first, args), tiles_in_row(first + height - 1, args));
    if (tile < height * shared) found = (int2)(first + tile % height, tile / height);
    tile -= height * shared;
    for (int row = first; found.x < 0 && row < first + height; ++row) {
      const int rest = tiles_in_row(row, args) - shared;
      if (tile < rest) found = (int2)(row, shared + tile);
      tile -= rest;
    }
  }
  if (args.triangle.side < 0) found.y = CEIL_DIV(args.n, TILE_N) - 1 - found.y;
  return found * (int2)(TILE_M, TILE_N);
}
#elif K_RANGE != DIMENSION_NONE
// The longest ranges of k come first, so that the last work-groups end together.
INLINE int2 tile_origin(uint tile, GemmArgs args) {
  const uint along =
      K_RANGE == DIMENSION_ROWS ? CEIL_DIV(args.m, TILE_M) : CEIL_DIV(args.n, TILE_N);
  const uint across = args.tiles / along, rank = tile / across;
  const int2 found = (int2)(args.k_range_step > 0 ? along - 1 - rank : rank, tile % across);
  return (K_RANGE == DIMENSION_ROWS ? found : found.yx) * (int2)(TILE_M, TILE_N);
}
#else
INLINE int2 tile_place(uint tile, uint down, uint across) {
  // In a tall and narrow C, neighbours share A, which is the larger.
  const uint band = across <= BAND && across < down ? 1 : BAND;
  const uint first = tile / (band * across) * band, rest = tile % (band * across);
  const uint height = min(band, down - first);
  return (int2)(first + rest % height, rest / height);
}

INLINE int2 tile_origin(uint tile, GemmArgs args) {
  return tile_place(tile, CEIL_DIV((uint)args.m, TILE_M), CEIL_DIV((uint)args.n, TILE_N)) *
         (int2)(TILE_M, TILE_N);
}
#endif

// One split of k, for one tile of one batch entry.
typedef struct {
  int2 origin;
  int entry, split, first_k, depth;
} WorkTile;

#if IS_RAGGED
// A tile that holds the end of an entry comes again for the next one. So the entry that starts in
// tile t has the places from t + entry on, and a binary search finds it.
INLINE WorkTile work_tile_of(uint tile, int split, GemmArgs args BATCH_PARAMETERS) {
  const int2 size = (int2)(TILE_M, TILE_N), last = (int2)(args.m, args.n) - 1;
  const int2 step = (int2)(RAGGED == DIMENSION_ROWS, RAGGED == DIMENSION_COLS);
  const int2 places = last / size + 1 + (args.ragged.count - 1) * step;
  const int2 place = tile_place(tile, places.x, places.y);
  int entry = 0;
  for (int end = args.ragged.count; end - entry > 1;) {
    const int middle = (entry + end) / 2;
    const int start = min(end_of(middle - 1, args, table), ALONG_RAGGED(last));
    if (start / ALONG_RAGGED(size) + middle <= ALONG_RAGGED(place)) entry = middle;
    else end = middle;
  }
  const int2 origin = (place - entry * step) * size, range = RANGE_OF(entry);
  // A tile that stores nothing takes a single step of k, so that no kernel needs another way out.
  const bool is_idle =
      max(range.x, ALONG_RAGGED(origin)) >= min(range.y, ALONG_RAGGED(origin + size));
  const int first_k = split * args.split_depth;
  const WorkTile work = {origin, entry, split, first_k,
                         is_idle ? 1 : min(args.split_depth, args.k - first_k)};
  return work;
}
#else
INLINE WorkTile work_tile_of(uint tile, int split, GemmArgs args BATCH_PARAMETERS) {
  const uint entry = BATCHED ? tile / args.tiles : 0;
  const int2 origin = tile_origin(tile - entry * args.tiles, args);
  const int2 k = k_range_of(args, origin, (int2)(split * args.split_depth, args.k));
  const WorkTile work = {origin, entry, split, k.x, min(args.split_depth, k.y - k.x)};
  return work;
}
#endif
)CL"});

}  // namespace clgemm::detail::kernels

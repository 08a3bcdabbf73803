#pragma once

namespace clgemm::detail::kernels {

/// The order in which work-groups take C's tiles of TILE_M x TILE_N, and each one's range of k.
/// They go in bands of tile rows, so that the tiles in flight share operands in the cache.
inline constexpr const char* gemm_order = R"CL(
#define BAND 8

#if MASKED
// The tiles of that row which hold a stored element. They run from one edge of C to the diagonal.
INLINE int tiles_in_row(int row, Sizes size) {
  const Triangle t = size.triangle;
  const int first = max(row * TILE_M + t.shift, 0), end = min((row + 1) * TILE_M, size.m) + t.shift;
  if (t.side > 0) return CEIL_DIV(clamp(end, 0, size.n), TILE_N);
  return first < size.n ? CEIL_DIV(size.n, TILE_N) - first / TILE_N : 0;
}

// Only those tiles have numbers, so that work-groups which take several get equal shares. A band
// starts with the columns that all its rows have, and ends with the rest of each row.
INLINE int2 tile_origin(int tile, Sizes size) {
  const int down = CEIL_DIV(size.m, TILE_M);
  int2 found = -1;
  for (int first = 0; found.x < 0 && first < down; first += BAND) {
    const int height = min(BAND, down - first);
    const int shared = min(tiles_in_row(first, size), tiles_in_row(first + height - 1, size));
    if (tile < height * shared) found = (int2)(first + tile % height, tile / height);
    tile -= height * shared;
    for (int row = first; found.x < 0 && row < first + height; ++row) {
      const int rest = tiles_in_row(row, size) - shared;
      if (tile < rest) found = (int2)(row, shared + tile);
      tile -= rest;
    }
  }
  if (size.triangle.side < 0) found.y = CEIL_DIV(size.n, TILE_N) - 1 - found.y;
  return found * (int2)(TILE_M, TILE_N);
}
#elif STAIRS
// The longest sums come first, so that the last work-groups end together.
INLINE int2 tile_origin(uint tile, Sizes size) {
  const uint along = STAIRS == OF_ROWS ? CEIL_DIV(size.m, TILE_M) : CEIL_DIV(size.n, TILE_N);
  const uint across = size.tiles / along, rank = tile / across;
  const int2 found = (int2)(size.stair > 0 ? along - 1 - rank : rank, tile % across);
  return (STAIRS == OF_ROWS ? found : found.yx) * (int2)(TILE_M, TILE_N);
}
#else
INLINE int2 tile_origin(uint tile, Sizes size) {
  const uint down = CEIL_DIV((uint)size.m, TILE_M);
  const uint per_band = BAND * CEIL_DIV((uint)size.n, TILE_N);
  const uint first = tile / per_band * BAND, rest = tile % per_band;
  const uint height = min((uint)BAND, down - first);
  return (int2)((first + rest % height) * TILE_M, rest / height * TILE_N);
}
#endif

// One slice of k for one tile of one member of C.
typedef struct {
  int2 origin;
  int member, slice, first_k, depth;
} Job;

INLINE Job job_of(uint tile, int slice, Sizes size) {
  const uint member = BATCH ? tile / size.tiles : 0;
  const int2 origin = tile_origin(tile - member * size.tiles, size);
  const int2 k = nonzero_terms(size, origin, (int2)(slice * size.slice_depth, size.k));
  const Job job = {origin, member, slice, k.x, min(size.slice_depth, k.y - k.x)};
  return job;
}
)CL";

}  // namespace clgemm::detail::kernels

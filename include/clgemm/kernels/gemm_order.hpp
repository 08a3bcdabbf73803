#pragma once

namespace clgemm::detail::kernels {

/// The order in which work-groups take C's tiles of TILE_M x TILE_N.
inline constexpr const char* gemm_order = R"CL(
#define BAND 8

// C is walked in bands of tile rows, so that the tiles in flight share operands in the cache.
INLINE int2 tile_origin(uint tile, int m, int n) {
  const uint down = CEIL_DIV((uint)m, TILE_M), per_band = BAND * CEIL_DIV((uint)n, TILE_N);
  const uint first = tile / per_band * BAND, rest = tile % per_band;
  const uint height = min((uint)BAND, down - first);
  return (int2)((first + rest % height) * TILE_M, rest / height * TILE_N);
}
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

#include "epilogue.hpp"
#include "loads.hpp"

namespace clgemm::detail::kernels {

/// Zero points in the kernels that have tiles in local memory. Those multiply the numbers as they
/// are, while the work-group shares out the sums along k of A's rows and B's columns. The zero
/// points' terms follow from those at the end.
inline constexpr Source tile_sums({&gemm_result, &gemm_tiles},
                                  {"kernels/gemm/tile_sums.hpp", __LINE__, R"CL(
#if ZERO_POINTS
// The kernel defines this. It adds one of the units of line p, as signed numbers.
INLINE uint add_unit(uint sum, TileLayout t, local const void* tile, uint p, uint unit);

#define LINE_ROUNDS(extent) CEIL_DIV(extent, GROUP_SIZE)
#define SHARERS(extent) MAX(GROUP_SIZE / (extent), 1)
#define EACH_OWN_LINE(round, extent) \
  UNROLLED(round, LINE_ROUNDS(extent)) if (LINE_TURN(round) < (extent) * SHARERS(extent))
#define LINE_TURN(round) ((uint)get_local_id(0) + (uint)(round) * GROUP_SIZE)

typedef struct {
  uint a[LINE_ROUNDS(TILE_M)], b[LINE_ROUNDS(TILE_N)];
} TileSums;

INLINE void clear_sums(TileSums* sums) {
  UNROLLED(round, LINE_ROUNDS(TILE_M)) sums->a[round] = 0;
  UNROLLED(round, LINE_ROUNDS(TILE_N)) sums->b[round] = 0;
}

INLINE void add_lines(uint* sums, TileLayout t, local const void* tile, uint extent, uint units) {
  EACH_OWN_LINE(round, extent) {
    const uint first = SHARERS(extent) > 1 ? LINE_TURN(round) / extent : 0;
    ROLLED for (uint unit = first; unit < units; unit += SHARERS(extent))
      sums[round] = add_unit(sums[round], t, tile, LINE_TURN(round) % extent, unit);
  }
}

// Each side's sums matter only to the other's zero points.
INLINE void add_tile_sums(TileSums* sums, TileLayout a, local const void* tile_a, TileLayout b,
                          local const void* tile_b, uint units) {
  if (HAS_ZERO_POINT(SIDE_B)) add_lines(sums->a, a, tile_a, TILE_M, units);
  if (HAS_ZERO_POINT(SIDE_A)) add_lines(sums->b, b, tile_b, TILE_N, units);
}

// Beyond the end of k, a tile has bytes of zero, or padding if it is patches.
#define FILLER(form, side) SIGNED_NUMBER(IS_GATHERED(form) ? args.window.padding : 0, side)

// Puts each line's zero point and sum in place of the tiles, in `memory`: first A's, and then B's.
// Returns what the fillers have added to every result.
INLINE uint share_tile_sums(local uint* memory, const TileSums* sums, const Result* result,
                            GemmArgs args, int2 origin, int depth) {
  const uint filled = CEIL_DIV(depth, TILE_DEPTH) * TILE_DEPTH - depth;
  const uint a = FILLER(FORM_A, SIDE_A), b = FILLER(FORM_B, SIDE_B);
  barrier(CLK_LOCAL_MEM_FENCE);
  ROLLED for (int p = get_local_id(0); p < TILE_M + TILE_N; p += GROUP_SIZE) {
    const uint zero = p < TILE_M
                          ? zero_point_at(&result->a_zero_points, SIDE_A, origin.x + p)
                          : zero_point_at(&result->b_zero_points, SIDE_B, origin.y + p - TILE_M);
    // Of B it is the sum less the zero points.
    memory[2 * p] = zero, memory[2 * p + 1] = p < TILE_M ? -filled * a : -filled * b - depth * zero;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_OWN_LINE(round, TILE_M)
    atomic_add(memory + LINE_TURN(round) % TILE_M * 2 + 1, sums->a[round]);
  EACH_OWN_LINE(round, TILE_N)
    atomic_add(memory + (TILE_M + LINE_TURN(round) % TILE_N) * 2 + 1, sums->b[round]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return filled * a * b;
}

// What the zero points take from the result at that place in the tile.
INLINE uint zero_point_terms(local const uint* memory, int2 place) {
  local const uint *a = memory + 2 * place.x, *b = memory + 2 * (TILE_M + place.y);
  return (HAS_ZERO_POINT(SIDE_A) ? a[0] * b[1] : 0) + (HAS_ZERO_POINT(SIDE_B) ? b[0] * a[1] : 0);
}
#else
typedef int TileSums;
#define clear_sums(sums)
#define add_tile_sums(sums, a, tile_a, b, tile_b, units)
#endif
)CL"});

}  // namespace clgemm::detail::kernels

#pragma once

#include "../common/dot_product.hpp"
#include "args.hpp"

namespace clgemm::detail::kernels {

/// Products of (a - its zero point) and (b - its own). ZERO_POINTS and UINT8_INPUTS are each a
/// Dimension, in which the rows are A's side and the columns B's. uint8 is loaded as if it were
/// int8. Flipping its top bit then makes it 128 less, and its zero point likewise.
inline constexpr Source zero_points({&gemm_args, &dot_product},
                                    {"kernels/gemm/zero_points.hpp", __LINE__, R"CL(
#define SIDE_A DIMENSION_ROWS
#define SIDE_B DIMENSION_COLS
#define HAS_ZERO_POINT(side) ((ZERO_POINTS & (side)) != 0)

#define SIGNED_NUMBER(x, side) ((x) ^ (UINT8_INPUTS & (side) ? 0xFFFFFF80 : 0))
#define SIGNED_WORD(x, side) ((x) ^ (UINT8_INPUTS & (side) ? 0x80808080 : 0))
#define FOUR_ONES 0x01010101

#define ZERO_POINT_PARAMETERS \
  , global const char* restrict a_zero_points, global const char* restrict b_zero_points
#define ZERO_POINTS_OF(entry)                                                      \
  zero_points_from(a_zero_points, args.a_zero_points, GROUP_ORIGIN(entry).x, args.m), \
  zero_points_from(b_zero_points, args.b_zero_points, GROUP_ORIGIN(entry).y, args.n),

typedef struct {
  global const char* vector;
  long first, step;
  int shared, last;  // `last` is -1 if there is no vector
} ZeroPoints;

INLINE ZeroPoints zero_points_from(global const char* vector, ZeroPointArgs x, int p, int extent) {
  return (ZeroPoints){vector, x.elements.first + p * x.elements.step, x.elements.step, x.shared,
                      x.is_vector ? extent - 1 : -1};
}

// Of row or column p, as a signed number. Past the edge it repeats the last.
INLINE uint zero_point_at(const ZeroPoints* x, int side, int p) {
  if (!HAS_ZERO_POINT(side)) return 0;
  const int stored = x->last < 0 ? x->shared : x->vector[x->first + min(p, x->last) * x->step];
  return SIGNED_NUMBER(stored, side);
}

// Makes four int8 signed, and adds them to their sum if the other side's zero points need that.
INLINE uint summed_word(uint x, int side, uint* sum) {
  x = SIGNED_WORD(x, side);
  if (HAS_ZERO_POINT(DIMENSION_BOTH - side)) *sum = dot4(x, FOUR_ONES, *sum);
  return x;
}

// What the zero points add to a sum of so many products, given the sums of its factors.
#define ZERO_POINT_TERMS(a_zero, b_zero, a_sum, b_sum, count) \
  ((a_zero) * ((uint)(count) * (b_zero) - (b_sum)) - (b_zero) * (a_sum))

// What a product of two bytes of zero comes to, as they fill a tile beyond the end of k. Patches
// have their zero point there.
INLINE uint filler_term(uint a_zero, uint b_zero) {
  return GATHERS ? 0 : (SIGNED_NUMBER(0, SIDE_A) - a_zero) * (SIGNED_NUMBER(0, SIDE_B) - b_zero);
}
)CL"});

}  // namespace clgemm::detail::kernels

#pragma once

#include "../common/dot_product.hpp"
#include "args.hpp"

namespace clgemm::detail::kernels {

/// For products of (a - its zero point) and (b - its own). ZERO_POINTS is the Dimension of the
/// sides that have any. A side with uint8 always has, as that is read as 128 less, like its zero
/// point.
inline constexpr Source zero_points({&gemm_args, &dot_product},
                                    {"kernels/gemm/zero_points.hpp", __LINE__, R"CL(
#define HAS_ZERO_POINT(side) ((ZERO_POINTS & (side)) != 0)

INLINE uint add_four(uint sum, uint four) { return dot4(four, 0x01010101, sum); }
INLINE uint add_sixteen(uint sum, uint4 x) {
  return add_four(add_four(add_four(add_four(sum, x.s0), x.s1), x.s2), x.s3);
}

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
)CL"});

}  // namespace clgemm::detail::kernels

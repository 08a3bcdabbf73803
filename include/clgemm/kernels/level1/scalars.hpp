#pragma once

#include "../common/divisor.hpp"
#include "../common/vector.hpp"

namespace clgemm::detail {

/// What a map does if a scalar on the device is zero: as for any other number, leave its output
/// alone, or leave x unread for a and y for b.
CLGEMM_DETAIL_SHARED_ENUM(AtZero, int, "AT_ZERO_", computes, idles, skips);

/// A number's `parts` lie from `first` on, which counts real numbers. A missing one has none.
CLGEMM_DETAIL_SHARED_STRUCT(NumberPlace, (), { cl_long first, parts, sign; });

CLGEMM_DETAIL_SHARED_STRUCT(ScalarPlaces, (NumberPlace), { NumberPlace numerator, denominator; });

namespace kernels {

/// Reads a scalar that lies on the device.
inline constexpr Source device_scalars({&vector_io, &divisor, &source_of<AtZero>,
                                        &source_of<ScalarPlaces>},
                                       {"kernels/level1/scalars.hpp", __LINE__, R"CL(
#define SCALAR_PARAMETERS(name) \
  global const real* name##_numerator, global const real* name##_denominator, \
  ScalarPlaces name##_places
#define READ_SCALAR(name) device_scalar(name, name##_numerator, name##_denominator, name##_places)

INLINE value number_at(global const real* from, NumberPlace at) {
  real parts[PARTS];
  UNROLLED(i, PARTS) parts[i] = i < at.parts ? from[at.first + i] : i == 0;
  return signed_value(value_at(parts), at.sign);
}

// Dividing by zero multiplies by it, so that a solver which has converged stays where it is.
INLINE value device_scalar(value factor, global const real* numerator,
                           global const real* denominator, ScalarPlaces places) {
  const value x = times(factor, number_at(numerator, places.numerator));
  if (places.denominator.parts == 0) return x;
  const value d = number_at(denominator, places.denominator);
  return is_zero(d) ? x * d : quotient(x, divisor_of(d));
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

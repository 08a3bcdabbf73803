#pragma once

#include "../../core/source.hpp"

namespace clgemm::detail::kernels {

/// A division in two steps. The slow one needs only the divisor, so a solve can take it for many
/// unknowns at once. Unlike a plain reciprocal it neither overflows nor spoils an exact quotient.
/// That takes `fma`, so unless it is FUSED, the second step divides.
inline constexpr Source divisor({}, {"kernels/common/divisor.hpp", __LINE__, R"CL(
#if INPUT == STORAGE_BINARY64
#define EXTREME 0x1p900
#define RESCALING 0x1p200
#else
#define EXTREME 0x1p100f
#define RESCALING 0x1p60f
#endif

// x / d is multiplier * x / size, where size is real and has a normal reciprocal.
typedef struct {
  value multiplier;
  real size, reciprocal;
} Divisor;

INLINE real scale_for(real size) {
  return size > EXTREME ? 1 / RESCALING : size < 1 / EXTREME ? RESCALING : 1;
}

#if PARTS == 2
// Smith's way, by the ratio of the smaller part to the larger: their squares could overflow.
INLINE Divisor divisor_of(value d) {
  const bool is_steep = fabs(d.y) > fabs(d.x);
  const real scale = scale_for(fabs(is_steep ? d.y : d.x));
  const value sorted = scale * (is_steep ? d.yx : d);
  const real ratio = sorted.y == 0 ? 0 : sorted.y / sorted.x, size = sorted.x + sorted.y * ratio;
  return (Divisor){scale * (is_steep ? (value)(ratio, -1) : (value)(1, -ratio)), size, 1 / size};
}
#else
INLINE Divisor divisor_of(value d) {
  const real scale = scale_for(fabs(d));
  return (Divisor){scale, scale * d, 1 / (scale * d)};
}
#endif

#if FUSED
// An infinity's remainder is NaN, so it keeps the rough quotient.
#define DEFINE_QUOTIENT(name, type, scaled)                                         \
  INLINE type name(type x, Divisor d) {                                             \
    const type dividend = scaled(d.multiplier, x), rough = dividend * d.reciprocal; \
    const type remainder = fma(rough, (type)-d.size, dividend);                     \
    const type refined = fma(remainder, (type)d.reciprocal, rough);                 \
    return isnan(refined) ? rough : refined;                                        \
  }
#else
#define DEFINE_QUOTIENT(name, type, scaled) \
  INLINE type name(type x, Divisor d) { return scaled(d.multiplier, x) / d.size; }
#endif

DEFINE_QUOTIENT(quotient, value, times)
)CL"});

}  // namespace clgemm::detail::kernels

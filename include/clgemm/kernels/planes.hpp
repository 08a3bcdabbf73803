#pragma once

namespace clgemm::detail::kernels {

/// Rows or columns that lie in planes with gaps between them, and the quick division that it takes.
inline constexpr const char* planes = R"CL(
// Divides numbers below 2^31 by `count`, with a multiplication.
typedef struct {
  uint count, factor, shift;
} Divider;

INLINE uint divided(uint x, Divider d) {
  return ((uint)((ulong)x * d.factor >> 32) + x) >> d.shift;
}

// The quotient and the remainder.
INLINE uint2 split_by(uint x, Divider d) {
  const uint quotient = divided(x, d);
  return (uint2)(quotient, x - quotient * d.count);
}

// Row 0 is row `first` of its plane, and `last` more planes follow. The gap counts elements.
typedef struct {
  long gap;
  Divider height;
  uint first, last, unused;
} Planes;

INLINE long gap_before(Planes x, int row) {
  return min(divided(x.first + row, x.height), x.last) * x.gap;
}
)CL";

}  // namespace clgemm::detail::kernels

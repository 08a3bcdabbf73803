#pragma once

#include <cstdint>
#include <limits>

namespace clgemm {

/// Sizes, strides and offsets, in elements. Signed, so that a negative size can be refused.
using Index = std::int64_t;

namespace detail {

// The parentheses keep out the `max` macro of <windows.h>.
inline constexpr Index largest_index = (std::numeric_limits<Index>::max)();

constexpr Index smaller(Index a, Index b) { return b < a ? b : a; }
constexpr Index larger(Index a, Index b) { return a < b ? b : a; }
constexpr Index ceil_div(Index value, Index step) {
  return value / step + (value % step > 0 ? 1 : 0);
}
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }
constexpr bool divides(Index divisor, Index value) { return divisor > 0 && value % divisor == 0; }

constexpr bool is_power_of_two(Index value) { return value > 0 && (value & (value - 1)) == 0; }

/// The largest power of two that is at most `limit`, or else 1.
constexpr Index power_of_two_within(Index limit) {
  Index power = 1;
  while (power <= limit / 2) power *= 2;
  return power;
}

constexpr Index clamped(Index value, Index least, Index most) {
  return larger(least, smaller(value, most));
}

/// start + count * stride, for a start and a count of at least zero; `largest_index` where that is
/// too large.
constexpr Index advanced(Index start, Index count, Index stride) {
  return stride > 0 && count > (largest_index - start) / stride ? largest_index
                                                                : start + count * stride;
}

}  // namespace detail
}  // namespace clgemm

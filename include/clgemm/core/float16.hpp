#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace clgemm {
namespace detail {

template <class To, class From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// bits / 2^count, to the nearest whole number, ties to even.
constexpr std::uint32_t shift_rounding(std::uint32_t bits, std::uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1U)) >> count;
}

/// A float next to the number, and an odd one unless it is exact. Rounding that to fewer bits
/// meets no false tie, so it gives what rounding the number would.
template <class Number>
float to_odd_float(Number x) {
  if constexpr (std::is_floating_point_v<Number>) {
    const auto nearest = static_cast<float>(x);
    if (static_cast<Number>(nearest) == x || std::isnan(x)) return nearest;
    const bool is_beyond = std::abs(static_cast<Number>(nearest)) > std::abs(x);
    return same_bits<float>((same_bits<std::uint32_t>(nearest) - (is_beyond ? 1 : 0)) | 1U);
  } else {
    float scale = 1;
    while (x / (1 << 24) != 0) {
      x = x / 2 + (x / 2 % 2 == 0 ? x % 2 : 0);
      scale *= 2;
    }
    return static_cast<float>(x) * scale;
  }
}

inline constexpr std::uint32_t float_infinity = 0x7F800000;

// A namespace of its own keeps the rest of `detail` out of the lookup of users' own functions.
namespace numbers {

struct HalfEncoding {
  static constexpr std::uint32_t infinity = 0x7C00;
  static constexpr std::uint32_t bias_gap = (127 - 15) << 23;

  static std::uint32_t narrow(std::uint32_t magnitude) {
    const std::uint32_t exponent = magnitude >> 23;
    if (magnitude > float_infinity) return infinity | 0x200;
    if (exponent >= 127 + 16) return infinity;
    if (exponent >= 127 - 14) return shift_rounding(magnitude - bias_gap, 13);
    if (exponent < 127 - 25) return 0;
    return shift_rounding((magnitude & 0x7FFFFF) | 0x800000, 126 - exponent);  // subnormal
  }

  static std::uint32_t widen(std::uint32_t magnitude) {
    if (magnitude >= infinity) return float_infinity | magnitude << 13;
    if (magnitude >= 0x400) return (magnitude << 13) + bias_gap;
    return same_bits<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);  // subnormal
  }
};

struct BfloatEncoding {
  static std::uint32_t narrow(std::uint32_t magnitude) {
    return magnitude > float_infinity ? 0x7FC0 : shift_rounding(magnitude, 16);
  }

  static std::uint32_t widen(std::uint32_t magnitude) { return magnitude << 16; }
};

/// A number stored in 16 bits. It has no arithmetic of its own: it converts to float for that.
template <class Encoding>
class Float16 {
 public:
  Float16() = default;

  /// Rounds to the nearest value, ties to even.
  explicit Float16(float value) {
    const auto wide = same_bits<std::uint32_t>(value);
    bits_ = static_cast<std::uint16_t>((wide >> 16 & sign) | Encoding::narrow(wide & 0x7FFFFFFF));
  }

  /// The same for any other number, which is rounded only once.
  template <class Number,
            std::enable_if_t<std::is_arithmetic_v<decltype(+std::declval<Number>())>, int> = 0>
  explicit Float16(const Number& value) : Float16(to_odd_float(+value)) {}

  operator float() const {
    return same_bits<float>((bits_ & sign) << 16 | Encoding::widen(bits_ & ~sign));
  }

  static constexpr Float16 from_bits(std::uint16_t bits) {
    Float16 number{};
    number.bits_ = bits;
    return number;
  }

  constexpr std::uint16_t bits() const { return bits_; }

 private:
  static constexpr std::uint32_t sign = 0x8000;

  std::uint16_t bits_;
};

}  // namespace numbers
}  // namespace detail

/// IEEE 754 binary16: 11 significant bits, up to 65504.
using half = detail::numbers::Float16<detail::numbers::HalfEncoding>;

/// The upper half of a float: 8 significant bits, and float's range.
using bfloat16 = detail::numbers::Float16<detail::numbers::BfloatEncoding>;

}  // namespace clgemm

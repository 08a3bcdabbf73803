#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "precisions.hpp"

namespace cli {

/// Number `index` of a fixed random sequence in [-1, 1).
inline double random_at(std::uint64_t index) {
  for (int round = 0; round < 3; ++round) index = (index ^ index >> 29) * 0x9E3779B97F4A7C15;
  return static_cast<double>(static_cast<std::int64_t>(index)) * 0x1p-63;
}

/// Each is 1 or -1.
template <class Number>
std::vector<Number> random_signs(std::int64_t count) {
  std::vector<Number> signs(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < signs.size(); ++i) signs[i] = random_at(i + 1) < 0 ? -1 : 1;
  return signs;
}

/// An operand's elements. Any of them can be made again, so a check needs no copy of an operand
/// that a call overwrites.
struct RandomElements {
  std::uint64_t operand;
  /// Parts have magnitudes from 1/2 to 1, rather than from 0. Integers fill their range either way.
  bool avoid_zero;

  template <class T>
  T at(std::int64_t index) const {
    const std::uint64_t start = operand << 60;
    const auto place = static_cast<std::uint64_t>(index);
    if constexpr (is_complex<T>) {
      return narrowed<T>({part(start + 2 * place), part(start + 2 * place + 1)});
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(std::floor(128 * random_at(start + place)));
    } else {
      return narrowed<T>(part(start + place));
    }
  }

 private:
  double part(std::uint64_t index) const {
    const double number = random_at(index);
    return avoid_zero ? (number + std::copysign(1.0, number)) / 2 : number;
  }
};

/// What c holds before a call that reads it.
inline constexpr RandomElements initial_output = {3, true};

/// The bias of gemm-relu. It grows as a sum of `k` products does, so rounding cannot hide it.
template <class T>
T bias_at(std::int64_t row, std::int64_t k) {
  const double unscaled = widened(RandomElements{4, true}.at<T>(row));
  return narrowed<T>(unscaled * std::sqrt(static_cast<double>(k)));
}

}  // namespace cli

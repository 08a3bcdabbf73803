#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "dequantize.hpp"
#include "problem.hpp"

namespace cli {

/// Number `index` of a fixed random sequence in [-1, 1).
inline double random_at(std::uint64_t index) {
  for (int round = 0; round < 3; ++round) index = (index ^ index >> 29) * 0x9E3779B97F4A7C15;
  return static_cast<double>(static_cast<std::int64_t>(index)) * 0x1p-63;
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
    const auto position = static_cast<std::uint64_t>(index);
    if constexpr (is_complex<T>) {
      return narrowed<T>({part(start + 2 * position), part(start + 2 * position + 1)});
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(std::floor(128 * random_at(start + position)));
    } else {
      return narrowed<T>(part(start + position));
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
  const auto unscaled = widened(RandomElements{4, true}.at<T>(row));
  return narrowed<T>(unscaled * std::sqrt(static_cast<double>(k)));
}

/// Host memory aligned to a page, so that a peer that works in it is at no disadvantage.
class HostMemory {
 public:
  explicit HostMemory(std::size_t bytes);

  void* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

  template <class T>
  T* as(Index offset_in_bytes = 0) const {
    return static_cast<T*>(data()) + offset_in_bytes / Index{sizeof(T)};
  }

 private:
  std::size_t bytes_;
  std::unique_ptr<void, void (*)(void*)> data_;
};

/// An input, with a record of what it holds, so that gigabytes are not filled and uploaded again
/// for a problem that can use them as they are.
struct Input : HostMemory {
  using HostMemory::HostMemory;

  std::size_t filled_bytes = 0;
  bool avoids_zero = false;
  /// Counts the changes.
  int version = 0;
  /// Whether it suits only the problem that it was made for.
  bool is_adjusted = false;
};

/// Quantized weights as one array.
struct Blocks {
  const gguf::BlockFormat* format = nullptr;
  std::vector<std::uint8_t> bytes;

  float operator[](Index index) const { return format->weight_at(bytes.data(), index); }
};

/// Where a buffer holds the same matrix again and again.
struct Copies {
  Index count = 1;
  Index stride = 0;  // in bytes
};

/// What a call of a factorisation works on, in bytes: the matrices, their pivots or tau, and info.
struct FactorBytes {
  FactorBytes(const Problem& problem, const Format& format);

  Index matrices;
  Index steps_start;
  Index info_start;
  Index all;
};

/// Operands that are large enough for every problem. Each problem uses the first elements of each.
struct Workload {
  Workload(const Arithmetic& arithmetic, std::vector<Problem> all, Index max_buffer_bytes,
           bool dequantizing = false);

  /// Makes a and b suit the problem.
  void fill_inputs(const Problem& problem);
  /// Gives c its starting values, if the problem reads them.
  void fill_output(const Problem& problem) const;

  std::size_t result_bytes(const Problem& problem) const;
  /// The format in which a holds the problem's matrix, whether or not it has weights.
  Format format_of_a(const Problem& problem) const;
  Copies copies_of_a(const Problem& problem) const;
  /// A factorisation has one for each call of a round. The result is that of the first.
  Copies copies_of_c(const Problem& problem) const;
  FactorBytes factor_bytes(const Problem& problem) const { return {problem, precision.output}; }

  Arithmetic precision;
  /// Whether a holds any weights as elements of the precision, for a peer.
  bool dequantizes;
  std::vector<Problem> problems;
  Input a;
  Input b;
  HostMemory c;
  /// The problem's weights, if they are quantized.
  Blocks blocks;

 private:
  std::size_t largest_bytes_of_a(Index limit) const;
  std::size_t largest_bytes_of_c(Index limit) const;
  void fill_weights(const Problem& problem, const Format& format);

  /// The format and the count of the weights in a, which the next problem may share.
  std::string filled_weights_;
};

/// A byte that makes a NaN in every precision.
inline constexpr unsigned char nan_byte = 0xFF;

/// Where the input of iamax has its largest element.
inline Index peak_index(const Problem& problem) { return problem.n - 1 - problem.n / 7; }

}  // namespace cli

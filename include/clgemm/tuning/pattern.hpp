#pragma once

// Operands whose product is known exactly, at any size, for little work on the host.

#include <cstddef>
#include <cstdint>
#include <string>

#include "../core/encoding.hpp"
#include "../core/matrix.hpp"

namespace clgemm::detail {

/// A matrix of small whole numbers that repeats along both sides.
class Tiling {
 public:
  /// `element(row, col)` gives one period.
  template <class Element>
  Tiling(const Format& format, Index rows, Index cols, Element element)
      : format_(format), rows_(rows), cols_(cols) {
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row) append_element(period_, format, element(row, col));
    }
  }

  /// The bytes of a batch of such matrices. Its gaps hold a number that would spoil any sum.
  std::string spread(const Geometry& x, Index count) const {
    const auto size = static_cast<std::size_t>(format_.bytes());
    std::string gap;
    for (Index i = x.line_length(); i < x.ld; ++i) append_element(gap, format_, 99);
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(x.ld * x.lines() * count) * size);
    const Index along = x.row_major ? cols_ : rows_;
    for (Index line = 0; line < x.lines() * count; ++line) {
      const std::size_t start = bytes.size();
      const Index across = line % x.lines() % (x.row_major ? rows_ : cols_);
      for (Index i = 0; i < smaller(along, x.line_length()); ++i) {
        const Index place = x.row_major ? i * rows_ + across : across * rows_ + i;
        bytes.append(period_, static_cast<std::size_t>(place) * size, size);
      }
      const std::size_t end = start + static_cast<std::size_t>(x.line_length()) * size;
      while (bytes.size() < end) bytes.append(bytes, start, end - bytes.size());
      bytes += gap;
    }
    return bytes;
  }

 private:
  Format format_;
  Index rows_;
  Index cols_;
  std::string period_;
};

/// The factors and the first C of C = A * B + beta * C. The periods are primes that divide no tile.
struct ProductPattern {
  static constexpr Index period_m = 13;
  static constexpr Index period_n = 11;
  static constexpr Index period_k = 251;

  int parts;

  AnyScalar a(Index row, Index k) const { return number(row * period_k + k); }
  AnyScalar b(Index k, Index col) const { return number((period_m + col) * period_k + k); }
  AnyScalar c(Index row, Index col) const { return number((32 + row) * period_k + col); }

  AnyScalar product(Index row, Index col, Index depth) const {
    AnyScalar sum = 0;
    for (Index k = 0; k < smaller(depth, period_k); ++k)
      sum += a(row, k) * b(k, col) * static_cast<double>(ceil_div(depth - k, period_k));
    return sum;
  }

 private:
  /// Each part is 1 or -1, so that every term shows in a sum.
  AnyScalar number(Index place) const {
    auto bits = static_cast<std::uint32_t>(place + 1);
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x9E3779B1;
    const auto sign = [&](int bit) { return (bits >> bit & 1) == 0 ? 1. : -1.; };
    return {sign(31), parts == 2 ? sign(30) : 0};
  }
};

/// Whether two arrays hold the same numbers. A zero may have either sign.
inline bool same_numbers(const std::string& found, const std::string& right, Format format) {
  if (found == right) return true;
  format.parts = 1;
  std::string zero;
  std::string negative_zero;
  append_element(zero, format, 0.);
  append_element(negative_zero, format, -0.);
  const std::size_t size = zero.size();
  for (std::size_t at = 0; at < right.size(); at += size) {
    const auto is_zero = [&](const std::string& x) {
      return x.compare(at, size, zero) == 0 || x.compare(at, size, negative_zero) == 0;
    };
    if (found.compare(at, size, right, at, size) != 0 && !(is_zero(found) && is_zero(right)))
      return false;
  }
  return true;
}

}  // namespace clgemm::detail

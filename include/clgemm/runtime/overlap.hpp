#pragma once

#include <numeric>

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "operand.hpp"

namespace clgemm::detail {

/// The bytes that an operand occupies: `count` lines of `length`, `pitch` apart.
struct Footprint {
  cl_mem space;
  Index first, length, pitch, count;

  Index end() const { return first + (count - 1) * pitch + length; }

  /// The first line that ends after `byte`, were there no limit to their count.
  Index line_reaching(Index byte) const {
    return byte < first + length ? 0 : (byte - first - length) / pitch + 1;
  }

  bool touches(Index from, Index to) const {
    const Index line = line_reaching(from);
    return line < count && first + line * pitch < to;
  }
};

inline Footprint footprint_of(const BufferFacts& buffer) {
  return {buffer.space, buffer.address, buffer.bytes, buffer.bytes, 1};
}

CLGEMM_DETAIL_OUTLINED inline Footprint footprint_of(const Operand& x) {
  if (x.empty()) return {};
  const Index size = x.format.bytes();
  return {x.memory.space, x.memory.address + x.offset * size, x.line_length() * size,
          (x.lines() == 1 ? x.line_length() : x.ld) * size, x.lines()};
}

/// Exact, so that blocks of one matrix whose lines alternate in memory count as disjoint.
CLGEMM_DETAIL_OUTLINED inline bool overlap(const Footprint& x, const Footprint& y) {
  if (x.space != y.space || x.count == 0 || y.count == 0) return false;
  const Footprint& few = x.count < y.count ? x : y;
  const Footprint& many = x.count < y.count ? y : x;

  // After the first line the pattern repeats, with each common multiple of the pitches.
  const Index first = few.line_reaching(many.first);
  const Index end = smaller(few.count, first + 1 + many.pitch / std::gcd(few.pitch, many.pitch));
  for (Index line = first; line < end; ++line) {
    const Index from = few.first + line * few.pitch;
    if (from >= many.end()) break;
    if (many.touches(from, from + few.length)) return true;
  }
  return false;
}

/// Exact too, so that another operand can lie in the triangle that is not stored.
CLGEMM_DETAIL_OUTLINED inline bool overlap(const Footprint& x, const Operand& y) {
  const bool meets_lines = overlap(x, footprint_of(y));
  if (!meets_lines || !y.triangle) return meets_lines;
  const Operand by_rows = y.row_major ? y : y.transposed();
  for (Index row = 0; row < by_rows.rows; ++row) {
    const auto [first, end] = by_rows.triangle.columns_of({row, row + 1}, by_rows.cols);
    if (overlap(x, footprint_of(by_rows.block(row, first, 1, end - first)))) return true;
  }
  return false;
}

/// Whether two matrices of one size are the same elements in the same order.
inline bool coincide(const Operand& x, const Operand& y) {
  return x.format.bytes() == y.format.bytes() && x.memory.space == y.memory.space &&
         footprint_of(x).first == footprint_of(y).first &&
         (x.rows == 1 || x.row_stride() == y.row_stride()) &&
         (x.cols == 1 || x.col_stride() == y.col_stride());
}

template <class View>
CLGEMM_DETAIL_OUTLINED void check_apart(const char* name, const Footprint& footprint,
                                        const char* other_name, const View& other) {
  if (overlap(footprint, other)) {
    fail({name, " overlaps ", other_name, " (", other.description(), ")"});
  }
}

/// At most one of the two is a triangle.
CLGEMM_DETAIL_OUTLINED inline void check_apart(const char* output_name, const Operand& output,
                                               const char* input_name, const Operand& input) {
  if (output.triangle) {
    check_apart(input_name, footprint_of(input), output_name, output);
  } else {
    check_apart(output_name, footprint_of(output), input_name, input);
  }
}

}  // namespace clgemm::detail

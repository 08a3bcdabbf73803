#pragma once

// The arithmetic in which the references are written.

#include <functional>

#include "operand.hpp"

namespace test {

/// A sum, with what it takes to bound its rounding error.
struct Accumulator {
  Value value = 0;
  double magnitudes = 0;  // of its terms
  Index terms = 0;

  static Accumulator of(Value term) { return {term, magnitude(term), 1}; }

  void operator+=(const Accumulator& other) {
    value += other.value;
    magnitudes += other.magnitudes;
    terms += other.terms;
  }
};

/// Elements outside its band or triangle are absent rather than zero, so they make no terms, and a
/// product says exactly where a NaN may spread.
class HostMatrix {
 public:
  HostMatrix(Index rows, Index cols) : HostMatrix(rows, cols, {rows, cols}) {}
  /// The whole matrix that a batch entry stands for.
  HostMatrix(const Operand& x, const HostBuffer& buffer, Index entry = 0);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  /// The rows that a column has.
  Index begin(Index col) const { return std::max<Index>(0, col - band_.above); }
  Index end(Index col) const { return std::min(rows_, col + band_.below + 1); }

  Accumulator& at(Index row, Index col) { return elements_[index(row, col)]; }
  const Accumulator& at(Index row, Index col) const { return elements_[index(row, col)]; }
  Value operator()(Index row, Index col = 0) const { return at(row, col).value; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (Index col = 0; col < cols_; ++col) {
      for (Index row = begin(col); row < end(col); ++row) visit(row, col);
    }
  }

  HostMatrix transposed(bool conjugated = false) const;
  /// The solution X of this triangle times X = B, by substitution.
  HostMatrix solve(HostMatrix b) const;

 private:
  HostMatrix(Index rows, Index cols, Band band);

  std::size_t index(Index row, Index col) const {
    return static_cast<std::size_t>(col * height_ + row - begin(col));
  }

  Index rows_;
  Index cols_;
  Band band_;
  Index height_;
  std::vector<Accumulator> elements_;
};

HostMatrix operator+(HostMatrix a, const HostMatrix& b);
HostMatrix operator*(const HostMatrix& a, const HostMatrix& b);
HostMatrix operator*(Value factor, HostMatrix a);

/// Like a product, but a factor of zero hides whatever the matrix holds.
HostMatrix scaled(Value factor, HostMatrix a);

/// Replaces each element by `change(value, row, col)`.
HostMatrix mapped(HostMatrix a, const std::function<Value(Value, Index, Index)>& change);

}  // namespace test

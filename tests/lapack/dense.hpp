#pragma once

// The arithmetic in which the residuals are written. Unlike `HostMatrix` it keeps no error bounds,
// so it suits large matrices.

#include <functional>

#include "../support/element.hpp"
#include "../support/random.hpp"

namespace test::lapack {

/// A vector is one column.
class Dense {
 public:
  Dense() = default;
  Dense(Index rows, Index cols)
      : rows_(rows), cols_(cols), elements_(static_cast<std::size_t>(rows * cols)) {}
  /// Calls `element(row, col)` for each, column by column.
  Dense(Index rows, Index cols, const std::function<Value(Index, Index)>& element);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Value& operator()(Index row, Index col = 0) { return elements_[place(row, col)]; }
  Value operator()(Index row, Index col = 0) const { return elements_[place(row, col)]; }
  const Values& elements() const { return elements_; }

  /// Its leading rows and columns, with zeros where it has too few.
  Dense resized(Index rows, Index cols) const;
  Dense col(Index index) const;
  Values by_rows() const;

 private:
  std::size_t place(Index row, Index col) const {
    return static_cast<std::size_t>(col * rows_ + row);
  }

  Index rows_ = 0;
  Index cols_ = 0;
  Values elements_;
};

Dense identity(Index order);
/// Each part is between -1 and 1.
Dense uniform(Index rows, Index cols, bool is_complex, Random& random);

Dense adjoint(const Dense& a);
/// It skips B's zeros, so an identity or a triangle is cheap there.
Dense operator*(const Dense& a, const Dense& b);
Dense operator*(double factor, const Dense& a);
Dense operator-(const Dense& a, const Dense& b);

// Both are NaN if any element is.
double one_norm(const Dense& a);
double max_norm(const Dense& a);

/// The power of two that brings a size near 1, or 1 if there is none.
double normalizer(double size);

/// P B, or P^-1 B. A pivot out of range swaps nothing.
Dense permuted(Dense b, const Dense& pivots, bool is_inverse);

/// Q C, or Q^H C, where Q is the product of the reflectors that lie below A's diagonal.
Dense reflected(Dense c, const Dense& a, const Dense& tau, bool is_adjoint);

}  // namespace test::lapack

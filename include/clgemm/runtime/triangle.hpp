#pragma once

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../core/structured.hpp"

namespace clgemm::detail {

/// Which elements of a block of a square matrix are stored. It is the kernels' struct of the same
/// name. No buffer holds a square whose order overflows these numbers.
struct Triangle {
  cl_int side = 0;   // 1 if lower, -1 if upper, and 0 if all is stored
  cl_int shift = 0;  // the block's first row minus its first column
  cl_int sign = 1;   // of the imaginary parts of the mirror image

  static Triangle of(const Pattern& pattern) {
    const cl_int side = pattern.uplo == Uplo::lower ? 1 : -1;
    return {side, pattern.diag == Diag::unit ? -side : 0,
            pattern.structure == Structure::hermitian ? -1 : 1};
  }

  explicit operator bool() const { return side != 0; }

  Triangle transposed() const { return {-side, -shift, sign}; }

  Triangle from(Index row, Index col) const {
    return {side, side == 0 ? 0 : static_cast<cl_int>(shift + row - col), sign};
  }

  struct Range {
    Index first, end;
  };

  /// Of that many columns, those in which any of the given rows stores an element. Needs a side.
  Range columns_of(Range rows, Index cols) const {
    if (side > 0) return {0, clamped(rows.end + shift, 0, cols)};
    return {clamped(rows.first + shift, 0, cols), cols};
  }
};

}  // namespace clgemm::detail

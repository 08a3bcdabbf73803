#pragma once

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../core/structured.hpp"
#include "../kernels/common/triangle.hpp"

namespace clgemm::detail {

/// No buffer holds a square whose order overflows its numbers.
struct Triangle : StoredTriangle {
  constexpr Triangle(cl_int stored_side = 0, cl_int first_shift = 0, cl_int image_sign = 1)
      : StoredTriangle{stored_side, first_shift, image_sign} {}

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

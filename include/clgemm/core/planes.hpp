#pragma once

#include <utility>

#include "index.hpp"
#include "matrix.hpp"

namespace clgemm {

/// A row-major matrix with unused rows between planes of rows, made by `in_planes`.
template <class T>
class InPlanes {
 public:
  /// The rows as they would lie without the padding.
  const Matrix<T>& matrix() const { return matrix_; }
  Index height() const { return height_; }
  Index depth() const { return depth_; }
  Index pad() const { return pad_; }

  template <class U>
  friend InPlanes<U> in_planes(Matrix<U> matrix, Index height, Index depth, Index pad);

 private:
  InPlanes(Matrix<T> matrix, Index height, Index depth, Index pad)
      : matrix_(std::move(matrix)), height_(height), depth_(depth), pad_(pad) {}

  Matrix<T> matrix_;
  Index height_;
  Index depth_;
  Index pad_;
};

/// Row r starts at offset + (r + min(r / height, depth - 1) * pad) * ld.
template <class T>
InPlanes<T> in_planes(Matrix<T> matrix, Index height, Index depth, Index pad) {
  return {std::move(matrix), height, depth, pad};
}

}  // namespace clgemm

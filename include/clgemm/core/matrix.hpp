#pragma once

// Views of vectors and of general matrices.

#include <string>
#include <utility>

#include "error.hpp"
#include "index.hpp"
#include "opencl.hpp"
#include "outlined.hpp"

namespace clgemm {

/// Evenly spaced elements of a buffer. The routine that receives the view checks it.
template <class T>
class Vector {
 public:
  /// As in BLAS, `offset` is the lowest element, and a negative increment starts from the highest.
  Vector(detail::Retained<cl::Buffer> buffer, Index size, Index increment = 1, Index offset = 0)
      : buffer_(std::move(buffer.object)), size_(size), increment_(increment), offset_(offset) {}

  const cl::Buffer& buffer() const { return buffer_; }
  Index size() const { return size_; }
  Index increment() const { return increment_; }
  Index offset() const { return offset_; }
  bool is_conjugated() const { return conjugated_; }

  /// The `size` elements from element `first` on, in the vector's own order.
  Vector segment(Index first, Index size) const {
    if (offset_ < 0) detail::fail({"segment: the vector has a negative offset (", offset_, ")"});
    if (first < 0 || size < 0 || first > size_ || size > size_ - first) {
      detail::fail(
          {"segment: ", size, " elements from ", first, " are not inside a vector of ", size_});
    }
    Vector part = *this;
    part.size_ = size;
    part.offset_ = increment_ < 0
                       ? detail::advanced(offset_, size_ - first - size,
                                          -detail::larger(increment_, -detail::largest_index))
                       : detail::advanced(offset_, first, increment_);
    return part;
  }

  template <class U>
  friend Vector<U> conjugated(Vector<U> vector);

 private:
  cl::Buffer buffer_;
  Index size_;
  Index increment_;
  Index offset_;
  bool conjugated_ = false;
};

/// The same elements, read as their complex conjugates.
template <class T>
Vector<T> conjugated(Vector<T> vector) {
  vector.conjugated_ = !vector.conjugated_;
  return vector;
}

namespace detail {

/// Where a matrix's elements lie in its buffer. A line is a stretch of adjacent elements: a column,
/// or a row if `row_major`.
struct Geometry {
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;
  Index offset = 0;
  bool row_major = false;
  bool conjugated = false;

  bool empty() const { return rows == 0 || cols == 0; }
  Index lines() const { return row_major ? rows : cols; }
  Index line_length() const { return row_major ? cols : rows; }
  Index row_stride() const { return row_major ? ld : 1; }
  Index col_stride() const { return row_major ? 1 : ld; }

  Geometry transposed() const { return {cols, rows, ld, offset, !row_major, conjugated}; }

  Geometry block(Index row, Index col, Index height, Index width) const {
    const Index first = advanced(advanced(offset, row, row_stride()), col, col_stride());
    return {height, width, ld, first, row_major, conjugated};
  }

  CLGEMM_DETAIL_RARE std::string description() const {
    return text({rows, " x ", cols, ", ld ", ld, ", offset ", offset});
  }

  void check(Pieces name) const {
    if (rows < 0 || cols < 0) fail({text(name), " has a negative size (", description(), ")"});
    if (offset < 0) fail({text(name), " has a negative offset (", description(), ")"});
    if (ld < line_length()) {
      fail({text(name), " needs an ld of at least ", line_length(), ", the length of a ",
            row_major ? "row" : "column", " (", description(), ")"});
    }
  }

  Geometry checked_block(const char* view, Index row, Index col, Index height, Index width) const {
    check({view, ": the matrix"});
    if (row < 0 || col < 0 || height < 0 || width < 0 || height > rows - row ||
        width > cols - col) {
      fail({view, ": ", height, " x ", width, " at (", row, ", ", col, ") is not inside a ", rows,
            " x ", cols, " matrix"});
    }
    return block(row, col, height, width);
  }
};

struct MatrixAccess;

}  // namespace detail

/// A matrix inside a buffer, made by `col_major` or `row_major`. The view keeps the buffer alive
/// and copies no data. The routine that receives it checks it against the buffer.
template <class T>
class Matrix {
 public:
  const cl::Buffer& buffer() const { return buffer_; }
  Index rows() const { return geometry_.rows; }
  Index cols() const { return geometry_.cols; }

  /// Element (i, j) is the buffer's element `offset() + i * row_stride() + j * col_stride()`.
  Index offset() const { return geometry_.offset; }
  Index row_stride() const { return geometry_.row_stride(); }
  Index col_stride() const { return geometry_.col_stride(); }
  bool is_conjugated() const { return geometry_.conjugated; }

  /// The `height` x `width` elements whose first is (first_row, first_col).
  Matrix block(Index first_row, Index first_col, Index height, Index width) const {
    return {buffer_, geometry_.checked_block("block", first_row, first_col, height, width)};
  }

  Vector<T> row(Index index) const {
    return vector(cols(), col_stride(), geometry_.checked_block("row", index, 0, 1, cols()).offset);
  }

  Vector<T> col(Index index) const {
    return vector(rows(), row_stride(), geometry_.checked_block("col", 0, index, rows(), 1).offset);
  }

  Vector<T> diagonal() const {
    geometry_.check({"diagonal: the matrix"});
    return vector(detail::smaller(rows(), cols()), detail::advanced(1, 1, geometry_.ld), offset());
  }

 private:
  friend struct detail::MatrixAccess;

  Matrix(cl::Buffer buffer, const detail::Geometry& geometry)
      : buffer_(std::move(buffer)), geometry_(geometry) {}

  Vector<T> vector(Index size, Index increment, Index first) const {
    const Vector<T> elements(buffer_, size, increment, first);
    return is_conjugated() ? conjugated(elements) : elements;
  }

  cl::Buffer buffer_;
  detail::Geometry geometry_;
};

namespace detail {

/// Keeps `Geometry` out of the public interface.
struct MatrixAccess {
  template <class T>
  static Matrix<T> make(cl::Buffer buffer, const Geometry& geometry) {
    return {std::move(buffer), geometry};
  }

  template <class T>
  static const Geometry& geometry(const Matrix<T>& matrix) {
    return matrix.geometry_;
  }
};

}  // namespace detail

/// A matrix whose columns start `ld` elements apart.
template <class T>
Matrix<T> col_major(detail::Retained<cl::Buffer> buffer, Index rows, Index cols, Index ld,
                    Index offset = 0) {
  return detail::MatrixAccess::make<T>(std::move(buffer.object), {rows, cols, ld, offset, false});
}

template <class T>
Matrix<T> col_major(detail::Retained<cl::Buffer> buffer, Index rows, Index cols) {
  return col_major<T>(std::move(buffer), rows, cols, detail::larger(rows, 1));
}

/// A matrix whose rows start `ld` elements apart.
template <class T>
Matrix<T> row_major(detail::Retained<cl::Buffer> buffer, Index rows, Index cols, Index ld,
                    Index offset = 0) {
  return detail::MatrixAccess::make<T>(std::move(buffer.object), {rows, cols, ld, offset, true});
}

template <class T>
Matrix<T> row_major(detail::Retained<cl::Buffer> buffer, Index rows, Index cols) {
  return row_major<T>(std::move(buffer), rows, cols, detail::larger(cols, 1));
}

template <class T>
Matrix<T> transposed(const Matrix<T>& matrix) {
  return detail::MatrixAccess::make<T>(matrix.buffer(),
                                       detail::MatrixAccess::geometry(matrix).transposed());
}

/// The same elements, read and written as their complex conjugates.
template <class T>
Matrix<T> conjugated(const Matrix<T>& matrix) {
  detail::Geometry geometry = detail::MatrixAccess::geometry(matrix);
  geometry.conjugated = !geometry.conjugated;
  return detail::MatrixAccess::make<T>(matrix.buffer(), geometry);
}

/// The conjugate transpose.
template <class T>
Matrix<T> adjoint(const Matrix<T>& matrix) {
  return conjugated(transposed(matrix));
}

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

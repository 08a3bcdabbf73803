#pragma once

#include <utility>

#include "index.hpp"
#include "opencl.hpp"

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

}  // namespace clgemm

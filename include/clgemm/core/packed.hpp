#pragma once

#include <utility>

#include "index.hpp"
#include "opencl.hpp"
#include "packed_layout.hpp"

namespace clgemm {
namespace detail {

enum class Role { a, b };

struct PackedAccess;

}  // namespace detail

/// A factor of GEMM that is reshaped for many products, made by `Gemm::pack_a` or `pack_b`.
template <class T>
class Packed {
 public:
  const cl::Buffer& buffer() const { return buffer_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  const PackedLayout& layout() const { return layout_; }

  /// Completes with the packing. Null for an operand that was taken back from a buffer.
  const cl::Event& ready() const { return ready_; }

 private:
  friend struct detail::PackedAccess;

  Packed(detail::Role role, cl::Buffer buffer, Index rows, Index cols, const PackedLayout& layout,
         cl::Event ready)
      : role_(role),
        buffer_(std::move(buffer)),
        rows_(rows),
        cols_(cols),
        layout_(layout),
        ready_(std::move(ready)) {}

  detail::Role role_;
  cl::Buffer buffer_;
  Index rows_;
  Index cols_;
  PackedLayout layout_;
  cl::Event ready_;
};

namespace detail {

struct PackedAccess {
  template <class T>
  static Packed<T> make(Role role, cl::Buffer buffer, Index rows, Index cols,
                        const PackedLayout& layout, cl::Event ready = {}) {
    return {role, std::move(buffer), rows, cols, layout, std::move(ready)};
  }

  template <class T>
  static Role role(const Packed<T>& packed) {
    return packed.role_;
  }
};

}  // namespace detail

/// Takes back the saved elements of a packed A. The routine that receives it checks it.
template <class T>
Packed<T> packed_a(detail::Retained<cl::Buffer> buffer, Index rows, Index cols,
                   const PackedLayout& layout) {
  return detail::PackedAccess::make<T>(detail::Role::a, std::move(buffer.object), rows, cols,
                                       layout);
}

/// The same for a packed B.
template <class T>
Packed<T> packed_b(detail::Retained<cl::Buffer> buffer, Index rows, Index cols,
                   const PackedLayout& layout) {
  return detail::PackedAccess::make<T>(detail::Role::b, std::move(buffer.object), rows, cols,
                                       layout);
}

}  // namespace clgemm

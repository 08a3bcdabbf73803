#pragma once

#include <string>
#include <utility>

#include "images.hpp"
#include "index.hpp"
#include "opencl.hpp"
#include "text.hpp"

namespace clgemm {

/// The order of a packed operand's elements; see docs/reference/file-formats.md. p is A's row or
/// B's column. Users keep operands in this order, so its meaning never changes.
struct PackedLayout {
  int block_p = 1;
  int block_k = 16;
  int panels = 1;
  bool interleave = false;
  bool k_fast = true;

  friend constexpr bool operator==(const PackedLayout& x, const PackedLayout& y) {
    return x.block_p == y.block_p && x.block_k == y.block_k && x.panels == y.panels &&
           x.interleave == y.interleave && x.k_fast == y.k_fast;
  }
  friend constexpr bool operator!=(const PackedLayout& x, const PackedLayout& y) {
    return !(x == y);
  }
};

namespace detail {

/// The values of p in one packed row.
constexpr Index row_extent(const PackedLayout& x) { return Index{x.block_p} * x.panels; }

/// Elements from one packed row to the next. Both of these saturate at `largest_index`.
constexpr Index pitch_of(const PackedLayout& x, Index depth) {
  return advanced(0, ceil_div(depth, x.block_k), x.block_k * row_extent(x));
}

constexpr Index packed_elements(const PackedLayout& x, Index extent, Index depth) {
  return advanced(0, ceil_div(extent, row_extent(x)), pitch_of(x, depth));
}

inline std::string description_of(const PackedLayout& x) {
  return text({"block_p=", x.block_p, " block_k=", x.block_k, " panels=", x.panels,
               " interleave=", x.interleave, " k_fast=", x.k_fast});
}

}  // namespace detail
namespace detail {

enum class Role { a, b };

/// How `Convolution::pack` has laid out filters. Each group is a packed A with a row for each
/// filter.
struct FilterPacking {
  PackedLayout layout;
  Index groups;
  /// Whether nchw filters have been put into the order of nhwc.
  bool is_reordered;
};

struct PackedAccess;

}  // namespace detail

/// An input of GEMM that is reshaped for many products, made by `Gemm::pack_a` or `pack_b`.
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

/// Filters that are reshaped for many convolutions, made by `Convolution::pack`.
template <class T>
class PackedFilters {
 public:
  Index count() const { return filters_.count(); }
  Index channels() const { return filters_.channels(); }
  Index height() const { return filters_.height(); }
  Index width() const { return filters_.width(); }
  bool has_channels_last() const { return filters_.has_channels_last(); }
  Index groups() const { return packing_.groups; }

  /// Completes with the packing.
  const cl::Event& ready() const { return ready_; }

 private:
  friend struct detail::PackedAccess;

  PackedFilters(Images<T> filters, const detail::FilterPacking& packing, cl::Event ready)
      : filters_(std::move(filters)), packing_(packing), ready_(std::move(ready)) {}

  Images<T> filters_;
  detail::FilterPacking packing_;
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

  template <class T>
  static PackedFilters<T> make(Images<T> filters, const FilterPacking& packing, cl::Event ready) {
    return {std::move(filters), packing, std::move(ready)};
  }

  /// Their sizes, and the packed buffer.
  template <class T>
  static const Images<T>& filters(const PackedFilters<T>& packed) {
    return packed.filters_;
  }

  template <class T>
  static const FilterPacking& packing(const PackedFilters<T>& packed) {
    return packed.packing_;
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

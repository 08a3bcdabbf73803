#pragma once

#include <string>

#include "index.hpp"
#include "text.hpp"

namespace clgemm {

/// The order of a packed operand's elements; see docs/parameters.md. p is A's row or B's column.
/// Users keep operands in this order, so its meaning never changes.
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

/// Elements from one packed row to the next. Like the next, it is `largest_index` on overflow.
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
}  // namespace clgemm

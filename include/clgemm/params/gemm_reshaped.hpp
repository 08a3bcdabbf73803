#pragma once

#include "../core/index.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// GEMM in registers, on operands that may first be packed. It is for CPUs and mobile GPUs.
struct GemmReshaped {
  /// A work-item holds block_m x block_n elements of C in registers, and takes steps of block_k.
  int block_m = 4;
  int block_n = 4;
  int block_k = 4;

  /// Whether the operand is first packed into scratch memory, or read where it lies.
  bool reshape_a = true;
  bool reshape_b = true;

  /// Packing stores an operand in blocks of block_m (for B, block_n) x block_k. This many blocks,
  /// adjacent in m (for B, in n), are stored together before the next step of k.
  int panels_a = 1;
  int panels_b = 1;

  /// Whether those blocks are stored one line of each in turn, or one whole block after another. A
  /// line is a block's run of adjacent elements.
  bool interleave_a = false;
  bool interleave_b = false;

  /// The direction of those lines, which has nothing to do with BLAS's transa. In A they run along
  /// k, or along m if this is set. In B they run along n, or along k if this is set.
  bool transpose_a = false;
  bool transpose_b = false;

  /// The work-group has group_m x group_n work-items.
  int group_m = 8;
  int group_n = 8;

  /// Cache blocking: a work-item computes up to cache_m x cache_n elements, in steps of cache_k.
  /// Each is rounded up to whole blocks. With 0, it has one block along m or n, or all of k.
  int cache_m = 0;
  int cache_n = 0;
  int cache_k = 0;

  /// The loop over blocks of k is unrolled this many times.
  int unroll_k = 1;

  /// Whether to multiply with `fma` where the device has it (`CL_FP_FMA`), or always with `mad`.
  bool fused = true;

  /// Whether packing widens 16-bit and int8 operands to the accumulator's type. Without this they
  /// keep their size, and packed blocks of any type are loaded as words, up to 16 bytes at a time.
  bool widen = true;

  /// Whether int8 is multiplied with the device's dot-product instruction, where it has one. That
  /// takes a block_k that is a multiple of 4 and no `widen`, and suits lines that run along k.
  bool dot_product = false;

  /// Whether an operand that the call packs is read through an image, where the device and the
  /// scratch allow that. The adjacent elements of a block must fill multiples of 16 bytes.
  bool image_a = false;
  bool image_b = false;
};

}  // namespace params

namespace detail {

constexpr Index group_size(const params::GemmReshaped& p) { return Index{p.group_m} * p.group_n; }

/// The most register tiles that one work-item computes along m, and along n.
constexpr Index item_tiles_m(const params::GemmReshaped& p) {
  return larger(1, ceil_div(p.cache_m, p.block_m));
}
constexpr Index item_tiles_n(const params::GemmReshaped& p) {
  return larger(1, ceil_div(p.cache_n, p.block_n));
}

constexpr Index local_elements(const params::GemmReshaped& p) {
  if (p.cache_k == 0) return 0;
  return group_size(p) * item_tiles_m(p) * p.block_m * item_tiles_n(p) * p.block_n;
}

#define CLGEMM_DETAIL_RULES(RULE)                                                            \
  RULE(all_within(1, 64, {p.block_m}), "block_m must be 1 to 64")                            \
  RULE(all_within(1, 32, {p.block_n}), "block_n must be 1 to 32")                            \
  RULE(all_within(1, 16, {p.block_k}), "block_k must be 1 to 16")                            \
  RULE(all_within(1, 64, {p.panels_a, p.panels_b}), "panels_a and panels_b must be 1 to 64") \
  RULE(all_within(1, 1024, {p.group_m, p.group_n}), "group_m and group_n must be 1 to 1024") \
  RULE(all_within(0, 16384, {p.cache_m, p.cache_n, p.cache_k}),                              \
       "cache_m, cache_n and cache_k must be 0 to 16384")                                    \
  RULE(all_within(1, 16, {p.unroll_k}), "unroll_k must be 1 to 16")

template <>
struct Schema<params::GemmReshaped> : BasicSchema {
  static constexpr const char* name = "GemmReshaped";
  static constexpr bool splits_k = true;
  static constexpr bool transposes = true;

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("block_m", p.block_m...);
    visitor("block_n", p.block_n...);
    visitor("block_k", p.block_k...);
    visitor("reshape_a", p.reshape_a...);
    visitor("reshape_b", p.reshape_b...);
    visitor("panels_a", p.panels_a...);
    visitor("panels_b", p.panels_b...);
    visitor("interleave_a", p.interleave_a...);
    visitor("interleave_b", p.interleave_b...);
    visitor("transpose_a", p.transpose_a...);
    visitor("transpose_b", p.transpose_b...);
    visitor("group_m", p.group_m...);
    visitor("group_n", p.group_n...);
    visitor("cache_m", p.cache_m...);
    visitor("cache_n", p.cache_n...);
    visitor("cache_k", p.cache_k...);
    visitor("unroll_k", p.unroll_k...);
    visitor("fused", p.fused...);
    visitor("widen", p.widen...);
    visitor("dot_product", p.dot_product...);
    visitor("image_a", p.image_a...);
    visitor("image_b", p.image_b...);
  }

  CLGEMM_DETAIL_CHECKS(params::GemmReshaped)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

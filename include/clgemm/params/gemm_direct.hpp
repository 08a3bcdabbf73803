#pragma once

#include "../core/index.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// GEMM through tiles in local memory, straight from the operands. It is the kernel for most GPUs.
struct GemmDirect {
  /// A work-group computes tile_m x tile_n elements of C, in steps of tile_k along k.
  int tile_m = 64;
  int tile_n = 64;
  int tile_k = 8;

  /// The work-group has group_m x group_n work-items, times group_k.
  int group_m = 8;
  int group_n = 8;

  /// Sliced-K: this many slices of the work-group share each tile's k, and add their sums at the
  /// end.
  int group_k = 1;

  /// When a tile is loaded, this many work-items lie along m (for B, along n) and the rest along k.
  /// With 0, as many as fit lie along the operand's adjacent elements.
  int loaders_a = 0;
  int loaders_b = 0;

  /// The loop over k is unrolled this many times.
  int unroll_k = 4;

  /// The number of elements in one load from global memory.
  int vector_a = 4;
  int vector_b = 4;

  /// The elements added to each line of a tile in local memory, to avoid bank conflicts.
  int pad_a = 4;
  int pad_b = 4;

  /// Whether to multiply with `fma` where the device has it (`CL_FP_FMA`), or always with `mad`.
  bool fused = true;

  /// Whether int8 is multiplied four at a time, by one instruction where the device has one. Then
  /// tile_k counts such fours, and the vectors and loaders are chosen to suit.
  bool dot_product = false;

  /// The size of sub-group to require, where a driver lets a kernel do so, as Intel's does; or 0.
  /// If it divides group_m, each sub-group reads its elements of B only once.
  int sub_group = 0;
};

}  // namespace params

namespace detail {

constexpr Index group_size(const params::GemmDirect& p) {
  return Index{p.group_m} * p.group_n * p.group_k;
}

/// Two tiles of each operand, whose space sliced-K's accumulators take over at the end.
constexpr Index local_elements(const params::GemmDirect& p) {
  const Index tiles = round_up(Index{2} * p.tile_k * (p.tile_m + p.pad_a), 4) +
                      Index{2} * p.tile_k * (p.tile_n + p.pad_b);
  return p.group_k == 1 ? tiles : larger(tiles, Index{p.group_k} * p.tile_m * p.tile_n);
}

#define CLGEMM_DETAIL_RULES(RULE)                                                          \
  RULE(all_within(1, 1024, {p.tile_m, p.tile_n, p.tile_k}),                                \
       "tile_m, tile_n and tile_k must be 1 to 1024")                                      \
  RULE(divides(p.group_m, p.tile_m), "tile_m must be a multiple of group_m")               \
  RULE(divides(p.group_n, p.tile_n), "tile_n must be a multiple of group_n")               \
  RULE(divides(p.group_k, p.tile_k), "tile_k must be a multiple of group_k")               \
  RULE(Index{p.tile_m} * p.tile_n <= Index{1024} * p.group_m * p.group_n,                  \
       "a work-item's results, tile_m / group_m * tile_n / group_n, must be at most 1024") \
  RULE(p.loaders_a == 0 || divides(p.loaders_a, group_size(p)),                            \
       "loaders_a must be 0 or divide group_m * group_n * group_k")                        \
  RULE(p.loaders_b == 0 || divides(p.loaders_b, group_size(p)),                            \
       "loaders_b must be 0 or divide group_m * group_n * group_k")                        \
  RULE(divides(p.unroll_k, p.tile_k), "tile_k must be a multiple of unroll_k")             \
  RULE(divides(p.vector_a, 16), "vector_a must be 1, 2, 4, 8 or 16")                       \
  RULE(divides(p.vector_b, 16), "vector_b must be 1, 2, 4, 8 or 16")                       \
  RULE(divides(p.vector_a, p.tile_m) && divides(p.vector_a, p.tile_k),                     \
       "tile_m and tile_k must be multiples of vector_a")                                  \
  RULE(divides(p.vector_b, p.tile_n) && divides(p.vector_b, p.tile_k),                     \
       "tile_n and tile_k must be multiples of vector_b")                                  \
  RULE(all_within(0, 64, {p.pad_a, p.pad_b}), "pad_a and pad_b must be 0 to 64")           \
  RULE(!p.dot_product || (p.tile_m % 4 == 0 && p.tile_n % 4 == 0),                         \
       "with dot_product, tile_m and tile_n must be multiples of 4")                       \
  RULE(p.sub_group == 0 || p.sub_group == 8 || p.sub_group == 16 || p.sub_group == 32,     \
       "sub_group must be 0, 8, 16 or 32")

template <>
struct Schema<params::GemmDirect> : BasicSchema {
  static constexpr const char* name = "GemmDirect";
  static constexpr bool splits_k = true;

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("tile_m", p.tile_m...);
    visitor("tile_n", p.tile_n...);
    visitor("tile_k", p.tile_k...);
    visitor("group_m", p.group_m...);
    visitor("group_n", p.group_n...);
    visitor("group_k", p.group_k...);
    visitor("loaders_a", p.loaders_a...);
    visitor("loaders_b", p.loaders_b...);
    visitor("unroll_k", p.unroll_k...);
    visitor("vector_a", p.vector_a...);
    visitor("vector_b", p.vector_b...);
    visitor("pad_a", p.pad_a...);
    visitor("pad_b", p.pad_b...);
    visitor("fused", p.fused...);
    visitor("dot_product", p.dot_product...);
    visitor("sub_group", p.sub_group...);
  }

  CLGEMM_DETAIL_CHECKS(params::GemmDirect)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

#pragma once

#include "../core/index.hpp"
#include "../core/precision.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// GEMM on the matrix units of AMD's and Intel's GPUs, for `half`, `bfloat16` and int8.
struct GemmCooperativeMatrix {
  /// A work-group computes tile_m x tile_n elements of C, in steps of tile_k. A tile_k of 0 is 64
  /// bytes' worth.
  int tile_m = 64;
  int tile_n = 64;
  int tile_k = 0;

  /// The work-group has sub_groups_m x sub_groups_n sub-groups, which AMD calls waves.
  int sub_groups_m = 2;
  int sub_groups_n = 2;
};

}  // namespace params

namespace detail {

constexpr int tile_depth(const params::GemmCooperativeMatrix& p, const Format& input) {
  return p.tile_k > 0 ? p.tile_k : 64 / input.bytes();
}

#define CLGEMM_DETAIL_RULES(RULE)                                                               \
  RULE(x.input.is_narrow(), "GemmCooperativeMatrix takes only half, bfloat16 and int8")         \
  RULE(all_within(16, 256, {p.tile_m, p.tile_n}), "tile_m and tile_n must be 16 to 256")        \
  RULE(all_within(0, 512, {p.tile_k}) && p.tile_k * x.input.bytes() % 64 == 0,                  \
       "tile_k must be 0, or a multiple of 64 bytes' worth up to 512")                          \
  RULE(divides(p.sub_groups_m, 16) && divides(p.sub_groups_n, 16),                              \
       "sub_groups_m and sub_groups_n must be 1, 2, 4, 8 or 16")                                \
  RULE(divides(Index{16} * p.sub_groups_m, p.tile_m),                                           \
       "tile_m must be a multiple of 16 * sub_groups_m")                                        \
  RULE(divides(Index{16} * p.sub_groups_n, p.tile_n),                                           \
       "tile_n must be a multiple of 16 * sub_groups_n")                                        \
  RULE(Index{p.tile_m} * p.tile_n <= Index{8192} * p.sub_groups_m * p.sub_groups_n,             \
       "a sub-group's results, tile_m / sub_groups_m * tile_n / sub_groups_n, must be at most " \
       "8192")

template <>
struct Schema<params::GemmCooperativeMatrix> : BasicSchema {
  static constexpr const char* name = "GemmCooperativeMatrix";
  static constexpr bool splits_k = true;

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("tile_m", p.tile_m...);
    visitor("tile_n", p.tile_n...);
    visitor("tile_k", p.tile_k...);
    visitor("sub_groups_m", p.sub_groups_m...);
    visitor("sub_groups_n", p.sub_groups_n...);
  }

  CLGEMM_DETAIL_CHECKS(params::GemmCooperativeMatrix)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

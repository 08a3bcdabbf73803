#pragma once

#include "../core/index.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The block sizes of `Potrf`. Its products take `Auto`'s kernels.
struct Potrf {
  /// The matrix is halved until a part has at most so many columns, which one launch takes.
  int panel = 32;

  /// The number of work-items in a work-group, each of which holds a row of the panel. With 1, the
  /// kernel takes only the diagonal block, and `Trsm` the rows below it.
  int group_size = 64;
};

/// The block sizes of `Getrf` and of the routines for QR. Their products take `Auto`'s kernels.
struct Factorization {
  /// The columns that are factorised before the rest of the matrix is updated with them.
  int block = 128;

  /// A block is halved until a part has at most so many columns, which need no GEMM.
  int panel = 64;

  /// A panel takes a launch for each so many columns, and gives as many to each work-group.
  int strip = 4;

  /// The number of work-items in a work-group.
  int group_size = 64;

  /// The rows of a strip that a work-item keeps in registers. A strip with more rows than the
  /// work-group can keep stays in global memory.
  int rows_per_item = 4;
};

}  // namespace params

namespace detail {

#define CLGEMM_DETAIL_RULES(RULE)                                            \
  RULE(all_within(2, 128, {p.panel}) && is_power_of_two(p.panel),            \
       "panel must be a power of two, 2 to 128")                             \
  RULE(all_within(1, 1024, {p.group_size}) && is_power_of_two(p.group_size), \
       "group_size must be a power of two, up to 1024")                      \
  RULE(p.group_size == 1 || p.group_size > p.panel, "group_size must be 1, or more than panel")

template <>
struct Schema<params::Potrf> : BasicSchema {
  static constexpr const char* name = "Potrf";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("panel", p.panel...);
    visitor("group_size", p.group_size...);
  }

  CLGEMM_DETAIL_CHECKS(params::Potrf)
};

#undef CLGEMM_DETAIL_RULES

#define CLGEMM_DETAIL_RULES(RULE)                                                    \
  RULE(all_within(1, 4096, {p.block, p.panel}), "block and panel must be 1 to 4096") \
  RULE(all_within(1, 32, {p.strip}), "strip must be 1 to 32")                        \
  RULE(all_within(1, 1024, {p.group_size}) && is_power_of_two(p.group_size),         \
       "group_size must be a power of two, up to 1024")                              \
  RULE(all_within(0, 64, {p.rows_per_item}), "rows_per_item must be 0 to 64")        \
  RULE(p.rows_per_item == 0 || p.group_size >= 2 * p.strip,                          \
       "group_size must be at least 2 * strip, unless rows_per_item is 0")

template <>
struct Schema<params::Factorization> : BasicSchema {
  static constexpr const char* name = "Factorization";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("block", p.block...);
    visitor("panel", p.panel...);
    visitor("strip", p.strip...);
    visitor("group_size", p.group_size...);
    visitor("rows_per_item", p.rows_per_item...);
  }

  CLGEMM_DETAIL_CHECKS(params::Factorization)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

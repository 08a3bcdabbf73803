#pragma once

#include "../core/index.hpp"
#include "../core/precision.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The products of a matrix and a vector. In a row-major matrix, read "rows" for "columns".
struct Gemv {
  /// The work-items in a work-group. They split one column, or take several if columns are short.
  int group_size = 64;

  /// How many columns a work-item takes at a time.
  int work_per_item = 4;

  /// The number of elements in one vector load.
  int vector_width = 4;

  /// Whether to use the general kernel, which suits narrow bands. There a work-item computes one
  /// element of y, in a loop that is unrolled work_per_item times (but not on PoCL).
  bool general = false;

  /// Whether the sums along columns are added within sub-groups first, on a device that has them.
  bool sub_groups = false;
};

/// The rank updates. In a row-major matrix, read "rows" for "columns".
struct Ger {
  /// The work-group has group_m work-items along a column, and group_n side by side.
  int group_m = 16;
  int group_n = 4;

  /// How many columns a work-item takes at a time.
  int work_per_item = 4;

  /// The number of elements in one vector load.
  int vector_width = 4;
};

/// The substitution in a triangular solve. The products around it are chosen as by `Auto`.
struct Trsv {
  /// The work-items in a work-group, one for each unknown of a diagonal block.
  int group_size = 64;

  /// How many unknowns are found between one exchange among the work-items and the next.
  int step = 4;
};

}  // namespace params

namespace detail {

#define CLGEMM_DETAIL_RULES(RULE)                                           \
  RULE(all_within(1, 1024, {p.group_size}), "group_size must be 1 to 1024") \
  CLGEMM_DETAIL_VECTOR_RULES(RULE)

template <>
struct Schema<params::Gemv> : BasicSchema {
  static constexpr const char* name = "Gemv";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("group_size", p.group_size...);
    visitor("work_per_item", p.work_per_item...);
    visitor("vector_width", p.vector_width...);
    visitor("general", p.general...);
    visitor("sub_groups", p.sub_groups...);
  }

  CLGEMM_DETAIL_CHECKS(params::Gemv)
};

#undef CLGEMM_DETAIL_RULES

#define CLGEMM_DETAIL_RULES(RULE)                                                            \
  RULE(all_within(1, 1024, {p.group_m, p.group_n}), "group_m and group_n must be 1 to 1024") \
  CLGEMM_DETAIL_VECTOR_RULES(RULE)

template <>
struct Schema<params::Ger> : BasicSchema {
  static constexpr const char* name = "Ger";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("group_m", p.group_m...);
    visitor("group_n", p.group_n...);
    visitor("work_per_item", p.work_per_item...);
    visitor("vector_width", p.vector_width...);
  }

  CLGEMM_DETAIL_CHECKS(params::Ger)
};

#undef CLGEMM_DETAIL_RULES

#define CLGEMM_DETAIL_RULES(RULE)                                           \
  RULE(all_within(1, 1024, {p.group_size}), "group_size must be 1 to 1024") \
  RULE(all_within(1, 16, {p.step}), "step must be 1 to 16")                 \
  RULE(divides(p.step, p.group_size), "group_size must be a multiple of step")

template <>
struct Schema<params::Trsv> : BasicSchema {
  static constexpr const char* name = "Trsv";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("group_size", p.group_size...);
    visitor("step", p.step...);
  }

  CLGEMM_DETAIL_CHECKS(params::Trsv)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

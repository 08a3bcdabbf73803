#pragma once

#include "../core/index.hpp"
#include "../core/precision.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The rank updates. "Columns" are the matrix's lines of adjacent elements.
struct Ger {
  /// The work-group: items along a column, and side by side.
  int group_m = 16;
  int group_n = 4;

  /// An item updates a run of `vector_width` elements in each of this many columns at a time.
  int work_per_item = 4;
  int vector_width = 4;
};

}  // namespace params

namespace detail {

#define CLGEMM_DETAIL_RULES(RULE)                                                            \
  RULE(all_within(1, 1024, {p.group_m, p.group_n}), "group_m and group_n must be 1 to 1024") \
  CLGEMM_DETAIL_RUN_RULES(RULE)

template <>
struct Schema<params::Ger> {
  static constexpr const char* name = "Ger";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("group_m", p.group_m...);
    visitor("group_n", p.group_n...);
    visitor("work_per_item", p.work_per_item...);
    visitor("vector_width", p.vector_width...);
  }

  static constexpr const char* broken_rule(const params::Ger& p, const Arithmetic& arithmetic) {
    CLGEMM_DETAIL_RULES(CLGEMM_DETAIL_RETURN_IF_BROKEN)
    return nullptr;
  }

  template <class Custom, class Precision>
  static constexpr void assert_rules() {
    constexpr auto p = values_of<params::Ger, Custom>();
    constexpr Arithmetic arithmetic = arithmetic_of<Precision>;
    CLGEMM_DETAIL_RULES(CLGEMM_DETAIL_ASSERT)
  }
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

#pragma once

#include "../core/index.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The substitution in a triangular solve. The products around it are chosen as by `Auto`.
struct Trsv {
  /// One item for each unknown of a diagonal block.
  int group_size = 64;

  /// The unknowns found between one exchange among the items and the next.
  int step = 4;
};

}  // namespace params

namespace detail {

#define CLGEMM_DETAIL_RULES(RULE)                                           \
  RULE(all_within(1, 1024, {p.group_size}), "group_size must be 1 to 1024") \
  RULE(all_within(1, 16, {p.step}), "step must be 1 to 16")                 \
  RULE(divides(p.step, p.group_size), "group_size must be a multiple of step")

template <>
struct Schema<params::Trsv> {
  static constexpr const char* name = "Trsv";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("group_size", p.group_size...);
    visitor("step", p.step...);
  }

  static constexpr const char* broken_rule(const params::Trsv& p) {
    CLGEMM_DETAIL_RULES(CLGEMM_DETAIL_RETURN_IF_BROKEN)
    return nullptr;
  }

  template <class Custom, class Precision>
  static constexpr void assert_rules() {
    constexpr auto p = values_of<params::Trsv, Custom>();
    CLGEMM_DETAIL_RULES(CLGEMM_DETAIL_ASSERT)
  }
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

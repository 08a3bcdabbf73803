#pragma once

#include "../core/index.hpp"
#include "../core/precision.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The kernels of level 1.
struct Level1 {
  /// The number of work-items in a work-group.
  int group_size = 64;

  /// How many vectors a work-item loads before it uses any.
  int work_per_item = 2;

  /// The number of elements in one vector load.
  int vector_width = 4;

  /// Whether a reduction merges within sub-groups first, on a device that has them.
  bool sub_groups = false;
};

}  // namespace params

namespace detail {

#define CLGEMM_DETAIL_RULES(RULE)                                           \
  RULE(all_within(1, 1024, {p.group_size}), "group_size must be 1 to 1024") \
  CLGEMM_DETAIL_VECTOR_RULES(RULE)

template <>
struct Schema<params::Level1> : BasicSchema {
  static constexpr const char* name = "Level1";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("group_size", p.group_size...);
    visitor("work_per_item", p.work_per_item...);
    visitor("vector_width", p.vector_width...);
    visitor("sub_groups", p.sub_groups...);
  }

  CLGEMM_DETAIL_CHECKS(params::Level1)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

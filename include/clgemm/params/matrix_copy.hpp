#pragma once

#include "../core/index.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The kernel of `Omatcopy` and `Dgmm`. In a row-major output, read "rows" for "columns".
struct MatrixCopy {
  /// A work-group moves tile_m elements of each of tile_n columns through local memory.
  int tile_m = 32;
  int tile_n = 32;

  /// The number of work-items in a work-group.
  int group_size = 64;
};

}  // namespace params

namespace detail {

#define CLGEMM_DETAIL_RULES(RULE)                                                               \
  RULE(all_within(1, 1024, {p.tile_m, p.tile_n, p.group_size}),                                 \
       "tile_m, tile_n and group_size must be 1 to 1024")                                       \
  RULE(is_power_of_two(p.tile_m) && is_power_of_two(p.tile_n) && is_power_of_two(p.group_size), \
       "tile_m, tile_n and group_size must be powers of two")                                   \
  RULE(p.group_size <= Index{p.tile_m} * p.tile_n, "group_size must be at most tile_m * tile_n")

template <>
struct Schema<params::MatrixCopy> : BasicSchema {
  static constexpr const char* name = "MatrixCopy";

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("tile_m", p.tile_m...);
    visitor("tile_n", p.tile_n...);
    visitor("group_size", p.group_size...);
  }

  CLGEMM_DETAIL_CHECKS(params::MatrixCopy)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm

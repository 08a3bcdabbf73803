#pragma once

#include "../core/index.hpp"
#include "../core/precision.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// The products of a matrix and a vector. "Columns" are the matrix's lines of adjacent elements.
struct Gemv {
  /// The work-items split one column. If columns are short, a work-group takes several.
  int group_size = 64;

  /// A work-item loads a vector of `vector_width` elements from each of this many columns at a
  /// time.
  int work_per_item = 4;
  int vector_width = 4;

  /// The general kernel instead, which suits narrow bands: a work-item computes one result, element
  /// by element, `work_per_item` of them in an unrolled stretch (PoCL takes them singly).
  bool general = false;
};

/// The rank updates. "Columns" are the matrix's lines of adjacent elements.
struct Ger {
  /// The work-group: work-items along a column, and side by side.
  int group_m = 16;
  int group_n = 4;

  /// A work-item updates a vector of `vector_width` elements in each of this many columns at a
  /// time.
  int work_per_item = 4;
  int vector_width = 4;
};

/// The substitution in a triangular solve. The products around it are chosen as by `Auto`.
struct Trsv {
  /// One work-item for each unknown of a diagonal block.
  int group_size = 64;

  /// The unknowns found between one exchange among the work-items and the next.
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

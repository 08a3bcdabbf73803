#pragma once

#include <initializer_list>

#include "../core/index.hpp"
#include "../core/precision.hpp"

namespace clgemm::params {

/// Lets the library choose the kernel and its parameters for the device and each call's shape.
struct Auto {};

}  // namespace clgemm::params

namespace clgemm::detail {

/// What the library knows of one parameter struct. Each specialisation derives from `BasicSchema`,
/// and has:
/// - `name`;
/// - `visit(visitor, structs...)`, which calls `visitor(name, that field of each struct...)`;
/// - its rules, through CLGEMM_DETAIL_CHECKS.
template <class Base>
struct Schema;

/// Whether the tuning file may add a split of k to a struct, and have it take the transposed
/// problem.
struct BasicSchema {
  static constexpr bool splits_k = false;
  static constexpr bool transposes = false;
};

/// A user's struct as its base. Reading by name honours fields that it shadows.
template <class Base, class Custom>
constexpr Base sliced() {
  const Custom custom{};
  Base values;
  Schema<Base>::visit([](const char*, auto& to, const auto& from) { to = from; }, values, custom);
  return values;
}

constexpr bool all_within(int least, int most, std::initializer_list<int> values) {
  bool within = true;
  for (const int value : values) within = within && least <= value && value <= most;
  return within;
}

}  // namespace clgemm::detail

// A list of rules is checked at compile time for a user's struct, and at run time for the tuning
// file. Before C++26 a static_assert takes only a literal message, so a list that serves both has
// to be a macro.
#define CLGEMM_DETAIL_RETURN_IF_BROKEN(holds, rule) \
  if (!(holds)) return rule;
#define CLGEMM_DETAIL_ASSERT(holds, rule) static_assert(holds, "clgemm: " rule);

/// Both checks of CLGEMM_DETAIL_RULES, which speak of a struct `p` and a precision `x`.
/// `broken_rule` returns the first that does not hold, or null.
#define CLGEMM_DETAIL_CHECKS(Params)                                               \
  static constexpr const char* broken_rule(const Params& p,                        \
                                           [[maybe_unused]] const Arithmetic& x) { \
    CLGEMM_DETAIL_RULES(CLGEMM_DETAIL_RETURN_IF_BROKEN)                            \
    return nullptr;                                                                \
  }                                                                                \
  template <class Custom, class Precision>                                         \
  static constexpr void assert_rules() {                                           \
    constexpr auto p = sliced<Params, Custom>();                                   \
    [[maybe_unused]] constexpr Arithmetic x = arithmetic_of<Precision>;            \
    CLGEMM_DETAIL_RULES(CLGEMM_DETAIL_ASSERT)                                      \
  }

// The rules of every struct whose work-items load vectors.
#define CLGEMM_DETAIL_VECTOR_RULES(RULE)                                      \
  RULE(all_within(1, 32, {p.work_per_item}), "work_per_item must be 1 to 32") \
  RULE(divides(p.vector_width, 16 / x.input.parts),                           \
       "vector_width must be 1, 2, 4 or 8, or for real numbers 16")

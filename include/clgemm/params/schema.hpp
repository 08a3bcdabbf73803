#pragma once

#include <initializer_list>
#include <type_traits>

#include "auto.hpp"

namespace clgemm::detail {

/// What the library knows of one parameter struct. Each specialisation has:
/// - `name`;
/// - `visit(visitor, structs...)`, which calls `visitor(name, that field of each struct...)`;
/// - `broken_rule(values)`, the first rule that the values break, or null. Where the rules depend
///   on the precision, it also takes its `Arithmetic`;
/// - `assert_rules<Custom, Precision>()`, the same rules as `static_assert`s.
template <class Base>
struct Schema;

/// A user's struct as plain values. Reading by name honours fields that it shadows.
template <class Base, class Custom>
constexpr Base values_of() {
  const Custom custom{};
  Base values;
  Schema<Base>::visit([](const char*, auto& to, const auto& from) { to = from; }, values, custom);
  return values;
}

/// `Params` as the values of whichever base it derives from, which must keep that base's rules.
template <class Params, class Precision, class Base, class... Others>
constexpr auto checked_values() {
  if constexpr (std::is_base_of_v<Base, Params>) {
    Schema<Base>::template assert_rules<Params, Precision>();
    return values_of<Base, Params>();
  } else if constexpr (sizeof...(Others) > 0) {
    return checked_values<Params, Precision, Others...>();
  } else {
    static_assert(std::is_same_v<Params, params::Auto>,
                  "clgemm: the parameters must be params::Auto, or derive from one of this "
                  "routine's structs in clgemm::params");
    return params::Auto{};
  }
}

constexpr bool all_within(int least, int most, std::initializer_list<int> values) {
  bool within = true;
  for (const int value : values) within = within && least <= value && value <= most;
  return within;
}

}  // namespace clgemm::detail

// The two readings of a list of rules. Before C++26 a static_assert takes only a literal message,
// so a list that serves both has to be a macro.
#define CLGEMM_DETAIL_RETURN_IF_BROKEN(holds, rule) \
  if (!(holds)) return rule;
#define CLGEMM_DETAIL_ASSERT(holds, rule) static_assert(holds, "clgemm: " rule);

// The rules of every struct whose items move runs of elements.
#define CLGEMM_DETAIL_RUN_RULES(RULE)                                         \
  RULE(all_within(1, 32, {p.work_per_item}), "work_per_item must be 1 to 32") \
  RULE(divides(p.vector_width, 16 / arithmetic.input.parts),                  \
       "vector_width must be 1, 2, 4 or 8, or for real numbers 16")

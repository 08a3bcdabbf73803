#pragma once

// The parameter structs as data, for the engines, the tuning file and the tuner.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include "../core/outlined.hpp"
#include "../core/precision.hpp"
#include "../core/text.hpp"
#include "schema.hpp"

namespace clgemm::detail {

inline constexpr std::size_t most_fields = 24;

struct ParamValues;

struct Field {
  const char* name;
  int usual;
  bool is_flag;
};

/// One parameter struct. GEMM's own fields are followed by its split-K and, in some, `transposed`,
/// which a user's struct cannot set.
struct ParamsInfo {
  const char* name;
  const char* (*broken_rule)(const ParamValues&, const Arithmetic&);
  std::array<Field, most_fields> fields{};
  std::size_t own_count = 0;
  std::size_t count = 0;

  /// `count` if it has no such field.
  std::size_t index_of(std::string_view field) const {
    std::size_t i = 0;
    while (i < count && field != fields[i].name) ++i;
    return i;
  }
};

/// The values of one struct's fields, in their order.
struct ParamValues {
  const ParamsInfo* info = nullptr;
  std::array<int, most_fields> values{};

  // These go by name, as each shared library can have its own copy of the `info`.
  bool is(const ParamsInfo& other) const { return std::string_view(info->name) == other.name; }
  template <class Params>
  bool is() const {
    return std::string_view(info->name) == Schema<Params>::name;
  }

  /// Null if the struct has no such field.
  int* find(std::string_view field) {
    const std::size_t i = info->index_of(field);
    return i < info->count ? &values[i] : nullptr;
  }

  template <class Params>
  CLGEMM_DETAIL_OUTLINED Params as() const {
    Params p;
    const int* next = values.data();
    Schema<Params>::visit(
        [&](const char*, auto& field) {
          field = static_cast<std::decay_t<decltype(field)>>(*next++);
        },
        p);
    return p;
  }

  bool is_gemm() const { return info->count > info->own_count; }

  // These two are GEMM's.
  constexpr int& split_k() { return values[info->own_count]; }
  constexpr int split_k() const { return values[info->own_count]; }
  constexpr int& transposed() { return values[info->own_count + 1]; }
  constexpr bool transposed() const { return values[info->own_count + 1] != 0; }

  /// The first rule that the values break, or null.
  const char* broken_rule(const Arithmetic& arithmetic) const {
    if (is_gemm() && !all_within(1, 4096, {split_k()})) return "slices must be 1 to 4096";
    return info->broken_rule(*this, arithmetic);
  }

  /// The struct's name and its own fields.
  CLGEMM_DETAIL_RARE std::string description() const {
    std::string words = info->name;
    for (std::size_t i = 0; i < info->own_count; ++i)
      words += text({" ", info->fields[i].name, "=", values[i]});
    return words;
  }
};

template <class Params>
CLGEMM_DETAIL_RARE const char* broken_rule_of(const ParamValues& x, const Arithmetic& arithmetic) {
  return Schema<Params>::broken_rule(x.as<Params>(), arithmetic);
}

template <class Params>
constexpr ParamsInfo describe_params() {
  ParamsInfo info{Schema<Params>::name, broken_rule_of<Params>};
  const Params usual{};
  Schema<Params>::visit(
      [&](const char* field, auto value) {
        info.fields[info.own_count++] = {field, value, std::is_same_v<decltype(value), bool>};
      },
      usual);
  info.count = info.own_count;
  if (Schema<Params>::splits_k) info.fields[info.count++] = {"slices", 1, false};
  if (Schema<Params>::transposes) info.fields[info.count++] = {"transposed", 0, true};
  return info;
}

template <class Params>
inline constexpr ParamsInfo params_info = describe_params<Params>();

constexpr ParamValues default_values(const ParamsInfo& info) {
  ParamValues x{&info};
  for (std::size_t i = 0; i < info.count; ++i) x.values[i] = info.fields[i].usual;
  return x;
}

/// `Params` is one of the library's own structs.
template <class Params>
constexpr ParamValues values_of(const Params& p) {
  ParamValues x = default_values(params_info<Params>);
  std::size_t field = 0;
  Schema<Params>::visit([&](const char*, int value) { x.values[field++] = value; }, p);
  return x;
}

/// The structs that a routine's parameters may derive from.
template <class... Bases>
struct ParamsList {};

template <class Params, class Precision>
constexpr ParamValues checked_values(ParamsList<> /*bases*/) {
  static_assert(std::is_same_v<Params, params::Auto>,
                "clgemm: the parameters must be params::Auto, or derive from one of this "
                "routine's structs in clgemm::params");
  return {};
}

/// A user's struct as values, once it has passed the rules of its base. `Auto` has none.
template <class Params, class Precision, class Base, class... Others>
constexpr ParamValues checked_values(ParamsList<Base, Others...> /*bases*/) {
  if constexpr (std::is_base_of_v<Base, Params>) {
    Schema<Base>::template assert_rules<Params, Precision>();
    return values_of(sliced<Base, Params>());
  } else {
    return checked_values<Params, Precision>(ParamsList<Others...>{});
  }
}

}  // namespace clgemm::detail

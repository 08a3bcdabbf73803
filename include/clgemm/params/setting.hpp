#pragma once

// The parameter structs as data, for the tuning file and the tuner.

#include <array>
#include <cstddef>
#include <type_traits>

#include "../core/outlined.hpp"
#include "gemm_direct.hpp"
#include "gemm_matrix_units.hpp"
#include "gemm_reshaped.hpp"
#include "gemv.hpp"
#include "ger.hpp"
#include "level1.hpp"
#include "matrix_copy.hpp"

namespace clgemm::detail {

/// The structs that can be tuned, in the order of `families`.
enum class Family { direct, reshaped, units, gemv, ger, level1, copy };

inline constexpr std::size_t most_fields = 20;

/// The values of one struct's fields in their order. GEMM's are followed by those of `GemmChoice`.
struct Setting {
  Family family{};
  std::array<int, most_fields> values{};

  template <class Params>
  static constexpr Setting of(Family family, const Params& p) {
    Setting setting{family};
    std::size_t field = 0;
    Schema<Params>::visit([&](const char*, int value) { setting.values[field++] = value; }, p);
    return setting;
  }

  template <class Params>
  Params as() const {
    Params p;
    const int* next = values.data();
    Schema<Params>::visit(
        [&](const char*, auto& field) {
          field = static_cast<std::decay_t<decltype(field)>>(*next++);
        },
        p);
    return p;
  }
};

struct Field {
  const char* name;
  int usual;
  bool is_flag;
};

struct FamilyFacts {
  const char* name;
  std::array<Field, most_fields> fields;
  std::size_t own_count;  // of the struct's fields
  std::size_t count;

  template <class Params>
  static constexpr FamilyFacts of(std::size_t of_choice = 0) {
    FamilyFacts facts{Schema<Params>::name, {}, 0, 0};
    const Params usual{};
    Schema<Params>::visit(
        [&](const char* field, auto value) {
          facts.fields[facts.own_count++] = {field, value, std::is_same_v<decltype(value), bool>};
        },
        usual);
    facts.fields[facts.own_count] = {"slices", 1, false};
    facts.fields[facts.own_count + 1] = {"transposed", 0, true};
    facts.count = facts.own_count + of_choice;
    return facts;
  }
};

inline constexpr std::array<FamilyFacts, 7> families = {FamilyFacts::of<params::GemmDirect>(1),
                                                        FamilyFacts::of<params::GemmReshaped>(2),
                                                        FamilyFacts::of<params::GemmMatrixUnits>(1),
                                                        FamilyFacts::of<params::Gemv>(),
                                                        FamilyFacts::of<params::Ger>(),
                                                        FamilyFacts::of<params::Level1>(),
                                                        FamilyFacts::of<params::MatrixCopy>()};

constexpr const FamilyFacts& facts_of(Family family) {
  return families[static_cast<std::size_t>(family)];
}

constexpr Setting usual_setting(Family family) {
  Setting setting{family};
  for (std::size_t i = 0; i < facts_of(family).count; ++i)
    setting.values[i] = facts_of(family).fields[i].usual;
  return setting;
}

// These two take a setting of GEMM.
constexpr int slices_of(const Setting& x) { return x.values[facts_of(x.family).own_count]; }
constexpr bool transposes(const Setting& x) {
  return x.values[facts_of(x.family).own_count + 1] != 0;
}

/// The first rule that the values break, or null.
CLGEMM_DETAIL_RARE inline const char* broken_rule(const Setting& x, const Arithmetic& arithmetic) {
  if (x.family <= Family::units && !all_within(1, 4096, {slices_of(x)}))
    return "slices must be 1 to 4096";
  switch (x.family) {
    case Family::direct:
      return Schema<params::GemmDirect>::broken_rule(x.as<params::GemmDirect>());
    case Family::reshaped:
      return Schema<params::GemmReshaped>::broken_rule(x.as<params::GemmReshaped>());
    case Family::units:
      return Schema<params::GemmMatrixUnits>::broken_rule(x.as<params::GemmMatrixUnits>(),
                                                          arithmetic);
    case Family::gemv:
      return Schema<params::Gemv>::broken_rule(x.as<params::Gemv>(), arithmetic);
    case Family::ger:
      return Schema<params::Ger>::broken_rule(x.as<params::Ger>(), arithmetic);
    case Family::level1:
      return Schema<params::Level1>::broken_rule(x.as<params::Level1>(), arithmetic);
    case Family::copy:
      break;
  }
  return Schema<params::MatrixCopy>::broken_rule(x.as<params::MatrixCopy>());
}

}  // namespace clgemm::detail

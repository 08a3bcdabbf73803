#pragma once

#include <type_traits>
#include <vector>

#include "../core/error.hpp"
#include "../core/index.hpp"
#include "../core/precision.hpp"

namespace clgemm::detail {

/// alpha or beta in a batch: one for all members, or one for each.
struct Factors {
  AnyScalar shared = 0;  // for a list, 0 if all of it is, and else 1
  bool is_listed = false;
  std::vector<AnyScalar> each{};

  void check(const char* name, Index count) const {
    if (is_listed && static_cast<Index>(each.size()) != count)
      fail({name, " has ", each.size(), " values but the batch has ", count, " members"});
  }
};

/// A parameter that takes one scalar, or a vector of them.
template <class T>
struct FactorsOf : Factors {
  template <class One, std::enable_if_t<std::is_convertible_v<One, T>, int> = 0>
  FactorsOf(One one) : Factors{AnyScalar(converted(one))} {
    static_assert(!std::is_integral_v<T> || std::is_integral_v<One>,
                  "clgemm: alpha and beta are whole numbers in int8; see Epilogue::scale_by_row");
  }

  FactorsOf(const std::vector<T>& values) : Factors{0, true, {values.begin(), values.end()}} {
    for (const AnyScalar& value : each) shared = value != 0.0 ? 1 : shared;
  }

 private:
  template <class One>
  static T converted(One one) {
    if constexpr (std::is_arithmetic_v<One> && !std::is_arithmetic_v<T>) {
      return static_cast<typename T::value_type>(one);
    } else {
      return static_cast<T>(one);
    }
  }
};

}  // namespace clgemm::detail

#pragma once

// alpha and beta, as routines take them and hand them to the engines.

#include <cstdint>
#include <type_traits>
#include <vector>

#include "../core/error.hpp"
#include "../core/precision.hpp"

namespace clgemm::detail {

/// Takes alpha or beta in int8. An int32 would silently drop a fraction, or the upper bits.
struct Integer {
  Integer() = default;

  template <class From, std::enable_if_t<std::is_convertible_v<From, std::int32_t>, int> = 0>
  Integer(const From& from) : value(static_cast<double>(+from)) {
    static_assert(!std::is_floating_point_v<decltype(+from)>,
                  "clgemm: alpha and beta are whole numbers in int8; see Epilogue::scale_by_row");
  }

  operator AnyScalar() const { return value; }

  double value = 0;
};

/// The parameter for alpha or beta in a routine that takes int8.
template <class Precision>
using ScalarArgument =
    std::conditional_t<std::is_integral_v<Scalar<Precision>>, Integer, Scalar<Precision>>;

/// alpha or beta in a batch: one for all entries, or one for each.
struct Scalars {
  AnyScalar shared = 0;  // for a list, 0 if all of it is, and else 1
  bool is_list = false;
  std::vector<AnyScalar> each{};

  void check(const char* name, Index count) const {
    if (is_list && static_cast<Index>(each.size()) != count)
      fail({name, " has ", each.size(), " values but the batch has ", count, " entries"});
  }
};

/// A parameter that takes one scalar, or a vector of them.
template <class T>
struct ScalarsOf : Scalars {
  template <class One, std::enable_if_t<std::is_convertible_v<One, T>, int> = 0>
  ScalarsOf(One one) : Scalars{converted(one)} {}

  ScalarsOf(const std::vector<T>& values) : Scalars{0, true, {values.begin(), values.end()}} {
    for (const AnyScalar& value : each) shared = value != 0.0 ? 1 : shared;
  }

 private:
  template <class One>
  static AnyScalar converted(One one) {
    if constexpr (std::is_integral_v<T>) {
      return Integer(one);
    } else if constexpr (std::is_arithmetic_v<One> && !std::is_arithmetic_v<T>) {
      return static_cast<typename T::value_type>(one);
    } else {
      return static_cast<T>(one);
    }
  }
};

}  // namespace clgemm::detail

#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "../core/error.hpp"
#include "../core/index.hpp"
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
using Factor =
    std::conditional_t<std::is_integral_v<Scalar<Precision>>, Integer, Scalar<Precision>>;

inline bool is_int32(double x) { return x >= -0x1p31 && x < 0x1p31 && x == std::floor(x); }

inline void check_scalars(const Format& input, AnyScalar alpha, AnyScalar beta) {
  if (!input.is_integer() || (is_int32(alpha.real()) && is_int32(beta.real()))) return;
  fail({is_int32(alpha.real()) ? "beta" : "alpha",
        " must be from -2147483648 to 2147483647, as the sums are int32"});
}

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
  FactorsOf(One one) : Factors{converted(one)} {}

  FactorsOf(const std::vector<T>& values) : Factors{0, true, {values.begin(), values.end()}} {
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

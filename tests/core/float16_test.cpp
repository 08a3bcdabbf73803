#include <clgemm/core/precision.hpp>
#include <cmath>
#include <limits>
#include <vector>

#include "../support/catch.hpp"

using clgemm::bfloat16;
using clgemm::half;

namespace {

constexpr int sign = 0x8000;
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
constexpr int fraction_bits = std::is_same_v<T, half> ? 10 : 7;

template <class T>
constexpr int infinite = 0x7FFF >> fraction_bits<T> << fraction_bits<T>;

/// By the definition of the format. Infinity's pattern gives the power of two that it replaces.
template <class T>
double magnitude_of(int pattern) {
  constexpr int one = 1 << fraction_bits<T>;
  constexpr int bias = (1 << (14 - fraction_bits<T>)) - 1;
  const int exponent = pattern / one;
  return exponent == 0 ? std::ldexp(pattern, 1 - bias - fraction_bits<T>)
                       : std::ldexp(one + pattern % one, exponent - bias - fraction_bits<T>);
}

template <class T>
float widened(int pattern) {
  return T::from_bits(static_cast<std::uint16_t>(pattern));
}

template <class T>
bool rounds_to(float value, int pattern) {
  return T(value).bits() == pattern && T(-value).bits() == (pattern | sign);
}

template <class Predicate>
std::vector<int> patterns_failing(int first, int end, Predicate holds) {
  std::vector<int> failing;
  for (int pattern = first; pattern < end && failing.size() < 10; ++pattern) {
    if (!holds(pattern)) failing.push_back(pattern);
  }
  return failing;
}

const std::vector<int> none;

}  // namespace

TEMPLATE_TEST_CASE("every finite 16-bit pattern converts exactly both ways", "[core]", half,
                   bfloat16) {
  CHECK(none == patterns_failing(0, infinite<TestType>, [](int pattern) {
          const float value = widened<TestType>(pattern);
          const float negative = widened<TestType>(pattern | sign);
          return value == magnitude_of<TestType>(pattern) && negative == -value &&
                 std::signbit(negative) && rounds_to<TestType>(value, pattern);
        }));
}

TEMPLATE_TEST_CASE("floats round to the nearest 16-bit number and ties to even", "[core]", half,
                   bfloat16) {
  CHECK(none == patterns_failing(0, infinite<TestType>, [](int below) {
          const auto tie = static_cast<float>(
              (magnitude_of<TestType>(below) + magnitude_of<TestType>(below + 1)) / 2);
          return rounds_to<TestType>(tie, below + below % 2) &&
                 rounds_to<TestType>(std::nextafter(tie, 0.F), below) &&
                 rounds_to<TestType>(std::nextafter(tie, infinity), below + 1);
        }));
}

TEMPLATE_TEST_CASE("16-bit numbers overflow to infinity and underflow to zero", "[core]", half,
                   bfloat16) {
  CHECK(widened<TestType>(infinite<TestType>) == infinity);
  CHECK(widened<TestType>(infinite<TestType> | sign) == -infinity);
  CHECK(rounds_to<TestType>(infinity, infinite<TestType>));
  CHECK(rounds_to<TestType>(std::numeric_limits<float>::max(), infinite<TestType>));
  CHECK(rounds_to<TestType>(std::numeric_limits<float>::denorm_min(), 0));
}

TEMPLATE_TEST_CASE("NaN stays NaN in 16 bits", "[core]", half, bfloat16) {
  const auto survives = [](float nan) {
    return std::isnan(nan) && std::isnan(static_cast<float>(TestType(nan)));
  };
  CHECK(none == patterns_failing(infinite<TestType> + 1, sign, [&](int pattern) {
          return survives(widened<TestType>(pattern)) &&
                 survives(widened<TestType>(pattern | sign));
        }));
  // Cutting the first short would give infinity, and rounding the second would carry into the sign.
  CHECK(survives(clgemm::detail::same_bits<float>(0x7F800001)));
  CHECK(survives(clgemm::detail::same_bits<float>(0x7FFFFFFF)));
}

TEST_CASE("the 16-bit types are distinct and plain and take float scalars", "[core]") {
  STATIC_REQUIRE(!std::is_convertible_v<half, bfloat16>);
  STATIC_REQUIRE(sizeof(half) == 2);
  STATIC_REQUIRE(sizeof(bfloat16) == 2);
  STATIC_REQUIRE(std::is_trivial_v<half>);
  STATIC_REQUIRE(std::is_same_v<clgemm::Scalar<half>, float>);
  STATIC_REQUIRE(std::is_same_v<clgemm::Scalar<bfloat16>, float>);
}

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

template <class T, class From>
bool rounds_to(From value, int pattern) {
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

TEMPLATE_TEST_CASE("floating-point numbers round once, to the nearest and ties to even", "[core]",
                   half, bfloat16) {
  const auto check_from = [](auto zero) {
    CHECK(none == patterns_failing(0, infinite<TestType>, [&](int below) {
            const auto tie = static_cast<decltype(zero)>(
                (magnitude_of<TestType>(below) + magnitude_of<TestType>(below + 1)) / 2);
            return rounds_to<TestType>(tie, below + below % 2) &&
                   rounds_to<TestType>(std::nextafter(tie, zero), below) &&
                   rounds_to<TestType>(std::nextafter(tie, 2 * tie), below + 1);
          }));
  };
  check_from(0.F);
  check_from(0.0);
  check_from(0.0L);
  CHECK(half(1 + 0x1p-11 + 0x1p-30) == 1 + 0x1p-10F);
  CHECK(rounds_to<TestType>(1e300, infinite<TestType>));
  CHECK(rounds_to<TestType>(1e-300, 0));
  CHECK(std::isnan(static_cast<float>(TestType(std::nan("")))));
}

TEMPLATE_TEST_CASE("integers round once to 16 bits", "[core]", std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t) {
  using Limits = std::numeric_limits<TestType>;
  for (int exponent = 9; exponent < Limits::digits; ++exponent) {
    const TestType power = TestType{1} << exponent;
    const TestType tie = power + power / 256;
    const int below = (127 + exponent) << 7;
    CHECK(bfloat16(tie).bits() == below);
    CHECK(bfloat16(tie + 1).bits() == below + 1);
    CHECK(bfloat16(tie + power / 128 - 1).bits() == below + 1);
    if constexpr (Limits::is_signed) CHECK(bfloat16(-tie - 1).bits() == ((below + 1) | sign));
  }
  CHECK(bfloat16(Limits::min()) == static_cast<float>(Limits::min()));
  CHECK(bfloat16(Limits::max()) == std::ldexp(1.F, Limits::digits));
  CHECK(half(TestType{2049}) == 2048);
  CHECK(half(Limits::max()) == infinity);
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

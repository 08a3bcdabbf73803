// Rotg and Rotmg. The literal values are the reference BLAS's, except where a test says otherwise.

#include <algorithm>
#include <array>
#include <clgemm/routines/level1/rotg.hpp>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "../support/catch.hpp"
#include "../support/device.hpp"

using clgemm::Real;
using clgemm::Rotg;
using clgemm::Rotmg;
using clgemm::Scalar;
using test::ComplexDouble;
using test::ComplexFloat;

namespace {

template <class T>
using Limits = std::numeric_limits<Real<T>>;

/// Numbers of either sign, whose exponents are spread evenly over `-reach` to `reach`.
template <class T>
class Numbers {
 public:
  explicit Numbers(int reach) : exponents_(-reach, reach) {}

  Scalar<T> operator()() {
    if constexpr (std::is_same_v<Scalar<T>, Real<T>>) {
      return real();
    } else {
      return {real(), real()};
    }
  }

 private:
  Real<T> real() {
    const Real<T> fraction = std::uniform_real_distribution<Real<T>>(0.5, 1)(random_);
    const Real<T> size = std::ldexp(fraction, exponents_(random_));
    return random_() % 2 == 0 ? size : -size;
  }

  std::mt19937 random_{1};
  std::uniform_int_distribution<int> exponents_;
};

/// Whether they differ by a few roundings of a number of that size.
template <class T>
bool close(ComplexDouble got, ComplexDouble expected, double size) {
  return std::abs(got - expected) <= 8 * (size * Limits<T>::epsilon() + Limits<T>::denorm_min());
}

template <class T>
bool close(ComplexDouble got, ComplexDouble expected) {
  return close<T>(got, expected, std::abs(expected));
}

template <class T>
bool rotg_gives(Scalar<T> a, Scalar<T> b, std::array<ComplexDouble, 4> expected) {
  const auto [c, s, r, z] = Rotg<T>{}(a, b);
  return close<T>(c, expected[0]) && close<T>(s, expected[1]) && close<T>(r, expected[2]) &&
         close<T>(z, expected[3]);
}

template <class T>
bool rotmg_gives(std::array<T, 4> in, std::array<double, 3> d1_d2_x1, std::array<double, 5> h) {
  const auto got = Rotmg<T>{}(in[0], in[1], in[2], in[3]);
  return close<T>(got.d1, d1_d2_x1[0]) && close<T>(got.d2, d1_d2_x1[1]) &&
         close<T>(got.x1, d1_d2_x1[2]) &&
         std::equal(h.begin(), h.end(), got.h.begin(),
                    [](double expected, T entry) { return close<T>(entry, expected); });
}

/// Checks that `rotate`, on the device, takes (a, b) to (first, 0).
template <class T, class Rotate>
void check_zeroes(T a, T b, Scalar<T> first, double second_size, Rotate rotate) {
  const cl::Buffer pair = test::upload<T>({a, b});
  rotate(clgemm::Vector<T>(pair, 1), clgemm::Vector<T>(pair, 1, 1, 1)).wait();
  const std::vector<T> got = test::download<T>(pair);
  // A 16-bit result is rounded once more, when it is stored.
  const double slack = sizeof(T) == 2 ? 4096 : 1;
  CHECK(close<T>(Scalar<T>(got[0]), first, slack * std::abs(first)));
  CHECK(close<T>(Scalar<T>(got[1]), 0, second_size));
}

}  // namespace

TEMPLATE_TEST_CASE("a real rotg has BLAS's signs and z", "[rotation]", float, double, clgemm::half,
                   clgemm::bfloat16) {
  CHECK(rotg_gives<TestType>(4, 3, {0.8, 0.6, 5, 0.6}));
  CHECK(rotg_gives<TestType>(-4, 3, {0.8, -0.6, -5, -0.6}));
  CHECK(rotg_gives<TestType>(3, 4, {0.6, 0.8, 5, 1 / 0.6}));
  CHECK(rotg_gives<TestType>(3, -4, {-0.6, 0.8, -5, -1 / 0.6}));
  const double root = std::sqrt(2);
  CHECK(rotg_gives<TestType>(1, -1, {-1 / root, 1 / root, -root, -root}));
  CHECK(rotg_gives<TestType>(0, 0, {1, 0, 0, 0}));
  CHECK(rotg_gives<TestType>(-2, 0, {1, 0, -2, 0}));
  CHECK(rotg_gives<TestType>(0, -2, {0, 1, -2, 1}));
  const auto huge = Limits<TestType>::max();
  CHECK(rotg_gives<TestType>(1 / huge, huge, {0, 1, huge, 1}));
}

TEMPLATE_TEST_CASE("a complex rotg keeps the phase of a", "[rotation]", ComplexFloat,
                   ComplexDouble) {
  using Z = ComplexDouble;
  CHECK(rotg_gives<TestType>({0, 3}, 4, {0.6, Z(0, 0.8), Z(0, 5), 4}));
  CHECK(rotg_gives<TestType>(-3, {0, 4}, {0.6, Z(0, 0.8), -5, Z(0, 4)}));
  CHECK(rotg_gives<TestType>(0, 0, {1, 0, 0, 0}));
  CHECK(rotg_gives<TestType>({1, -2}, 0, {1, 0, Z(1, -2), 0}));
  CHECK(rotg_gives<TestType>(0, {-3, 4}, {0, Z(-0.6, -0.8), 5, Z(-3, 4)}));
  const auto tiny = Limits<TestType>::denorm_min();
  const auto huge = Limits<TestType>::max();
  const Z phase = Z(1, 1) / std::sqrt(2);
  CHECK(rotg_gives<TestType>({tiny, tiny}, huge, {0, phase, phase * double{huge}, huge}));
}

// The reference loses c and s of a real rotation when r overflows or is subnormal.
TEMPLATE_TEST_CASE("rotg's c and s are accurate at both ends of the range", "[rotation]",
                   ALL_PRECISIONS) {
  for (const auto size : {Limits<TestType>::denorm_min(), Limits<TestType>::max()}) {
    const auto rotation = Rotg<TestType>{}(size, size);
    CHECK(close<TestType>(rotation.c, std::sqrt(0.5)));
    CHECK(close<TestType>(rotation.s, std::sqrt(0.5)));
    CHECK(rotation.r == size * std::sqrt(Real<TestType>{2}));
  }
}

TEMPLATE_TEST_CASE("rotg takes any pair to r and zero", "[rotation]", float, double, ComplexFloat,
                   ComplexDouble) {
  Numbers<TestType> number(GENERATE(2, Limits<TestType>::max_exponent - 2));
  for (int round = 0; round < 2000; ++round) {
    const TestType a = number();
    const TestType b = number();
    CAPTURE(a, b);
    const auto [c, s, r, z] = Rotg<TestType>{}(a, b);
    const double length = std::hypot(std::abs(a), std::abs(b));
    REQUIRE(close<TestType>(c * c + std::norm(s), 1));
    REQUIRE(close<TestType>(c * a + s * b, r, length));
    REQUIRE(close<TestType>(c * b, std::conj(s) * a, length));
  }
}

TEMPLATE_TEST_CASE("rotg passes NaN on", "[rotation]", ALL_PRECISIONS) {
  const auto nan = Limits<TestType>::quiet_NaN();
  CHECK(std::isnan(std::abs(Rotg<TestType>{}(nan, 1).r)));
  CHECK(std::isnan(std::abs(Rotg<TestType>{}(1, nan).r)));
  CHECK(std::isnan(std::abs(Rotg<TestType>{}(0, nan).r)));
}

TEMPLATE_TEST_CASE("rotmg has BLAS's flags and fills in what they imply", "[rotation]", float,
                   double) {
  using T = TestType;
  CHECK(rotmg_gives<T>({2, 3, 4, 0}, {2, 3, 4}, {-2, 1, 0, 0, 1}));
  CHECK(rotmg_gives<T>({2, 0, 4, 5}, {2, 0, 4}, {-2, 1, 0, 0, 1}));
  CHECK(rotmg_gives<T>({2, 4, 2, 1}, {4. / 3, 8. / 3, 3}, {0, 1, -0.5, 1, 1}));
  CHECK(rotmg_gives<T>({1, -2, 2, 1}, {2, -4, 1}, {0, 1, -0.5, -1, 1}));
  CHECK(rotmg_gives<T>({4, 2, 1, 2}, {4. / 3, 8. / 3, 3}, {1, 1, -1, 1, 0.5}));
  CHECK(rotmg_gives<T>({1, 4, 2, 1}, {2, 0.5, 2}, {1, 0.5, -1, 1, 2}));
  CHECK(rotmg_gives<T>({0, 2, 3, 4}, {2, 0, 4}, {1, 0, -1, 1, 0.75}));
}

TEMPLATE_TEST_CASE("rotmg gives zeros where no rotation exists", "[rotation]", float, double) {
  CHECK(rotmg_gives<TestType>({-1, 1, 1, 1}, {}, {-1}));
  CHECK(rotmg_gives<TestType>({-1, 1, 1, 0}, {}, {-1}));
  CHECK(rotmg_gives<TestType>({1, -1, 1, 1}, {}, {-1}));
  CHECK(rotmg_gives<TestType>({1, -1, 1, 2}, {}, {-1}));
}

TEMPLATE_TEST_CASE("rotmg rescales weights that leave its range", "[rotation]", float, double) {
  using T = TestType;
  CHECK(rotmg_gives<T>({0x1p26, 1, 1, 0x1p13}, {0.5, 2, 0x1p14}, {-1, 0x1p13, -0x1p12, 1, 0.5}));
  CHECK(rotmg_gives<T>({1, 0x1p-26, 1, 0x1p13}, {0.125, 0.5, 4}, {-1, 2, -1, 0x1p-12, 0x1p-13}));
  // From the mathematics: in a second step, the reference overwrites h21 and h12.
  CHECK(rotmg_gives<T>({0x1p50, 0x1p48, 1, 1}, {3.2, 0.8 * 0x1p24, 1.25 * 0x1p24},
                       {-1, 0x1p24, -0x1p12, 0x1p22, 0x1p12}));
}

TEMPLATE_TEST_CASE("rotmg's H does not depend on the scale of x1 and y1", "[rotation]", float,
                   double) {
  const TestType unit = GENERATE(Limits<TestType>::denorm_min(), Limits<TestType>::max() / 4);
  CHECK(rotmg_gives<TestType>({2, 4, 2 * unit, unit}, {4. / 3, 8. / 3, 3 * unit},
                              {0, 1, -0.5, 1, 1}));
}

TEMPLATE_TEST_CASE("rotmg zeroes y1 and keeps weighted lengths", "[rotation]", float, double) {
  using T = TestType;
  Numbers<T> number(GENERATE(2, Limits<T>::max_exponent / 4));
  for (int round = 0; round < 2000; ++round) {
    const T d1 = std::abs(number());
    const T d2 = std::abs(number());
    const T x = number();
    const T y = number();
    CAPTURE(d1, d2, x, y);
    const auto got = Rotmg<T>{}(d1, d2, x, y);
    const auto [flag, h11, h21, h12, h22] = got.h;
    REQUIRE(close<T>(h11 * x + h12 * y, got.x1));
    REQUIRE(close<T>(h21 * x, -h22 * y));
    REQUIRE(close<T>(got.d1 * h11 * h11 + got.d2 * h21 * h21, d1));
    REQUIRE(close<T>(got.d1 * h12 * h12 + got.d2 * h22 * h22, d2));
    REQUIRE(std::min(got.d1, got.d2) > 0x1p-25);
    REQUIRE(std::max(got.d1, got.d2) < 0x1p24);
    REQUIRE((flag == -1 || (flag == 0 && h11 == 1 && h22 == 1) ||
             (flag == 1 && h21 == -1 && h12 == 1)));
  }
}

// The reference never returns from an infinite weight.
TEMPLATE_TEST_CASE("rotmg ends with a legal flag on any input", "[rotation]", float, double) {
  using L = Limits<TestType>;
  const std::array<TestType, 8> values = {
      0, 1, -1, L::denorm_min(), L::max(), L::infinity(), -L::infinity(), L::quiet_NaN()};
  for (std::size_t i = 0; i < 4096; ++i) {
    const auto pick = [&](int place) { return values[(i >> (3 * place)) % 8]; };
    const TestType flag = Rotmg<TestType>{}(pick(0), pick(1), pick(2), pick(3)).h[0];
    REQUIRE((flag == -2 || flag == -1 || flag == 0 || flag == 1));
  }
  CHECK(std::isinf(Rotmg<TestType>{}(L::infinity(), 1, 1, 1).d1));
  CHECK(std::isnan(Rotmg<TestType>{}(1, 1, L::quiet_NaN(), 1).x1));
}

template <class T>
static void check_rot_after_rotg() {
  if (!test::supports<T>()) SKIP("the device has no double");
  const clgemm::Rot<T> rot{test::queue()};
  Numbers<T> number(3);
  for (int round = 0; round < 20; ++round) {
    const T a(number());
    const T b(number());
    const auto made = Rotg<T>{}(a, b);
    check_zeroes(a, b, made.r, std::abs(made.r),
                 [&](const auto& x, const auto& y) { return rot(x, y, made.c, made.s); });
  }
}

TEMPLATE_TEST_CASE("rot zeroes the pair that rotg was given", "[rotation]", float) {
  check_rot_after_rotg<TestType>();
}

TEMPLATE_TEST_CASE("rot zeroes the pair that rotg was given (long)", "[rotation][long]", double,
                   ComplexFloat, ComplexDouble, clgemm::half, clgemm::bfloat16) {
  check_rot_after_rotg<TestType>();
}

template <class T>
static void check_rotm_after_rotmg() {
  if (!test::supports<T>()) SKIP("the device has no double");
  const clgemm::Rotm<T> rotm{test::queue()};
  const auto check_flag = [&](float flag, float d1, float d2, float x1, float y1) {
    CAPTURE(flag);
    const auto made = Rotmg<T>{}(d1, d2, x1, y1);
    CHECK(made.h[0] == flag);
    check_zeroes(T(x1), T(y1), made.x1, std::abs(made.h[4] * y1),
                 [&](const auto& x, const auto& y) { return rotm(x, y, made.h); });
  };
  check_flag(-2, 2, 3, 5, 0);
  check_flag(0, 2, 3, 7, -5);
  check_flag(1, 2, 3, -5, 7);
  check_flag(-1, 1e8F, 3, 7, 5);
}

TEMPLATE_TEST_CASE("rotm zeroes the pair that rotmg was given", "[rotation]", float) {
  check_rotm_after_rotmg<TestType>();
}

TEMPLATE_TEST_CASE("rotm zeroes the pair that rotmg was given (long)", "[rotation][long]", double,
                   clgemm::half, clgemm::bfloat16) {
  check_rotm_after_rotmg<TestType>();
}

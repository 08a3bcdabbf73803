// Long sums keep their small terms.

#include <cmath>
#include <limits>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "custom_params.hpp"

namespace {

/// One large number, and that many ones.
template <class T>
clgemm::Vector<T> towering(double large, test::Index ones, test::Index increment = 1) {
  std::vector<T> x(static_cast<std::size_t>(ones * std::abs(increment) + 1), T(1));
  x[0] = T(static_cast<clgemm::Real<T>>(large));
  return {test::upload(x), ones + 1, increment};
}

/// This is SciPy's test of snrm2.
template <class Params>
void check_stable_norm() {
  const clgemm::Nrm2<float, Params> nrm2{test::queue()};
  for (const test::Index increment : {1, -1, 3})
    CHECK(nrm2.blocking(towering<float>(1e4, 10'000, increment)) == 10'000.5F);
}

}  // namespace

TEST_CASE("a norm keeps small squares beside a large one", "[level1][edge]") {
  check_stable_norm<clgemm::params::Auto>();
  check_stable_norm<test::Level1Of<1, 1, 1>>();
  check_stable_norm<test::Level1Of<7, 15, 2>>();
  check_stable_norm<test::Level1Of<64, 4, 4>>();
}

TEMPLATE_TEST_CASE("long sums are right to the last place", "[level1][edge]", ALL_PRECISIONS) {
  using T = TestType;
  using Real = clgemm::Real<T>;
  if (!test::supports<T>()) SKIP("no double precision");
  constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  const auto is_close = [&](auto found, double right) {
    return std::abs(std::real(found) - right) <= epsilon * right;
  };
  const double root = std::is_same_v<Real, double> ? 0x1p29 : 0x1p14;
  const double square = root * root;
  const test::Index ones = GENERATE(10'240, 1'024'000);
  const auto rest = static_cast<double>(ones);

  const auto x = towering<T>(root, ones);
  CHECK(is_close(clgemm::Nrm2<T>{test::queue()}.blocking(x), std::sqrt(square + rest)));
  CHECK(is_close(clgemm::Dotc<T>{test::queue()}.blocking(x, x), square + rest));
  if (std::is_same_v<T, clgemm::half>) return;  // which cannot hold the square
  const auto y = towering<T>(square, ones);
  CHECK(is_close(clgemm::Sum<T>{test::queue()}.blocking(y), square + rest));
  CHECK(is_close(clgemm::Asum<T>{test::queue()}.without_scratch().blocking(y), square + rest));
}

TEST_CASE("a sum that overflows or meets an infinity is infinite", "[level1][edge]") {
  const clgemm::Sum<float> sum{test::queue()};
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(sum.blocking(towering<float>(-infinity, 100'000)) == -infinity);
  CHECK(sum.blocking(test::filled(100'000, 1, 1e36F).col(0)) == infinity);
}

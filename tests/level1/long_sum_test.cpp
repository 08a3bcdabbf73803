// Long sums keep their small terms.

#include <cmath>
#include <limits>

#include "../support/check.hpp"

using namespace test;

namespace {

/// One large number, and that many ones.
template <class T>
clgemm::Vector<T> towering(double large, Index ones, Index increment = 1) {
  std::vector<T> x(static_cast<std::size_t>(ones * std::abs(increment) + 1), T(1));
  x[0] = T(static_cast<clgemm::Real<T>>(large));
  return {upload(x), ones + 1, increment};
}

/// This is SciPy's test of snrm2.
template <class Params>
void check_stable_norm() {
  const clgemm::Nrm2<float, Params> nrm2{queue()};
  for (const Index increment : {1, -1, 3})
    CHECK(nrm2.blocking(towering<float>(1e4, 10'000, increment)) == 10'000.5F);
}

}  // namespace

TIERED_TEST_CASE("a norm keeps small squares beside a large one", "[level1][edge]") {
  check_stable_norm<clgemm::params::Auto>();
  if (!tier.is_long) return;
  check_stable_norm<Level1Of<1, 1, 1>>();
  check_stable_norm<Level1Of<7, 15, 2>>();
  check_stable_norm<Level1Of<64, 4, 4>>();
}

template <class T>
static void check_long_sums() {
  using Real = clgemm::Real<T>;
  if (!supports<T>()) SKIP("no double precision");
  constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  const auto is_close = [&](auto found, double right) {
    return std::abs(std::real(found) - right) <= epsilon * right;
  };
  const double root = std::is_same_v<Real, double> ? 0x1p29 : 0x1p14;
  const double square = root * root;
  const Index ones = GENERATE(10'240, 1'024'000);
  const auto rest = static_cast<double>(ones);

  const auto x = towering<T>(root, ones);
  CHECK(is_close(clgemm::Nrm2<T>{queue()}.blocking(x), std::sqrt(square + rest)));
  CHECK(is_close(clgemm::Dotc<T>{queue()}.blocking(x, x), square + rest));
  if (std::is_same_v<T, clgemm::half>) return;  // which cannot hold the square
  const auto y = towering<T>(square, ones);
  CHECK(is_close(clgemm::Sum<T>{queue()}.blocking(y), square + rest));
  CHECK(is_close(clgemm::Asum<T>{queue()}.without_scratch().blocking(y), square + rest));
}

TEMPLATE_TEST_CASE("long sums are right to the last place", "[level1][edge]", float) {
  check_long_sums<TestType>();
}

TEMPLATE_TEST_CASE("long sums are right to the last place (long)", "[level1][edge][long]", double,
                   ComplexFloat, ComplexDouble, clgemm::half, clgemm::bfloat16) {
  check_long_sums<TestType>();
}

TEST_CASE("a sum that overflows or meets an infinity is infinite", "[level1][edge]") {
  const clgemm::Sum<float> sum{queue()};
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(sum.blocking(towering<float>(-infinity, 100'000)) == -infinity);
  CHECK(sum.blocking(filled(100'000, 1, 1e36F).col(0)) == infinity);
}

// SplitFloat beside plain SGEMM, which here is one chain of fused operations on the host.

#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "../support/catch.hpp"
#include "../support/random.hpp"
#include "../support/units.hpp"

using clgemm::Index;
using test::has_wgmma;

namespace {

constexpr Index side = 48;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// `side` lines along k: rows of A, or columns of B.
using Lines = std::vector<float>;

Lines lines_of(Index k, const std::function<double(Index line, Index depth)>& element) {
  Lines lines;
  for (Index i = 0; i < side * k; ++i) lines.push_back(static_cast<float>(element(i / k, i % k)));
  return lines;
}

/// Auto would give so small a product to the plain kernel, and so is not asked.
std::vector<float> split_product(const Lines& a, const Lines& b) {
  const Index k = static_cast<Index>(a.size()) / side;
  const auto c = test::filled(side, side, 0.F);
  clgemm::Gemm<clgemm::SplitFloat, clgemm::params::GemmMatrixUnits>{test::queue()}(
      1, clgemm::row_major<float>(test::upload(a), side, k),
      clgemm::col_major<float>(test::upload(b), k, side), 0, c);
  return test::download<float>(c.buffer());
}

struct Sum {
  float plain = 0;
  double exact = 0;
  double magnitude = 0;
};

Sum sum_on_host(const Lines& a, const Lines& b, std::size_t result) {
  const std::size_t k = a.size() / side;
  Sum sum;
  for (std::size_t i = 0; i < k; ++i) {
    const float x = a[result % side * k + i];
    const float y = b[result / side * k + i];
    sum.plain = std::fma(x, y, sum.plain);
    sum.exact += double{x} * y;
    sum.magnitude += std::abs(double{x} * y);
  }
  return sum;
}

/// Each result's error counts relative to its own terms, so small rows weigh as much as large ones.
void check_no_worse_than_plain(const Lines& a, const Lines& b) {
  const std::vector<float> found = split_product(a, b);
  double split_error = 0;
  double plain_error = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Sum sum = sum_on_host(a, b, i);
    split_error += std::pow((found[i] - sum.exact) / sum.magnitude, 2);
    plain_error += std::pow((sum.plain - sum.exact) / sum.magnitude, 2);
  }
  CHECK(std::sqrt(split_error) / side <= std::sqrt(plain_error) / side);
}

class Draws {
 public:
  double positive() { return random_.between(1, 1 << 30) * 0x1p-30; }
  double either_sign() { return random_.flip() ? positive() : -positive(); }
  double power_of_ten(int most) { return std::pow(10., most * either_sign()); }

 private:
  test::Random random_{1};
};

}  // namespace

TEST_CASE("SplitFloat's error is no larger than SGEMM's", "[units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  const Index k = GENERATE(256, 1000, 4096, 65536);  // Auto splits from 256
  INFO("k = " << k);
  Draws draw;
  const auto positive = [&](Index, Index) { return draw.positive(); };
  const auto times = [&](auto scale) {
    return lines_of(
        k, [&](Index line, Index depth) { return draw.either_sign() * scale(line, depth); });
  };
  const auto scaled = [&](double scale) { return times([=](Index, Index) { return scale; }); };
  const auto ramp = [](Index place) {
    return std::pow(10., static_cast<double>(place % side) * 60 / (side - 1) - 30);
  };

  SECTION("one sign") { check_no_worse_than_plain(lines_of(k, positive), lines_of(k, positive)); }
  SECTION("both signs") { check_no_worse_than_plain(scaled(1), scaled(1)); }
  SECTION("1e-30 times 1e30") { check_no_worse_than_plain(scaled(1e-30), scaled(1e30)); }
  if (k <= 1000) {  // the host is slow on subnormal numbers
    SECTION("1e-38 times 1e30") { check_no_worse_than_plain(scaled(1e-38), scaled(1e30)); }
    SECTION("1e30 times 1e-42") { check_no_worse_than_plain(scaled(1e30), scaled(1e-42)); }
    SECTION("1e-42 beside 1e38, where only it counts") {
      check_no_worse_than_plain(
          times([](Index, Index depth) { return depth % 2 == 0 ? 1e38 : 1e-42; }),
          times([](Index, Index depth) { return depth % 2 == 0 ? 0 : 1e30; }));
    }
  }
  SECTION("rows from 1e-30 to 1e30") {
    check_no_worse_than_plain(times([&](Index line, Index) { return ramp(line); }), scaled(1));
  }
  SECTION("scales along k that cancel") {
    check_no_worse_than_plain(times([&](Index, Index depth) { return ramp(depth); }),
                              times([&](Index, Index depth) { return 1 / ramp(depth); }));
  }
  SECTION("every element from 1e-30 to 1e30") {
    check_no_worse_than_plain(times([&](Index, Index) { return draw.power_of_ten(30); }),
                              scaled(1));
  }
}

TEST_CASE("SplitFloat times the identity changes nothing", "[units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  Draws draw;
  Lines b =
      lines_of(side, [&](Index, Index) { return draw.either_sign() * draw.power_of_ten(27); });
  b[0] = std::numeric_limits<float>::max();
  CHECK(split_product(lines_of(side, [](Index line, Index depth) { return line == depth ? 1 : 0; }),
                      b) == b);
}

TEST_CASE("SplitFloat's tiles are each done once, where some are redone", "[units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  constexpr Index order = 300;
  constexpr Index sparse_row = 130;
  const bool row_major = GENERATE(false, true);
  const Index k = GENERATE(256, 50000);  // for which Auto splits k
  std::vector<float> elements(static_cast<std::size_t>(order * k), 1);
  for (Index depth = 0; depth < k; ++depth) {
    elements[static_cast<std::size_t>(row_major ? sparse_row * k + depth
                                                : depth * order + sparse_row)] =
        depth == 7 ? static_cast<float>(k) : 0;
  }
  const cl::Buffer buffer = test::upload(elements);
  const auto a = row_major ? clgemm::row_major<float>(buffer, order, k)
                           : clgemm::col_major<float>(buffer, order, k);
  const auto b = test::filled(k, order, 2.F);
  const auto c = test::filled(order, order, 1.F);
  clgemm::Gemm<clgemm::SplitFloat, clgemm::params::GemmMatrixUnits>{test::queue()}(1, a, b, 3, c);
  clgemm::Gemm<clgemm::SplitFloat>{test::queue()}(1, a, b, 1, c);
  CHECK(test::holds_only(c, static_cast<float>(4 * k + 3)));
}

TEST_CASE("SplitFloat gives Inf and NaN where SGEMM does", "[units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  // Each line has one odd element, so every pair of these meets, and also ordinary numbers.
  const std::vector<float> odd = {infinity,    -infinity,     std::nanf(""),  0,     1,
                                  -1.2345678F, 1.2345678e30F, -0.9876543e30F, 1e-44F};
  const auto element = [&](Index line, Index depth) {
    const bool is_odd = depth == (line < 2 * static_cast<Index>(odd.size()) ? 5 : 70);
    return is_odd ? odd[static_cast<std::size_t>(line) % odd.size()] : 0.7F;
  };
  const Lines a = lines_of(100, element);
  const std::vector<float> found = split_product(a, a);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const float plain = sum_on_host(a, a, i).plain;
    INFO("C(" << i % side << ", " << i / side << ") is " << found[i] << " beside " << plain);
    REQUIRE(std::isnan(found[i]) == std::isnan(plain));
    REQUIRE((std::isinf(found[i]) ? found[i] : 0) == (std::isinf(plain) ? plain : 0));
  }
}

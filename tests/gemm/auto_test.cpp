// params::Auto on the device under test.

#include <map>

#include "../support/catch.hpp"
#include "../support/made_up.hpp"

using clgemm::Gemm;
using clgemm::Index;
using test::fault_in;
using test::Product;

namespace {

/// All that tells one route from another, or only the outline, to keep down the count of programs.
std::string route_of(const clgemm::detail::GemmChoice& choice, bool in_full) {
  std::string route = choice.slices > 1 ? "split " : "";
  if (in_full) return route + choice.description() + (choice.transposed ? " transposed" : "");
  if (const auto* p = choice.reshaped()) {
    route = std::string(p->reshape_a ? "A" : "") + (p->reshape_b ? "B" : "");
  }
  return route + choice.description().substr(0, choice.description().find(' '));
}

/// The first product to take each route. Asking the chooser keeps this true as thresholds move.
template <class T>
std::map<std::string, Product> products_by_route(bool in_full) {
  const std::vector<std::array<Index, 3>> shapes = {
      {37, 29, 19},   {301, 1, 131},  {1, 301, 131},   {301, 3, 131},   {3, 301, 131},
      {301, 13, 131}, {13, 301, 131}, {701, 61, 131},  {61, 701, 131},  {301, 277, 67},
      {9, 7, 70001},  {41, 37, 9001}, {1101, 263, 35}, {263, 1101, 35}, {4099, 15, 301}};
  std::map<std::string, Product> products;
  for (const auto& [m, n, k] : shapes) {
    for (const char* layout : test::every_layout) {
      const Product product = test::laid_out(layout, m, n, k);
      const auto choice = choose_gemm(test::facts(), test::problem_of<T>(product), true);
      products.emplace(route_of(choice, in_full), product);
    }
  }
  return products;
}

}  // namespace

TEMPLATE_TEST_CASE("Auto is right on each of its routes", "[auto]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  test::Random random(1);
  for (const auto& [route, product] :
       products_by_route<TestType>(std::is_same_v<TestType, float>)) {
    INFO(route);
    CHECK(fault_in<TestType>(Gemm<TestType>(test::queue()), scattered(product, random)) == "none");
  }
}

TEMPLATE_TEST_CASE("Auto is right in every layout", "[auto]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  test::Random random(2);
  for (const char* layout : test::every_layout) {
    for (const bool c_is_row_major : {false, true}) {
      Product product = test::laid_out(layout, 37, 35, 19);
      product.c.row_major = c_is_row_major;
      CHECK(fault_in<TestType>(Gemm<TestType>(test::queue()), scattered(product, random)) ==
            "none");
    }
  }
}

TEMPLATE_TEST_CASE("Auto is right with every conjugation", "[auto]", test::ComplexFloat,
                   test::ComplexDouble) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  const Gemm<TestType> gemm(test::queue());
  // Whole tiles, where a fast path could drop the flag, and then ragged ones.
  const Index size = GENERATE(64, 35);
  Product product{size, size, size};
  product.a.conjugated = GENERATE(false, true);
  product.b.conjugated = GENERATE(false, true);
  product.c.conjugated = GENERATE(false, true);
  product.alpha = {2, -1};
  product.beta = {-1, 3};
  CHECK(fault_in<TestType>(gemm, product) == "none");
}

TEST_CASE("Auto is right on random shapes and strides", "[auto]") {
  const Gemm<float> gemm(test::queue());
  test::Random random(3);
  const auto size = [&] { return random.between(1, random.one_of({4, 20, 140})); };
  for (int round = 0; round < 200; ++round) {
    const Product product{size(), size(), size()};
    CHECK(fault_in<float>(gemm, scattered(product, random)) == "none");
  }
}

TEST_CASE("blocks of one matrix can be all three operands", "[auto]") {
  // The update of an LU factorisation: the lower right loses the lower left times the upper right.
  constexpr Index size = 50;
  constexpr Index done = 13;
  constexpr Index rest = size - done;
  const auto whole = test::filled(size, size, 2.F);
  Gemm<float>{test::queue()}(-1, whole.block(done, 0, rest, done), whole.block(0, done, done, rest),
                             1, whole.block(done, done, rest, rest));
  std::vector<float> expected;
  for (Index index = 0; index < size * size; ++index) {
    expected.push_back(index % size >= done && index / size >= done ? 2 - 4 * done : 2);
  }
  CHECK(test::download<float>(whole.buffer()) == expected);
}

TEST_CASE("a long k gives the same bits every time", "[auto]") {
  constexpr Index side = 8;
  constexpr Index depth = 100000;
  test::Random random(4);
  std::vector<float> values(side * depth);
  for (float& value : values) value = static_cast<float>(random.between(-9999, 9999)) / 7777;
  const auto a = clgemm::col_major<float>(test::upload(values), side, depth);

  const auto check_repeats = [&](const test::Multiply<float>& multiply) {
    const auto result = [&] {
      const auto c = test::filled(side, side, 0.F);
      multiply(1, a, transposed(a), 0, c);
      return test::download<std::uint32_t>(c.buffer());
    };
    const auto first = result();
    CHECK(first.front() != 0);
    for (int round = 0; round < 10; ++round) CHECK(result() == first);
  };
  check_repeats(Gemm<float>(test::queue()));
  check_repeats(test::with_choice<float>({clgemm::params::GemmMinimal(), 37}));  // surely split
}

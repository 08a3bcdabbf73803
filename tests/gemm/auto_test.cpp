// params::Auto on the device under test.

#include <map>

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/white_box.hpp"

using namespace test;
using clgemm::Gemm;
using clgemm::Index;

namespace {

/// All that tells one route from another, or only the outline, to keep down the count of programs.
std::string route_of(const GemmValues& choice, bool in_full) {
  std::string route = choice.split_k() > 1 ? "split " : "";
  if (in_full) return route + choice.description() + (choice.transposed() ? " transposed" : "");
  if (choice.is<GemmReshaped>()) {
    const auto p = choice.as<GemmReshaped>();
    route = std::string(p.reshape_a ? "A" : "") + (p.reshape_b ? "B" : "");
  }
  return route + choice.description().substr(0, choice.description().find(' '));
}

/// The first product to take each route. Asking the chooser keeps this true as thresholds move.
template <class T>
std::map<std::string, Problem> products_by_route(bool in_full) {
  const std::vector<std::array<Index, 3>> shapes = {
      {37, 29, 19},   {301, 1, 131},  {1, 301, 131},   {301, 3, 131},   {3, 301, 131},
      {301, 13, 131}, {13, 301, 131}, {701, 61, 131},  {61, 701, 131},  {301, 277, 67},
      {9, 7, 70001},  {41, 37, 9001}, {1101, 263, 35}, {263, 1101, 35}, {4099, 15, 301}};
  std::map<std::string, Problem> products;
  for (const auto& [m, n, k] : shapes) {
    for (const char* layout : every_layout) {
      const Problem problem = laid_out(layout, m, n, k);
      const auto choice = auto_config(facts(), shape_of<T>(problem), true);
      products.emplace(route_of(choice.values, in_full), problem);
    }
  }
  return products;
}

template <class T>
void check_routes(bool in_full) {
  const Routine gemm = rows::gemm<T, Auto>();
  Random random(1);
  for (const auto& [route, problem] : products_by_route<T>(in_full)) {
    INFO(route);
    check(gemm, randomized(gemm, problem, random));
  }
}

}  // namespace

TEST_CASE("Auto is right on each kind of route", "[auto]") { check_routes<float>(false); }

TEMPLATE_TEST_CASE("Auto is right on each of its routes", "[auto][long]", ALL_PRECISIONS) {
  if (!supports<TestType>()) SKIP("no double precision");
  check_routes<TestType>(std::is_same_v<TestType, float>);
}

TIERED_TEST_CASE("Auto is right in every layout", "[auto]") {
  Random random(2);
  for (const Routine& gemm : named("gemm", tier.pick("float", ""))) {
    check_orientations(gemm, {37, 35, 19}, {0, 2, 4, 6, 8, 10, 12, 14}, random);
  }
}

TIERED_TEST_CASE("Auto is right on a few rows by unpacked weights", "[auto]") {
  Random random(4);
  const auto layouts = tier.pick<std::vector<const char*>>({"TNT"}, {"TNN", "NNT", "TTN"});
  const char* precisions = tier.pick("half", "float double half bfloat16 mixed");
  // k fills whole vectors, or leaves a remainder, or is long enough to be split.
  Problems sizes = {{1, 301, 64}, {1, 70, 131}};
  if (tier.is_long) sizes.insert(sizes.end(), {{2, 100, 77}, {11, 50, 9001}});
  for (const Routine& gemm : named("gemm", precisions)) {
    for (const char* layout : layouts) {
      for (const Problem& x : sizes)
        check(gemm, randomized(gemm, laid_out(layout, x.m, x.n, x.k), random));
    }
  }
}

TIERED_TEST_CASE("Auto is right with every conjugation", "[auto]") {
  // Whole tiles, where a fast path could drop the flag, and then ragged ones.
  Problem problem = scaled_by(square(GENERATE(64, 35)), {2, -1}, {-1, 3});
  problem.a.conjugated = GENERATE(false, true);
  problem.b.conjugated = GENERATE(false, true);
  problem.c.conjugated = GENERATE(false, true);
  for (const Routine& gemm : tier.named("gemm", "complex-float complex-double"))
    check(gemm, problem);
}

TEST_CASE("Auto is right on random shapes and strides", "[auto]") {
  const Routine gemm = the("gemm");
  Random random(3);
  const auto size = [&] { return random.between(1, random.one_of({4, 20, 140})); };
  for (int round = 0; round < 200; ++round) {
    check_orientations(gemm, {size(), size(), size()}, {0}, random);
  }
}

TEST_CASE("blocks of one matrix can be all three operands", "[auto]") {
  // The update of an LU factorisation: the lower right loses the lower left times the upper right.
  constexpr Index size = 50;
  constexpr Index done = 13;
  constexpr Index rest = size - done;
  const auto whole = filled(size, size, 2.F);
  Gemm<float>{queue()}(-1, whole.block(done, 0, rest, done), whole.block(0, done, done, rest), 1,
                       whole.block(done, done, rest, rest));
  std::vector<float> expected;
  for (Index index = 0; index < size * size; ++index) {
    expected.push_back(index % size >= done && index / size >= done ? 2 - 4 * done : 2);
  }
  CHECK(download<float>(whole.buffer()) == expected);
}

TEST_CASE("a long k gives the same bits every time", "[auto]") {
  Problem problem = laid_out("NT", 8, 8, 100000);
  problem.integers = false;
  for (const Routine& gemm :
       {the("gemm"), gemm_with<float>({GemmMinimal(), 37})}) {  // surely split
    const TestCall repeated(gemm, problem);
    const Values first = repeated.output();
    CHECK(repeated.verify());
    for (int round = 0; round < 10; ++round) CHECK((repeated.output() == first));
  }
}

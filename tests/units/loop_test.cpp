// The loops on matrix units, on a GPU that has them.

#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/units.hpp"

namespace detail = clgemm::detail;
using clgemm::Gemm;
using clgemm::params::GemmMatrixUnits;
using test::fault_in;
using test::Mma;

namespace {

/// Each of Auto's tiles for that device, in one layout after another.
template <class T>
void check_tiles_of(const std::string& device) {
  test::Random random(static_cast<unsigned>(sizeof(detail::InputOf<T>) + device.size()));
  std::size_t turn = 0;
  for (const auto& tile :
       units_tiles(test::made_up_devices().at(device), detail::arithmetic_of<T>, random.flip())) {
    const detail::GemmChoice choice{tile, random.one_of({1, 1, 3})};
    INFO(choice.description() << ", slices " << choice.slices);
    const auto product =
        test::laid_out(test::every_layout[turn++ % 4], tile.tile_m + random.one_of({16, 23}),
                       tile.tile_n + 7, tile.tile_k * (tile.stages + 2) + 5);
    CHECK(fault_in(test::with_choice<T>(choice), scattered(product, random)) == "none");
  }
}

}  // namespace

TEMPLATE_TEST_CASE("each of Hopper's tiles is right", "[units]", UNITS_PRECISIONS) {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  check_tiles_of<TestType>("Hopper");
}

TEMPLATE_TEST_CASE("each tile for 48 KB is right", "[units]", double, test::ComplexDouble,
                   clgemm::half, test::Int8ToInt32, clgemm::Tf32) {
  if (!test::has_mma()) SKIP("it needs matrix units");
  check_tiles_of<TestType>("A100");
}

TEMPLATE_TEST_CASE("both loops take every layout, aligned or not", "[units]", clgemm::half,
                   test::Int8ToInt32, clgemm::Tf32, double) {
  if (!test::has_mma()) SKIP("it needs matrix units");
  for (const char* layout : test::every_layout) {
    for (const clgemm::Index offset : {0, 1}) {
      test::Product product = test::laid_out(layout, 144, 80, 208);
      product.a.offset = product.b.offset = product.c.offset = offset;
      product.alpha = -2;
      product.beta = 3;
      CHECK(fault_in<TestType>(Gemm<TestType, GemmMatrixUnits>(test::queue()), product) == "none");
      CHECK(fault_in<TestType>(Gemm<TestType, Mma>(test::queue()), product) == "none");
    }
  }
}

TEST_CASE("wgmma is right where results are rounded with integer arithmetic", "[units]") {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const GemmMatrixUnits wide{GENERATE(64, 128), 256, 64, 2, true, 4, 4, 1};
  test::Product product = test::laid_out("NT", 147, 301, 333);
  product.beta = 3;
  CHECK(fault_in(test::with_choice<clgemm::bfloat16>(detail::GemmChoice{wide}), product) == "none");
}

TEST_CASE("work-groups that take several tiles are right", "[units]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  test::Product product = test::laid_out("TN", 2056, 1100, 72);
  product.beta = 1;
  CHECK(fault_in<clgemm::half>(Gemm<clgemm::half, GemmMatrixUnits>(test::queue()), product) ==
        "none");
}

TEMPLATE_TEST_CASE("repacking in little scratch is right", "[units]", clgemm::half,
                   clgemm::SplitFloat) {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const auto gemm =
      Gemm<TestType, GemmMatrixUnits>(test::queue()).with_scratch(test::dirty_scratch(600000));
  test::Product product = test::laid_out("NT", 301, 277, 701);
  product.beta = -1;
  CHECK(fault_in<TestType>(gemm, product) == "none");
}

TEST_CASE("Auto is right without scratch for tensor maps or repacking", "[units]") {
  const auto gemm = Gemm<clgemm::half>(test::queue()).without_scratch();
  CHECK(fault_in<clgemm::half>(gemm, {256, 256, 256}) == "none");
  CHECK(fault_in<clgemm::half>(gemm, {255, 257, 251}) == "none");
}

TEST_CASE("no tensor map outlives its buffer", "[units]") {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const Gemm<test::HalfToFloat, GemmMatrixUnits> gemm(test::queue());
  std::vector<cl::Buffer> obstacles;  // so that a recycled handle comes with a new address
  for (int round = 1; round <= 50; ++round) {
    const auto a = test::filled(256, 64, clgemm::half(static_cast<float>(round)));
    const auto c = test::filled(256, 256, 0.F);
    gemm(1, a, transposed(a), 0, c);
    REQUIRE(test::holds_only(c, static_cast<float>(64 * round * round)));
    if (round % 3 == 0) obstacles.push_back(a.buffer());
  }
}

TEST_CASE("a first use waits for none of the caller's work", "[units]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  const cl::CommandQueue queue = test::cold_queue();
  const auto a = test::filled(64, 64, clgemm::half(1), queue);
  const auto c = test::filled(64, 64, 0.F, queue);
  cl::UserEvent go(test::context_of(queue));
  Gemm<test::HalfToFloat, Mma>{queue}(1, a, a, 0, c, {go});
  const cl::Event done = Gemm<test::HalfToFloat, GemmMatrixUnits>{queue}(1, a, a, 1, c, {go});
  go.setStatus(CL_COMPLETE);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(test::holds_only(c, 128.F, queue));
}

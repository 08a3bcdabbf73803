// The loops on matrix units, on a GPU that has them.

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/white_box.hpp"

using namespace test;

using clgemm::Gemm;

namespace {

/// Each of Auto's tiles for that device, in one layout after another.
template <class T>
void check_tiles_of(const std::string& device) {
  Random random(static_cast<unsigned>(sizeof(detail::InputOf<T>) + device.size()));
  std::size_t turn = 0;
  for (const auto& tile : units_tiles<T>(made_up_devices().at(device), random.flip())) {
    const GemmValues choice{tile, random.one_of({1, 1, 3})};
    INFO(choice.description() << ", split-K " << choice.split_k());
    const auto problem = laid_out(every_layout[turn++ % 4], tile.tile_m + random.one_of({16, 23}),
                                  tile.tile_n + 7, tile.tile_k * (tile.stages + 2) + 5);
    const Routine gemm = gemm_with<T>(choice);
    check(gemm, randomized(gemm, problem, random));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("each of Hopper's tiles is right", "[units]", UNITS_PRECISIONS) {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  check_tiles_of<TestType>("Hopper");
}

TEMPLATE_TEST_CASE("each tile for 48 KB is right", "[units]", double, ComplexDouble, clgemm::half,
                   Int8ToInt32, clgemm::Tf32) {
  if (!has_mma()) SKIP("it needs matrix units");
  check_tiles_of<TestType>("A100");
}

TEMPLATE_TEST_CASE("both loops take every layout, aligned or not", "[units]", clgemm::half,
                   Int8ToInt32, clgemm::Tf32, double) {
  if (!has_mma()) SKIP("it needs matrix units");
  for (const char* layout : every_layout) {
    for (const clgemm::Index offset : {0, 1}) {
      Problem problem = laid_out(layout, 144, 80, 208);
      problem.a.offset = problem.b.offset = problem.c.offset = offset;
      problem.alpha = -2;
      problem.beta = 3;
      check(rows::gemm<TestType, GemmMatrixUnits>(), problem);
      check(rows::gemm<TestType, Mma>(), problem);
    }
  }
}

TEMPLATE_TEST_CASE("wgmma's tiles may end within a box of TMA's", "[units]", clgemm::half,
                   HalfToFloat) {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  for (const char* layout : {"NT", "TN"}) {
    for (const int height : {96, 160}) {
      Problem problem = laid_out(layout, 3 * height + 8, 136, 200);
      problem.beta = 0;
      check(gemm_with<TestType>(GemmValues{GemmMatrixUnits{height, 128, 64, 3, true, 2, 4, 1}}),
            problem);
    }
  }
}

TEST_CASE("wgmma is right where results are rounded with integer arithmetic", "[units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  const GemmMatrixUnits wide{GENERATE(64, 128), 256, 64, 2, true, 4, 4, 1};
  Problem problem = laid_out("NT", 147, 301, 333);
  problem.beta = 3;
  check(gemm_with<clgemm::bfloat16>(GemmValues{wide}), problem);
}

TEST_CASE("work-groups that take several tiles are right", "[units]") {
  if (!has_mma()) SKIP("it needs matrix units");
  Problem problem = laid_out("TN", 2056, 1100, 72);
  problem.beta = 1;
  check(rows::gemm<clgemm::half, GemmMatrixUnits>(), problem);
}

TEMPLATE_TEST_CASE("repacking in little scratch is right", "[units]", clgemm::half,
                   clgemm::SplitFloat) {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");

  Problem problem = laid_out("NT", 301, 277, 701);
  problem.beta = -1;
  check(rows::gemm<TestType, GemmMatrixUnits>(), with_scratch(problem, 600000));
}

TEST_CASE("Auto is right without scratch for tensor maps or repacking", "[units]") {
  check_each(the("gemm", "half"), {with_scratch(square(256), 0), with_scratch({255, 257, 251}, 0)});
}

TEST_CASE("no tensor map outlives its buffer", "[units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  const Gemm<HalfToFloat, GemmMatrixUnits> gemm(queue());
  std::vector<cl::Buffer> obstacles;  // so that a recycled handle comes with a new address
  for (int round = 1; round <= 50; ++round) {
    const auto a = filled(256, 64, clgemm::half(static_cast<float>(round)));
    const auto c = filled(256, 256, 0.F);
    gemm(1, a, transposed(a), 0, c);
    REQUIRE(holds_only(c, static_cast<float>(64 * round * round)));
    if (round % 3 == 0) obstacles.push_back(a.buffer());
  }
}

TEST_CASE("a first use waits for none of the caller's work", "[units]") {
  if (!has_mma()) SKIP("it needs matrix units");
  const cl::CommandQueue queue = cold_queue();
  const auto a = filled(64, 64, clgemm::half(1), queue);
  const auto c = filled(64, 64, 0.F, queue);
  cl::UserEvent go(context_of(queue));
  Gemm<HalfToFloat, Mma>{queue}(1, a, a, 0, c, {go});
  const cl::Event done = Gemm<HalfToFloat, GemmMatrixUnits>{queue}(1, a, a, 1, c, {go});
  go.setStatus(CL_COMPLETE);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(holds_only(c, 128.F, queue));
}

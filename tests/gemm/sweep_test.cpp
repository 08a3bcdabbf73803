// Seeded sweeps over legal parameter values. CLGEMM_TEST_SEED and CLGEMM_TEST_ROUNDS widen them.

#include "../support/check.hpp"
#include "../support/white_box.hpp"

using namespace test;

namespace {

template <class T>
void sweep(GemmValues (*draw)(Random&), int rounds) {
  constexpr auto arithmetic = clgemm::detail::arithmetic_of<T>;
  constexpr auto format = arithmetic.input;
  const int seed = setting("CLGEMM_TEST_SEED", 1);
  Random random(
      static_cast<unsigned>(seed * 100 + static_cast<int>(format.storage) * 2 + format.parts));
  for (int round = setting("CLGEMM_TEST_ROUNDS", rounds); round > 0; --round) {
    GemmValues choice = draw_fitting(draw, arithmetic, random);
    Problem problem;
    problem.a.row_major = random.flip();
    problem.b.row_major = random.flip();
    problem.c.row_major = random.flip();
    for (int shape = 0; shape < 6; ++shape) {
      problem.m = random.between(1, random.flip() ? 150 : 12);
      problem.n = random.between(1, random.flip() ? 100 : 12);
      problem.k = random.between(1, random.flip() ? 100 : 12);
      choice.split_k() = random.one_of({1, 1, 3});
      INFO("seed " << seed << ": " << choice.description() << ", split-K " << choice.split_k()
                   << ", transposed " << choice.transposed());
      const Routine gemm = gemm_with<T>(choice);
      check(gemm, randomized(gemm, problem, random));
    }
  }
}

}  // namespace

TEST_CASE("the reshaped kernel is right with some legal parameters", "[sweep]") {
  sweep<float>(draw_reshaped, 1);
}

TEMPLATE_TEST_CASE("the direct kernel is right with any legal parameters", "[sweep][long]",
                   ALL_PRECISIONS) {
  if (!supports<TestType>()) SKIP("no double precision");
  sweep<TestType>(draw_direct, 3);
}

TEST_CASE("a group of 8 x 3 x 4 work-items, which PoCL 5 can compile wrongly, is right",
          "[sweep]") {
  GemmDirect p;
  p.tile_m = 8;
  p.tile_n = 6;
  p.tile_k = 16;
  p.group_m = 8;
  p.group_n = 3;
  p.group_k = 4;
  p.unroll_k = 2;
  p.vector_a = 1;
  p.vector_b = 2;
  const GemmValues choice{p};
  if (!choice.fits(facts(), clgemm::detail::arithmetic_of<float>)) SKIP("the group is too large");
  Problem problem{13, 29, 11};
  problem.b.row_major = true;
  check(gemm_with<float>(choice), problem);
}

TEST_CASE("a loop unrolled by 3, whose remainder NVIDIA's compiler can drop, is right", "[sweep]") {
  if (facts().is_cpu) SKIP("only a GPU's compiler is in doubt");
  GemmReshaped p;
  p.block_m = 3;
  p.block_n = 2;
  p.block_k = 1;
  p.unroll_k = 3;
  p.reshape_a = p.reshape_b = true;
  for (const Index k : {1, 2, 70}) check(gemm_with<float>(GemmValues{p}), Problem{12, 12, k});
}

TEST_CASE("a CPU's vectors along k are right at each width, packed or not", "[sweep][long][ci]") {
  Random random(1);
  for (const int width : {4, 8, 16}) {
    GemmReshaped p;
    p.block_m = 3;
    p.block_n = 2;
    p.block_k = width;
    p.group_m = p.group_n = 1;
    p.reshape_a = width == 4;
    p.reshape_b = p.transpose_b = width != 8;
    p.cache_k = width == 8 ? 32 : 0;
    const Routine gemm = gemm_with<float>(GemmValues{p, 2});
    for (const Problem& sizes : Problems{{1, 1, 3}, {2, 5, 64}, {10, 7, 203}})
      check(gemm, randomized(gemm, laid_out("TNN", sizes.m, sizes.n, sizes.k), random));
  }
}

TEMPLATE_TEST_CASE("the reshaped kernel is right with any legal parameters", "[sweep][long]",
                   ALL_PRECISIONS) {
  if (!supports<TestType>()) SKIP("no double precision");
  sweep<TestType>(draw_reshaped, 5);
}

TEMPLATE_TEST_CASE("both portable kernels are right in a mixed precision", "[sweep][long]",
                   HalfToFloat, BfloatToFloat, Int8ToInt32) {
  sweep<TestType>(draw_direct, 2);
  sweep<TestType>(draw_reshaped, 3);
}

TEMPLATE_TEST_CASE("the matrix units are right with any legal parameters", "[sweep][units]",
                   UNITS_PRECISIONS) {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  sweep<TestType>(draw_units<TestType>, 6);
}

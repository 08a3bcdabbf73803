// Custom parameters in level 3. CLGEMM_TEST_SEED and CLGEMM_TEST_ROUNDS widen the sweeps.

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/white_box.hpp"

using namespace test;
using clgemm::half;
using clgemm::params::MatrixCopy;

namespace {

struct Reshaped : clgemm::params::GemmReshaped {
  constexpr Reshaped() {
    block_m = 5;
    block_n = 3;
    block_k = 2;
  }
};

struct FlatCopy : MatrixCopy {
  constexpr FlatCopy() {
    tile_m = 4;
    tile_n = 128;
    group_size = 16;
  }
};

template <class T>
Random seeded() {
  const auto seed = static_cast<unsigned>(setting("CLGEMM_TEST_SEED", 1));
  return Random(100 * seed + static_cast<unsigned>(sizeof(T)));
}

/// Several shapes in one layout, and so mostly with one program.
void check_shapes(const Routine& routine, Random& random) {
  const int layout = random.between(0, orientations - 1);
  for (int shape = 0; shape < 6; ++shape) {
    const Problem sizes{random.between(1, shape % 3 == 0 ? 12 : 150),
                        random.between(1, random.flip() ? 100 : 12)};
    check_orientations(routine, sizes, {layout, layout ^ 1}, random);
  }
}

/// A compiler can take most of a minute to unroll a deep block that masks or mirrors.
GemmValues draw_shallow_reshaped(Random& random) {
  for (;;) {
    const GemmValues choice = draw_reshaped(random);
    const auto p = choice.as<GemmReshaped>();
    if ((p.block_m + p.block_n) * p.block_k * p.unroll_k <= 64) return choice;
  }
}

template <class T>
void sweep(GemmValues (*draw)(Random&), int rounds) {
  Random random = seeded<T>();
  for (int round = setting("CLGEMM_TEST_ROUNDS", rounds); round > 0; --round) {
    GemmValues choice = draw_fitting(draw, detail::arithmetic_of<T>, random);
    choice.split_k() = random.one_of({1, 1, 3});
    INFO(choice.description() << ", split-K " << choice.split_k() << ", transposed "
                              << choice.transposed());
    check_shapes(syrk_with<T>(choice), random);
    check_shapes(symm_with<T>(choice).at(static_cast<std::size_t>(round % 2)), random);
  }
}

}  // namespace

TEST_CASE("level 3 takes custom parameters", "[level3][sweep]") {
  check(only("hemm", rows::built_on_gemm<ComplexFloat, SmallDirect>()).at(0), {291, 23});
  check(rows::omatcopy<float, float, FlatCopy>(), oriented({77, 145}, a_by_rows));
}

TEST_CASE("level 3 takes GEMM's structs", "[level3][sweep][long]") {
  Random random(1);
  for (const auto& [define, routines] :
       {std::pair{"#define TILE_K 4\n", rows::built_on_gemm<ComplexFloat, SmallDirect>()},
        std::pair{"#define BLOCK_M 5\n", rows::built_on_gemm<float, Reshaped>()}}) {
    for (const Routine& routine : routines) {
      INFO(routine.title());
      CHECK(contains(routine.source(Call()), define));
      check_orientations(routine, {291, 23}, {0, 1}, random);
    }
  }
}

TEST_CASE("the copies take their struct", "[level3][sweep][copy][long]") {
  Random random(1);
  for (const Routine& routine : rows::matrix_copies<float, FlatCopy>()) {
    CHECK(contains(routine.source(Call()), "#define TILE_N 128\n"));
    check_orientations(routine, {77, 145}, {0, 2}, random);
  }
}

TEMPLATE_TEST_CASE("the direct kernel masks and mirrors with any legal parameters",
                   "[level3][sweep][long]", float, ComplexFloat, half) {
  sweep<TestType>(draw_direct, 2);
}

TEMPLATE_TEST_CASE("the reshaped kernel masks and mirrors with any legal parameters",
                   "[level3][sweep][long]", float, ComplexFloat, half) {
  sweep<TestType>(draw_shallow_reshaped, 3);
}

TEMPLATE_TEST_CASE("the copies are right with any legal parameters", "[level3][sweep][copy][long]",
                   float, ComplexFloat, half) {
  Random random = seeded<TestType>();
  for (int round = setting("CLGEMM_TEST_ROUNDS", 6); round > 0; --round) {
    MatrixCopy p;
    do {
      p = {1 << random.between(0, 8), 1 << random.between(0, 8), 1 << random.between(0, 8)};
    } while (detail::Schema<MatrixCopy>::broken_rule(p, {}) != nullptr ||
             p.tile_m * p.tile_n > 1024 || p.group_size > facts().max_group_size);
    INFO(p.tile_m << " x " << p.tile_n << " in groups of " << p.group_size);
    check_shapes(copies_with<TestType>(p).at(static_cast<std::size_t>(round % 3)), random);
  }
}

TIERED_TEST_CASE("custom parameters of level 3 that do not fit are an error", "[level3][devices]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("groups of 8"));
  for (const Routine& routine : joined({rows::built_on_gemm<ComplexFloat, SmallDirect>(),
                                        rows::matrix_copies<float, FlatCopy>()})) {
    // These build their other kernels first.
    if (!tier.is_long && routine.is("in-place")) continue;
    CHECK(contains(device_error_of(routine, {291, 23}),
                   routine.name + ": these parameters need a work-group of 16"));
  }
  CHECK(mock.launches == 0);
}

TEST_CASE("custom parameters of level 3 that need scratch and have none are an error",
          "[level3][scratch]") {
  for (const Routine& routine :
       joined({rows::built_on_gemm<float, Reshaped>(),
               only("symm hemm", rows::built_on_gemm<ComplexFloat, SmallDirect>())})) {
    INFO(routine.title());
    const std::string message = device_error_of(routine, with_scratch({291, 23}, 0));
    CHECK(contains(message, "scratch"));
    CHECK(contains(message, "which is more than can be had"));
  }
}

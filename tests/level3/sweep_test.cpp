// Custom parameters in level 3. CLGEMM_TEST_SEED and CLGEMM_TEST_ROUNDS widen the sweeps.

#include "../support/catch.hpp"
#include "../support/draw.hpp"
#include "../support/level3/chosen.hpp"
#include "../support/level3/trial.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test::level3;
using clgemm::half;
using clgemm::params::MatrixCopy;
using test::ComplexFloat;
using test::contains;
using test::Random;
using test::setting;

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
  const int layout = random.between(0, ways - 1);
  for (int shape = 0; shape < 6; ++shape) {
    const Problem sizes(random.between(1, shape % 3 == 0 ? 12 : 150),
                        random.between(1, random.flip() ? 100 : 12));
    CHECK(fault_in_ways(routine, sizes, {layout, layout ^ 1}, random) == "none");
  }
}

/// A compiler can take most of a minute to unroll a deep block that masks or mirrors.
detail::GemmChoice draw_shallow_reshaped(Random& random) {
  for (;;) {
    const detail::GemmChoice choice = test::draw_reshaped(random);
    const auto& p = *choice.reshaped();
    if ((p.block_m + p.block_n) * p.block_k * p.unroll_k <= 64) return choice;
  }
}

template <class T>
void sweep(detail::GemmChoice (*draw)(Random&), int rounds) {
  Random random = seeded<T>();
  for (int round = setting("CLGEMM_TEST_ROUNDS", rounds); round > 0; --round) {
    detail::GemmChoice choice = draw(random);
    while (!choice.fits(test::facts(), detail::arithmetic_of<T>)) choice = draw(random);
    choice.slices = random.one_of({1, 1, 3});
    INFO(choice.description() << ", slices " << choice.slices << ", transposed "
                              << choice.transposed);
    check_shapes(update_with<T>(choice), random);
    check_shapes(products_with<T>(choice).at(static_cast<std::size_t>(round % 2)), random);
  }
}

std::string device_refusal(const Trial& trial) {
  return test::thrown<clgemm::DeviceError>([&] { trial.start(); });
}

}  // namespace

TEST_CASE("level 3 takes GEMM's structs", "[level3][sweep]") {
  Random random(1);
  for (const auto& [define, routines] :
       {std::pair{"#define TILE_K 4\n", multiplying_routines<ComplexFloat, test::SmallDirect>()},
        std::pair{"#define BLOCK_M 5\n", multiplying_routines<float, Reshaped>()}}) {
    for (const Routine& routine : routines) {
      INFO(routine.title());
      CHECK(contains(routine.source(Call()), define));
      CHECK(fault_in_ways(routine, {291, 23}, {0, 1}, random) == "none");
    }
  }
}

TEST_CASE("the copies take their struct", "[level3][sweep][copy]") {
  Random random(1);
  for (const Routine& routine : copies<float, FlatCopy>()) {
    CHECK(contains(routine.source(Call()), "#define TILE_N 128\n"));
    CHECK(fault_in_ways(routine, {77, 145}, {0, 2}, random) == "none");
  }
}

TEMPLATE_TEST_CASE("the direct kernel masks and mirrors with any legal parameters",
                   "[level3][sweep]", float, ComplexFloat, half) {
  sweep<TestType>(test::draw_direct, 2);
}

TEMPLATE_TEST_CASE("the reshaped kernel masks and mirrors with any legal parameters",
                   "[level3][sweep]", float, ComplexFloat, half) {
  sweep<TestType>(draw_shallow_reshaped, 3);
}

TEMPLATE_TEST_CASE("the copies are right with any legal parameters", "[level3][sweep][copy]", float,
                   ComplexFloat, half) {
  Random random = seeded<TestType>();
  for (int round = setting("CLGEMM_TEST_ROUNDS", 6); round > 0; --round) {
    MatrixCopy p;
    do {
      p = {1 << random.between(0, 8), 1 << random.between(0, 8), 1 << random.between(0, 8)};
    } while (detail::Schema<MatrixCopy>::broken_rule(p) != nullptr || p.tile_m * p.tile_n > 1024 ||
             p.group_size > test::facts().max_group_size);
    INFO(p.tile_m << " x " << p.tile_n << " in groups of " << p.group_size);
    check_shapes(copies_with<TestType>(p).at(static_cast<std::size_t>(round % 3)), random);
  }
}

TEST_CASE("custom parameters of level 3 that do not fit are an error", "[level3][devices]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("groups of 8"));
  for (const Routine& routine : joined(
           {multiplying_routines<ComplexFloat, test::SmallDirect>(), copies<float, FlatCopy>()})) {
    CHECK(contains(device_refusal(Trial(routine, {291, 23})),
                   routine.name + ": these parameters need a work-group of 16"));
  }
  CHECK(mock.launches == 0);
}

TEST_CASE("custom parameters of level 3 that need scratch and have none are an error",
          "[level3][scratch]") {
  for (const Routine& routine :
       joined({multiplying_routines<float, Reshaped>(),
               only("symm hemm", multiplying_routines<ComplexFloat, test::SmallDirect>())})) {
    Trial trial(routine, {291, 23});
    trial.call.scratch = cl::Buffer();
    INFO(routine.title());
    const std::string message = device_refusal(trial);
    CHECK(contains(message, "scratch"));
    CHECK(contains(message, "which is more than can be had"));
    CHECK(trial.is_untouched());
  }
}

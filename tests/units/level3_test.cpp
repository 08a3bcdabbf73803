// Level 3 on a GPU that has matrix units.

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/white_box.hpp"

using namespace test;

namespace {

Routines on_units(const std::string& names) {
  return only(names, named("level3", "double complex-double half bfloat16 mixed tf32 split-float"));
}

void check_auto_on_units(const std::string& names) {
  if (!has_mma()) SKIP("it needs matrix units");
  Random random(1);
  for (const Routine& routine : on_units(names)) {
    // Sizes that are multiples of 16 with no gaps, which need no repacking, and then ragged ones.
    check(routine, oriented(scaled_by({528, 144}, -2, 1), random.between(0, orientations - 1)));
    check_orientations(routine, {531, 93}, {random.between(0, orientations - 1)}, random);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("each tile on matrix units writes one triangle", "[units][level3]", double,
                   ComplexDouble, clgemm::half, Int8ToInt32, clgemm::SplitFloat) {
  if (!has_mma()) SKIP("it needs matrix units");
  Random random(1);
  for (const char* name : {"Hopper", "A100"}) {
    const auto& device = made_up_devices().at(name);
    if (!facts().capabilities.has(device.capabilities)) continue;
    for (const auto& tile : units_tiles<TestType>(device, random.flip())) {
      const GemmValues choice{tile, random.one_of({1, 1, 3})};
      INFO(choice.description() << ", split-K " << choice.split_k());
      const Problem sizes{2 * std::max(tile.tile_m, tile.tile_n) + random.one_of({16, 23}),
                          tile.tile_k * (tile.stages + 2) + 5};
      const int layout = random.one_of({0, 2});
      check_orientations(syrk_with<TestType>(choice), sizes, {layout, layout + 1}, random);
    }
  }
}

TEST_CASE("level 3 takes a struct for matrix units", "[units][level3]") {
  if (!has_mma()) SKIP("it needs matrix units");
  Random random(1);
  for (const Routine& routine :
       rows::built_on_gemm<clgemm::half, clgemm::params::GemmMatrixUnits>()) {
    check_orientations(routine, {531, 77}, {0, 15}, random);
  }
}

TIERED_TEST_CASE("without matrix units, level 3 refuses their struct but shows its source",
                 "[units][level3]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  for (const Routine& routine :
       rows::built_on_gemm<clgemm::half, clgemm::params::GemmMatrixUnits>()) {
    if (!tier.is_long && !routine.is("triangle-update")) continue;  // the rest build other kernels
    INFO(routine.title());
    CHECK(contains(device_error_of(routine, {531, 77}), "matrix units"));
    CHECK(contains(routine.source(Call()), "void gemm_wgmma("));
  }
  CHECK(mock.launches == 0);
}

TEST_CASE("Auto gives level 3 to Hopper's matrix units", "[units][level3]") {
  MockDriver mock;
  mock.disguise_as_hopper();
  for (const Routine& routine : those(on_units("level3"), std::not_fn(&Routine::needs_double))) {
    if (routine.is("matrix-copy")) continue;
    const std::string source = routine.source(Call());
    INFO(routine.title());
    CHECK(contains(source, "void gemm_wgmma("));
    CHECK(contains(source, "#define MASKED 1") == routine.is("triangle-update"));
  }
}

TEST_CASE("a symmetric product on matrix units shares scarce scratch with its panel",
          "[units][level3]") {
  MockDriver mock;
  mock.disguise_as_hopper();
  const GemmValues choice{clgemm::params::GemmMatrixUnits()};
  auto problem = problem_of<clgemm::half>({4096, 4096, 4096});
  problem.a.triangle = {1};
  for (const Index limit : {1 << 20, 4 << 20, 8 << 20}) {
    const Index bytes = planned_scratch(detail::SymmProblem{problem}, limit, &choice);
    CHECK(bytes >= limit / 4);
    CHECK(bytes <= limit);
  }
}

TEST_CASE("on matrix units Trmm skips the blocks of zeros on either side", "[units][level3]") {
  if (!has_mma()) SKIP("it needs matrix units");
  Random random(1);
  const Routine& routine = the("trmm", GENERATE("half", "double"));
  check_orientations(routine, {784, 528}, {0, 1, 2, 3}, random);
}

TEST_CASE("Auto is right in symm and hemm at sizes for matrix units", "[units][level3]") {
  check_auto_on_units("symm hemm");
}

TEST_CASE("Auto is right in gemmt at sizes for matrix units", "[units][level3]") {
  check_auto_on_units("gemmt");
}

TEST_CASE("Auto is right in syrk and herk at sizes for matrix units", "[units][level3]") {
  check_auto_on_units("syrk herk");
}

TEST_CASE("Auto is right in syr2k and her2k at sizes for matrix units", "[units][level3]") {
  check_auto_on_units("syr2k her2k");
}

TEST_CASE("Auto is right in trmm and trsm at sizes for matrix units", "[units][level3]") {
  check_auto_on_units("trmm trsm");
}

TEST_CASE("on matrix units an update of a small triangle splits a long k", "[units][level3]") {
  if (!has_mma()) SKIP("it needs matrix units");
  Random random(2);
  for (const Routine& routine : named("syrk herk", "half complex-double")) {
    check_orientations(routine, {72, 20000}, {0, 3}, random);
  }
}

TEST_CASE("on matrix units a triangle of many tiles is right", "[units][level3]") {
  if (!has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : named("syrk", "half double")) {
    for (const int orientation : {0, 1}) {
      check(routine, oriented(scaled_by({2568, 72}, 1, 1), orientation));
    }
  }
}

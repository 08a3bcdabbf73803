// Level 3 with `params::Auto` on the device as it is, against the host's results.

#include "../support/binding.hpp"
#include "../support/check.hpp"

using namespace test;

TEST_CASE("level 3 is right on either triangle, in few tiles and in many", "[level3]") {
  for (const Routine& routine : Tier{false}.named("level3")) {
    for (const Problem& sizes : {Problem{77, 45}, Problem{290, 130}}) {
      if (routine.input->is_complex && sizes.m > 77) continue;
      Problem problem = scaled_by(sizes, {-2, 1}, {3, -1});
      check(routine, problem);
      problem.integers = false;
      check(routine, oriented(problem, upper));
    }
  }
}

TEST_CASE("level 3 is right in every layout", "[level3][long]") {
  Random random(1);
  for (const Routine& routine : named("level3", GENERATE("float", "complex-float"))) {
    check_any_sizes(routine, 2 * orientations, 100, random);
  }
}

TEMPLATE_TEST_CASE("level 3 is right in each precision", "[level3][long]", double, ComplexDouble,
                   clgemm::half, clgemm::bfloat16) {
  if (!supports<TestType>()) SKIP("no double precision");
  Random random(2);
  for (const Routine& routine : named("level3", precision_of<TestType>())) {
    check_orientations(routine, {77, 45}, {0, 1, 14, 15}, random);
    check_orientations(routine, {270, 37}, {0, 1}, random);
  }
}

TEST_CASE("level 3 is right in the mixed precisions", "[level3][long]") {
  Random random(3);
  for (const Routine& routine : named("level3", "mixed tf32 split-float")) {
    check_orientations(routine, {77, 45}, {0, 1, 14, 15}, random);
  }
}

TEST_CASE("level 3 is right across many tiles and halvings", "[level3][long]") {
  Random random(4);
  for (const Routine& routine : named("level3", "float")) {
    check_orientations(routine, {256, 64}, {0, 15}, random);
    check_orientations(routine, {257, 33}, {1, 14}, random);
    check_orientations(routine, {531, 19}, {0, 3, 5, 14}, random);
    check_orientations(routine, {35, 1037}, {0, 3, 5, 14}, random);
    check_orientations(routine, {301, 283}, {random.between(0, orientations - 1)}, random);
    check_orientations(routine, {1100, 1}, {0, 15}, random);
  }
  for (const Routine& routine : named("hemm herk her2k trmm trsm", "complex-float")) {
    check_orientations(routine, {531, 19}, {0, 3, 5, 14}, random);
  }
}

TEST_CASE("a 16-bit result of level 3 is summed in float", "[level3][edge][long]") {
  // In either 16-bit type, a running sum of ones stops growing before 4096.
  for (const Routine& routine : named("symm gemmt syrk syr2k", "half bfloat16")) {
    Problem problem = routine.is("symm") ? Problem{2304, 1} : Problem{3, 4096};
    problem.given = {{'A', {1}}, {'B', {1}}};
    const auto terms = static_cast<double>(std::max(problem.m, problem.n));
    const Values found = output_of(routine, problem);
    INFO(routine.title());
    REQUIRE(!found.empty());
    CHECK((found == Values(found.size(), routine.is("syr2k") ? 2 * terms : terms)));
  }
}

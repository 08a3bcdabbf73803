// Level 3 with `params::Auto` on the device as it is, against the host's results.

#include "../support/catch.hpp"
#include "../support/level3/trial.hpp"

using namespace test::level3;
using test::blas::precision_of;

TEST_CASE("level 3 is right in every layout", "[level3]") {
  test::Random random(1);
  for (const Routine& routine : named("", GENERATE("float", "complex-float"))) {
    CHECK(fault_in_any(routine, 2 * ways, 100, random) == "none");
  }
}

TEMPLATE_TEST_CASE("level 3 is right in each precision", "[level3]", double, test::ComplexDouble,
                   clgemm::half, clgemm::bfloat16) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  test::Random random(2);
  for (const Routine& routine : named("", precision_of<TestType>())) {
    CHECK(fault_in_ways(routine, {77, 45}, {0, 1, 14, 15}, random) == "none");
    CHECK(fault_in_ways(routine, {270, 37}, {0, 1}, random) == "none");
  }
}

TEST_CASE("level 3 is right in the mixed precisions", "[level3]") {
  test::Random random(3);
  for (const Routine& routine : joined({in_mixed_precisions(), in_tf32(), in_split_float()})) {
    CHECK(fault_in_ways(routine, {77, 45}, {0, 1, 14, 15}, random) == "none");
  }
}

TEST_CASE("level 3 is right across many tiles and halvings", "[level3]") {
  test::Random random(4);
  for (const Routine& routine : named("", "float")) {
    CHECK(fault_in_ways(routine, {256, 64}, {0, 15}, random) == "none");
    CHECK(fault_in_ways(routine, {257, 33}, {1, 14}, random) == "none");
    CHECK(fault_in_ways(routine, {531, 19}, {0, 3, 5, 14}, random) == "none");
    CHECK(fault_in_ways(routine, {35, 1037}, {0, 3, 5, 14}, random) == "none");
    CHECK(fault_in_ways(routine, {301, 283}, {random.between(0, ways - 1)}, random) == "none");
    CHECK(fault_in_ways(routine, {1100, 1}, {0, 15}, random) == "none");
  }
  for (const Routine& routine : named("hemm herk her2k trmm trsm", "complex-float")) {
    CHECK(fault_in_ways(routine, {531, 19}, {0, 3, 5, 14}, random) == "none");
  }
}

TEST_CASE("a 16-bit result of level 3 is summed in float", "[level3][edge]") {
  // In either 16-bit type, a running sum of ones stops growing before 4096.
  for (const Routine& routine : named("symm gemmt syrk syr2k", "half bfloat16")) {
    Problem problem = routine.work == Work::symm ? Problem(2304, 1) : Problem(3, 4096);
    problem.given = {{'A', rows_of(1, {1})}, {'B', rows_of(1, {1})}};
    const auto terms = static_cast<double>(std::max(problem.m, problem.n));
    const Values found = Trial(routine, problem).outcome();
    INFO(routine.title());
    REQUIRE(!found.empty());
    CHECK((found == Values(found.size(), routine.work == Work::rank_2k ? 2 * terms : terms)));
  }
}

TEST_CASE("level 3 shows its source", "[level3]") {
  for (const Routine& routine : joined({named(""), in_mixed_precisions(), in_split_float()})) {
    const std::string source = routine.source(Call());
    INFO(routine.title());
    CHECK(test::contains(source, "#define "));
    CHECK(test::contains(source, "kernel"));
  }
}

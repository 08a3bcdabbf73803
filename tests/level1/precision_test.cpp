// Every routine of level 1 in every precision, against the host.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"

using namespace test::blas;

namespace {

void check_at_any_size(const Routines& routines) {
  test::Random random(1);
  for (const Routine& routine : routines) {
    CHECK(fault_in_any(routine, 30, 600, random) == "none");
    CHECK(fault_in_any(routine, 6, 20000, random) == "none");
    const Problem large = scattered(routine, Problem(random.between(140'000, 300'000)), random);
    CHECK(fault_in(routine, random.flip() ? large : aligned(routine, large)) == "none");
  }
}

}  // namespace

TEMPLATE_TEST_CASE("every map of vectors is right", "[level1][precisions]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  check_at_any_size(in_family(Family::map, precision_of<TestType>()));
}

TEMPLATE_TEST_CASE("every reduction is right", "[level1][precisions]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  check_at_any_size(in_family(Family::reduction, precision_of<TestType>()));
}

TEST_CASE("a blocking reduction returns what the other form writes", "[level1][precisions]") {
  test::Random random(2);
  for (const Routine& routine : in_family(Family::reduction)) {
    for (const test::Index size : {0, 1, 77, 70001}) {
      Problem problem = scattered(routine, Problem(size), random);
      problem.spacing['r'] = {};
      INFO(routine.title() << " in " << problem.description());
      CHECK(routine.blocking(Trial(routine, problem).call) == outcome(routine, problem).at(0));
    }
  }
}

// Every routine of level 2 in every precision, against the host.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"

using namespace test::blas;
using test::Index;

namespace {

/// Large enough for several work-groups, tiles and slices.
Problem large_problem(const Routine& routine, test::Random& random) {
  if (routine.storage == Storage::band) {
    return {random.between(1500, 4000), random.between(1500, 4000)};
  }
  if (routine.structure != Structure::general) return Problem(random.between(520, 800));
  const Index longer = random.between(2000, 9000);
  const Index shorter = random.between(1, 70);
  return random.flip() ? Problem(longer, shorter) : Problem(shorter, longer);
}

void check_at_any_size(const Routines& routines) {
  test::Random random(1);
  for (const Routine& routine : routines) {
    CHECK(fault_in_any(routine, 24, 70, random) == "none");
    CHECK(fault_in_any(routine, 8, 300, random) == "none");
    for (int round = routine.structure == Structure::general ? 4 : 1; round > 0; --round) {
      const Problem large = oriented(large_problem(routine, random), random.between(0, 3));
      CHECK(fault_in(routine, scattered(routine, large, random)) == "none");
    }
  }
}

}  // namespace

TEMPLATE_TEST_CASE("every product with a vector is right", "[level2][precisions]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  check_at_any_size(those(in_family(Family::product, precision_of<TestType>()),
                          [](const Routine& routine) { return routine.input == routine.output; }));
}

TEST_CASE("gemv is right in the mixed precisions", "[level2][precisions]") {
  const Routines mixed =
      those(named("gemv"), [](const Routine& routine) { return routine.input != routine.output; });
  CHECK(mixed.size() == 3);
  check_at_any_size(mixed);
}

TEMPLATE_TEST_CASE("every triangular solve is right", "[level2][precisions]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  check_at_any_size(in_family(Family::solve, precision_of<TestType>()));
}

TEMPLATE_TEST_CASE("every rank update is right", "[level2][precisions]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  check_at_any_size(in_family(Family::update, precision_of<TestType>()));
}

TEST_CASE("large matrices are right in every orientation", "[level2][precisions]") {
  test::Random random(2);
  for (const Routine& routine : named("gemv symv spmv trmv tpmv ger syr2 spr", "float")) {
    for (int way = 0; way < 4; ++way) {
      const Problem large{random.between(1020, 1300), random.between(1020, 1300)};
      CHECK(fault_in(routine, scattered(routine, oriented(large, way), random)) == "none");
    }
  }
}

TEST_CASE("solves of many blocks leave small residuals", "[level2][precisions]") {
  test::Random random(3);
  for (const Routine& routine : in_family(Family::solve, "float complex-double half")) {
    for (int way = 0; way < 4; ++way) {
      const Index order = way == 0 ? 1500 : random.between(500, 1100);
      Problem problem = scattered(routine, oriented(Problem(order), way), random);
      problem = banded(problem, random.one_of({1, 64, 300, 700}));
      problem.integers = false;
      CHECK(fault_in(routine, problem) == "none");
    }
  }
}

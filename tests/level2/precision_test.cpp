// Every routine of level 2 in every precision, against the host.

#include "../support/check.hpp"

using namespace test;

namespace {

/// Large enough for several work-groups, tiles and parts of a sum.
Problem large_problem(const Routine& routine, Random& random) {
  if (routine.storage == Storage::band) {
    return {random.between(1500, 4000), random.between(1500, 4000)};
  }
  if (routine.structure != Structure::general) return square(random.between(520, 800));
  const Index longer = random.between(2000, 9000);
  const Index shorter = random.between(1, 70);
  return random.flip() ? Problem{longer, shorter} : Problem{shorter, longer};
}

void check_at_any_size(const Routines& routines) {
  Random random(1);
  for (const Routine& routine : routines) {
    check_any_sizes(routine, 24, 70, random);
    check_any_sizes(routine, 8, 300, random);
    for (int round = routine.structure == Structure::general ? 4 : 1; round > 0; --round) {
      const Problem large = large_problem(routine, random);
      check_orientations(routine, large, {random.between(0, 3)}, random);
    }
  }
}

}  // namespace

TIERED_TEST_CASE("every product with a vector is right", "[level2][precisions]") {
  CHECK(named("gemv", "mixed").size() == 3);
  check_at_any_size(tier.named("matvec"));
}

TIERED_TEST_CASE("every triangular solve is right", "[level2][precisions]") {
  check_at_any_size(tier.named("vector-solve"));
}

TIERED_TEST_CASE("every rank update is right", "[level2][precisions]") {
  check_at_any_size(tier.named("rank-update"));
}

TEST_CASE("large matrices are right in every orientation", "[level2][precisions][long]") {
  Random random(2);
  for (const Routine& routine : named("gemv symv spmv trmv tpmv ger syr2 spr", "float")) {
    for (int orientation = 0; orientation < 4; ++orientation) {
      const Problem large{random.between(1020, 1300), random.between(1020, 1300)};
      check(routine, randomized(routine, oriented(large, orientation), random));
    }
  }
}

TIERED_TEST_CASE("solves of many blocks leave small residuals", "[level2][precisions]") {
  Random random(3);
  for (const Routine& routine : tier.named("vector-solve", "float complex-double half")) {
    for (int orientation = 0; orientation < 4; ++orientation) {
      const Index order = orientation == 0 ? 1500 : random.between(500, 1100);
      Problem problem = randomized(routine, oriented(square(order), orientation), random);
      problem = banded(problem, random.one_of({1, 64, 300, 700}));
      problem.integers = false;
      check(routine, problem);
    }
  }
}

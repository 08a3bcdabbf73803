// Every routine of level 1 in every precision, against the host.

#include "../support/check.hpp"

using namespace test;

TIERED_TEST_CASE("level 1 is right at any size", "[level1][precisions]") {
  Random random(1);
  for (const Routine& routine : tier.named("level1")) {
    check_any_sizes(routine, 30, 600, random);
    check_any_sizes(routine, 6, 20000, random);
    const Problem large = randomized(routine, {random.between(140'000, 300'000)}, random);
    check(routine, random.flip() ? large : aligned(large));
  }
}

TIERED_TEST_CASE("a blocking reduction returns what the other form writes",
                 "[level1][precisions]") {
  Random random(2);
  for (const Routine& routine : tier.named("reduction")) {
    for (const Index size : {0, 1, 77, 70001}) {
      Problem problem = randomized(routine, {size}, random);
      problem.r = {};
      const TestCall tested(routine, problem);
      INFO(routine.title() << " in " << tested.call);
      CHECK(routine.blocking(tested.call) == tested.output().at(0));
    }
  }
}

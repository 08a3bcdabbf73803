// The harness itself must notice what a routine does wrong.

#include "../support/check.hpp"

using namespace test;

namespace {

/// Why a routine fails, if its call is changed so behind the harness's back.
std::string failure_of(Routine routine, const Problem& problem, void (*change)(Call&)) {
  routine.run = [run = routine.run, change](Call call) {
    change(call);
    return run(call);
  };
  return TestCall(routine, problem).run().failure;
}

}  // namespace

TEST_CASE("the harness notices wrong results, stray reads and stray writes", "[harness]") {
  Problem problem = scaled_by({40, 30, 20}, 2, 1);
  problem.integers = GENERATE(true, false);
  CHECK(failure_of(the("gemm"), problem, [](Call&) {}).empty());
  CHECK(contains(failure_of(the("gemm"), problem, [](Call& x) { x.alpha *= 1.0001; }), ", not "));
  CHECK(contains(failure_of(the("trsm"), problem, [](Call& x) { x.alpha *= 1.0001; }), "B("));
  CHECK(contains(failure_of(the("sum"), problem, [](Call& x) { ++x.x.rows; }), "nan"));
  // These only add to a guard, or copy another guard over it.
  for (const char* name : {"axpy", "copy"}) {
    CHECK(contains(failure_of(the(name), problem, [](Call& x) { x.y.rows = ++x.x.rows; }),
                   "a stray write to place 40 of y"));
  }
}

// Zero scalars, empty sizes and tight buffers, in every routine of levels 1 and 2.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"

using namespace test::blas;
using test::Index;

TEST_CASE("a beta of zero does not read the output", "[level1][level2][edge]") {
  for (const Routine& routine : those(catalogue(), &Routine::has_beta)) {
    for (int way = 0; way < 2; ++way) {
      CHECK(fault_in(routine, oriented(banded(Problem(67), 20), way)) == "none");
    }
    CHECK(fault_in(routine, scaled_by(large_for(routine), 2, 0)) == "none");
  }
}

TEST_CASE("an alpha of zero does not read the inputs", "[level1][level2][edge]") {
  test::Random random(1);
  for (const Routine& routine : those(catalogue(), &Routine::obeys_zero_alpha)) {
    INFO(routine.title());
    const Problem threes = holding(Problem(1), {{'y', {3}}, {'z', {3}}});
    if (routine.has_beta()) CHECK(outcome(routine, scaled_by(threes, 0, 2)) == Values{6});
    for (const double beta : {0, 1, -2}) {
      const Problem problem =
          scattered(routine, oriented(Problem(67, 45), random.flip() ? 1 : 2), random);
      CHECK(fault_in(routine, scaled_by(problem, 0, beta)) == "none");
    }
  }
}

TEST_CASE("empty operands need no buffers, and the call has an event", "[level1][level2][edge]") {
  for (const Routine& routine : catalogue()) {
    for (const Problem& sizes : {Problem(0), Problem(0, 5), Problem(5, 0)}) {
      const Trial trial(routine, scaled_by(sizes, 1, 2));
      Call call = trial.call;
      if (call.a.rows * call.a.cols == 0) call.a.buffer = cl::Buffer();
      for (VectorView& v : call.vectors) {
        if (v.size == 0) v.buffer = cl::Buffer();
      }
      INFO(routine.title());
      CHECK(routine.run(call).wait() == CL_SUCCESS);
      CHECK(trial.fault() == "none");
    }
  }
}

TEST_CASE("aligned operands are conjugated one at a time", "[level1][level2][edge]") {
  for (const Routine& routine : named("", "complex-float")) {
    for (const char letter : routine.operands()) {
      for (int way = 0; way < (routine.has_matrix() ? 4 : 1); ++way) {
        Problem problem = oriented(banded(Problem(routine.has_matrix() ? 64 : 4096), 16), way);
        (letter == 'A' ? problem.a.conjugated : problem.spacing[letter].conjugated) = true;
        CHECK(fault_in(routine, aligned(routine, scaled_by(problem, {2, 1}, {1, -1}))) == "none");
      }
    }
  }
}

TEST_CASE("one operand at a time is out of step with aligned ones", "[level1][level2][edge]") {
  for (const Routine& routine : named("", "float half")) {
    for (const char letter : routine.operands()) {
      for (int way = 0; way < 2; ++way) {
        Problem problem = aligned(routine, oriented(banded(Problem(128), 16), way));
        problem.guard = 0;
        (letter == 'A' ? problem.a.offset : problem.spacing[letter].offset) = 1;
        CHECK(fault_in(routine, scaled_by(problem, 2, 1)) == "none");
      }
    }
  }
}

TEST_CASE("buffers may be read-only where they are only read", "[level1][level2][edge]") {
  for (const Routine& routine : named("", "float")) {
    Trial trial(routine, large_for(routine));
    for (const char letter : routine.inputs()) {
      trial.call.buffer(letter) =
          test::upload(trial.memory.at(letter).bytes(), test::queue(), CL_MEM_READ_ONLY);
    }
    CHECK(trial.run() == "none");
  }
}

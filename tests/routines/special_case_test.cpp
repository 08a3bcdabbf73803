// Zero scalars, empty sizes, tight buffers and their flags, in every routine. What must not be read
// holds NaN, and so do the imaginary parts of a Hermitian diagonal.

#include "../support/check.hpp"
#include "../support/mock_driver.hpp"

using namespace test;

TIERED_TEST_CASE("a beta of zero does not read the output", "[edge]") {
  for (const Routine& routine : those(tier.named("level1 level2"), &Routine::has_beta)) {
    const Problem problem = banded(square(67), 20);
    check_each(routine,
               {problem, oriented(problem, a_by_rows), scaled_by(large_for(routine), 2, 0)});
  }
}

TIERED_TEST_CASE("an alpha of zero does not read the inputs", "[edge]") {
  Random random(1);
  for (const Routine& routine : those(tier.named("level1 level2"), &Routine::obeys_zero_alpha)) {
    INFO(routine.title());
    const Problem threes = holding({}, {{'y', {3}}, {'z', {3}}});
    if (routine.has_beta()) CHECK(output_of(routine, scaled_by(threes, 0, 2)) == Values{6});
    for (const double beta : {0, 1, -2}) {
      const Problem sizes = oriented({67, 45}, random.flip() ? upper : a_by_rows);
      check(routine, scaled_by(randomized(routine, sizes, random), 0, beta));
    }
  }
}

TIERED_TEST_CASE("level 3 obeys an alpha, a beta or a k of zero", "[level3][edge]") {
  for (const Routine& routine : named("level3", tier.pick("float", "float complex-float"))) {
    for (const double beta : {0, 1, 2}) {
      for (const Problem& problem : {scaled_by({77, 45}, 0, beta), scaled_by({77, 0}, 3, beta),
                                     scaled_by({77, 45}, 3, beta), scaled_by({290, 3}, 0, beta)}) {
        check(routine, problem);
        if (tier.is_long) check(routine, oriented(problem, orientations - 1));
      }
    }
  }
  const Problem poisoned = holding({}, {{'A', {not_a_number}}, {'B', {inf}}, {'C', {3}}});
  for (const Routine& routine : those(tier.named("level3", "float"), &Routine::has_beta)) {
    CHECK(output_of(routine, scaled_by(poisoned, 0, 2)) == Values{6});
  }
}

namespace {

/// The same call, with a null buffer for each operand that has no elements.
void check_without_empty_buffers(const Routine& routine, const Problem& problem) {
  const TestCall tested(routine, problem);
  Call call = tested.call;
  for (const char letter : routine.operands()) {
    if (call[letter].extent() == 0) call[letter].buffer = cl::Buffer();
  }
  CHECK(routine.run(call).wait() == CL_SUCCESS);
  CHECK(tested.verify());
  if (routine.is("level3") && routine.scratch_bytes != nullptr && problem.m == 0) {
    CHECK(routine.scratch_bytes(call) == 0);
  }
}

}  // namespace

TIERED_TEST_CASE("empty operands need no buffers, and the call has an event", "[edge]") {
  for (const Routine& routine : tier.named("level1 level2 gemm", tier.pick("float", ""))) {
    for (const Problem& sizes : {square(0), Problem{0, 5}, Problem{5, 0}, Problem{5, 5, 0}}) {
      check_without_empty_buffers(routine, scaled_by(sizes, 1, 2));
    }
  }
}

TEST_CASE("an empty call of level 3 runs no kernel", "[level3][edge]") {
  const MockDriver mock;
  for (const Routine& routine : named("level3", "float")) {
    for (const Problem& problem : {Problem{0, 5}, square(0), scaled_by({5, 0}, 1, 1)}) {
      check_without_empty_buffers(routine, problem);
    }
  }
  CHECK(mock.launches == 0);
}

TIERED_TEST_CASE("aligned operands are conjugated one at a time", "[level1][level2][edge]") {
  for (const Routine& routine : tier.named("level1 level2", "complex-float")) {
    const bool has_matrix = routine.is("level2");
    for (const char letter : routine.operands()) {
      for (int orientation = 0; orientation < (has_matrix ? 4 : 1); ++orientation) {
        Problem problem = oriented(banded(square(has_matrix ? 64 : 4096), 16), orientation);
        problem[letter].conjugated = true;
        check(routine, aligned(scaled_by(problem, {2, 1}, {1, -1})));
      }
    }
  }
}

TIERED_TEST_CASE("one operand at a time is out of step with aligned ones",
                 "[level1][level2][edge]") {
  for (const Routine& routine : tier.named("level1 level2", "float half mixed")) {
    Problem tight = aligned(scaled_by(banded(square(128), 16), 2, 1));
    for (const char letter : routine.operands()) tight[letter].guard = 0;
    for (const char letter : routine.operands()) {
      Problem problem = tight;
      problem[letter].offset = 1;
      check_each(routine, {problem, oriented(problem, a_by_rows)});
    }
  }
}

TIERED_TEST_CASE("inputs may be read-only, and an output that is not read write-only", "[edge]") {
  for (const Routine& routine : tier.named("", "float")) {
    const bool is_level3 = routine.is("level3 gemm");
    TestCall tested(routine, is_level3 ? Problem{77, 45, 9} : large_for(routine));
    const bool is_unread = is_level3 && !routine.is("syr2k her2k in-place");
    for (const char letter : is_unread ? routine.operands() : routine.inputs()) {
      const cl_mem_flags flags = routine.writes(letter) ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
      tested.call[letter].buffer = upload(tested.initial(letter).bytes(), queue(), flags);
    }
    CHECK(tested.run());
  }
}

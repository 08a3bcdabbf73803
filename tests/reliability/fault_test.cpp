// A driver whose n-th call fails, for every n.

#include "../support/concurrency.hpp"
#include "../support/exercises.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_opencl.hpp"
#include "../support/spy.hpp"

using test::Exercise;

namespace {

struct Fault {
  cl_int status;
  bool lasts;  // or else only one call fails
  bool is_cold;
};

/// Returns false if the routine made fewer than `n` calls.
bool check_failure_of_call(long n, const Fault& fault, const Exercise& exercise,
                           const cl::CommandQueue& queue, test::Ledger& ledger) {
  const auto references = ledger.references;
  if (!fault.is_cold) REQUIRE(exercise.is_right(exercise.operands(queue)));
  {
    const Exercise::Operands x = exercise.operands(queue);
    ledger.calls = ledger.launches = 0;
    ledger.failed_function.clear();
    ledger.failure = fault.status;
    ledger.first_to_fail = n;
    ledger.last_to_fail = fault.lasts ? n + 1000000 : n;
    const std::string error = test::thrown<clgemm::Error>([&] { exercise.call(x); });
    ledger.first_to_fail = ledger.last_to_fail = 0;

    INFO("call " << n << ", " << ledger.failed_function << ": " << error);
    if (error == "nothing was thrown") {
      REQUIRE(x.total() == exercise.total);
    } else if (ledger.launches == 0) {
      REQUIRE(x.is_untouched());
    }
    REQUIRE(exercise.is_right(exercise.operands(queue)));
  }
  clgemm::release(test::context_of(queue));
  INFO("call " << n << ", " << ledger.failed_function);
  REQUIRE(ledger.references == references);
  return !ledger.failed_function.empty();
}

void check_every_failure(const Fault& fault, const cl::CommandQueue& queue, test::Ledger& ledger,
                         const std::vector<Exercise>& exercises = test::exercises()) {
  // A first routine makes the library drop the idle contexts of earlier tests.
  clgemm::Axpy<float>{queue}.source();
  clgemm::release(test::context_of(queue));
  for (const Exercise& exercise : exercises) {
    INFO(exercise.name << (fault.is_cold ? ", cold" : ", warm") << ", status " << fault.status);
    long n = 1;
    while (check_failure_of_call(n, fault, exercise, queue, ledger)) ++n;
    CHECK(n > 3);
  }
}

void check_each_kind_of_fault(const std::vector<Exercise>& exercises) {
  const cl::CommandQueue unordered =
      test::sibling_of(test::queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const test::Spy cold_start;
  test::Ledger ledger;
  check_every_failure({CL_OUT_OF_RESOURCES, false, true}, test::queue(), ledger, exercises);
  check_every_failure({CL_INVALID_VALUE, false, false}, test::queue(), ledger, exercises);
  check_every_failure({CL_MEM_OBJECT_ALLOCATION_FAILURE, true, false},
                      unordered() != nullptr ? unordered : test::queue(), ledger, exercises);
}

}  // namespace

TEST_CASE("any failing OpenCL call is an error or a right result, and leaves no trace",
          "[faults]") {
  check_each_kind_of_fault({test::exercise("gemm"), test::exercise("sum")});
}

TEST_CASE("a failing OpenCL call leaves no trace in any engine", "[faults][long][ci]") {
  check_each_kind_of_fault(test::exercises());
}

TEST_CASE("as if on a GPU, a failing OpenCL call leaves no trace either", "[.thorough][faults]") {
  test::Spy spy;
  spy.disguise_as(test::made_up_devices().at("AMD"));
  test::Ledger ledger;
  for (const bool lasts : {false, true}) {
    for (const bool is_cold : {false, true})
      check_every_failure({CL_OUT_OF_RESOURCES, lasts, is_cold}, test::queue(), ledger);
  }
}

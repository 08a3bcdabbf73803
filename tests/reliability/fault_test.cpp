// A driver whose n-th call fails, for every n.

#include "../support/concurrency.hpp"
#include "../support/exercises.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/mock_opencl.hpp"

using test::Exercise;

namespace {

struct Fault {
  cl_int status;
  bool lasts;  // or else only one call fails
  bool is_cold;
};

/// Returns false if the routine made fewer than `n` calls.
bool check_failure_of_call(long n, const Fault& fault, const Exercise& exercise,
                           const cl::CommandQueue& queue, test::FaultInjector& injector) {
  const auto references = injector.references;
  if (!fault.is_cold) REQUIRE(exercise.is_right(exercise.operands(queue)));
  {
    const Exercise::Operands x = exercise.operands(queue);
    injector.calls = injector.launches = 0;
    injector.failed_function.clear();
    injector.failure = fault.status;
    injector.first_to_fail = n;
    injector.last_to_fail = fault.lasts ? n + 1000000 : n;
    const std::string error = test::thrown<clgemm::Error>([&] { exercise.call(x); });
    injector.first_to_fail = injector.last_to_fail = 0;

    INFO("call " << n << ", " << injector.failed_function << ": " << error);
    if (error == "nothing was thrown") {
      REQUIRE(x.total() == exercise.total);
    } else if (injector.launches == 0) {
      REQUIRE(x.is_untouched());
    }
    REQUIRE(exercise.is_right(exercise.operands(queue)));
  }
  clgemm::release(test::context_of(queue));
  INFO("call " << n << ", " << injector.failed_function);
  REQUIRE(injector.references == references);
  return !injector.failed_function.empty();
}

void check_every_failure(const Fault& fault, const cl::CommandQueue& queue,
                         test::FaultInjector& injector,
                         const std::vector<Exercise>& exercises = test::exercises()) {
  // A first routine makes the library drop the idle contexts of earlier tests.
  clgemm::Axpy<float>{queue}.source();
  clgemm::release(test::context_of(queue));
  for (const Exercise& exercise : exercises) {
    INFO(exercise.name << (fault.is_cold ? ", cold" : ", warm") << ", status " << fault.status);
    long n = 1;
    while (check_failure_of_call(n, fault, exercise, queue, injector)) ++n;
    CHECK(n > 3);
  }
}

void check_each_kind_of_fault(const std::vector<Exercise>& exercises) {
  const cl::CommandQueue unordered =
      test::sibling_of(test::queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const test::MockDriver cold_start;
  test::FaultInjector injector;
  check_every_failure({CL_OUT_OF_RESOURCES, false, true}, test::queue(), injector, exercises);
  check_every_failure({CL_INVALID_VALUE, false, false}, test::queue(), injector, exercises);
  check_every_failure({CL_MEM_OBJECT_ALLOCATION_FAILURE, true, false},
                      unordered() != nullptr ? unordered : test::queue(), injector, exercises);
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
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("AMD"));
  test::FaultInjector injector;
  for (const bool lasts : {false, true}) {
    for (const bool is_cold : {false, true})
      check_every_failure({CL_OUT_OF_RESOURCES, lasts, is_cold}, test::queue(), injector);
  }
}

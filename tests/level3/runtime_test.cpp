// Events, threads and scratch memory in level 3.

#include <algorithm>

#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/level3/trial.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test::level3;
using test::queue_of_each_kind;

namespace {

/// Large enough for several kernels, and for scratch if the routine ever takes it.
Problem sizeable_for(const Routine& routine) {
  return scaled_by(is_update(routine) ? Problem(70, 2100) : Problem(290, 130), 2, -1);
}

/// Trials that differ in their numbers, so that one which takes another's scratch shows.
std::vector<Trial> several_trials(const Routine& routine, unsigned count) {
  std::vector<Trial> trials;
  for (Problem problem = sizeable_for(routine); problem.seed <= count; ++problem.seed) {
    trials.emplace_back(routine, problem);
  }
  return trials;
}

/// Each test runs on the device as it is, and as a GPU, which splits its work differently.
struct OnTwoDevices {
  test::MockDriver mock;
  Routines routines = those(named("", "float"), &Routine::scratch_bytes);

  OnTwoDevices() {
    if (GENERATE(false, true)) {
      mock.disguise_as(test::made_up_devices().at("AMD"));
      routines = {the("symm"), the("syr2k"), the("trsm")};
    }
  }
};

}  // namespace

TEST_CASE("a call of level 3 returns at once, and its event covers it all", "[level3][events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const cl::CommandQueue supplier = test::sibling_of(test::queue());
  for (const Routine& routine : joined({named("", "float"), named("her2k", "complex-float")})) {
    for (const Problem& problem : {sizeable_for(routine), scaled_by({9, 9}, 0, 1), Problem(0, 0)}) {
      INFO(routine.title() << " in " << problem.description());
      REQUIRE(Trial(routine, problem).start().wait() ==
              CL_SUCCESS);  // builds while nothing is held

      test::check_waits_for_its_events(Trial(routine, problem), queue, supplier);
    }
  }
}

TEST_CASE("calls of level 3 in flight never share scratch", "[level3][events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  for (const Routine& routine : {the("symm"), the("syr2k"), the("trmm"), the("trsm")}) {
    test::check_in_flight_together(several_trials(routine, 6), queue);
  }
}

TEST_CASE("in level 3, 8 threads on a cold cache build what one does", "[level3][threads]") {
  for (const Routine& routine : {the("symm"), the("syrk"), the("trsm"), the("omatcopy")}) {
    int builds_of_one = 0;
    {
      const test::MockDriver mock;
      CHECK(fault_in(routine, sizeable_for(routine)) == "none");
      builds_of_one = mock.builds;
    }
    std::vector<Trial> trials = several_trials(routine, 8);
    for (Trial& trial : trials) trial.call.queue = test::sibling_of(test::queue());
    const test::MockDriver mock;
    INFO(routine.title());
    CHECK(8 == test::successes_of_8_threads([&](int index) {
            return trials.at(static_cast<std::size_t>(index)).run() == "none";
          }));
    CHECK(mock.builds == builds_of_one);
  }
}

TEST_CASE_METHOD(OnTwoDevices, "level 3 works with little scratch or none", "[level3][scratch]") {
  for (const Routine& routine : routines) {
    const Problem problem = sizeable_for(routine);
    const std::size_t wanted = routine.scratch_bytes(Trial(routine, problem).call);
    for (const std::size_t bytes : {std::size_t{0}, std::size_t{16}, wanted / 3}) {
      Trial frugal(routine, problem);
      frugal.call.scratch = bytes == 0 ? cl::Buffer() : test::dirty_scratch(bytes);
      INFO(bytes << " bytes of " << wanted);
      CHECK(frugal.run() == "none");
    }
  }
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE_METHOD(OnTwoDevices, "in level 3 the scratch asked for gives the same bits as the pool",
                 "[level3][scratch]") {
  int users = 0;
  for (const Routine& routine : routines) {
    INFO(routine.title());
    Problem problem = sizeable_for(routine);
    problem.integers = false;
    const Trial pooled(routine, problem);
    const Values first = pooled.outcome();
    CHECK(pooled.fault() == "none");
    CHECK((Trial(routine, problem).outcome() == first));
    const std::size_t bytes = routine.scratch_bytes(pooled.call);
    users += bytes > 0 ? 1 : 0;
    const std::size_t allocated = mock.scratch_bytes;
    for (const std::size_t spare : {0U, 4096U}) {
      Trial own(routine, problem);
      own.call.scratch = bytes + spare == 0 ? cl::Buffer() : test::dirty_scratch(bytes + spare);
      CHECK((own.outcome() == first));
      if (spare == 0) continue;
      const auto after = test::download<unsigned char>(*own.call.scratch);
      const auto last_written =
          std::find_if(after.rbegin(), after.rend(), [](int x) { return x != 0xFF; });
      CHECK((last_written != after.rend()) == (bytes > 0));
      CHECK(static_cast<std::size_t>(last_written - after.rbegin()) >= spare);
    }
    CHECK(mock.scratch_bytes == allocated);
  }
  CHECK(users > 0);
}

TEST_CASE_METHOD(OnTwoDevices, "level 3 succeeds where scratch cannot be allocated",
                 "[level3][scratch]") {
  mock.refuses_scratch = true;
  for (const Routine& routine : routines) CHECK(fault_in(routine, sizeable_for(routine)) == "none");
}

TEST_CASE("the copies take no scratch", "[level3][scratch]") {
  const test::MockDriver mock;
  for (const Routine& routine : named("omatcopy dgmm", "float")) {
    CHECK(fault_in(routine, oriented(sizeable_for(routine), 2)) == "none");
  }
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE("1000 calls of level 3 with no wait take bounded memory", "[level3][scratch]") {
  const test::MockDriver mock;
  for (const Routine& routine : {the("symm"), the("syrk"), the("trsm")}) {
    // With a beta of zero, or the identity for a triangle, every call gives the same result.
    Problem problem = scaled_by(sizeable_for(routine), 1, 0);
    problem.placing.at('A').unit = true;
    if (is_in_place(routine)) problem.given['A'] = rows_of(1, {0});
    const Trial trial(routine, problem);
    for (int call = 0; call < 1000; ++call) trial.start();
    CHECK(trial.fault() == "none");
  }
  CHECK(mock.scratch_bytes < 256'000'000);
}

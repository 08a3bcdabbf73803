// Scratch memory in the reductions, products and solves.

#include <algorithm>

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test::blas;

namespace {

/// Each test runs on the device as it is, and as a GPU, which splits its work differently.
struct OnTwoDevices {
  test::MockDriver mock;
  Routines routines = those(named("", "float"), &Routine::scratch_bytes);

  OnTwoDevices() {
    const bool as_gpu = GENERATE(false, true);
    if (as_gpu) {
      mock.disguise_as(test::made_up_devices().at("AMD"));
      routines = named("dot iamax gemv symv trmv trsv", "float");
    } else {
      for (const Routine& routine : named("nrm2 gemv hpmv tbmv trsv", "complex-float half")) {
        routines.push_back(routine);
      }
    }
  }

  template <class Check>
  void for_each_trial(Check check, bool integers = true) const {
    for (const Routine& routine : routines) {
      for (int way = 0; way < (routine.has_matrix() ? 2 : 1); ++way) {
        Problem problem = large_for(routine, way);
        problem.integers = integers;
        Trial trial(routine, problem);
        INFO(routine.title() << ", way " << way);
        check(trial);
      }
    }
  }
};

}  // namespace

TEST_CASE_METHOD(OnTwoDevices, "levels 1 and 2 work with little scratch or none",
                 "[level1][level2][scratch]") {
  for_each_trial([](Trial& trial) {
    const std::size_t wanted = trial.routine.scratch_bytes(trial.call);
    for (const std::size_t bytes : {std::size_t{0}, std::size_t{16}, wanted / 3}) {
      Trial frugal(trial.routine, trial.problem);
      frugal.call.scratch = bytes == 0 ? cl::Buffer() : test::dirty_scratch(bytes);
      INFO(bytes << " bytes of " << wanted);
      CHECK(frugal.run() == "none");
    }
  });
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE_METHOD(OnTwoDevices, "the scratch asked for gives the same bits as the pool",
                 "[level1][level2][scratch]") {
  int users = 0;
  const auto check = [&](Trial& pooled) {
    const Values first = pooled.outcome();
    CHECK(pooled.fault() == "none");
    CHECK((outcome(pooled.routine, pooled.problem) == first));
    const std::size_t bytes = pooled.routine.scratch_bytes(pooled.call);
    if (bytes == 0) return;
    ++users;
    const std::size_t allocated = mock.scratch_bytes;
    for (const std::size_t spare : {0U, 4096U}) {
      Trial own(pooled.routine, pooled.problem);
      own.call.scratch = test::dirty_scratch(bytes + spare);
      CHECK((own.outcome() == first));
      const Bytes after = test::download<unsigned char>(*own.call.scratch);
      const auto last_written =
          std::find_if(after.rbegin(), after.rend(), [](int x) { return x != 0xFF; });
      CHECK(last_written != after.rend());
      CHECK(static_cast<std::size_t>(last_written - after.rbegin()) >= spare);
    }
    CHECK(mock.scratch_bytes == allocated);
  };
  for_each_trial(check, false);
  CHECK(users > 0);
}

TEST_CASE_METHOD(OnTwoDevices, "levels 1 and 2 succeed where scratch cannot be allocated",
                 "[level1][level2][scratch]") {
  mock.refuses_scratch = true;
  for_each_trial([](Trial& trial) { CHECK(trial.run() == "none"); });
}

TEST_CASE("1000 calls of levels 1 and 2 with no wait take bounded memory",
          "[level1][level2][scratch]") {
  const test::MockDriver mock;
  for (const Routine& routine : named("dot gemv symv trmv trsv", "float")) {
    // With a beta of zero, or the identity for a triangle, every call gives the same result.
    Problem problem = scaled_by(large_for(routine), 1, 0);
    problem.a.unit = true;
    if (routine.structure == Structure::triangular) problem.given['A'] = {0};
    const Trial trial(routine, problem);
    for (int call = 0; call < 1000; ++call) trial.start();
    CHECK(trial.fault() == "none");
  }
  CHECK(mock.scratch_bytes < 256'000'000);
}

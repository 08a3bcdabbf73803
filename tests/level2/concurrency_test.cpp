// Events, queues, threads and contexts in levels 1 and 2.

#include "../support/concurrency.hpp"

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/mock_driver.hpp"

using namespace test::blas;
using test::queue_of_each_kind;

namespace {

/// Trials that differ in their numbers, so that one which takes another's scratch shows.
std::vector<Trial> several_trials(const Routine& routine, unsigned count) {
  std::vector<Trial> trials;
  for (Problem problem = large_for(routine); problem.seed <= count; ++problem.seed) {
    trials.emplace_back(routine, problem);
  }
  return trials;
}

}  // namespace

TEST_CASE("a call of level 1 or 2 returns at once, and its event covers it all",
          "[level1][level2][events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const cl::CommandQueue supplier = test::sibling_of(test::queue());
  for (const Routine& routine : named("", "float")) {
    const Problem large = large_for(routine);
    for (const Problem& problem : {large, scaled_by(Problem(9), 0, 1), Problem(0)}) {
      INFO(routine.title() << " in " << problem.description());
      REQUIRE(fault_in(routine, problem) == "none");  // a driver may not build while work is held

      test::check_waits_for_its_events(Trial(routine, problem), queue, supplier);
    }
  }
}

TEST_CASE("a blocking reduction waits for its events", "[level1][events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  constexpr test::Index size = 1'000'000;
  const clgemm::Vector<float> x(test::dirty_scratch(size * sizeof(float)), size);
  for (const float value : {1.F, 2.F, 3.F}) {
    const cl::Event filled = clgemm::Fill<float>{test::queue()}(value, x);
    test::queue().flush();
    CHECK(clgemm::Sum<float>{queue}.blocking(x, {filled}) == value * size);
  }
}

TEST_CASE("calls of levels 1 and 2 in flight never share scratch", "[level1][level2][events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  for (const Routine& routine : named("dot iamax gemv symv tpmv trsv", "float")) {
    test::check_in_flight_together(several_trials(routine, 12), queue);
  }
}

TEST_CASE("8 threads on a cold cache build what one does", "[level1][level2][threads]") {
  for (const Routine& routine : named("axpy nrm2 gemv trmv trsv syr2", "float")) {
    int builds_of_one = 0;
    {
      const test::MockDriver mock;
      CHECK(fault_in(routine, large_for(routine)) == "none");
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

TEST_CASE("8 threads can share a reduction and its scratch", "[level1][threads]") {
  constexpr test::Index size = 200'000;
  const clgemm::Sum<float> pooled(test::queue());
  for (const auto& sum : {pooled, pooled.with_scratch(test::dirty_scratch(1 << 16))}) {
    CHECK(8 == test::successes_of_8_threads([&](int index) {
            const auto value = static_cast<float>(index);
            const clgemm::Vector<float> x = test::filled(size, 1, value).col(0);
            bool right = true;
            for (int round = 0; round < 30; ++round)
              right = right && sum.blocking(x) == value * size;
            return right;
          }));
  }
}

TEST_CASE("levels 1 and 2 are right in one new context after another", "[level1][level2][cache]") {
  for (int round = 0; round < 6; ++round) {
    const cl::CommandQueue queue = test::cold_queue();
    const auto ones = test::filled(20, 20, 1.F, queue);
    const auto y = test::filled(20, 1, 0.F, queue).col(0);
    clgemm::Gemv<float>{queue}(1, ones, ones.col(0), 0, y);
    CHECK(clgemm::Sum<float>{queue}.blocking(y) == 400);
  }
}

// Events, queues, threads and contexts, in every routine.

#include "../support/concurrency.hpp"

#include "../support/check.hpp"
#include "../support/mock_driver.hpp"

using namespace test;

namespace {

/// They differ in their numbers, so that one which takes another's scratch shows.
std::vector<TestCall> several_calls(const Routine& routine, unsigned count) {
  std::vector<TestCall> calls;
  for (Problem problem = large_for(routine); problem.seed <= count; ++problem.seed) {
    calls.emplace_back(routine, problem);
  }
  return calls;
}

}  // namespace

TIERED_TEST_CASE("a call returns at once, and its event covers it all", "[events]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  for (const Routine& routine :
       joined({tier.named("", "float"), tier.named("her2k", "complex-float")})) {
    for (const Problem& problem : {large_for(routine), scaled_by(square(9), 0, 1), square(0)}) {
      check_waits_for_its_events(routine, problem, on);
    }
  }
}

TEST_CASE("a blocking reduction waits for its events", "[level1][events]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  constexpr Index size = 1'000'000;
  const clgemm::Vector<float> x(dirty_scratch(size * sizeof(float)), size);
  for (const float value : {1.F, 2.F, 3.F}) {
    const cl::Event written = clgemm::Fill<float>{queue()}(value, x);
    queue().flush();
    CHECK(clgemm::Sum<float>{on}.blocking(x, {written}) == value * size);
  }
}

TIERED_TEST_CASE("calls in flight never share scratch, in each engine", "[events]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  for (const Routine& routine :
       tier.named("dot iamax gemv symv tpmv trsv gemm symm syr2k trmm trsm", "float")) {
    std::vector<TestCall> calls = several_calls(routine, routine.is("level1 level2") ? 12 : 6);
    clgemm::Events done;
    for (TestCall& each : calls) {
      each.call.queue = on;
      done.push_back(each.start());
    }
    REQUIRE(cl::WaitForEvents(done) == CL_SUCCESS);
    for (const TestCall& each : calls) CHECK(each.verify());
  }
}

TIERED_TEST_CASE("8 threads on a cold cache build what one does, in each engine", "[threads]") {
  for (const Routine& routine :
       tier.named("axpy nrm2 gemv trmv trsv syr2 symm syrk trsm omatcopy", "float")) {
    int builds_of_one = 0;
    {
      const MockDriver mock;
      check(routine, large_for(routine));
      builds_of_one = mock.builds;
    }
    std::vector<TestCall> calls = several_calls(routine, 8);
    for (TestCall& each : calls) each.call.queue = sibling_of(queue());
    const MockDriver mock;
    INFO(routine.title());
    CHECK(8 == successes_of_8_threads([&](int index) {
            return static_cast<bool>(calls.at(static_cast<std::size_t>(index)).run());
          }));
    CHECK(mock.builds == builds_of_one);
  }
}

TEST_CASE("8 threads can share a reduction and its scratch", "[level1][threads]") {
  constexpr Index size = 200'000;
  const clgemm::Sum<float> pooled(queue());
  for (const auto& sum : {pooled, pooled.with_scratch(dirty_scratch(1 << 16))}) {
    CHECK(8 == successes_of_8_threads([&](int index) {
            const auto value = static_cast<float>(index);
            const clgemm::Vector<float> x = filled(size, 1, value).col(0);
            bool right = true;
            for (int round = 0; round < 30; ++round)
              right = right && sum.blocking(x) == value * size;
            return right;
          }));
  }
}

TEST_CASE("levels 1 and 2 are right in one new context after another", "[level1][level2][cache]") {
  for (int round = 0; round < 6; ++round) {
    const cl::CommandQueue on = cold_queue();
    const auto ones = filled(20, 20, 1.F, on);
    const auto y = filled(20, 1, 0.F, on).col(0);
    clgemm::Gemv<float>{on}(1, ones, ones.col(0), 0, y);
    CHECK(clgemm::Sum<float>{on}.blocking(y) == 400);
  }
}

// The lists of offsets and scalars that calls send to the device.

#include "../support/binding.hpp"
#include "../support/concurrency.hpp"
#include "../support/transformer.hpp"

using namespace test;

namespace {

Routines routines_with_lists() {
  return {transformer_gemm<float, SlicedDirect>(), rows::batched_gemv<float>(),
          rows::batched_axpy<float>()};
}

/// Each round has other lists, of another length.
Problem listing(int round) {
  Problem problem = with_lists(
      batched_vectors(test::ragged, round % 8 == 7 ? 150 : 2 + round % 5, Batching::listed));
  problem.alphas = {round + 1.0, 0, -1};
  problem.c.padding = problem.y.padding = round;
  return problem;
}

}  // namespace

TEST_CASE("a steady stream of calls with lists creates no buffers", "[networks][batch]") {
  for (const Routine& routine : routines_with_lists()) {
    INFO(routine.title());
    std::vector<TestCall> calls;
    while (calls.size() < 8) calls.emplace_back(routine, listing(static_cast<int>(calls.size())));
    MockDriver mock;
    for (const TestCall& call : calls) CHECK(call.run());
    // In each lap, all the calls are in flight at once.
    const auto stream = [&] {
      for (int lap = 0; lap < 20; ++lap) {
        Gate gate;
        calls.front().call.after = {gate.event()};
        for (const TestCall& call : calls) call.start();
        gate.open();
        queue().finish();
      }
    };
    stream();
    int buffers = 0;
    mock.on_call = [&](const std::string& function) {
      buffers += function == "clCreateBuffer" ? 1 : 0;
      return CL_SUCCESS;
    };
    stream();
    CHECK(buffers == 0);
  }
}

TEST_CASE("many calls in flight keep their own lists", "[networks][batch]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  const bool is_held = GENERATE(false, true);
  for (const Routine& routine : routines_with_lists()) {
    std::vector<TestCall> calls;
    for (int round = 0; round < 40; ++round) {
      check(routine, listing(round));  // a driver may not build while work is held
      calls.emplace_back(routine, listing(round)).call.queue = on;
    }
    Gate gate;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      // Out of order, the others overtake these.
      if (is_held && i % 3 == 0) calls[i].call.after = {gate.event()};
      calls[i].start();
    }
    gate.open();
    on.finish();
    for (const TestCall& call : calls) CHECK(call.verify());
  }
}

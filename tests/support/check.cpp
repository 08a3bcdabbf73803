#include "check.hpp"

#include <cmath>

#include "concurrency.hpp"
#include "mock_driver.hpp"

namespace test {

void check(const Routine& routine, const Problem& problem) {
  CHECK(TestCall(routine, problem).run());
}

void check_each(const Routine& routine, const Problems& problems) {
  REQUIRE(!problems.empty());
  for (const Problem& problem : problems) check(routine, problem);
}

void check_orientations(const Routine& routine, const Problem& sizes,
                        std::initializer_list<int> some, Random& random) {
  for (const int orientation : some) {
    check(routine, randomized(routine, oriented(sizes, orientation), random));
  }
}

void check_any_sizes(const Routine& routine, int rounds, int largest_size, Random& random) {
  const auto size = [&] { return any_size(random, largest_size); };
  for (int round = 0; round < rounds; ++round) {
    check_orientations(routine, {size(), size(), size()}, {round}, random);
  }
}

void check_spread_of_infinity_and_nan(const Routine& routine, Index order) {
  Random random(1);
  const auto any = [&](Index size) { return random.between(0, static_cast<int>(size) - 1); };
  for (const int orientation : {0, 1, 14, 15}) {
    for (const char letter : routine.operands()) {
      Problem problem = oriented(scaled_by({order, 21}, -2, 1), orientation);
      const Operand x = TestCall(routine, problem).call[letter];
      for (const double value : {inf, not_a_number}) {
        Index row = any(x.rows);
        Index col = any(x.cols);
        if (x.structure != Structure::general && x.upper != (row < col)) std::swap(row, col);
        // Dividing by an infinite complex number has no one right answer.
        if (routine.is("solve") && letter == 'A' && row == col) continue;
        problem.planted.push_back({letter, row, col, value});
      }
      check(routine, problem);
    }
  }
}

void check_ill_conditioned_solves(const Routine& routine, Index order) {
  const Index block = routine.input->is_double() ? 45 : 22;
  Problem problem{order, 9};
  problem.integers = false;
  for (Index i = 0; i < order * order; ++i) {
    const Index row = i / order;
    const Index col = i % order;
    const double wobble = std::sin(static_cast<double>(row * 37 + col * 11));
    const bool is_in_block = std::max(row, col) < block || std::min(row, col) >= order - block;
    const Value other = is_in_block ? Value(wobble / 10 - 1, wobble / 20) : wobble / 100;
    problem.given['A'].push_back(row == col ? Value(1 + wobble / 20, wobble / 10) : other);
  }
  for (const int orientation : {0, 1, 14, 15}) check(routine, oriented(problem, orientation));
}

void check_waits_for_its_events(const Routine& routine, const Problem& problem,
                                const cl::CommandQueue& on) {
  check(routine, problem);  // a driver may not build while work is held
  const cl::CommandQueue supplier = sibling_of(queue());
  TestCall delayed(routine, problem);
  Gate gate;
  delayed.call.queue = on;
  delayed.call.after = {cl::Event(), gate.event()};
  for (const char letter : routine.operands()) {
    delayed.call.after.push_back(gate.delay(delayed.call[letter].buffer, supplier));
  }
  for (Lookup* lookup : delayed.call.lookups()) {
    delayed.call.after.push_back(gate.delay(lookup->buffer, supplier));
  }
  const cl::Event done = delayed.start();
  on.flush();
  INFO(routine.title());
  CHECK(is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(delayed.verify());
}

std::string device_error_of(const Routine& routine, const Problem& problem) {
  const TestCall refused(routine, problem);
  std::string message = thrown<clgemm::DeviceError>([&] { refused.start(); });
  INFO(routine.title() << ": " << message);
  CHECK(refused.is_untouched());
  return message;
}

std::string BadCall::refusal() const {
  const MockDriver mock;
  const std::string message = thrown<clgemm::ArgumentError>([&] { routine.run(bad); });
  const std::string prefix = routine.name + ": ";
  INFO(routine.title() << ": " << message);
  CHECK(mock.builds + mock.launches == 0);
  CHECK(is_untouched());
  CHECK(message.rfind(prefix, 0) == 0);
  return message.substr(std::min(prefix.size(), message.size()));
}

void BadCall::check_refused(const std::string& words,
                            const std::function<void(Call&)>& spoil) const {
  BadCall copy = *this;
  spoil(copy.bad);
  const std::string message = copy.refusal();
  INFO(routine.title() << ": " << message << "\nshould have: " << words);
  CHECK(contains(message, words));
}

Routines Tier::named(const std::string& words, const std::string& precisions) const {
  Routines all = test::named(words, precisions);
  if (is_long || all.empty()) return all;
  const Routines some = those(all, is_in_default_tier);
  return some.empty() ? Routines{all.front()} : some;
}

}  // namespace test

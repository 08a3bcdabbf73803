// Events, queues, warm-ups and repeated calls.

#include "../support/concurrency.hpp"
#include "../support/mock_driver.hpp"
#include "check.hpp"

namespace test::lapack {
namespace {

/// The operands arrive only after the call has returned, so a kernel that starts early reads NaN.
/// The results are read through another queue, once the call's event alone is complete.
void check_waits(const Method& method, const Task& task, const cl::CommandQueue& on) {
  check(method, task);  // a driver may not build while work is held
  const cl::CommandQueue supplier = sibling_of(queue());
  Trial delayed(method, task);
  Gate gate;
  delayed.task.queue = on;
  delayed.task.after = {cl::Event(), gate.event()};
  for (const char letter : method.operands())
    delayed.task.after.push_back(gate.delay(delayed.task[letter].buffer, supplier));
  const cl::Event done = delayed.start();
  on.flush();
  INFO(method.title());
  CHECK(is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(delayed.verify());
}

}  // namespace

TEST_CASE("LAPACK's routines return at once, and their events cover all", "[lapack][events]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  for (const Method& method : methods(Tier{false})) {
    for (const Task& task : several_panels(method)) check_waits(method, task, on);
    for (const Task& task : {sized(0, 0, 0), sized(0, 2, 2), sized(1, 1, 1)})
      check_waits(method, task, on);
  }
}

TEST_CASE("LAPACK's calls in flight together give the same bits", "[lapack][events]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  for (const Method& method : methods(Tier{false})) {
    for (Task task : several_panels(method)) {
      // They differ in their numbers, so that one which takes another's scratch shows.
      std::vector<Trial> alone;
      std::vector<Trial> together;
      for (task.seed = 1; task.seed <= 4; ++task.seed) {
        CHECK(alone.emplace_back(method, task).run());
        together.emplace_back(method, task).task.queue = on;
      }
      clgemm::Events done;
      for (const Trial& each : together) done.push_back(each.start());
      REQUIRE(cl::WaitForEvents(done) == CL_SUCCESS);
      INFO(method.title());
      for (std::size_t i = 0; i < alone.size(); ++i) CHECK((together[i].bits() == alone[i].bits()));
    }
  }
}

TEST_CASE("a warm-up of LAPACK's routines builds all, and launches nothing", "[lapack][warm-up]") {
  std::vector<Trial> trials;
  for (const Method& method : methods(Tier{false})) {
    for (const Task& task : several_panels(method)) trials.emplace_back(method, task);
  }
  for (const Trial& trial : trials) {
    MockDriver mock;
    mock.only_counts = true;
    INFO(trial.method.title());
    trial.method(trial.task, Method::warm_up);
    const int builds = mock.builds;
    CHECK(builds > 0);
    CHECK(mock.launches == 0);
    trial.start();
    CHECK(mock.builds == builds);
  }
}

TEST_CASE("LAPACK's routines show their main kernels", "[lapack]") {
  for (const Method& each : methods("", "float")) {
    INFO(each.title());
    const std::string source = each({}, Method::source).source;
    CHECK(contains(source, "void " + (each.factors() ? each.name : "")));
    CHECK(source != method(each.name, "complex-float")({}, Method::source).source);
  }
}

}  // namespace test::lapack

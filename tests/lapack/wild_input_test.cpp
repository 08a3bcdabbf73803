// Numbers that only the device sees, and that no check can refuse.

#include <limits>

#include "../support/process.hpp"
#include "check.hpp"

namespace test::lapack {
namespace {

const Values wild_pivots = {-1,
                            3,
                            std::numeric_limits<std::int32_t>::max(),
                            0,
                            std::numeric_limits<std::int32_t>::min(),
                            1 << 30,
                            5};

bool are_in_range(const Dense& pivots, Index rows) {
  for (Index i = 0; i < pivots.rows(); ++i) {
    const auto row = static_cast<Index>(pivots(i).real());
    if (row < i || row >= rows) return false;
  }
  return true;
}

void check_stays_in_bounds(const Method& method, const Task& task) {
  const Trial trial(method, task);
  REQUIRE(trial.start().wait() == CL_SUCCESS);
  CHECK(trial.stays_in_bounds());
  if (!method.is("potrf getrf gels")) return;
  INFO(method.title() << ", " << trial.task);
  for (const Operands& entry : trial.results()) {
    const auto info = static_cast<Index>(entry.at('r')(0).real());
    CHECK((info >= 0 && info <= std::min(trial.task.m, trial.task.n)));
    if (method.is("getrf")) CHECK(are_in_range(entry.at('x'), task.m));
  }
}

void check_with_wild_elements(const Method& method, Task task) {
  const Index last = std::min(task.m, task.n) - 1;
  for (const double value : {not_a_number, inf, -inf, 3e38}) {
    task.given.clear();
    for (const Planted& one :
         {Planted{'A', 0, 0, value}, {'A', last, 0, value}, {'A', last / 2, last / 2, value}}) {
      task.planted = {one};
      check_stays_in_bounds(method, task);
    }
    task.given = {{'A', {value}}, {'x', {value}}};
    check_stays_in_bounds(method, task);
  }
}

void check_with_wild_pivots(const Method& method, Task task) {
  task.given['x'] = wild_pivots;
  task.planted = {{'x', 2, 0, static_cast<double>(task.m)}};
  method.is("laswp") ? check(method, task) : check_stays_in_bounds(method, task);
}

}  // namespace

TIERED_TEST_CASE("LAPACK's routines stay in bounds on NaN and infinity", "[lapack]") {
  for (const Method& method : methods(tier, "potrf potrs getrf getrs geqrf ormqr orgqr gels")) {
    for (const Task& task : several_panels(method)) check_with_wild_elements(method, task);
    if (method.is(takers_of_batches)) check_with_wild_elements(method, batched(sized(7, 7), 9));
  }
}

TIERED_TEST_CASE("a pivot that is out of range swaps nothing", "[lapack]") {
  for (const Method& method : methods("laswp getrs", tier.pick("float", ""))) {
    for (const Task& task : {sized(9, 9), sized(300, 300, 20), batched(sized(9, 9), 5)})
      check_with_wild_pivots(method, task);
  }
}

TEST_CASE("child: the GPUs' kernels for LAPACK, in buffers that end with their operands",
          "[.lapack-strips]") {
  for (const Method& method :
       methods("potrf getrf geqrf laswp", "float", {Tuning::automatic, Tuning::strips})) {
    for (Task task : {sized(21, 19), sized(70, 9), sized(9, 21)}) {
      task.a.guard = task.b.guard = task.x.guard = task.r.guard = 0;
      check(method, task);
      task.given['A'] = {not_a_number};
      method.factors() ? check_stays_in_bounds(method, task) : check_with_wild_pivots(method, task);
    }
  }
}

TEST_CASE("Oclgrind has no complaint about the GPUs' kernels for LAPACK", "[lapack][long][ci]") {
  PASS_UNDER_OCLGRIND("[lapack-strips]");
}

}  // namespace test::lapack

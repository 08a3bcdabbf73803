// LAPACK's routines with any amount of scratch memory.

#include "../support/mock_driver.hpp"
#include "check.hpp"

namespace test::lapack {
namespace {

template <class Check>
void for_each_task(Tier tier, Check check) {
  for (const Method& method : tier.is_long ? methods(tier) : methods("", "float")) {
    for (Task task : several_panels(method)) {
      check(method, task);
      task.a.row_major = task.b.row_major = true;
      if (tier.is_long) check(method, task);
    }
  }
  Task by_rows = sized(83, 20);  // a tall panel of which goes through scratch
  by_rows.a.row_major = true;
  check(method("getrf"), by_rows);
}

std::size_t scratch_for(const Trial& trial) {
  return trial.method(trial.task, Method::scratch_bytes).scratch_bytes;
}

}  // namespace

TIERED_TEST_CASE("LAPACK's routines work with little scratch or none", "[lapack][scratch]") {
  const MockDriver mock;
  for_each_task(tier, [&](const Method& method, Task task) {
    const std::size_t wanted = scratch_for(Trial(method, task));
    for (const std::size_t bytes : {std::size_t{0}, std::size_t{16}, wanted / 3, wanted * 9 / 10}) {
      task.scratch_bytes = bytes;
      CHECK(Trial(method, task).run());  // a new kernel's self-test has buffers of its own
      const Trial trial(method, task);
      const std::size_t allocated = mock.scratch_bytes;
      CHECK(trial.run());
      INFO(method.title() << " with " << bytes << " bytes");
      CHECK(mock.scratch_bytes == allocated);
    }
  });
}

TEST_CASE("without scratch, QR still takes any view and kind", "[lapack][scratch][long]") {
  Random random = seeded();
  for (const Method& method : methods("geqrf ormqr orgqr gels", "")) {
    for (const Kind kind : {Kind::ill_conditioned, Kind::tiny, Kind::huge, Kind::zero_middle}) {
      for (Task task : {sized(1, 1, 1, kind), sized(30, 21, 4, kind), sized(21, 30, 4, kind)}) {
        task.scratch_bytes = 0;
        check(method, varied(task, random));
      }
    }
  }
}

TIERED_TEST_CASE("the scratch that LAPACK's routines ask for gives the pool's bits",
                 "[lapack][scratch]") {
  int users = 0;
  for_each_task(tier, [&](const Method& method, Task task) {
    const Trial pooled(method, task);
    CHECK(pooled.run());
    task.scratch_bytes = scratch_for(pooled);
    users += *task.scratch_bytes > 0 ? 1 : 0;
    const Trial own(method, task);
    CHECK(own.run());
    INFO(method.title() << ", " << own.task);
    CHECK((own.bits() == pooled.bits()));
  });
  CHECK(users > 0);
}

TIERED_TEST_CASE("LAPACK's routines succeed where scratch cannot be allocated",
                 "[lapack][scratch]") {
  MockDriver mock;
  mock.refuses_scratch = true;
  for_each_task(tier, [](const Method& method, const Task& task) { check(method, task); });
}

}  // namespace test::lapack

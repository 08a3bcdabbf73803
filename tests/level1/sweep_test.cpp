// Custom parameters in level 1. Each is a program, so the list is short and its values are odd.

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test;

namespace {

/// A map with two outputs, and a reduction of each kind of partial result.
template <class T, class P>
Routines one_of_each_kind() {
  using namespace rows;
  return {rot<T, P>(),
          reduction<T, clgemm::Dotc<T, P>, clgemm::Scalar<T>, X<T>, Y<T>>("dotc", "dot"),
          reduction<T, clgemm::Nrm2<T, P>, clgemm::Real<T>, X<T>>("nrm2"),
          reduction<T, clgemm::Iamin<T, P>, Index, X<T>>("iamin", "search")};
}

void sweep(const Routines& routines) {
  Random random(1);
  for (const Routine& routine : those(routines, &Routine::is_supported)) {
    check_any_sizes(routine, 30, 3000, random);
    check(routine, large_for(routine));
  }
}

}  // namespace

TIERED_TEST_CASE("level 1 is right with any legal parameters", "[level1][sweep]") {
  sweep(only(tier.pick("nrm2", ""), one_of_each_kind<float, Level1Of<7, 3, 2>>()));
  if (!tier.is_long) return;
  sweep(only("dotc", one_of_each_kind<ComplexFloat, Level1Of<24, 1, 8>>()));
  sweep(only("rot iamin", one_of_each_kind<clgemm::half, Level1Of<33, 2, 16>>()));
  sweep(only("rot nrm2", one_of_each_kind<double, Level1Of<1, 5, 1>>()));
}

TEST_CASE("the source of level 1 has exactly the custom values", "[level1][sweep]") {
  for (const Routine& routine : one_of_each_kind<float, Level1Of<7, 3, 2>>()) {
    const std::string source = routine.source(Call());
    CHECK(contains(source, "#define GROUP_SIZE 7\n"));
    CHECK(contains(source, "#define WORK_PER_ITEM 3\n"));
    CHECK(contains(source, "#define VECTOR_WIDTH 2\n"));
  }
}

TEST_CASE("custom parameters of level 1 that do not fit are an error", "[level1][devices]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("groups of 1"));
  for (const Routine& routine : one_of_each_kind<float, Level1Of<7, 3, 2>>()) {
    CHECK(contains(device_error_of(routine, {100}),
                   routine.name + ": these parameters need a work-group of 7 work-items"));
  }
  CHECK(mock.launches == 0);
}

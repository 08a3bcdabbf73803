// Custom parameters in level 1. Each is a program, so the list is short and its values are odd.

#include "../support/blas/families.hpp"
#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "custom_params.hpp"

using namespace test::blas;
using test::contains;

namespace {

/// A map with two outputs, and a reduction of each kind of partial result.
template <class T, class P>
Routines one_of_each_kind() {
  using namespace clgemm;
  return {with_real_alpha(bound<T, Rot<T, P>, X<T>, Y<T>, RealAlpha<T>, Beta<T>>("rot", Work::rot)),
          reduction<T, Dotc<T, P>, Scalar<T>, X<T>, Y<T>>("dotc", Work::dotc),
          reduction<T, Nrm2<T, P>, Real<T>, X<T>>("nrm2", Work::nrm2),
          reduction<T, Iamin<T, P>, Index, X<T>>("iamin", Work::iamin)};
}

void sweep(const Routines& routines) {
  test::Random random(1);
  for (const Routine& routine : those(routines, &Routine::is_supported)) {
    CHECK(fault_in_any(routine, 30, 3000, random) == "none");
    CHECK(fault_in(routine, large_for(routine)) == "none");
  }
}

}  // namespace

TEST_CASE("level 1 is right with any legal parameters", "[level1][sweep]") {
  sweep(one_of_each_kind<float, test::Level1Of<7, 3, 2>>());
  sweep(only("dotc", one_of_each_kind<test::ComplexFloat, test::Level1Of<24, 1, 8>>()));
  sweep(only("rot iamin", one_of_each_kind<clgemm::half, test::Level1Of<33, 2, 16>>()));
  sweep(only("rot nrm2", one_of_each_kind<double, test::Level1Of<1, 5, 1>>()));
}

TEST_CASE("the source of level 1 has exactly the custom values", "[level1][sweep]") {
  for (const Routine& routine : one_of_each_kind<float, test::Level1Of<7, 3, 2>>()) {
    const std::string source = routine.source(Call());
    CHECK(contains(source, "#define GROUP_SIZE 7\n"));
    CHECK(contains(source, "#define WORK_PER_ITEM 3\n"));
    CHECK(contains(source, "#define VECTOR_WIDTH 2\n"));
  }
}

TEST_CASE("custom parameters of level 1 that do not fit are an error", "[level1][devices]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("groups of 1"));
  for (const Routine& routine : one_of_each_kind<float, test::Level1Of<7, 3, 2>>()) {
    const Trial trial(routine, Problem(100));
    CHECK(contains(test::thrown<clgemm::DeviceError>([&] { trial.start(); }),
                   routine.name + ": these parameters need a work-group of 7 items"));
  }
  CHECK(mock.launches == 0);
}

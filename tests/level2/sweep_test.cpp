// Custom parameters in level 2. Each is several programs, so the list is short and its values odd.

#include "../support/blas/families.hpp"
#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test::blas;
using clgemm::bfloat16;
using clgemm::half;
using test::ComplexFloat;
using test::contains;

namespace {

template <int Group, int PerItem, int Width, bool General = false>
struct ForProducts : clgemm::params::Gemv {
  constexpr ForProducts() {
    group_size = Group;
    work_per_item = PerItem;
    vector_width = Width;
    general = General;
  }
};

template <int GroupM, int GroupN, int PerItem, int Width>
struct ForUpdates : clgemm::params::Ger {
  constexpr ForUpdates() {
    group_m = GroupM;
    group_n = GroupN;
    work_per_item = PerItem;
    vector_width = Width;
  }
};

template <int Group, int Step>
struct ForSolves : clgemm::params::Trsv {
  constexpr ForSolves() {
    group_size = Group;
    step = Step;
  }
};

using Tiles = ForProducts<12, 3, 2>;
using General = ForProducts<7, 3, 1, true>;

void sweep(const Routines& routines) {
  test::Random random(1);
  for (const Routine& routine : routines) {
    CHECK(fault_in_any(routine, 16, 200, random) == "none");
    for (int way = 0; way < 2; ++way) CHECK(fault_in(routine, large_for(routine, way)) == "none");
  }
}

std::string device_refusal(const Trial& trial) {
  return test::thrown<clgemm::DeviceError>([&] { trial.start(); });
}

}  // namespace

TEST_CASE("products with vectors are right with any legal parameters", "[level2][sweep]") {
  sweep(only("gemv gbmv symv sbmv spmv trmv tbmv", products<float, Tiles>()));
  sweep(only("hemv hbmv", products<ComplexFloat, ForProducts<5, 2, 4>>()));
  sweep(only("gemv gbmv sbmv trmv tbmv", products<float, General>()));
  sweep({gemv<half, ForProducts<1, 1, 16>>()});
}

TEST_CASE("rank updates are right with any legal parameters", "[level2][sweep]") {
  sweep(only("gerc her hpr2", updates<ComplexFloat, ForUpdates<3, 5, 3, 2>>()));
  sweep(only("syr2", updates<bfloat16, ForUpdates<8, 1, 1, 16>>()));
  sweep({update_by_two<float, clgemm::Ger<float, ForUpdates<1, 1, 5, 1>>>("ger", Work::ger)});
}

TEST_CASE("solves are right with any legal parameters", "[level2][sweep]") {
  sweep(solves<float, ForSolves<1, 1>>());
  sweep(only("trsv tbsv", solves<ComplexFloat, ForSolves<21, 3>>()));
  sweep(only("tpsv", solves<half, ForSolves<16, 4>>()));
}

TEST_CASE("custom parameters of level 2 that do not fit are an error", "[level2][devices]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("groups of 8"));
  for (const Routines& family :
       {products<float, Tiles>(), updates<ComplexFloat, ForUpdates<3, 5, 3, 2>>(),
        solves<ComplexFloat, ForSolves<21, 3>>()}) {
    for (const Routine& routine : family) {
      CHECK(contains(device_refusal(Trial(routine, banded(Problem(100), 20))),
                     routine.name + ": these parameters need a work-group of"));
    }
  }
  CHECK(mock.launches == 0);
}

TEST_CASE("a custom product that needs scratch and has none is an error", "[level2][scratch]") {
  const auto is_in_place = [](const Routine& r) { return r.work == Work::product_in_place; };
  for (const Routine& routine : those(products<float, Tiles>(), is_in_place)) {
    Trial trial(routine, large_for(routine));
    trial.call.scratch = cl::Buffer();
    CHECK(contains(device_refusal(trial), "bytes of scratch, which is more than can be had"));
    CHECK((trial.fetched('x').bytes() == trial.memory.at('x').bytes()));
  }
}

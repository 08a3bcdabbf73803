// Custom parameters in level 2. Each is several programs, so the list is short and its values odd.

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test;
using clgemm::bfloat16;
using clgemm::half;

namespace {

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

using Tiles = GemvOf<12, 3, 2>;
using General = GemvOf<7, 3, 1, true>;

void sweep(const Routines& routines) {
  Random random(1);
  for (const Routine& routine : routines) {
    check_any_sizes(routine, 16, 200, random);
    check_each(routine, {large_for(routine), large_for(routine, a_by_rows)});
  }
}

}  // namespace

TEST_CASE("each kernel of level 2 takes custom parameters", "[level2][sweep]") {
  for (const Routine& routine :
       joined({only("gemv", rows::matvecs<float, Tiles>()),
               only("gerc", rows::rank_updates<ComplexFloat, ForUpdates<3, 5, 3, 2>>()),
               only("trsv", rows::vector_solves<ComplexFloat, ForSolves<21, 3>>())})) {
    check(routine, scaled_by({131, 67}, {2, 1}, -1));
  }
}

TEST_CASE("products with vectors are right with any legal parameters", "[level2][sweep][long]") {
  sweep(only("gemv gbmv symv sbmv spmv trmv tbmv", rows::matvecs<float, Tiles>()));
  sweep(only("hemv hbmv", rows::matvecs<ComplexFloat, GemvOf<5, 2, 4>>()));
  sweep(only("gemv gbmv sbmv trmv tbmv", rows::matvecs<float, General>()));
  sweep({rows::gemv<half, GemvOf<1, 1, 16>>()});
}

TEST_CASE("rank updates are right with any legal parameters", "[level2][sweep][long]") {
  sweep(only("gerc her hpr2", rows::rank_updates<ComplexFloat, ForUpdates<3, 5, 3, 2>>()));
  sweep(only("syr2", rows::rank_updates<bfloat16, ForUpdates<8, 1, 1, 16>>()));
  sweep({rows::outer_product<float, clgemm::Ger<float, ForUpdates<1, 1, 5, 1>>>("ger")});
}

TEST_CASE("solves are right with any legal parameters", "[level2][sweep][long]") {
  sweep(rows::vector_solves<float, ForSolves<1, 1>>());
  sweep(only("trsv tbsv", rows::vector_solves<ComplexFloat, ForSolves<21, 3>>()));
  sweep(only("tpsv", rows::vector_solves<half, ForSolves<16, 4>>()));
}

TEST_CASE("custom parameters of level 2 that do not fit are an error", "[level2][devices]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("groups of 8"));
  for (const Routines& family :
       {rows::matvecs<float, Tiles>(), rows::rank_updates<ComplexFloat, ForUpdates<3, 5, 3, 2>>(),
        rows::vector_solves<ComplexFloat, ForSolves<21, 3>>()}) {
    for (const Routine& routine : family) {
      CHECK(contains(device_error_of(routine, banded(square(100), 20)),
                     routine.name + ": these parameters need a work-group of"));
    }
  }
  CHECK(mock.launches == 0);
}

TEST_CASE("a custom product that needs scratch and has none is an error", "[level2][scratch]") {
  for (const Routine& routine : only("in-place", rows::matvecs<float, Tiles>())) {
    CHECK(contains(device_error_of(routine, with_scratch(large_for(routine), 0)),
                   "bytes of scratch, which is more than can be had"));
  }
}

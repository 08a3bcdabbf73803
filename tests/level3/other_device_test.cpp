// What Auto does in level 3 on devices that the machine does not have.

#include "../support/level3/checks.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

using namespace test::level3;
using test::Index;
using test::made_up_devices;

namespace {

struct AsGpu {
  test::MockDriver mock;
  test::Random random{1};

  AsGpu() { mock.disguise_as(made_up_devices().at("AMD")); }
};

/// One routine for each kernel.
void check_each_kernel() {
  test::Random random(1);
  for (const char* name : {"symm", "syrk", "trsm", "omatcopy"}) {
    CHECK(fault_in_ways(the(name), {133, 35}, {2, 3}, random) == "none");
  }
}

}  // namespace

TEST_CASE_METHOD(AsGpu, "symmetric products are right as if on a GPU", "[level3][devices]") {
  for (const Routine& routine : named("symm", "float")) {
    CHECK(fault_in_ways(routine, {133, 67}, {0, 1, 2, 3, 12, 13, 14, 15}, random) == "none");
    CHECK(fault_in_ways(routine, {1, 5}, {0}, random) == "none");
  }
  for (const Routine& routine : named("hemm", "complex-float")) {
    CHECK(fault_in_ways(routine, {133, 67}, {0, 1, 2, 3}, random) == "none");
  }
  CHECK(fault_in_ways(the("symm", "half"), {133, 67}, {0, 1}, random) == "none");
}

TEST_CASE_METHOD(AsGpu, "a symmetric operand is expanded in panels where scratch is short",
                 "[level3][devices][scratch]") {
  for (const Routine& routine : joined({named("symm", "float"), {the("hemm", "complex-float")}})) {
    for (const int way : {0, 1}) {
      const Problem problem = scattered(oriented({531, 67}, way), random);
      const Trial whole(routine, problem);
      mock.launches = 0;
      CHECK(whole.run() == "none");
      const int launches_of_whole = mock.launches.exchange(0);

      Trial in_panels(routine, problem);
      in_panels.call.scratch = test::dirty_scratch(routine.scratch_bytes(whole.call) * 2 / 3);
      CHECK(in_panels.run() == "none");
      INFO(routine.title());
      CHECK(mock.launches > launches_of_whole);
    }
  }
}

TEST_CASE_METHOD(AsGpu, "the last panel of a symmetric operand may be one row",
                 "[level3][devices]") {
  for (const Routine& routine : named("symm", "float")) {
    CHECK(fault_in_ways(routine, {257, 67}, {0, 1, 2, 3}, random) == "none");
    for (const int way : {0, 1, 2, 3}) {
      Trial trial(routine, oriented({17, 5}, way));
      trial.call.scratch = test::dirty_scratch(std::size_t{16} * 128);  // 16 aligned rows
      mock.launches = 0;
      CHECK(trial.run() == "none");
      CHECK(mock.launches == 4);
    }
  }
}

TEST_CASE_METHOD(AsGpu, "updates of a triangle are right as if on a GPU", "[level3][devices]") {
  for (const Routine& routine :
       joined({named("gemmt syrk syr2k", "float"), named("herk her2k", "complex-float")})) {
    CHECK(fault_in_ways(routine, {133, 35}, {0, 1, 8, 9}, random) == "none");
    CHECK(fault_in_ways(routine, {531, 9}, {0, 1}, random) == "none");
    CHECK(fault_in(routine, scaled_by({133, 35}, 0, 2)) == "none");
  }
  CHECK(fault_in_ways(the("syrk", "half"), {133, 35}, {0, 1}, random) == "none");
}

TEST_CASE_METHOD(AsGpu, "an update of a small triangle splits a long k", "[level3][devices]") {
  for (const Routine& routine : {the("syrk"), the("syrk", "half"), the("herk", "complex-float"),
                                 the("her2k", "complex-float")}) {
    const Problem sizes(37, 5001);
    INFO(routine.title());
    CHECK(routine.scratch_bytes(Trial(routine, sizes).call) > 0);  // for the slices' sums
    CHECK(fault_in_ways(routine, sizes, {1}, random) == "none");
    // A Hermitian diagonal must stay complex until this alpha has multiplied it.
    CHECK(fault_in(routine, scaled_by(sizes, {3, -1}, -2)) == "none");
  }
}

TEST_CASE_METHOD(AsGpu, "Trmm and Trsm are right as if on a GPU", "[level3][devices]") {
  for (const Routine& routine : named("trmm trsm", GENERATE("float", "complex-float"))) {
    for (const Index order : {1, 5, 31, 32, 33}) {
      CHECK(fault_in_ways(routine, {order, 77}, {0, 1, 2, 3, 4, 5, 6, 7}, random) == "none");
    }
    CHECK(fault_in_ways(routine, {133, 67}, {0, 1, 6, 7}, random) == "none");
    CHECK(fault_in_ways(routine, {531, 19}, {0, 1}, random) == "none");
    CHECK(fault_in(routine, scaled_by({133, 67}, 0, 0)) == "none");
  }
  CHECK(mock.largest_group > 1);
}

TEST_CASE_METHOD(AsGpu, "Trmm takes two launches for each panel, and halves without scratch",
                 "[level3][devices][scratch]") {
  const Routine& routine = the("trmm");
  for (const int way : {0, 1, 2, 3}) {
    const Problem problem = scattered(oriented({333, 300}, way), random);
    const auto launches_with = [&](std::size_t scratch_bytes) {
      Trial trial(routine, problem);
      trial.call.scratch = test::dirty_scratch(scratch_bytes);
      mock.launches = 0;
      CHECK(trial.run() == "none");
      return mock.launches.load();
    };
    const std::size_t ample = routine.scratch_bytes(Trial(routine, problem).call);
    if (test::is_llvmpipe()) {  // whose limit on sums rules out the stair
      CHECK(launches_with(ample) > 6);
      continue;
    }
    CHECK(launches_with(ample) == 2);
    CHECK(launches_with(ample / 2) == 6);
    CHECK(launches_with(16) > 6);
  }
  check_spread_of_infinity_and_nan(routine, 333);
}

TEST_CASE_METHOD(AsGpu, "Trmm and Trsm keep their promises as if on a GPU", "[level3][devices]") {
  for (const Routine& routine : named("trmm trsm", "float")) {
    check_spread_of_infinity_and_nan(routine, 133);
    if (routine.work == Work::trsm) check_ill_conditioned_solves(routine, 133);
  }
  for (const Routine& routine : named("trsm", "half complex-double")) {
    CHECK(fault_in_ways(routine, {133, 35}, {0, 1}, random) == "none");
  }
}

TEST_CASE_METHOD(AsGpu, "the copies are right as if on a GPU", "[level3][devices][copy]") {
  // Flat, square and tall tiles.
  for (const Problem& sizes : {Problem(5, 601), Problem(133, 67), Problem(601, 5)}) {
    CHECK(fault_in_ways(the("omatcopy"), sizes, {0, 2}, random) == "none");
  }
  for (const Routine& routine :
       joined({named("dgmm", "float"), named("omatcopy", "complex-double")})) {
    CHECK(fault_in_ways(routine, {133, 67}, {0, 2, 8, 10}, random) == "none");
  }
  for (const Routine& routine : test::blas::in_precisions("bfloat16", conversions())) {
    CHECK(fault_in(routine, oriented(scaled_by({77, 45}, -2, 0), 2)) == "none");
  }
  CHECK(mock.largest_group > 1);
}

TEST_CASE("level 3 is right on aligned operands as if on a large GPU", "[level3][devices]") {
  test::MockDriver mock;
  mock.disguise_as(made_up_devices().at("Hopper"));
  for (const Routine& routine : named("symm syrk trmm trsm", "float")) {
    for (const int way : {0, 1}) {
      CHECK(fault_in(routine, oriented(scaled_by({272, 64}, -2, 1), way)) == "none");
    }
  }
}

TEST_CASE("level 3 is right as if on a small device", "[level3][devices]") {
  const char* name = GENERATE("Mali", "groups of 8", "16 KB local", "128-bit CPU");
  INFO(name);
  const auto& device = made_up_devices().at(name);
  test::MockDriver mock;
  mock.disguise_as(device);
  check_each_kernel();
  CHECK(static_cast<Index>(mock.largest_group) <= device.max_group_items);
}

TEST_CASE_METHOD(AsGpu, "level 3 obeys a kernel's own limit on its work-group",
                 "[level3][devices]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe's limits on kernels do not bind");
  mock.kernel_group_limit = 8;
  check_each_kernel();
  CHECK(mock.largest_group <= 8);
}

TEST_CASE("Auto's plans for level 3 fit every device", "[level3][devices]") {
  for (const auto& [name, device] : made_up_devices()) {
    if (device.nvidia_capability > 0) continue;  // the disguise would not show the difference
    test::MockDriver mock;
    mock.disguise_as(device);
    for (const Routine& routine : joined({named(""), in_mixed_precisions(), in_split_float()})) {
      INFO(routine.title() << " on " << name);
      if (routine.needs_double() && !device.has_double) continue;
      CHECK(test::contains(routine.source(Call()), "kernel"));
    }
    CHECK(mock.builds == 0);
  }
}

TEST_CASE("child: level 3 in small work-groups", "[.small-groups-of-level-3]") {
  if (test::facts().max_group_items > 8) SKIP("only PoCL's work-groups can be capped");
  check_each_kernel();
}

TEST_CASE("level 3 is right on a device capped at 1 item", "[level3][devices]") {
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=1", "[small-groups-of-level-3]");
}

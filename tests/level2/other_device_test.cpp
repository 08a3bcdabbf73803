// What Auto does in levels 1 and 2 on devices that the machine does not have.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

using namespace test::blas;
using test::Index;
using test::made_up_devices;

namespace {

/// One of each kernel, on a problem that it splits and on a smaller one.
void check_each_kernel(const std::string& names = "axpby dot iamax gemv symv trsv syr2",
                       const std::string& precision = "float") {
  test::Random random(1);
  for (const Routine& routine : named(names, precision)) {
    for (int way = 0; way < 2; ++way) {
      CHECK(fault_in(routine, large_for(routine, way)) == "none");
    }
    CHECK(fault_in(routine, scattered(routine, Problem(131), random)) == "none");
  }
}

}  // namespace

TEST_CASE("levels 1 and 2 are right as if on a GPU", "[level1][level2][devices]") {
  test::MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  test::Random random(1);
  for (const Routine& routine : named("axpby rot dot nrm2 iamax", "float")) {
    CHECK(fault_in_any(routine, 20, 20000, random) == "none");
  }
  for (const Routine& routine : of_level(2, "float")) {
    for (int way = 0; way < 4; ++way) {
      const Problem problem(random.between(520, 600), random.between(520, 600));
      CHECK(fault_in(routine, scattered(routine, oriented(problem, way), random)) == "none");
    }
  }
  // Enough rows for the kernel that gives each of them an item.
  CHECK(fault_in(the("gbmv"), banded(Problem(20000), 16)) == "none");
  CHECK(mock.largest_group > 1);
}

TEST_CASE("levels 1 and 2 are right in groups of 8 or of 1", "[level1][level2][devices]") {
  const auto& device = made_up_devices().at(GENERATE("groups of 8", "groups of 1"));
  test::MockDriver mock;
  mock.disguise_as(device);
  check_each_kernel();
  CHECK(static_cast<Index>(mock.largest_group) <= device.max_group_size);
}

TEST_CASE("levels 1 and 2 obey a kernel's own limit on its work-group",
          "[level1][level2][devices]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe's limits on kernels do not bind");
  test::MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  mock.kernel_group_limit = 8;
  check_each_kernel();
  CHECK(mock.largest_group <= 8);
}

TEST_CASE("Auto's plans for levels 1 and 2 fit every device", "[level1][level2][devices]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe's limit on sums holds under any disguise");
  for (const auto& [name, device] : made_up_devices()) {
    if (device.nvidia_capability > 0) continue;  // the disguise would not show the difference
    test::MockDriver mock;
    mock.disguise_as(device);
    for (const Routine& routine : catalogue()) {
      INFO(routine.title() << " on " << name);
      if (routine.needs_double() && !device.has_double) continue;
      CHECK(test::contains(routine.source(Call()), "kernel"));
    }
    CHECK(mock.builds == 0);
  }
}

TEST_CASE("levels 1 and 2 refuse doubles on a device without them", "[level1][level2][devices]") {
  const Routines routines = those(catalogue(), &Routine::needs_double);
  if (routines.empty()) SKIP("no double precision");
  test::MockDriver mock;
  mock.disguise_as(made_up_devices().at("Mali"));
  for (const Routine& routine : routines) {
    const Trial trial(routine, Problem(3));
    const std::string message = test::thrown<clgemm::DeviceError>([&] { trial.start(); });
    INFO(routine.title() << ": " << message);
    CHECK(test::contains(message, "has no double precision"));
  }
  CHECK(mock.builds == 0);
}

TEST_CASE("child: levels 1 and 2 in small work-groups", "[.small-groups-of-vectors]") {
  if (test::facts().max_group_size > 8) SKIP("only PoCL's work-groups can be capped");
  check_each_kernel();
}

TEST_CASE("levels 1 and 2 are right on a device capped at 1 item", "[level1][level2][devices]") {
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=1", "[small-groups-of-vectors]");
}

TEST_CASE("CPUs other than Intel's take short columns one at a time", "[level2][devices]") {
  clgemm::detail::StructuredOperand wide;
  wide.format = clgemm::detail::arithmetic_of<float>.input;
  wide.rows = wide.ld = 200;
  wide.cols = 600000;
  auto device = made_up_devices().at("512-bit CPU");
  CHECK(prefers_one_column(device, wide));
  device.is_intel_cpu = true;
  CHECK_FALSE(prefers_one_column(device, wide));
}

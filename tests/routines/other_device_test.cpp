// What Auto does, in every routine, on devices that the machine does not have.

#include <clgemm/engines/level2/accessor.hpp>

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

using namespace test;

namespace {

/// One routine for each kernel in those groups, on a problem that it splits and on a smaller one.
void check_each_kernel(const std::string& groups) {
  Random random(1);
  const Routines all =
      named("axpby dot iamax gemv symv trsv syr2 gemm symm syrk trsm omatcopy", "float");
  for (const Routine& routine : only(groups, all)) {
    if (routine.is("gemm")) {
      check_each(routine, {laid_out("NT", 133, 67, 35), laid_out("TN", 19, 5, 9001)});
    } else if (routine.is("level3")) {
      if (!routine.is_on_right) check_orientations(routine, {133, 35}, {2, 3}, random);
    } else {
      check_each(routine, {large_for(routine), large_for(routine, a_by_rows),
                           randomized(routine, square(131), random)});
    }
  }
}

void check_as_if_on(const std::string& name, const std::string& groups) {
  INFO(name);
  const auto& device = made_up_devices().at(name);
  MockDriver mock;
  mock.disguise_as(device);
  check_each_kernel(groups);
  CHECK(static_cast<Index>(mock.largest_group) <= device.max_group_size);
}

struct GroupOf64 : clgemm::params::GemmDirect {
  constexpr GroupOf64() {
    tile_m = tile_n = 32;
    group_m = group_n = 8;
  }
};

Routine group_of_64() { return rows::gemm<float, GroupOf64>(); }

void check_under_a_cap(const std::string& groups) {
  check_each_kernel(groups);
  CHECK(contains(device_error_of(group_of_64(), square(8)), "need a work-group of 64 work-items"));
}

}  // namespace

TEST_CASE("Auto is right as if on another device", "[devices]") { check_as_if_on("AMD", "gemm"); }

TEST_CASE("Auto is right as if on each other device", "[devices][long]") {
  for (const auto& [name, groups] : {std::pair{"Intel", "gemm"},
                                     {"other mobile", "gemm"},
                                     {"Mali", "level3"},
                                     {"groups of 8", ""},
                                     {"groups of 1", "gemm level1 level2"},
                                     {"16 KB local", "gemm level3"},
                                     {"128-bit CPU", "gemm level3"}}) {
    check_as_if_on(name, groups);
  }
}

TIERED_TEST_CASE("levels 1 and 2 are right as if on a GPU", "[level1][level2][devices]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  for (const Routine& routine : named("axpby dot gemv symv trsv syr2", "float")) {
    check(routine, large_for(routine));
  }
  CHECK(mock.largest_group > 1);
  if (!tier.is_long) return;

  Random random(1);
  for (const Routine& routine : named("axpby rot dot nrm2 iamax", "float")) {
    check_any_sizes(routine, 20, 20000, random);
  }
  for (const Routine& routine : named("level2", "float")) {
    for (int orientation = 0; orientation < 4; ++orientation) {
      const Problem sizes{random.between(520, 600), random.between(520, 600)};
      check_orientations(routine, sizes, {orientation}, random);
    }
  }
  // Enough rows for the kernel that gives each of them a work-item.
  check(the("gbmv"), banded(square(20000), 16));
}

TIERED_TEST_CASE("a kernel's own limit on its work-group is obeyed", "[devices]") {
  if (is_llvmpipe()) SKIP("llvmpipe's limits on kernels do not bind");
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  mock.kernel_group_limit = 8;
  CHECK(device_error_of(group_of_64(), square(8)) ==
        "gemm: these parameters need a work-group of 64 work-items, but the device allows this "
        "kernel 8");
  check_each_kernel(tier.pick("gemm", ""));
  CHECK(mock.largest_group <= 8);
}

TEST_CASE("custom parameters that need too much local memory are an error", "[devices]") {
  auto device = made_up_devices().at("AMD");
  device.local_bytes = 1024;
  MockDriver mock;
  mock.disguise_as(device);
  CHECK(contains(device_error_of(group_of_64(), square(8)),
                 "bytes of local memory in float, but the device has 1024"));
  CHECK(mock.launches == 0);
}

TEST_CASE("Auto's plans fit every device, and show their source", "[devices]") {
  const auto check_sources = [](bool has_double) {
    for (const Routine& routine : named()) {
      if (routine.needs_double() && !has_double) continue;
      // Its limit on sums holds under any disguise.
      if (is_llvmpipe() && !routine.is("level3")) continue;
      const std::string source = routine.source(Call());
      INFO(routine.title());
      CHECK(contains(source, "#define "));
      CHECK(contains(source, "kernel"));
    }
  };
  check_sources(true);
  for (const auto& [name, device] : made_up_devices()) {
    if (device.nvidia_capability > 0) continue;  // the disguise would not show the difference
    INFO(name);
    MockDriver mock;
    mock.disguise_as(device);
    check_sources(device.has_double);
    CHECK(mock.builds == 0);
  }
}

TEST_CASE("double precision is refused by a device without it", "[devices]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("Mali"));
  for (const Routine& routine : those(table(), &Routine::needs_double)) {
    CHECK(contains(device_error_of(routine, square(3)), "has no double precision"));
  }
  CHECK(mock.builds == 0);
}

TEST_CASE("child: GEMM in small work-groups", "[.small-groups]") {
  if (facts().max_group_size > 8) SKIP("only PoCL's work-groups can be capped");
  check_under_a_cap("gemm");
}

TEST_CASE("child: each kernel in small work-groups", "[.each-kernel-in-small-groups]") {
  if (facts().max_group_size > 8) SKIP("only PoCL's work-groups can be capped");
  check_under_a_cap("");
}

TEST_CASE("GEMM is right on a device capped at 8 work-items", "[devices][long]") {
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=8", "[small-groups]");
}

TIERED_TEST_CASE("Auto is right on a device capped at 1 work-item", "[devices]") {
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=1",
                tier.pick("[small-groups]", "[each-kernel-in-small-groups]"));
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

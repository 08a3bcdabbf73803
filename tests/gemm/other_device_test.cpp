// What Auto does on devices that the machine does not have.

#include <limits>

#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

namespace detail = clgemm::detail;
using clgemm::Gemm;
using clgemm::Index;
using test::contains;
using test::fault_in;
using test::made_up_devices;

namespace {

/// Sizes from 1 to 2^17, as many small as large.
test::Product any_shape(test::Random& random) {
  const auto size = [&] { return random.between(1, 1 << random.between(0, 17)); };
  return {size(), size(), size(), {random.flip()}, {random.flip()}};
}

std::string fault_in_plan(const detail::DeviceInfo& device, const detail::GemmProblem& problem,
                          Index scratch_limit) {
  const detail::GemmPlan plan = detail::GemmPlanner{device, {}, scratch_limit}.plan(problem);
  const detail::GemmChoice& choice = plan.choice;
  std::string fault = test::broken_rule(choice, problem.arithmetic());
  if (choice.group_items() > device.max_group_size) fault = "too many items";
  if (choice.local_bytes(problem.arithmetic()) > device.local_bytes)
    fault = "too much local memory";
  if (plan.scratch_bytes() > scratch_limit) fault = "too much scratch";
  const Index operands = problem.a.bytes() + problem.b.bytes() + problem.c.bytes();
  const Index allowance = std::max(Index{64} << 20, choice.units() != nullptr ? 2 * operands : 0);
  if (plan.scratch_bytes() > allowance) fault = "more scratch than is promised";
  if (plan.pass_m < 1 || plan.pass_n < 1 || plan.pass_k < 1) fault = "an empty pass";
  if (plan.pass_m * plan.pass_n > std::numeric_limits<int>::max()) fault = "a pass past 32 bits";
  return fault == "none" ? fault : fault + " in " + plan.description();
}

struct GroupOf64 : clgemm::params::GemmDirect {
  constexpr GroupOf64() {
    tile_m = tile_n = 32;
    group_m = group_n = 8;
  }
};

std::string refusal_of_group_of_64() {
  return test::thrown<clgemm::DeviceError>(
      [] { test::multiplies_ones(Gemm<float, GroupOf64>(test::queue())); });
}

void check_auto_on_a_few_shapes() {
  const Gemm<float> gemm(test::queue());
  CHECK(fault_in<float>(gemm, test::laid_out("NT", 133, 67, 35)) == "none");
  CHECK(fault_in<float>(gemm, test::laid_out("TN", 19, 5, 9001)) == "none");
}

}  // namespace

TEMPLATE_TEST_CASE("every plan is legal and fits its device", "[devices]", ALL_PRECISIONS,
                   MIXED_PRECISIONS) {
  test::Random random(1);
  for (const auto& [name, device] : made_up_devices()) {
    INFO(name);
    for (int round = 0; round < 300; ++round) {
      const auto problem = test::problem_of<TestType>(any_shape(random));
      const Index scratch_limit = random.one_of({0, 1000, 1 << 20, 64 << 20, 1 << 30});
      REQUIRE(fault_in_plan(device, problem, scratch_limit) == "none");
    }
  }
}

TEST_CASE("a large GPU splits k where C alone would leave it idle", "[devices]") {
  const auto problem = test::problem_of<float>({512, 8, 500000});
  CHECK(choose_gemm(made_up_devices().at("Hopper"), problem, true).slices > 1);
  CHECK(choose_gemm(made_up_devices().at("Hopper"), problem, false).slices == 1);
}

TEST_CASE("Auto is right as if on another device", "[devices]") {
  for (const char* name : {"AMD", "Intel", "other mobile", "groups of 8", "groups of 1",
                           "16 KB local", "128-bit CPU"}) {
    INFO(name);
    const detail::DeviceInfo& device = made_up_devices().at(name);
    test::MockDriver mock;
    mock.disguise_as(device);
    check_auto_on_a_few_shapes();
    CHECK(static_cast<Index>(mock.largest_group) <= device.max_group_size);
  }
}

TEST_CASE("a product whose fringes are peeled off is right", "[devices]") {
  test::Product product = test::laid_out("NT", 641, 643, 128);
  product.beta = 2;  // so that a part done twice shows
  // Peeling pays only where it saves a wave, which depends on the count of compute units.
  detail::DeviceInfo device = made_up_devices().at("AMD");
  const auto parts = [&] { return peel_fringes(device, test::problem_of<float>(product)).size(); };
  for (device.compute_units = 1; device.compute_units < 64 && parts() < 3;) ++device.compute_units;
  REQUIRE(parts() == 3);

  test::MockDriver mock;
  mock.disguise_as(device);
  CHECK(fault_in<float>(Gemm<float>(test::queue()), product) == "none");
  CHECK(mock.launches >= 3);
}

TEST_CASE("double precision is refused by a device without it", "[devices]") {
  test::MockDriver mock;
  mock.disguise_as(made_up_devices().at("Mali"));
  CHECK(contains(
      test::thrown<clgemm::DeviceError>([] { fault_in<double>(Gemm<double>(test::queue()), {}); }),
      "has no double precision"));
  CHECK(mock.builds == 0);
}

TEST_CASE("custom parameters that need too much local memory are an error", "[devices]") {
  detail::DeviceInfo device = made_up_devices().at("AMD");
  device.local_bytes = 1024;
  test::MockDriver mock;
  mock.disguise_as(device);
  CHECK(contains(refusal_of_group_of_64(),
                 "bytes of local memory in float, but the device has 1024"));
  CHECK(mock.launches == 0);
}

TEST_CASE("a kernel's own limit on its work-group is obeyed", "[devices]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe's limits on kernels do not bind");
  test::MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  mock.kernel_group_limit = 8;
  CHECK(
      refusal_of_group_of_64() ==
      "gemm: these parameters need a work-group of 64 items, but the device allows this kernel 8");
  check_auto_on_a_few_shapes();
  CHECK(mock.largest_group <= 8);
}

TEST_CASE("child: small work-groups", "[.small-groups]") {
  if (test::facts().max_group_size > 8) SKIP("only PoCL's work-groups can be capped");
  check_auto_on_a_few_shapes();
  CHECK(contains(refusal_of_group_of_64(), "need a work-group of 64 items"));
}

TEST_CASE("Auto is right on a device capped at 8 items or at 1", "[devices]") {
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=8", "[small-groups]");
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=1", "[small-groups]");
}

TEST_CASE("a tuned choice that needs too much scratch gives way to the usual one", "[gemm]") {
  const detail::GemmProblem problem = test::problem_of<float>({64, 64, 100000});
  detail::GemmPlanner planner{made_up_devices().at("AMD"), {}, Index{4} << 20};
  const detail::GemmPlan usual = planner.plan(problem);
  REQUIRE(usual.scratch_bytes() > 0);
  planner.tuned = detail::GemmChoice{clgemm::params::GemmDirect(), 1024};
  CHECK(planner.plan(problem).description() == usual.description());
}

// What Auto does on devices that the machine does not have.

#include <limits>

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test;
namespace detail = clgemm::detail;

using clgemm::Index;

namespace {

/// Sizes from 1 to 2^17, as many small as large.
Problem any_shape(Random& random) {
  const auto size = [&] { return random.between(1, 1 << random.between(0, 17)); };
  return {size(), size(), size(), {random.flip()}, {random.flip()}};
}

void check_plan(const detail::DeviceInfo& device, const detail::GemmProblem& problem,
                Index scratch_limit) {
  const detail::GemmPlan plan = detail::GemmPlanner{device, {}, scratch_limit}.plan(problem);
  const detail::GemmChoice& choice = plan.choice;
  INFO(plan.description());
  REQUIRE(broken_rule(choice, problem.arithmetic()) == "none");
  REQUIRE(choice.group_items() <= device.max_group_size);
  REQUIRE(choice.local_bytes(problem.arithmetic()) <= device.local_bytes);
  const Index operands = problem.a.bytes() + problem.b.bytes() + problem.c.bytes();
  const Index promised = std::max(Index{64} << 20, choice.units() != nullptr ? 2 * operands : 0);
  REQUIRE(plan.scratch_bytes() <= std::min(scratch_limit, promised));
  REQUIRE(std::min({plan.pass_m, plan.pass_n, plan.pass_k}) >= 1);
  REQUIRE(plan.pass_m * plan.pass_n <= std::numeric_limits<int>::max());
}

}  // namespace

TEMPLATE_TEST_CASE("every plan is legal and fits its device", "[devices]", ALL_PRECISIONS,
                   MIXED_PRECISIONS) {
  Random random(1);
  for (const auto& [name, device] : made_up_devices()) {
    INFO(name);
    for (int round = 0; round < 300; ++round) {
      const auto problem = problem_of<TestType>(any_shape(random));
      const Index scratch_limit = random.one_of({0, 1000, 1 << 20, 64 << 20, 1 << 30});
      check_plan(device, problem, scratch_limit);
    }
  }
}

TEST_CASE("a large GPU splits k where C alone would leave it idle", "[devices]") {
  const auto problem = problem_of<float>({512, 8, 500000});
  CHECK(choose_gemm(made_up_devices().at("Hopper"), problem, true).slices > 1);
  CHECK(choose_gemm(made_up_devices().at("Hopper"), problem, false).slices == 1);
}

TEST_CASE("a product whose remainders are peeled off is right", "[devices][long]") {
  Problem problem = laid_out("NT", 641, 643, 128);
  problem.beta = 2;  // so that a part done twice shows
  // Peeling pays only where it saves a wave, which depends on the count of compute units.
  detail::DeviceInfo device = made_up_devices().at("AMD");
  const auto parts = [&] { return peel_fringes(device, problem_of<float>(problem)).size(); };
  for (device.compute_units = 1; device.compute_units < 64 && parts() < 3;) ++device.compute_units;
  REQUIRE(parts() == 3);

  MockDriver mock;
  mock.disguise_as(device);
  check(the("gemm"), problem);
  CHECK(mock.launches >= 3);
}

TEST_CASE("a tuned choice that needs too much scratch gives way to the usual one", "[gemm]") {
  const detail::GemmProblem problem = problem_of<float>({64, 64, 100000});
  detail::GemmPlanner planner{made_up_devices().at("AMD"), {}, Index{4} << 20};
  const detail::GemmPlan usual = planner.plan(problem);
  REQUIRE(usual.scratch_bytes() > 0);
  planner.tuned = detail::GemmChoice{clgemm::params::GemmDirect(), 1024};
  CHECK(planner.plan(problem).description() == usual.description());
}

// What Auto does on devices that the machine does not have.

#include <limits>

#include "../support/check.hpp"
#include "../support/mock_driver.hpp"
#include "../support/planning.hpp"

using namespace test;
namespace detail = clgemm::detail;

using clgemm::Index;

namespace {

/// Sizes from 1 to 2^17, as many small as large.
Problem any_shape(Random& random) {
  const auto size = [&] { return random.between(1, 1 << random.between(0, 17)); };
  return {size(), size(), size(), {random.flip()}, {random.flip()}};
}

void check_plan(const detail::DeviceInfo& device, const GemmShape& shape, Index scratch_limit) {
  const detail::Passes passes = auto_passes(device, shape, scratch_limit);
  const GemmConfig& config = passes.config;
  INFO(passes.description());
  REQUIRE(broken_rule(config.values, shape.arithmetic()) == "none");
  REQUIRE(config.tile.group_size <= device.max_group_size);
  REQUIRE(config.tile.local_bytes <= device.local_bytes);
  const Index promised =
      std::max(Index{64} << 20, config.family->needs.empty() ? 0 : 2 * shape.bytes());
  REQUIRE(passes.scratch().end <= std::min(scratch_limit, promised));
  REQUIRE(std::min({passes.m, passes.n, passes.k}) >= 1);
  REQUIRE(passes.m * passes.n <= std::numeric_limits<int>::max());
}

}  // namespace

TEMPLATE_TEST_CASE("every plan is legal and fits its device", "[devices]", ALL_PRECISIONS,
                   MIXED_PRECISIONS) {
  Random random(1);
  for (const auto& [name, device] : made_up_devices()) {
    INFO(name);
    for (int round = 0; round < 300; ++round) {
      const auto problem = shape_of<TestType>(any_shape(random));
      const Index scratch_limit = random.one_of({0, 1000, 1 << 20, 64 << 20, 1 << 30});
      check_plan(device, problem, scratch_limit);
    }
  }
}

TEST_CASE("a large GPU splits k where C alone would leave it idle", "[devices]") {
  const auto problem = shape_of<float>({512, 8, 500000});
  CHECK(auto_config(made_up_devices().at("Hopper"), problem, true).split_k() > 1);
  CHECK(auto_config(made_up_devices().at("Hopper"), problem, false).split_k() == 1);
}

TEST_CASE("a product whose remainders are split off is right", "[devices][long]") {
  Problem problem = laid_out("NT", 641, 643, 128);
  problem.beta = 2;  // so that a part done twice shows
  // That pays only where it saves a wave, which depends on the count of compute units.
  detail::DeviceInfo device = made_up_devices().at("AMD");
  const auto parts = [&] {
    return split_off_remainders(detail::gemm_families<false>(), device, shape_of<float>(problem))
        .size();
  };
  for (device.compute_units = 1; device.compute_units < 64 && parts() < 3;) ++device.compute_units;
  REQUIRE(parts() == 3);

  MockDriver mock;
  mock.disguise_as(device);
  check(the("gemm"), problem);
  CHECK(mock.launches >= 3);
}

TEST_CASE("a tuned choice that needs too much scratch gives way to the usual one", "[gemm]") {
  const GemmShape shape = shape_of<float>({64, 64, 100000});
  const detail::DeviceInfo& device = made_up_devices().at("AMD");
  const detail::Passes usual = auto_passes(device, shape, 4 << 20);
  REQUIRE(usual.scratch().end > 0);
  const GemmConfig tuned = GemmValues(GemmDirect(), 1024).config(shape);
  CHECK(auto_passes(device, shape, 4 << 20, tuned).description() == usual.description());
}

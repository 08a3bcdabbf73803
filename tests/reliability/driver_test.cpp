// What some drivers do not grant.

#include <clgemm/engines/conv/im2col.hpp>
#include <clgemm/engines/level1/map.hpp>
#include <clgemm/engines/level2/gemv.hpp>
#include <clgemm/engines/level3/copy.hpp>

#include "../support/catch.hpp"
#include "../support/exercises.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/planning.hpp"

namespace detail = clgemm::detail;
using clgemm::Index;

namespace {

/// The most work-items that a launch of this call has, if a device allows it so many.
template <class Problem>
std::size_t largest_grid_within(Index most_items, Problem problem) {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("AMD"));
  detail::Handle handle(test::queue());
  // No driver reports this limit. The mock drops the state that holds it.
  const_cast<detail::DeviceInfo&>(handle.device_info()).max_grid_items = most_items;
  handle.use_scratch({});
  check(handle, problem);
  detail::launch_checked({"", handle}, problem).wait();
  return mock.largest_grid;
}

}  // namespace

TEMPLATE_TEST_CASE("Auto leaves room for the local memory that NVIDIA's driver adds", "[drivers]",
                   float, double, clgemm::half) {
  test::MockDriver mock;
  mock.disguise_as_nvidia(GENERATE("A100", "Ada"));
  const detail::DeviceInfo device = detail::info_of(test::device()());
  test::Random random(1);
  for (int round = 0; round < 600; ++round) {
    const auto size = [&] { return 1 << random.between(2, 13); };
    const auto shape = test::shape_of<TestType>({size(), size(), size()});
    const detail::GemmConfig config = test::auto_config(device, shape);
    INFO(config.values.description());
    REQUIRE(config.tile.local_bytes + 128 <= 49152);
    REQUIRE(config.family != &detail::reshaped_family);
  }
  const auto large = test::shape_of<clgemm::half>({4096, 4096, 4096});
  CHECK(test::auto_config(device, large).family == &detail::mma_family);
}

TEST_CASE("only NVIDIA's own driver gets its options and Hopper's local memory", "[drivers]") {
  test::MockDriver mock;
  mock.disguise_as_hopper();
  mock.answer(CL_DRIVER_VERSION, "5.0");  // PoCL's
  CHECK(detail::info_of(test::device()()).local_bytes <= 49152);
  mock.fails_to_build = [](const std::string&, const std::string& options) {
    return test::contains(options, "-cl-nv-");
  };
  for (const char* name : {"trsm", "gemv", "omatcopy"})
    CHECK(test::exercise(name).is_right(test::exercise(name).operands()));
  CHECK(mock.failed_builds == 0);
}

TEST_CASE("no kernel calls fma on a device that lacks it", "[drivers]") {
  detail::DeviceInfo device = test::made_up_devices().at("256-bit CPU");
  device.has_fma = false;
  test::MockDriver mock;
  mock.disguise_as(device);
  mock.prefix = "#undef fma\n#define fma does_not_link\n";
  for (const char* name : {"gemm", "trsm", "trsv"})
    CHECK(test::exercise(name).is_right(test::exercise(name).operands()));
  CHECK(test::multiplies_ones(clgemm::Gemm<float, clgemm::params::GemmDirect>(test::queue())));
  CHECK(mock.failed_builds == 0);
}

TEST_CASE("a program's binary is fetched with room for just its devices", "[drivers]") {
  const test::MockDriver mock;
  const detail::Source idle({}, {"idle", 1, "kernel void idle(void) {}"});
  detail::Recipe recipe("idle", idle);
  recipe.define_formats(detail::format_of<float>(), detail::format_of<float>());
  const auto built = compile_source(test::context_of(test::queue())(), test::device()(), recipe);
  CHECK(!detail::binary_of(built.program, test::device()()).empty());
  CHECK(mock.binary_places == 1);
}

TEST_CASE("long sums are right, even where a driver cuts long loops short", "[drivers]") {
  constexpr Index length = 200000;
  const auto ones = test::filled(length, 2, 1.F);
  const auto c = test::filled(2, 2, 0.F);
  const clgemm::Gemm<float> gemm(test::queue());
  gemm.without_scratch()(1, transposed(ones), ones, 0, c);
  CHECK(test::holds_only<float>(c, length));
  CHECK(test::multiplies_ones(gemm, test::queue(), 600));

  const auto band = clgemm::col_major_band<float>(ones.buffer(), length, length, 1, 0);
  const auto x = test::filled(length, 1, 1.F);
  clgemm::Tbsv<float>{test::queue()}(triangular(band, clgemm::Uplo::lower), x.col(0));
  CHECK(clgemm::Sum<float>{test::queue()}.blocking(x.col(0)) == static_cast<float>(length) / 2);
}

TEST_CASE("no launch of a product has 2^31 work-items", "[drivers]") {
  for (const auto& [name, device] : test::made_up_devices()) {
    for (const Index side : {1, 2, 8, 33}) {
      INFO(name << ", side " << side);
      auto shape = test::shape_of<float>({side, side, side});
      shape.count = shape.c.matrices = detail::most_entries;
      const detail::Passes passes = test::auto_passes(device, shape, 1 << 26);
      const detail::GemmConfig& config = passes.config;
      const Index tiles = shape.tiles(config.tile.m, config.tile.n);
      const detail::Grid grid =
          config.family->grid(config, device, {side, side, tiles, passes.entries, passes.splits()});
      CHECK(grid.items() < Index{1} << 31);
      CHECK(passes.entries * 256 < Index{1} << 31);  // a work-group that scales or packs each
    }
  }
}

TEST_CASE("other routines keep within a device's limit on work-items too", "[drivers]") {
  constexpr Index length = 40000;
  constexpr std::size_t limit = 1024;
  const auto ones = test::filled(length, 3, 1.F);
  const auto out = test::filled(length, 3, 0.F);
  const auto all = [](const auto& x) { return clgemm::Vector<float>(x.buffer(), 3 * length); };

  CHECK(largest_grid_within(limit, detail::CopyProblem{2, detail::operand_of(ones),
                                                       detail::operand_of(out)}) <= limit);
  CHECK(test::holds_only(out, 2.F));

  detail::MapProblem axpy{detail::axpy_operation,
                          {detail::operand_of(all(ones)), detail::operand_of(all(out))}};
  CHECK(largest_grid_within(limit, axpy.with(1)) <= limit);
  CHECK(test::holds_only(out, 3.F));

  const auto y = test::filled(length, 1, 0.F);
  CHECK(largest_grid_within(limit, detail::GemvProblem{1, detail::structured_operand_of(out),
                                                       detail::operand_of(ones.row(0)), 0,
                                                       detail::operand_of(y.col(0))}) <= limit);
  CHECK(test::holds_only(y, 9.F));

  const auto band = symmetric(clgemm::col_major_band<float>(ones.buffer(), length, length, 1, 0),
                              clgemm::Uplo::lower);
  CHECK(largest_grid_within(limit, detail::GemvProblem{1, detail::structured_operand_of(band),
                                                       detail::operand_of(ones.col(0)), 0,
                                                       detail::operand_of(y.col(0))}) <= limit);
  std::vector<float> right(length, 3);
  right.front() = right.back() = 2;
  CHECK(test::download<float>(y.buffer()) == right);

  const auto images = clgemm::nchw<float>(ones.buffer(), 1, 3, 200, 200);
  CHECK(largest_grid_within(
            limit,
            detail::Im2colProblem{
                false, detail::operand_of(images), 1, {}, detail::operand_of(transposed(out))}) <=
        limit);
  CHECK(test::holds_only(out, 1.F));
}

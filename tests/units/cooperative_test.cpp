// The loop for AMD's and Intel's matrix units: on models of their instructions, and on the real
// ones where the device has them.

#include "../support/instruction_models.hpp"
#include "../support/networks.hpp"
#include "../support/process.hpp"
#include "../support/white_box.hpp"

using namespace test;
using clgemm::params::GemmCooperativeMatrix;

namespace {

detail::DeviceInfo posed_device() { return detail::info_of(device()()); }

/// Null if the device, or what it passes for, has none.
const detail::CooperativeFamily* cooperative_family() {
  for (const auto& family : detail::cooperative_families) {
    if (posed_device().capabilities.has(family.needs)) return &family;
  }
  return nullptr;
}

void skip_without_room_for_models() {
  // There a model's loops would pass the limit on a work-item's steps.
  if (is_llvmpipe()) SKIP("llvmpipe ends long loops early");
}

/// The first tile of each side is whole, and the second ragged. So is the last along k.
template <class T>
void check_tile(const GemmCooperativeMatrix& tile, const char* layout, bool is_aligned,
                int splits = 1) {
  const GemmValues choice{tile, splits};
  INFO(choice.description() << ", split-K " << splits);
  const Index depth = detail::tile_depth(tile, detail::arithmetic_of<T>.input);
  Problem problem = layer_of(std::string(layout) + "N", tile.tile_m + 7, tile.tile_n + 3,
                             (2 + splits) * depth + 5);
  check(gemm_with<T>(choice),
        with_alignment(problem, is_aligned ? Alignment::all : Alignment::odd));
}

/// The turn picks the layouts, the alignments and the splits.
template <class T>
void check_autos_tiles(std::size_t turn) {
  GemmShape shape = shape_of<T>({1024, turn % 2 == 0 ? 1024 : 2048, 1024});
  shape.count = 2;
  for (const GemmCooperativeMatrix& tile : cooperative_family()->tiles(shape)) {
    check_tile<T>(tile, every_layout[turn % 4], turn % 3 > 0, turn % 5 == 1 ? 3 : 1);
    ++turn;
  }
}

/// Through `Auto`, which must take the matrix units.
void check_on_units(const Routine& routine, const Problem& problem, MockDriver& mock) {
  int main_kernels = 0;
  mock.refuses_launch = [&](const std::string& source) {
    main_kernels += contains(source, "void gemm_cooperative(") ? 1 : 0;
    return contains(source, "void gemm_direct(") || contains(source, "void gemm_reshaped(");
  };
  check(routine, problem);
  CHECK(main_kernels > 0);
  mock.refuses_launch = nullptr;
}

void check_features(MockDriver& mock) {
  for (const Alignment alignment : {Alignment::all, Alignment::odd}) {
    const Problem layer = with_alignment(layer_of("TNT", 75, 70, 99), alignment);
    const Routine gemm = extended_gemm<clgemm::half>();
    check_on_units(gemm, with_lists(batched(with_full_epilogue(layer), 3)), mock);
    check_on_units(gemm, with_packed(with_planes(layer, "AC"), "B"), mock);
    for (const bool channels_last : {false, true}) {
      const Index channels = alignment == Alignment::all ? 16 : 5;
      const Problem images = convolving({channels_last, 2, channels, {9, 8}, 70, 3, {1, 1}});
      check_on_units(convolution<clgemm::half>(),
                     with_full_epilogue(with_alignment(images, alignment)), mock);
    }
  }
  const Problem bytes = with_zero_points(layer_of("NTN", 75, 70, 199), "AB", "AB");
  check_on_units(extended_gemm<Int8ToInt32>(), bytes, mock);
  const Problem groups = in_groups(convolving({true, 2, 32, {9, 8}, 140, 3, {1, 1}}), 2);
  check_on_units(convolution<Int8ToInt32>(),
                 with_alignment(with_zero_points(groups, "B", "AB"), Alignment::all), mock);
  check_on_units(the("syrk", "half"), {75, 99}, mock);
}

bool sums_subnormal_halves() {
  const auto a = filled(64, 64, clgemm::half(0x1p-20F));
  const auto b = filled(64, 64, clgemm::half(1));
  const auto c = filled(64, 64, 0.F);
  clgemm::Gemm<HalfToFloat>{queue()}(1, a, b, 0, c);
  return holds_only(c, 0x1p-14F);
}

}  // namespace

TEST_CASE("each maker's instruction is right in its model", "[units][cooperative]") {
  skip_without_room_for_models();
  constexpr GemmCooperativeMatrix small{32, 32, 0, 2, 1};
  const auto on = [&](const char* target, auto check_one, const char* layout, bool is_aligned) {
    INFO(target);
    const ModelledGpu gpu(target);
    check_one(small, layout, is_aligned, 1);
  };
  on("gfx1100", check_tile<clgemm::half>, "NN", true);
  on("gfx1201", check_tile<Int8ToInt32>, "NT", true);
  on("gfx942", check_tile<clgemm::bfloat16>, "TT", true);
  on("dg2", check_tile<HalfToFloat>, "TN", true);
  on("bmg", check_tile<Int8ToInt32>, "NN", true);
}

TEST_CASE("Oclgrind has no complaint about any maker's instruction", "[cooperative][long][ci]") {
  PASS_UNDER_OCLGRIND("[small-tiles]");
}

TEST_CASE("child: the least tile of each instruction", "[.small-tiles]") {
  std::size_t turn = 0;
  for (const char* target : gpus_with_units) {
    INFO(target);
    const ModelledGpu gpu(target);
    check_tile<clgemm::bfloat16>({16, 16, 0, 1, 1}, every_layout[turn++ % 4], true);
  }
}

TEMPLATE_TEST_CASE("each of Auto's tiles is right in each model", "[units][cooperative][long]",
                   clgemm::half, BfloatToFloat, Int8ToInt32) {
  skip_without_room_for_models();
  const auto turn = GENERATE(range(std::size_t{0}, gpus_with_units.size()));
  INFO(gpus_with_units[turn]);
  const ModelledGpu gpu(gpus_with_units[turn]);
  check_autos_tiles<TestType>(turn);
}

TEST_CASE("batches, epilogues, convolutions and triangles are right in the models",
          "[units][cooperative][long]") {
  skip_without_room_for_models();
  const char* target = GENERATE("gfx1100", "gfx942", "bmg");
  INFO(target);
  ModelledGpu gpu(target);
  check_features(gpu);
}

TEST_CASE("AMD's and Intel's matrix units are right", "[units][cooperative]") {
  if (cooperative_family() == nullptr) SKIP("it needs AMD's or Intel's matrix units");
  for (std::size_t turn = 0; turn < 4; ++turn) {
    check_autos_tiles<clgemm::half>(turn);
    check_autos_tiles<BfloatToFloat>(turn);
    check_autos_tiles<Int8ToInt32>(turn);
  }
  CHECK(sums_subnormal_halves());
}

TEST_CASE("Auto does without an instruction that is missing, wrong, or flushes subnormal halves",
          "[units][cooperative]") {
  skip_without_room_for_models();
  // A change to the model, or none at all, which leaves the compiler without the builtin.
  using Change = std::pair<std::string, std::string>;
  const auto [right, wrong] = GENERATE(
      Change{"", ""}, Change{"16 * i % 32 + j, i / 2", "i / 8 * 16 + j, i % 8"},
      Change{"LOAD_F16(from, i) vload_half(i, from)",
             "LOAD_F16(from, i) (fabs(vload_half(i, from)) < 0x1p-14f ? 0 : vload_half(i, from))"});
  if (right.empty() && facts().vendor == detail::Vendor::amd)
    SKIP("its compiler may have the builtin");
  ModelledGpu gpu("gfx1100");
  int tries = 0;
  gpu.on_source = [&, add_models = gpu.on_source, from = right, to = wrong](std::string& source) {
    if (!contains(source, "void gemm_cooperative(")) return;
    ++tries;
    if (from.empty()) return;
    add_models(source);
    source.replace(source.find(from), from.size(), to);
  };
  CHECK(sums_subnormal_halves());
  CHECK(sums_subnormal_halves());
  CHECK(tries == 1);
}

TEST_CASE("AMD's targets are known by their names", "[units][cooperative]") {
  using detail::Capability;
  const auto has = [](const char* name, Capability x) {
    return detail::amd_capabilities(name).has(x);
  };
  CHECK(has("gfx1151", Capability::wmma_gfx11));
  CHECK(has("gfx1200", Capability::wmma_gfx12));
  CHECK(!has("gfx1200", Capability::wmma_gfx11));
  CHECK(has("gfx90a:sramecc+:xnack-", Capability::mfma_gfx90a));
  CHECK(has("gfx950", Capability::mfma_gfx942));
  CHECK(has("gfx1030", Capability::dot_product));
  for (const char* name :
       {"gfx900", "gfx90c", "gfx1010:xnack-", "AMD Radeon RX 7900 XTX (radeonsi)"})
    CHECK(detail::amd_capabilities(name).empty());
}

TEMPLATE_TEST_CASE(
    "Auto's choices for AMD's and Intel's matrix units are legal, and two fit a core",
    "[units][cooperative]", clgemm::half, BfloatToFloat, Int8ToInt32) {
  Random random(1);
  for (const auto& family : detail::cooperative_families) {
    INFO(family.name);
    const bool is_intel = std::string(family.name) == "dpas";
    detail::DeviceInfo gpu = made_up_devices().at(is_intel ? "Intel" : "AMD");
    gpu.capabilities = family.needs;
    const bool flushes =
        std::is_same_v<TestType, clgemm::half> && family.needs.has(detail::Capability::mfma_gfx90a);
    const GemmConfig chosen = auto_config(gpu, shape_of<TestType>({4096, 4095, 4097}));
    CHECK((chosen.family == &family) == !flushes);
    CHECK((flushes || chosen.tile.n == 128));
    CHECK(auto_config(gpu, shape_of<float>({4096, 4096, 4096})).family->needs.empty());
    for (int round = 0; round < 100; ++round) {
      const auto size = [&] { return random.between(1, 1 << random.between(0, 14)); };
      const GemmShape shape = shape_of<TestType>({size(), size(), size()});
      const GemmConfig config = auto_config(gpu, shape);
      REQUIRE(broken_rule(config.values, shape.arithmetic()) == "none");
      if (config.family == &family) REQUIRE(config.tile.local_bytes <= (is_intel ? 64 : 32) << 10);
    }
  }
}

TEST_CASE("a device without AMD's or Intel's matrix units refuses their struct",
          "[units][cooperative]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  CHECK(contains(device_error_of(rows::gemm<clgemm::half, GemmCooperativeMatrix>(), square(16)),
                 "these parameters need the matrix units of an AMD or Intel GPU, under its maker's "
                 "driver, which this device lacks"));
}

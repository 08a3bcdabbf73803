// What the reshaped kernel has for mobile GPUs: narrow packed operands, dot products and images.

#include "../support/networks.hpp"
#include "../support/white_box.hpp"

using namespace test;

namespace {

using clgemm::params::GemmAdreno;
using clgemm::params::GemmMali;

/// While one exists, `Auto` chooses as for that GPU.
struct AsMobile {
  MockDriver mock;
  std::atomic<int> images{0};  // that were asked for
  bool refuses_images = false;
  bool has_built_image_kernel = false;

  explicit AsMobile(const char* name = "Adreno") {
    mock.disguise_as(made_up_devices().at(name));
    mock.on_call = [this](const std::string& function) {
      if (function != "clCreateImage") return CL_SUCCESS;
      ++images;
      return refuses_images ? CL_INVALID_IMAGE_SIZE : CL_SUCCESS;
    };
    mock.on_source = [this](const std::string& source) {
      has_built_image_kernel |= contains(source, "#define IMAGE_B 1\n");
    };
  }
};

bool runs_adreno_with_images() {
  return facts().capabilities.has(detail::Capability::images) && facts().max_group_size >= 128;
}

detail::DeviceInfo adreno_with_images() {
  detail::DeviceInfo device = made_up_devices().at("Adreno");
  device.capabilities = device.capabilities | detail::Capability::images;
  device.max_image_pixels = Index{1} << 27;
  return device;
}

/// Both operands are packed, and k is too short to be split.
const Problem packs_both = layer_of("NNN", 77, 69, 43);

}  // namespace

TEMPLATE_TEST_CASE("mobile GPUs pack operands at their own size", "[mobile]", float, clgemm::half,
                   clgemm::bfloat16, Int8ToInt32) {
  const GemmShape shape = shape_of<TestType>(square(1024));
  for (const char* name : {"Mali", "Adreno"}) {
    CHECK(auto_passes(made_up_devices().at(name), shape, detail::largest_index).scratch().end ==
          shape.a.bytes() + shape.b.bytes());
  }
}

TEMPLATE_TEST_CASE("Adreno plans an image wherever one is allowed", "[mobile]", ALL_PRECISIONS,
                   Int8ToInt32) {
  detail::DeviceInfo device = adreno_with_images();
  const auto passes = [&](const Problem& problem) {
    return auto_passes(device, shape_of<TestType>(problem), detail::largest_index);
  };
  CHECK(passes(square(512)).reads_image);
  CHECK(passes({32, 32, 100000}).splits() > 1);
  CHECK(!passes({32, 32, 100000}).reads_image);

  device.max_image_pixels = passes(square(512)).scratch().end / detail::pixel_bytes;
  CHECK(passes(square(512)).reads_image);
  --device.max_image_pixels;
  CHECK(!passes(square(512)).reads_image);

  device = adreno_with_images();
  device.capabilities = {};
  CHECK(!passes(square(512)).reads_image);
}

TEST_CASE("only int8 takes dot products, and only where the device has them", "[mobile]") {
  detail::DeviceInfo device = made_up_devices().at("Mali");
  const auto takes_them = [&](const GemmShape& shape) {
    const detail::Passes passes = auto_passes(device, shape, detail::largest_index);
    return main_recipe(passes.config, device, passes.main_loop(), nullptr).needs_later_language();
  };
  device.capabilities = detail::Capability::dot_product;
  CHECK(takes_them(shape_of<Int8ToInt32>(square(512))));
  CHECK(!takes_them(shape_of<clgemm::half>(square(512))));
  device.capabilities = {};
  CHECK(!takes_them(shape_of<Int8ToInt32>(square(512))));
}

TEST_CASE("Adreno reads half through one image for many calls", "[mobile]") {
  if (!runs_adreno_with_images()) SKIP("it needs images, and work-groups of 128");
  const AsMobile adreno;
  const Routine gemm = the("gemm", "half");
  check(gemm, packs_both);
  CHECK(adreno.has_built_image_kernel);
  const int images = adreno.images;
  check(gemm, layer_of("NNN", 17, 130, 1));
  check(gemm, holding(scaled_by(packs_both, 1, 0), {{'A', {1024}}, {'B', {0x1p-24}}}));
  Problem poisoned = packs_both;
  poisoned.planted = {{'B', 2, 3, std::nan("")}, {'B', 5, 68, inf}};
  check(gemm, poisoned);
  CHECK(adreno.images == images);

  const int launches = adreno.mock.launches;
  check(gemm, with_scratch(layer_of("NNN", 531, 299, 43), 60'000));
  CHECK(adreno.mock.launches > launches + 3);
  CHECK(adreno.images == images + 1);
}

TEST_CASE("a call does without an image that the driver refuses", "[mobile]") {
  if (!runs_adreno_with_images()) SKIP("it needs images, and work-groups of 128");
  AsMobile adreno;
  adreno.refuses_images = true;
  check(the("gemm", "half"), packs_both);
  check(gemm_with<clgemm::half>({GemmAdreno<clgemm::half>()}), packs_both);
  CHECK(adreno.images == 1);
}

TEST_CASE("scratch in a sub-buffer gets no image", "[mobile][long]") {
  const AsMobile adreno;
  TestCall test(the("gemm", "half"), with_scratch(packs_both, 1 << 17));
  const cl_buffer_region region{1 << 16, 1 << 16};
  test.call.scratch = test.call.scratch->createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  CHECK(test.run());
  CHECK(adreno.images == 0);
}

TIERED_TEST_CASE("int8 is exact in fours", "[mobile]") {
  GemmReshaped along_p = GemmMali<clgemm::half>();
  along_p.block_k = 8;
  along_p.dot_product = along_p.image_a = true;
  GemmReshaped unpacked = GemmMali<Int8ToInt32>();
  unpacked.reshape_a = unpacked.reshape_b = false;
  GemmReshaped small = GemmAdreno<Int8ToInt32>();
  small.block_n = 4;
  small.group_m = small.group_n = 2;
  std::vector<GemmValues> choices = {{small}};
  if (tier.is_long) choices = {{GemmMali<Int8ToInt32>()}, {along_p}, {along_p, 3}, {unpacked}};
  for (const GemmValues& choice : choices) {
    if (!choice.fits(facts(), detail::arithmetic_of<Int8ToInt32>)) SKIP("the group is too large");
    INFO(choice.description());
    const Routine gemm = gemm_with<Int8ToInt32>(choice);
    const Problem problem = layer_of("TNN", 77, 69, 43);
    check_each(gemm, {problem, layer_of("TNN", 1, 2, 3), layer_of("TNN", 3, 9, 16),
                      holding(problem, {{'A', {-128, 127, -128}}, {'B', {-128, -1, 127, 1}}})});
  }
}

TEST_CASE("Auto is exact as if on a mobile GPU in every layout", "[mobile][long]") {
  const AsMobile adreno;
  for (const Routine& gemm :
       {the("gemm"), the("gemm", "half"), rows::gemm<Int8ToInt32, clgemm::params::Auto>()}) {
    for (const char* layout : every_layout) check(gemm, layer_of(layout, 77, 69, 43));
    check(gemm, layer_of("TN", 133, 5, 70));
    check(gemm, layer_of("NT", 5, 133, 70));
    check(gemm, layer_of("NNT", 21, 19, 1100));
  }
  for (const Routine& gemm : named("gemm", "bfloat16 complex-float")) check(gemm, packs_both);
}

TEST_CASE("narrow packed operands serve batches, epilogues and convolutions", "[mobile][long]") {
  const AsMobile adreno;
  const Routine halves = extended_gemm<clgemm::half>();
  const Routine int8 = extended_gemm<Int8ToInt32>();
  check(halves, with_full_epilogue(with_lists(batched(packs_both, 3))));
  check(int8, with_epilogue(batched(packs_both, 3), {Along::both, Activation::relu}));
  for (const Routine& gemm : {halves, int8}) {
    for (const char* operands : {"A", "AB"}) check(gemm, with_packed(packs_both, operands));
    check(gemm, with_packed(packs_both, "A", PackedLayout{4, 1, 8, true, false}));
  }
  for (const bool channels_last : {false, true}) {
    const Problem problem = convolving({channels_last, 2, 5, 9, 21, 3});
    check(convolution<clgemm::half>(), problem);
    check(convolution<Int8ToInt32>(), problem);
  }
}

TEST_CASE("narrow packed operands serve the rest of level 3", "[mobile][long]") {
  const AsMobile adreno;
  for (const Routine& routine : named("symm syrk trsm", "half")) {
    for (const int orientation : {0, int{upper}})
      check(routine, oriented(square(150), orientation));
  }
}

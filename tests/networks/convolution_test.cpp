#include "../support/networks.hpp"

using namespace test;

namespace {

constexpr bool nchw = false;
constexpr bool nhwc = true;

/// 3 images of 9 x 7 under 13 filters of 3 x 3.
Problem small_images(bool channels_last, Index channels) {
  return with_alignment(convolving({channels_last, 3, channels, {9, 7}, 13, 3, {1, 1}}),
                        channels % 16 == 0 ? Alignment::all : Alignment::odd);
}

}  // namespace

TEST_CASE("a convolution of known numbers is right", "[networks][convolution][long]") {
  if (!supports<double>()) SKIP("the device has no double precision");
  using Numbers = std::vector<double>;
  const auto input = clgemm::nchw<double>(upload(Numbers{1, 2, 3, 4, 5, 6}), 1, 1, 2, 3);
  const auto filter = clgemm::nchw<double>(upload(Numbers{1, 10, 100, 1000}), 1, 1, 2, 2);
  const auto output = clgemm::nchw<double>(upload(Numbers(2)), 1, 1, 1, 2);
  const clgemm::Convolution<double, GemmMinimal> convolve(queue());
  clgemm::Sliding sliding;
  convolve(1, input, filter, sliding, 0, output);
  CHECK(download<double>(output.buffer()) == Numbers{5421, 6532});
  sliding.flipped = true;
  convolve(1, input, filter, sliding, 0, output);
  CHECK(download<double>(output.buffer()) == Numbers{1245, 2356});
}

TEST_CASE("the output's size follows the formula", "[networks][convolution]") {
  const HeightWidth size = clgemm::Sliding{{2, 3}, {1, 0}, {2, 1}}.output_size({56, 17}, {3, 5});
  CHECK(size.height == 27);
  CHECK(size.width == 5);
}

TIERED_TEST_CASE("convolutions are right in the reshaped kernel", "[networks][convolution]") {
  const Routine routine = tier.pick(convolution<float>(), convolution<float, GemmMobile>());
  for (const bool order : {nchw, nhwc}) {
    check_each(routine, slidings_of(small_images(order, 5)));
    check_each(routine, slidings_of(small_images(order, 16)));
  }
  check_each(routine, without_products(small_images(nchw, 5)));
}

TIERED_TEST_CASE("convolutions are right in the direct kernel", "[networks][convolution]") {
  for (const Problem& layer :
       tier.pick<Problems>({small_images(nhwc, 5)},
                           {small_images(nchw, 5), small_images(nhwc, 5), small_images(nhwc, 16)}))
    check_each(convolution<float, SlicedDirect>(), slidings_of(layer));
}

TEST_CASE_METHOD(AsGpu, "convolutions are right as if on a GPU", "[networks][convolution][long]") {
  const Routine routine = convolution<float>();

  // Few results of many terms each, so that k is split.
  const TestCall deep(routine,
                      with_full_epilogue(convolving({nchw, 2, 2000, {4, 3}, 9, 3, {1, 1}})));
  CHECK(routine.scratch_bytes(deep.call) > 0);
  CHECK(deep.run());
}

TEST_CASE("nchw filters of any size are right as if on NVIDIA's GPU",
          "[networks][convolution][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("Turing"));
  refuse_kernels(mock, {"gemm_reshaped"});
  const Routine routine = convolution<float>();
  check_each(routine, slidings_of(small_images(nchw, 5)));
  // The masks of a window's padding have room for 15 rows and columns.
  for (const Index side : {15, 16})
    check(routine, convolving({nchw, 2, 2, {9, 7}, 13, side, {2, 8}}));
  check(routine, convolving({nchw, 2, 2, {9, 7}, 13, 3, {1, 1 << 28, 1 << 28}}));
}

TEST_CASE("convolutions with few filters are right as if on Intel's GPU",
          "[networks][convolution][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("Intel"));
  for (const bool channels_last : {nchw, nhwc}) {
    for (const Index filters : {3, 7, 13})
      check(convolution<float>(), convolving({channels_last, 32, 501, {7, 7}, filters, 3, {1, 1}}));
  }
}

TEST_CASE("a convolution's epilogue sees filters as rows",
          "[networks][convolution][epilogue][long]") {
  check(convolution<clgemm::half, GemmMinimal>(), with_full_epilogue(small_images(nhwc, 5)));

  EpilogueSpec epilogue{Along::rows, Activation::relu};
  epilogue.scale = Along::rows;
  Problem quantised = with_epilogue(small_images(nchw, 5), epilogue);
  quantised.beta = 0;
  check(convolution<Int8ToInt32, GemmMinimal, std::int8_t>(), quantised);
}

TEST_CASE("a convolution of no images or filters writes nothing", "[networks][convolution]") {
  check(convolution<float>(), convolving({nchw, 0, 5, {9, 7}, 13, 3}));
  check(convolution<float>(), convolving({nhwc, 3, 5, {9, 7}, 0, 3}));
}

TEST_CASE("a convolution of no channels scales its output by beta", "[networks][convolution]") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto output = filled(4, 1, nan);
  const auto convolve = [&](float beta) {
    clgemm::Convolution<float>{queue()}(nan, clgemm::nchw<float>(cl::Buffer(), 1, 0, 4, 4),
                                        clgemm::nchw<float>(cl::Buffer(), 1, 0, 3, 3), {}, beta,
                                        clgemm::nchw<float>(output.buffer(), 1, 1, 2, 2));
  };
  convolve(0);
  CHECK(holds_only(output, 0.F));
  clgemm::Fill<float>{queue()}(3, output.col(0));
  convolve(2);
  CHECK(holds_only(output, 6.F));
}

TEST_CASE("a convolution needs no room for its patches", "[networks][convolution][scratch][long]") {
  const Problem layer = convolving({GENERATE(nchw, nhwc), 3, 21, {31, 33}, 13, 5, {1, 2}});
  constexpr std::size_t patch_bytes = sizeof(float) * 21 * 5 * 5 * 3 * 31 * 33;
  check(convolution<float>(), with_scratch_share(layer, 0));
  TestCall in_passes(convolution<float, GemmMobile>(), layer);
  in_passes.call.scratch = dirty_scratch(patch_bytes / 20);
  CHECK(in_passes.run());
}

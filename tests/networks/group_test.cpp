// Convolutions in groups, depthwise ones, packed filters and ranges of channels.

#include "../support/networks.hpp"
#include "../support/process.hpp"

using namespace test;
using clgemm::half;

namespace {

/// 2 images of 9 x 7 under filters of 3 x 3. The channels and filters are those of each group.
Problem grouped(bool channels_last, Index groups, Index channels, Index filters) {
  const Problem layer =
      convolving({channels_last, 2, groups * channels, {9, 7}, groups * filters, 3, {1, 1}});
  return with_alignment(in_groups(layer, groups),
                        channels % 16 == 0 ? Alignment::all : Alignment::odd);
}

/// Every buffer ends with its images.
Problem depthwise(bool channels_last, Index channels, HeightWidth image, Index multiplier = 1) {
  Problem layer = with_alignment(grouped(channels_last, channels, 1, multiplier), Alignment::all);
  layer.convolution.image = image;
  layer.b.offset = 0;
  return layer;
}

Problem with_filters_packed(const Problem& layer) { return with_packed(layer, "A"); }

}  // namespace

TEST_CASE("groups of known numbers are right", "[networks][convolution][groups]") {
  using Numbers = std::vector<float>;
  const auto input = clgemm::nchw<float>(upload(Numbers{1, 2, 3, 4}), 1, 2, 1, 2);
  const auto filters =
      clgemm::nchw<float>(upload(Numbers{1, 10, 2, 20, 100, 1000, 0, 1}), 4, 1, 1, 2);
  const auto output = clgemm::nchw<float>(upload(Numbers(8)), 1, 4, 1, 2);
  clgemm::Sliding sliding;
  sliding.groups = 2;
  sliding.extra_padding = {0, 1};
  clgemm::Convolution<float>{queue()}(1, input, filters, sliding, 0, output);
  CHECK(download<float>(output.buffer()) == Numbers{21, 2, 42, 4, 4300, 400, 4, 0});
}

TIERED_TEST_CASE("convolutions in groups are right", "[networks][convolution][groups]") {
  const auto routines = tier.pick<Routines>(
      {convolution<float>()},
      {convolution<half>(), convolution<float, GemmMobile>(), convolution<float, SlicedDirect>()});
  for (const Routine& routine : routines) {
    for (const bool channels_last : {false, true}) {
      const Problem layer = with_full_epilogue(grouped(channels_last, 3, 2, 5));
      check_each(routine, slidings_of(layer));
      check(routine, with_filters_packed(in_channel_ranges(layer, 3)));
      if (!tier.is_long) continue;
      check_each(routine, without_products(layer));
      check(convolution<float>(), with_scratch_share(layer, 0));
      check(routine, with_full_epilogue(grouped(channels_last, 2, 16, 16)));
      check(routine, with_filters_packed(with_full_epilogue(grouped(channels_last, 6, 1, 2))));
    }
  }
}

TEST_CASE_METHOD(AsGpu, "a group's epilogue follows a split of k, and passes",
                 "[networks][convolution][groups][long]") {
  const Routine routine = convolution<float>();
  for (const bool channels_last : {false, true}) {
    Problem layer = with_full_epilogue(grouped(channels_last, 3, 800, 4));
    layer.convolution.image = {4, 3};
    const TestCall deep(routine, layer);
    CHECK(routine.scratch_bytes(deep.call) > 0);
    CHECK(deep.run());
    check(routine, with_scratch_share(layer, 0.4));
  }
}

TIERED_TEST_CASE("depthwise convolutions are right", "[networks][convolution][depthwise]") {
  const Routine routine = convolution<float>();
  for (const bool channels_last : {false, true}) {
    // Long enough for several blocks, and with a last vector that is not whole.
    const Problem layer = depthwise(channels_last, 19, {35, 37});
    check(routine, with_filters_packed(in_channel_ranges(layer, 2)));
    check(routine, depthwise(channels_last, 3, 1));
    if (!tier.is_long) continue;
    check_each(routine, slidings_of(depthwise(channels_last, 19, {9, 7})));
    check_each(routine, slidings_of(depthwise(channels_last, 4, {12, 16}, 3)));
    check_each(routine, slidings_of(depthwise(channels_last, 8, {15, 16})));
    check_each(routine, without_products(layer));
    check(routine, depthwise(channels_last, 300, 3));
  }
}

TEST_CASE("depthwise convolutions are right as if on a GPU",
          "[networks][convolution][depthwise][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at(GENERATE("AMD", "groups of 8")));
  refuse_kernels(mock, {"gemm_direct", "gemm_reshaped"});
  const bool channels_last = GENERATE(false, true);
  check_each(convolution<float>(), slidings_of(depthwise(channels_last, 40, {9, 8})));
  check(convolution<float>(), in_channel_ranges(depthwise(channels_last, 8, {9, 8}), 1));
  check(convolution<half>(), with_full_epilogue(depthwise(channels_last, 64, {5, 12}), -2));
  check(convolution<half>(), with_full_epilogue(depthwise(channels_last, 5, {5, 7}, 2)));
}

TEST_CASE("depthwise convolutions take epilogues in every precision",
          "[networks][convolution][depthwise][long]") {
  const Routine routine = GENERATE(convolution<float>(), convolution<double>(), convolution<half>(),
                                   convolution<clgemm::bfloat16>(), convolution<HalfToFloat>());
  if (!routine.is_supported()) SKIP("the device has no double precision");
  MockDriver mock;
  refuse_kernels(mock, {"gemm_direct", "gemm_reshaped"});
  for (const bool channels_last : {false, true}) {
    Problem layer = with_full_epilogue(depthwise(channels_last, 20, {6, 20}));
    check(routine, in_channel_ranges(layer, 4));
    layer.integers = false;
    layer.epilogue.reset();
    check(routine, layer);
  }
}

TEST_CASE("a depthwise convolution keeps an infinity within its windows",
          "[networks][convolution][depthwise]") {
  const bool channels_last = GENERATE(false, true);
  std::vector<float> numbers(std::size_t{2} * 5 * 5, 1);
  // The first channel's last pixel, which in nchw lies beside the second channel's padding.
  numbers[channels_last ? 48 : 24] = std::numeric_limits<float>::infinity();
  const auto images = [&](const std::vector<float>& x, Index count, Index channels, Index side) {
    return channels_last ? clgemm::nhwc<float>(upload(x), count, side, side, channels)
                         : clgemm::nchw<float>(upload(x), count, channels, side, side);
  };
  const auto output = images(numbers, 1, 2, 5);
  clgemm::Convolution<float>{queue()}(1, images(numbers, 1, 2, 5),
                                      images(std::vector<float>(18, 1), 2, 1, 3),
                                      {1, 1, 1, false, 2}, 0, output);
  const auto found = download<float>(output.buffer());
  CHECK(std::count(found.begin(), found.end(), inf) == 4);
  CHECK(std::none_of(found.begin(), found.end(), [](float x) { return std::isnan(x); }));
}

TEST_CASE("child: depthwise images that fill their buffers", "[.depthwise-at-the-ends]") {
  for (const char* device : {"512-bit CPU", "AMD"}) {
    MockDriver mock;
    mock.disguise_as(made_up_devices().at(device));
    for (const bool channels_last : {false, true}) {
      Problem layer = depthwise(channels_last, 5, {5, 6});
      check(convolution<float>(), layer);
      layer.convolution.sliding.stride = 2;
      check(convolution<float>(), layer);
      layer.convolution.sliding = {1, 3, 2, false, 5};
      check(convolution<float>(), layer);
    }
  }
}

TEST_CASE("Oclgrind sees no read beyond depthwise images",
          "[networks][depthwise][portability][long]") {
  PASS_UNDER_OCLGRIND("[depthwise-at-the-ends]");
}

TIERED_TEST_CASE("filters can be packed", "[networks][convolution][packing]") {
  const auto routines = tier.pick<Routines>(
      {convolution<float>()},
      {convolution<half>(), convolution<float, GemmMobile>(), convolution<half, GemmMinimal>()});
  for (const Routine& routine : routines) {
    for (const bool channels_last : {false, true}) {
      const Problem layer = with_filters_packed(grouped(channels_last, 1, 5, 13));
      check(routine, layer);
      if (!tier.is_long) continue;
      check_each(routine, without_products(layer));
      check(convolution<float>(), with_scratch_share(layer, 0));
      check_waits_for_its_events(routine, layer, queue());
    }
  }
}

TEST_CASE("pointwise convolutions are right", "[networks][convolution][groups][long]") {
  MockDriver mock;
  if (const std::string device = GENERATE("", "Mali", "AMD"); !device.empty())
    mock.disguise_as(made_up_devices().at(device));
  for (const bool channels_last : {false, true}) {
    Problem layer = in_channel_ranges(with_full_epilogue(grouped(channels_last, 2, 21, 19)), 3);
    layer.convolution.filter = 1;
    layer.convolution.sliding.padding = 0;
    layer.convolution.images = channels_last ? 3 : 1;
    check_each(convolution<float>(), {layer, with_filters_packed(in_groups(layer, 1))});
  }
}

TEST_CASE("filters can be packed as if on a phone", "[networks][convolution][packing][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at(GENERATE("Mali", "Adreno")));
  for (const bool channels_last : {false, true}) {
    check(convolution<half>(), with_filters_packed(grouped(channels_last, 1, 5, 21)));
    check(convolution<half>(), with_filters_packed(grouped(channels_last, 3, 4, 9)));
    check(convolution<half>(), with_filters_packed(depthwise(channels_last, 8, 8)));
  }
}

TEST_CASE("a convolution can write beside its input, in one tensor",
          "[networks][convolution][channel-range]") {
  using Numbers = std::vector<float>;
  // Two images of two pixels. Channels 1 and 2 become ten times and minus channel 0.
  const bool channels_last = GENERATE(false, true);
  const Numbers before = channels_last ? Numbers{1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0}
                                       : Numbers{1, 2, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0};
  const Numbers after = channels_last ? Numbers{1, 10, -1, 2, 20, -2, 3, 30, -3, 4, 40, -4}
                                      : Numbers{1, 2, 10, 20, -1, -2, 3, 4, 30, 40, -3, -4};
  const auto images = [&](const Numbers& x, Index channels, Index width) {
    return channels_last ? clgemm::nhwc<float>(upload(x), 2, 1, width, channels)
                         : clgemm::nchw<float>(upload(x), 2, channels, 1, width);
  };
  const auto tensor = images(before, 3, 2);
  const auto filters = images({10, -1}, 1, 1);
  const clgemm::Convolution<float> convolve(queue());
  convolve(1, tensor.channel_range(0, 1), filters, {}, 0, tensor.channel_range(1, 2));
  CHECK(download<float>(tensor.buffer()) == after);

  CHECK(contains(argument_error_of([&] {
                   convolve(1, tensor.channel_range(1, 1), filters, {}, 0,
                            tensor.channel_range(1, 2));
                 }),
                 "the output overlaps the input"));
  CHECK(contains(argument_error_of([&] { (void)tensor.channel_range(1, 2).channel_range(1, 2); }),
                 "channel_range: 2 channels from channel 1 do not fit the images"));
  CHECK(contains(argument_error_of([&] { (void)tensor.channel_range(-1, 1); }), "do not fit"));
}

TEST_CASE("groups and filters that do not fit are refused",
          "[networks][convolution][groups][bad-input]") {
  const BadCall call(convolution<float>(), grouped(false, 3, 2, 5));
  const auto with_groups = [](Index groups) {
    return [groups](Call& x) { x.convolution.sliding.groups = groups; };
  };
  call.check_refused("there are 0 groups, but there must be at least 1", with_groups(0));
  call.check_refused("the input has 6 channels, which do not divide into 5 groups", with_groups(5));
  call.check_refused("there are 15 filters, which do not divide into 2 groups", with_groups(2));
  call.check_refused("the filters have 2 channels but the input has 6", with_groups(1));
  call.check_refused("the filters have 1 channels but the input has 2 in each of 3 groups",
                     [](Call& x) { x.a.rows = 1; });
  call.check_refused("the extra padding is -1 x 0, but each must be 0 to", [](Call& x) {
    x.convolution.sliding.extra_padding = {-1, 0};
  });
  call.check_refused("the filters cannot be a range of channels",
                     [](Call& x) { x.a.rows = x.a.channels_after = 1; });
  call.check_refused("the input needs", [](Call& x) { x.b.channels_after = 1; });
}

TEST_CASE("filters that were packed for other groups or parameters are refused",
          "[networks][convolution][packing][bad-input]") {
  const auto images = [](Index count, Index channels) {
    return clgemm::nhwc<float>(upload(std::vector<float>(64)), count, 1, 1, channels);
  };
  const clgemm::Convolution<float, GemmMinimal> convolve(queue());
  const auto packed = convolve.pack(images(4, 2), {1, 0, 1, false, 2});
  CHECK(packed.groups() == 2);
  CHECK(contains(argument_error_of([&] { convolve(1, images(1, 2), packed, {}, 0, images(1, 4)); }),
                 "the filters were packed for 2 groups, but the sliding has 1"));
  CHECK(contains(argument_error_of([&] {
                   clgemm::Convolution<float, GemmMobile>{queue()}(
                       1, images(1, 4), packed, {1, 0, 1, false, 2}, 0, images(1, 4));
                 }),
                 "but these parameters take"));
  CHECK(contains(argument_error_of([&] {
                   (void)convolve.pack(images(4, 2), {1, 0, 1, false, 3});
                 }),
                 "there are 4 filters, which do not divide into 3 groups"));
}

// uint8, and the zero points of quantized networks. tests/onnx compares them with ONNX Runtime.

#include "../support/networks.hpp"
#include "../support/units.hpp"

using namespace test;
using std::uint8_t;

namespace {

using MaliBytes = clgemm::params::GemmMali<Int8ToInt32>;

/// Which inputs are unsigned, and which have zero points. The first is the usual.
constexpr std::array<std::pair<const char*, const char*>, 4> byte_kinds = {
    {{"B", "B"}, {"AB", "AB"}, {"", "AB"}, {"A", ""}}};

/// The product's results fit the output's 8 bits only in part.
Problem requantized(Problem problem, Index zero_point) {
  EpilogueSpec epilogue{Along::rows};
  epilogue.expression = {"value / 256.0f", [](double value, Index, Index) { return value / 256; }};
  epilogue.output_zero_point = zero_point;
  return with_epilogue(scaled_by(std::move(problem), 1, 0), epilogue);
}

Problem byte_images(bool channels_last, Index channels, Index groups = 1) {
  const Problem layer =
      convolving({channels_last, 2, channels * groups, {9, 8}, 4 * groups, 3, {1, 1}});
  return with_alignment(in_groups(layer, groups),
                        channels % 16 == 0 ? Alignment::all : Alignment::odd);
}

void check_products(const Routine& routine) {
  for (const auto& [unsigned_inputs, centered] : byte_kinds)
    check_each(routine, sizes_of(with_zero_points(ragged, unsigned_inputs, centered)));
  Problem by_vectors = with_zero_points(layer_of("TNT", 37, 19, 300), "B", "");
  by_vectors.epilogue.emplace().zero_point_vectors = Along::both;
  check(routine, by_vectors);
}

void check_convolutions(const Routine& routine) {
  for (const bool channels_last : {false, true}) {
    check_each(routine, slidings_of(with_zero_points(byte_images(channels_last, 16), "AB", "AB")));
    check(routine, with_zero_points(byte_images(channels_last, 5), "B", "B"));
    check(routine, with_zero_points(byte_images(channels_last, 3, 2), "", "AB"));
  }
}

/// A GPU with tiles in local memory, which multiplies int8 four at a time.
struct AsGpuWithDotProducts {
  MockDriver mock;

  explicit AsGpuWithDotProducts(int compute_units = 60) {
    auto device = made_up_devices().at("AMD");
    device.compute_units = compute_units;
    device.capabilities = clgemm::detail::Capability::dot_product;
    mock.disguise_as(device);
  }
};

}  // namespace

TEST_CASE("zero points of known numbers are right", "[networks][int8][zero-point]") {
  // The padding counts as the zero point. The scaled sums are 2.5, -1.5, -95 and 0. Ties go to
  // even.
  const auto input =
      clgemm::nchw<uint8_t>(upload(std::vector<uint8_t>{205, 202, 195, 10}), 1, 1, 1, 4);
  const auto filter = clgemm::nchw<uint8_t>(upload(std::vector<uint8_t>{130, 130}), 1, 1, 1, 2);
  const auto output = clgemm::nchw<uint8_t>(upload(std::vector<uint8_t>(4)), 1, 1, 1, 4);
  const auto epilogue =
      clgemm::Epilogue<Int8ToInt32>()
          .zero_point_by_row(128)
          .zero_point_by_col(200)
          .scale_by_row(clgemm::Vector<float>(upload(std::vector<float>{0.25}), 1))
          .output_zero_point(3);
  clgemm::Convolution<Int8ToInt32>{queue()}(1, input, filter, {{1, 2}, {0, 1}, 1, false, 1, {0, 2}},
                                            0, output, epilogue);
  CHECK(download<uint8_t>(output.buffer()) == std::vector<uint8_t>{5, 1, 0, 3});
}

TEST_CASE("products take uint8 and zero points", "[networks][int8][zero-point]") {
  check(extended_gemm<Int8ToInt32, Auto, uint8_t>(),
        with_zero_points(requantized(ragged, 131), "AB", "AB"));
}

TEST_CASE("zero points are right in every portable kernel", "[networks][int8][zero-point][long]") {
  const Routine routine =
      GENERATE(extended_gemm<Int8ToInt32>(), extended_gemm<Int8ToInt32, MaliBytes>(),
               extended_gemm<Int8ToInt32, GemmMinimal>());
  check_products(routine);
  const Problem layer = with_zero_points(ragged, "AB", "AB");
  check_each(routine, without_products(layer));
  check(routine, with_lists(batched(layer, 3)));
}

TEST_CASE("zero points are right beside packed operands, and in passes",
          "[networks][int8][zero-point][long]") {
  const Problem layer = with_zero_points(layer_of("NTN", 300, 270, 290), "AB", "AB");
  for (const Routine& routine :
       {extended_gemm<Int8ToInt32>(), extended_gemm<Int8ToInt32, MaliBytes>()}) {
    check(routine, with_packed(layer, "A"));
    check(routine, with_scratch_share(layer, 0.6));
  }
}

TEST_CASE("zero points are right as if on a GPU", "[networks][int8][zero-point][long]") {
  const auto check_all = [](MockDriver& mock) {
    refuse_kernels(mock, {"gemm_reshaped"});
    check_products(extended_gemm<Int8ToInt32>());
    check(extended_gemm<Int8ToInt32>(), with_zero_points(layer_of("TNN", 9, 7, 9001), "AB", "AB"));
    check_convolutions(convolution<Int8ToInt32>());
  };
  if (GENERATE(false, true)) {
    AsGpuWithDotProducts gpu;
    check_all(gpu.mock);
  } else {
    AsGpu gpu;
    check_all(gpu.mock);
  }
}

TEST_CASE("padding counts as the input's zero point",
          "[networks][int8][zero-point][convolution][long]") {
  check_convolutions(GENERATE(convolution<Int8ToInt32>(), convolution<Int8ToInt32, MaliBytes>(),
                              convolution<Int8ToInt32, SlicedDirect>()));
}

TEST_CASE("depthwise convolutions take zero points",
          "[networks][int8][zero-point][depthwise][long]") {
  MockDriver mock;
  if (GENERATE(false, true)) mock.disguise_as(made_up_devices().at("Mali"));
  refuse_kernels(mock, {"gemm_direct", "gemm_reshaped"});
  for (const bool channels_last : {false, true}) {
    Problem layer = with_alignment(byte_images(channels_last, 1, 20), Alignment::all);
    layer.convolution.filters = 20;
    check(convolution<Int8ToInt32, Auto, uint8_t>(),
          with_zero_points(requantized(layer, 77), "AB", "AB"));
    check(convolution<Int8ToInt32, Auto, clgemm::half>(),
          with_epilogue(scaled_by(layer, 1, 0), {Along::rows}));
    layer.convolution.sliding.dilation = 2;
    check(convolution<Int8ToInt32>(), with_packed(with_zero_points(layer, "B", "B"), "A"));
  }
}

TEST_CASE("large nchw images are reordered in scratch",
          "[networks][int8][convolution][scratch][long]") {
  const AsGpuWithDotProducts gpu(1);
  const Routine routine = convolution<Int8ToInt32>();
  Problem layer = byte_images(false, 32, GENERATE(1, 2));
  layer.convolution.images = 5;
  layer.epilogue = {Along::both};
  layer = in_channel_ranges(with_zero_points(layer, "B", "B"), 3);
  for (const Problem& each : {layer, with_packed(layer, "A")}) {
    const TestCall call(routine, each);
    CHECK(routine.scratch_bytes(call.call) >= std::size_t{5} * 32 * 9 * 8);
    CHECK(call.run());
    for (const double share : {0.6, 0.0}) check(routine, with_scratch_share(each, share));
  }
}

TEST_CASE("zero points that do not suit their operands are refused",
          "[networks][zero-point][bad-input]") {
  const Problem layer = with_zero_points(requantized(ragged, 0), "B", "AB");
  const BadCall product(extended_gemm<Int8ToInt32, Auto, uint8_t>(), layer);
  const auto steps = [](Call& x) -> EpilogueSpec& { return x.epilogue.value(); };
  product.check_refused("the zero point by column is 256, but must be from 0 to 255 for B in uint8",
                        [&](Call& x) { steps(x).col_zero_point = 256; });
  product.check_refused("the zero point by row is 128, but must be from -128 to 127 for A in int8",
                        [&](Call& x) {
                          x.row_zero_points = {};
                          steps(x).row_zero_point = 128;
                        });
  product.check_refused("the output's zero point is -1, but must be from 0 to 255",
                        [&](Call& x) { steps(x).output_zero_point = -1; });
  product.check_refused("the zero point by row holds uint8, but must hold int8 like A",
                        [](Call& x) { x.row_zero_points.type = &element<uint8_t>(); });
  product.check_refused("the zero point by row has 36 elements but C has 37 rows",
                        [](Call& x) { --x.row_zero_points.rows; });
  CHECK(contains(BadCall(extended_gemm<Int8ToInt32>(), layer).refusal(),
                 "the output's zero point needs int8 or uint8, but the output holds int32"));

  Problem by_pixel = byte_images(true, 3);
  by_pixel.epilogue.emplace().zero_point_vectors = Along::cols;
  CHECK(contains(BadCall(convolution<Int8ToInt32>(), by_pixel).refusal(),
                 "must be a number and not a vector"));
}

TEST_CASE("zero points are right on NVIDIA's matrix units", "[networks][zero-point][units]") {
  if (!has_mma()) SKIP("it needs matrix units");
  check_products(extended_gemm<Int8ToInt32, Mma>());
  check_convolutions(convolution<Int8ToInt32, Wgmma>());
  // These take large tiles, slices of a long k, and stream-K.
  for (const Problem& sizes : {layer_of("TNN", 1100, 900, 70), layer_of("TNN", 20, 9, 9001),
                               layer_of("NTN", 300, 200, 3001)})
    check(extended_gemm<Int8ToInt32>(), with_zero_points(sizes, "AB", "AB"));
}

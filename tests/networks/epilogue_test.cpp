#include <cstdint>
#include <limits>
#include <vector>

#include "../support/transformer.hpp"

using namespace test;
using clgemm::half;

namespace {

/// Small steps around 0, where the activations bend, and the ends of the range.
Problem activated_by(Activation activation, double low = -2.5) {
  EpilogueSpec epilogue{Along::rows, activation, low};
  epilogue.has_extreme_bias = true;
  Problem layer = with_epilogue(ragged, epilogue);
  layer.alpha = 0.0625;
  return layer;
}

/// By default its vectors run backwards.
Problem fused_batch(Index m, Index n, Index k, Index increment = -2) {
  return with_lists(batched(with_full_epilogue(layer_of("NNT", m, n, k), increment), 5));
}

EpilogueSpec quantising(Along scale, bool has_float_bias, Activation activation) {
  EpilogueSpec epilogue{Along::both, activation};
  epilogue.scale = scale;
  epilogue.has_wide_bias = has_float_bias;
  return epilogue;
}

Problem overwriting(const EpilogueSpec& epilogue) {
  Problem layer = with_epilogue(ragged, epilogue);
  layer.beta = 0;
  return layer;
}

}  // namespace

TIERED_TEST_CASE("each activation is right, up to its limits", "[networks][epilogue]") {
  for (const Activation activation :
       {Activation::relu, Activation::clamp, Activation::leaky_relu, Activation::gelu,
        Activation::logistic, Activation::tanh, Activation::hard_swish}) {
    if (!tier.is_long && activation != Activation::gelu) continue;
    check(extended_gemm<float, GemmMinimal>(), activated_by(activation));
  }
  if (!tier.is_long) return;
  // Here the bias has 16 bits too.
  check(extended_gemm<half, GemmMinimal>(), activated_by(Activation::silu));
}

TEST_CASE("calls of one size keep their own epilogues", "[networks][epilogue]") {
  for (const Problem& layer :
       {with_epilogue(ragged, {Along::both}), ragged, with_epilogue(ragged, {Along::both})})
    check(extended_gemm<float>(), layer);
}

TEST_CASE("an activation's numbers are not compiled in", "[networks][epilogue]") {
  MockDriver mock;
  for (const Activation activation : {Activation::clamp, Activation::leaky_relu}) {
    check(extended_gemm<float, GemmMinimal>(), activated_by(activation));
    mock.builds = 0;
    for (const double low : {0.0, 0.125, 6.5})
      check(extended_gemm<float, GemmMinimal>(), activated_by(activation, low));
    CHECK(mock.builds == 0);
  }
}

TEST_CASE("an activation in double is as accurate as double", "[networks][epilogue][long]") {
  if (!supports<double>()) SKIP("the device has no double precision");

  check(extended_gemm<double, GemmMinimal>(), activated_by(Activation::gelu));
}

TEST_CASE("the steps run in order, on an output that is only written", "[networks][epilogue]") {
  TestCall tested(extended_gemm<float>(), with_full_epilogue(layer_of("NNT", 37, 19, 23)));
  cl::Buffer& output = tested.call.c.buffer;
  output = upload(download<float>(output), queue(), CL_MEM_WRITE_ONLY);
  CHECK(tested.run());
}

TIERED_TEST_CASE("a batch's entries share the steps, even without products",
                 "[networks][epilogue]") {
  const Routine routine =
      tier.pick(extended_gemm<float, SlicedDirect>(), extended_gemm<float, GemmMobile>());
  check_each(routine, batches_of(fused_batch(37, 19, 23)));
  check_each(routine, sizes_of(fused_batch(37, 19, 23, 3)));
  check_each(routine, without_products(fused_batch(37, 19, 23)));
  check(routine, fused_batch(37, 19, 23, 0));
}

TEST_CASE("the addend may be the output, or lie in planes", "[networks][epilogue][long]") {
  EpilogueSpec epilogue;
  epilogue.addend = Addend::output;
  const Problem in_place =
      with_lists(batched(with_epilogue(ragged, epilogue), 5, Batching::listed));
  check(extended_gemm<float, SlicedDirect>(), in_place);

  epilogue.addend = Addend::separate;
  Problem in_planes = with_epilogue(ragged, epilogue);
  in_planes.addend.row_major = true;
  in_planes.addend.planes = {5, 4, 2};
  check(extended_gemm<float, GemmMinimal>(), in_planes);
}

TEST_CASE("the steps run once, after all passes", "[networks][epilogue][scratch][long]") {
  for (const Problem& layer : {fused_batch(37, 19, 1201), fused_batch(531, 523, 9)})
    check(extended_gemm<float, GemmMobile>(), with_scratch_share(layer, 0.08));
}

TEST_CASE_METHOD(AsGpu, "the steps run once, after a split k", "[networks][epilogue][long]") {
  // bfloat16 cannot hold these sums, so a second rounding would show.
  EpilogueSpec epilogue{Along::both, Activation::relu};
  epilogue.has_wide_bias = true;
  epilogue.addend = Addend::separate;
  const TestCall tested(extended_gemm<clgemm::bfloat16>(),
                        with_epilogue(layer_of("NNT", 13, 9, 6001), epilogue));
  CHECK(tested.routine.scratch_bytes(tested.call) > 0);
  CHECK(tested.run());
}

TEST_CASE("int8 stays exact without a scale", "[networks][epilogue][int8]") {
  EpilogueSpec epilogue = quantising(Along::neither, false, Activation::clamp);
  epilogue.low = -2;
  epilogue.high = 6;
  check(extended_gemm<Int8ToInt32, GemmMinimal>(), overwriting(epilogue));
  epilogue.low = -1e30;
  epilogue.high = 1e30;
  Problem large = with_epilogue(ragged, epilogue);
  large.alpha = 1000003;  // which leaves the range where floats hold every integer
  check(extended_gemm<Int8ToInt32, GemmMinimal>(), large);
}

TEST_CASE("whole outputs round to even and saturate", "[networks][epilogue][int8][long]") {
  EpilogueSpec epilogue = quantising(Along::both, false, Activation::none);
  epilogue.addend = Addend::separate;
  Problem added = with_epilogue(ragged, epilogue);
  added.addend.row_major = true;
  check(extended_gemm<Int8ToInt32, GemmMinimal, std::int8_t>(), added);

  epilogue = quantising(Along::rows, true, Activation::none);
  epilogue.bias = Along::rows;
  epilogue.has_extreme_bias = true;
  check(extended_gemm<Int8ToInt32, SlicedDirect, std::int8_t>(), overwriting(epilogue));
  check(extended_gemm<Int8ToInt32, GemmMinimal>(), overwriting(epilogue));
}

TEST_CASE("int8 may go into floating point", "[networks][epilogue][int8][long]") {
  check(extended_gemm<Int8ToInt32, GemmMinimal, float>(),
        overwriting(quantising(Along::cols, true, Activation::gelu)));
  check(extended_gemm<Int8ToInt32, GemmMinimal, half>(),
        overwriting(quantising(Along::rows, false, Activation::clamp)));
  check(extended_gemm<Int8ToInt32, GemmMinimal, clgemm::bfloat16>(),
        overwriting(quantising(Along::neither, false, Activation::relu)));
}

TEST_CASE("an int32 is rounded once on its way to bfloat16", "[networks][epilogue][int8][long]") {
  const auto one = filled<std::int8_t>(1, 1, 1);
  const auto c = filled(1, 1, clgemm::bfloat16(0));
  constexpr int tie = (1 << 30) + (1 << 22);
  for (const int sum : {tie - 1, tie, tie + 1, 1 - tie, -tie, -1 - tie, 257, 259}) {
    const clgemm::Gemm<Int8ToInt32, GemmMinimal> multiply{queue()};
    multiply(sum, one, one, 0, c);
    CHECK(holds_only(c, clgemm::bfloat16(sum)));
    multiply(sum, one, one, 0, c, clgemm::Epilogue<Int8ToInt32>().expression("-value"));
    CHECK(holds_only(c, clgemm::bfloat16(-sum)));
  }
}

TEMPLATE_TEST_CASE("a NaN becomes 0 in an integer output", "[networks][epilogue][int8][long]",
                   std::int8_t, std::int32_t) {
  using Limits = std::numeric_limits<TestType>;
  using Results = std::vector<TestType>;
  const auto results_of = [](const std::vector<std::int8_t>& a,
                             const clgemm::Epilogue<Int8ToInt32>& epilogue) {
    const cl::Buffer c = upload(Results(4, 9));
    clgemm::Gemm<Int8ToInt32, GemmMinimal>{queue()}(
        1, clgemm::col_major<std::int8_t>(upload(a), 4, 1), filled<std::int8_t>(1, 1, 1), 0,
        clgemm::col_major<TestType>(c, 4, 1), epilogue);
    return download<TestType>(c);
  };
  const Results right{0, Limits::max(), Limits::min(), 2};
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const clgemm::Vector<float> scales(upload(std::vector<float>{infinity, infinity, infinity, 0.5F}),
                                     4);
  CHECK(results_of({0, 1, -1, 5}, clgemm::Epilogue<Int8ToInt32>().scale_by_row(scales)) == right);
  CHECK(results_of({0, 1, -1, 5}, clgemm::Epilogue<Int8ToInt32>().expression(
                                      "value * (row < 3 ? INFINITY : 0.5f)")) == right);
}

TEST_CASE("an expression is compiled once, and a broken one is quoted", "[networks][epilogue]") {
  MockDriver mock;
  const Problem layer = fused_batch(37, 19, 23);
  check(extended_gemm<float, SlicedDirect>(), layer);
  mock.builds = 0;
  check(extended_gemm<float, SlicedDirect>(), layer);
  CHECK(mock.builds == 0);

  EpilogueSpec epilogue;
  epilogue.expression = {"value + no_such_name", {}};
  const TestCall broken(GENERATE(extended_gemm<float>(), extended_gemm<float, GemmMobile>()),
                        with_epilogue(ragged, epilogue));
  mock.launches = 0;
  const std::string message = thrown<clgemm::BuildError>([&] { broken.start(); });
  INFO(message);
  CHECK(contains(message, "value + no_such_name"));
  CHECK(message.rfind("no_such_name") > message.find("no_such_name"));  // in the compiler's log
  CHECK(mock.launches == 0);
  CHECK(broken.is_untouched());
}

TEST_CASE("an addend is the output however its offsets are spelt", "[networks][epilogue][long]") {
  const cl::Buffer memory = upload(std::vector<float>{9, 1, 2});
  const auto entries = [&](Index offset, const std::vector<Index>& offsets) {
    return batch(clgemm::col_major<float>(memory, 1, 1, 1, offset), offsets);
  };
  const auto two = filled(1, 1, 2.F);
  clgemm::Gemm<float>{queue()}(1, two, two, 10, entries(0, {1, 2}),
                               clgemm::Epilogue<float>().addend(entries(1, {0, 1})));
  CHECK(download<float>(memory) == std::vector<float>{9, 14, 24});
}

TIERED_TEST_CASE("an expression's numbers are not compiled in", "[networks][epilogue]") {
  const Routine routine = tier.pick(extended_gemm<float, GemmMinimal>(), extended_gemm<half>());
  MockDriver mock;
  check(routine, with_masked_epilogue(ragged));
  mock.builds = 0;
  for (const Index past : {0, -30, 17})
    check(routine, with_masked_epilogue(ragged, past, 0.25 * static_cast<double>(past)));
  CHECK(mock.builds == 0);
}

TEMPLATE_TEST_CASE("an expression's numbers are longs, or have the type of the sums",
                   "[networks][epilogue][long]", float, double) {
  if (!supports<TestType>()) SKIP("the device has no double precision");
  const auto one = filled<TestType>(1, 1, 1);
  const auto result_of = [&](const char* text, auto... numbers) {
    const auto c = filled<TestType>(1, 1, 0);
    clgemm::Gemm<TestType, GemmMinimal>{queue()}(
        1, one, one, 0, c, clgemm::Epilogue<TestType>().expression(text, numbers...));
    return download<TestType>(c.buffer()).front();
  };
  const char* const digits = "arg0 * 1000 + arg1 * 100 + arg2 * 10 + arg3";
  CHECK(result_of(digits, 1, 2.5F, std::size_t{3}, -4.0) == 1276);
  CHECK(result_of(digits, 1.5, short{-2}, 3.5F, 4U) == 1339);

  // One text is another program for numbers of other kinds.
  CHECK(result_of("arg0 / 2", 7) == 3);
  CHECK(result_of("arg0 / 2", 7.0) == 3.5);
  CHECK(result_of("arg0 / 2", 0.1) == static_cast<TestType>(0.1) / 2);
  CHECK(result_of("arg0 % 1000", (Index{1} << 60) + 1) == 977);
  CHECK(result_of("sizeof arg0 * 10 + sizeof arg1", 0, 0.0) == 80 + sizeof(TestType));
  CHECK(contains(thrown<clgemm::BuildError>([&] { result_of("arg0 + arg1", 1); }), "arg1"));
}

TEST_CASE("a convolution's expression takes numbers too", "[networks][epilogue][long]") {
  const Problem images = convolving({false, 2, 3, {7, 6}, 5, 3});
  check(convolution<float>(), with_masked_epilogue(images));
}

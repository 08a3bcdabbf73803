#include <cstdint>
#include <limits>
#include <vector>

#include "../support/networks/sweeps.hpp"

using namespace test::networks;
using clgemm::half;
using test::contains;
using test::Index;
using test::Int8ToInt32;

namespace {

/// Small steps around 0, where the activations bend, and the ends of the range.
Layer activated_by(Curve curve, double low = -2.5) {
  Steps steps{Along::rows, curve, low};
  steps.has_extreme_bias = true;
  Layer layer = with_steps(ragged, steps);
  layer.alpha = {0.0625};
  return layer;
}

/// By default its vectors run backwards.
Layer batch_with_every_step(Index m, Index n, Index k, Index increment = -2) {
  return with_lists(batched(with_every_step(layer_of("NNT", m, n, k), increment), 5));
}

Steps quantising(Along scale, bool has_float_bias, Curve curve) {
  Steps steps{Along::both, curve};
  steps.scale = scale;
  steps.has_wide_bias = has_float_bias;
  return steps;
}

Layer overwriting(const Steps& steps) {
  Layer layer = with_steps(ragged, steps);
  layer.beta = {0};
  return layer;
}

}  // namespace

TEST_CASE("each activation is right, up to its limits", "[networks][epilogue]") {
  for (const Curve curve : {Curve::relu, Curve::clamp, Curve::leaky_relu, Curve::gelu,
                            Curve::logistic, Curve::tanh, Curve::hard_swish}) {
    CHECK(fault_in(gemm<float, GemmMinimal>(), activated_by(curve)) == "none");
  }
  // Here the bias has 16 bits too.
  CHECK(fault_in(gemm<half, GemmMinimal>(), activated_by(Curve::silu)) == "none");
}

TEST_CASE("calls of one size keep their own epilogues", "[networks][epilogue]") {
  for (const Layer& layer :
       {with_steps(ragged, {Along::both}), ragged, with_steps(ragged, {Along::both})})
    CHECK(fault_in(gemm<float>(), layer) == "none");
}

TEST_CASE("an activation's numbers are not compiled in", "[networks][epilogue]") {
  test::MockDriver mock;
  for (const Curve curve : {Curve::clamp, Curve::leaky_relu}) {
    CHECK(fault_in(gemm<float, GemmMinimal>(), activated_by(curve)) == "none");
    mock.builds = 0;
    for (const double low : {0.0, 0.125, 6.5})
      CHECK(fault_in(gemm<float, GemmMinimal>(), activated_by(curve, low)) == "none");
    CHECK(mock.builds == 0);
  }
}

TEST_CASE("an activation in double is as accurate as double", "[networks][epilogue]") {
  if (!test::supports<double>()) SKIP("the device has no double precision");

  CHECK(fault_in(gemm<double, GemmMinimal>(), activated_by(Curve::gelu)) == "none");
}

TEST_CASE("the steps run in order, on an output that is only written", "[networks][epilogue]") {
  Trial trial(gemm<float>(), with_every_step(layer_of("NNT", 37, 19, 23)));
  cl::Buffer& output = trial.call.c.buffer;
  output = test::upload(test::download<float>(output), test::queue(), CL_MEM_WRITE_ONLY);
  CHECK(trial.run() == "none");
}

TEST_CASE("a batch's members share the steps, even without products", "[networks][epilogue]") {
  const Routine routine = GENERATE(gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, batches_of(batch_with_every_step(37, 19, 23))) == "none");
  CHECK(fault_in_any(routine, sizes_of(batch_with_every_step(37, 19, 23, 3))) == "none");
  CHECK(fault_in_any(routine, without_products(batch_with_every_step(37, 19, 23))) == "none");
  CHECK(fault_in(routine, batch_with_every_step(37, 19, 23, 0)) == "none");
}

TEST_CASE("the addend may be the output, or lie in planes", "[networks][epilogue]") {
  Steps steps;
  steps.adds_its_output = true;
  const Layer in_place = with_lists(batched(with_steps(ragged, steps), 5, Spread::listed));
  CHECK(fault_in(gemm<float, LayeredDirect>(), in_place) == "none");

  steps = {};
  steps.addend = Kept{true, Spread::no_batch, false, Planes{5, 4, 2}};
  CHECK(fault_in(gemm<float, GemmMinimal>(), with_steps(ragged, steps)) == "none");
}

TEST_CASE("the steps run once, after all passes", "[networks][epilogue][scratch]") {
  for (const Layer& layer :
       {batch_with_every_step(37, 19, 1201), batch_with_every_step(531, 523, 9)})
    CHECK(fault_in(gemm<float, GemmMobile>(), with_scratch_share(layer, 0.08)) == "none");
}

TEST_CASE_METHOD(AsGpu, "the steps run once, after a split k", "[networks][epilogue]") {
  // bfloat16 cannot hold these sums, so a second rounding would show.
  Steps steps{Along::both, Curve::relu};
  steps.has_wide_bias = true;
  steps.addend = Kept();
  const Trial trial(gemm<clgemm::bfloat16>(), with_steps(layer_of("NNT", 13, 9, 6001), steps));
  CHECK(trial.routine.scratch_bytes(trial.call) > 0);
  CHECK(trial.run() == "none");
}

TEST_CASE("int8 stays exact without a scale", "[networks][epilogue][int8]") {
  Steps steps = quantising(Along::neither, false, Curve::clamp);
  steps.low = -2;
  steps.high = 6;
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal>(), overwriting(steps)) == "none");
  steps.low = -1e30;
  steps.high = 1e30;
  Layer large = with_steps(ragged, steps);
  large.alpha = {1000003};  // which leaves the range where floats hold every integer
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal>(), large) == "none");
}

TEST_CASE("whole outputs round to even and saturate", "[networks][epilogue][int8]") {
  Steps steps = quantising(Along::both, false, Curve::none);
  steps.addend = Kept{true};
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, std::int8_t>(), with_steps(ragged, steps)) ==
        "none");

  steps = quantising(Along::rows, true, Curve::none);
  steps.bias = Along::rows;
  steps.has_extreme_bias = true;
  CHECK(fault_in(gemm<Int8ToInt32, LayeredDirect, std::int8_t>(), overwriting(steps)) == "none");
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal>(), overwriting(steps)) == "none");
}

TEST_CASE("int8 may go into floating point", "[networks][epilogue][int8]") {
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, float>(),
                 overwriting(quantising(Along::cols, true, Curve::gelu))) == "none");
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, half>(),
                 overwriting(quantising(Along::rows, false, Curve::clamp))) == "none");
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, clgemm::bfloat16>(),
                 overwriting(quantising(Along::neither, false, Curve::relu))) == "none");
}

TEST_CASE("an int32 is rounded once on its way to bfloat16", "[networks][epilogue][int8]") {
  const auto one = test::filled<std::int8_t>(1, 1, 1);
  const auto c = test::filled(1, 1, clgemm::bfloat16(0));
  constexpr int tie = (1 << 30) + (1 << 22);
  for (const int sum : {tie - 1, tie, tie + 1, 1 - tie, -tie, -1 - tie, 257, 259}) {
    const clgemm::Gemm<Int8ToInt32, GemmMinimal> multiply{test::queue()};
    multiply(sum, one, one, 0, c);
    CHECK(test::holds_only(c, clgemm::bfloat16(sum)));
    multiply(sum, one, one, 0, c, clgemm::Epilogue<Int8ToInt32>().expression("-value"));
    CHECK(test::holds_only(c, clgemm::bfloat16(-sum)));
  }
}

TEMPLATE_TEST_CASE("a NaN becomes 0 in an integer output", "[networks][epilogue][int8]",
                   std::int8_t, std::int32_t) {
  using Limits = std::numeric_limits<TestType>;
  using Results = std::vector<TestType>;
  const auto results_of = [](const std::vector<std::int8_t>& a,
                             const clgemm::Epilogue<Int8ToInt32>& epilogue) {
    const cl::Buffer c = test::upload(Results(4, 9));
    clgemm::Gemm<Int8ToInt32, GemmMinimal>{test::queue()}(
        1, clgemm::col_major<std::int8_t>(test::upload(a), 4, 1),
        test::filled<std::int8_t>(1, 1, 1), 0, clgemm::col_major<TestType>(c, 4, 1), epilogue);
    return test::download<TestType>(c);
  };
  const Results right{0, Limits::max(), Limits::min(), 2};
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const clgemm::Vector<float> scales(
      test::upload(std::vector<float>{infinity, infinity, infinity, 0.5F}), 4);
  CHECK(results_of({0, 1, -1, 5}, clgemm::Epilogue<Int8ToInt32>().scale_by_row(scales)) == right);
  CHECK(results_of({0, 1, -1, 5}, clgemm::Epilogue<Int8ToInt32>().expression(
                                      "value * (row < 3 ? INFINITY : 0.5f)")) == right);
}

TEST_CASE("an expression is compiled once, and a broken one is quoted", "[networks][epilogue]") {
  test::MockDriver mock;
  const Layer layer = batch_with_every_step(37, 19, 23);
  CHECK(fault_in(gemm<float, LayeredDirect>(), layer) == "none");
  mock.builds = 0;
  CHECK(fault_in(gemm<float, LayeredDirect>(), layer) == "none");
  CHECK(mock.builds == 0);

  Steps steps;
  steps.expression = {"value + no_such_name", {}};
  const Trial broken(GENERATE(gemm<float>(), gemm<float, GemmMobile>()), with_steps(ragged, steps));
  mock.launches = 0;
  const std::string message = test::thrown<clgemm::BuildError>([&] { broken.start(); });
  INFO(message);
  CHECK(contains(message, "value + no_such_name"));
  CHECK(message.rfind("no_such_name") > message.find("no_such_name"));  // in the compiler's log
  CHECK(mock.launches == 0);
  CHECK(broken.is_untouched());
}

TEST_CASE("an addend is the output however its offsets are spelt", "[networks][epilogue]") {
  const cl::Buffer memory = test::upload(std::vector<float>{9, 1, 2});
  const auto members = [&](Index offset, const std::vector<Index>& offsets) {
    return batch(clgemm::col_major<float>(memory, 1, 1, 1, offset), offsets);
  };
  const auto two = test::filled(1, 1, 2.F);
  clgemm::Gemm<float>{test::queue()}(1, two, two, 10, members(0, {1, 2}),
                                     clgemm::Epilogue<float>().addend(members(1, {0, 1})));
  CHECK(test::download<float>(memory) == std::vector<float>{9, 14, 24});
}

#include "../support/networks/sweeps.hpp"

using namespace test::networks;
using clgemm::half;
using test::contains;
using test::Index;
using test::Int8ToInt32;

namespace {

const Layer ragged = layer_of("NNN", 37, 19, 23);

/// Small steps around 0, where the activations bend, and the ends of the range.
Layer activated_by(Curve curve) {
  Steps steps{Along::rows, curve};
  steps.has_extreme_bias = true;
  Layer layer = with_steps(ragged, steps);
  layer.alpha = {0.0625};
  return layer;
}

const Layer every_step = with_every_step(layer_of("NNT", 37, 19, 23));

void check_every_step(const Routine& routine) {
  Layer layer = every_step;
  CHECK(fault_in(routine, with_alignment(layer, Aligned::all)) == "none");
  for (const Index increment : {1, 3, -2, 0}) {
    layer.steps->increment = increment;
    CHECK(fault_in(routine, layer) == "none");
  }
}

/// int8's steps.
Layer quantised(Along scale, bool has_float_bias, Curve curve) {
  Steps steps{Along::both, curve};
  steps.scale = scale;
  steps.has_wide_bias = has_float_bias;
  Layer layer = with_steps(ragged, steps);
  layer.beta = {0};
  return layer;
}

}  // namespace

TEST_CASE("each activation is right, up to its limits", "[networks][epilogue]") {
  for (const Curve curve : {Curve::relu, Curve::clamp, Curve::leaky_relu, Curve::gelu, Curve::silu,
                            Curve::logistic, Curve::tanh, Curve::hard_swish}) {
    CHECK(fault_in(gemm<float, GemmMinimal>(), activated_by(curve)) == "none");
  }
}

TEST_CASE("an activation's numbers are not compiled in", "[networks][epilogue]") {
  test::Spy spy;
  for (const Curve curve : {Curve::clamp, Curve::leaky_relu}) {
    Layer layer = activated_by(curve);
    CHECK(fault_in(gemm<float, GemmMinimal>(), layer) == "none");
    spy.builds = 0;
    for (const double low : {0.0, 0.125, 6.5}) {
      layer.steps->low = low;
      CHECK(fault_in(gemm<float, GemmMinimal>(), layer) == "none");
    }
    CHECK(spy.builds == 0);
  }
}

TEST_CASE("an activation in double is as accurate as double", "[networks][epilogue]") {
  if (!test::supports<double>()) SKIP("the device has no double precision");
  CHECK(fault_in(gemm<double>(), activated_by(Curve::gelu)) == "none");
  CHECK(fault_in(gemm<double, LayeredDirect>(), activated_by(Curve::hard_swish)) == "none");
}

TEST_CASE("the steps run in order with Auto and in each portable loop", "[networks][epilogue]") {
  check_every_step(
      GENERATE(gemm<float>(), gemm<float, GemmMobile>(), gemm<float, LayeredDirect>()));
}

TEST_CASE("the steps run even without products", "[networks][epilogue]") {
  const Routine routine = GENERATE(gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, without_products(every_step)) == "none");
  CHECK(fault_in_any(routine, sizes_of(every_step)) == "none");
}

TEST_CASE("a batch's members share the steps", "[networks][epilogue][batch]") {
  const Routine routine = GENERATE(gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, batches_of(every_step)) == "none");
}

TEST_CASE("the addend may be the output, or lie as it does", "[networks][epilogue]") {
  Layer layer = every_step;
  layer.steps->addend = layer.c;
  CHECK(fault_in(gemm<float, LayeredDirect>(), layer) == "none");
  layer.steps->addend.reset();
  layer.steps->adds_its_output = true;
  CHECK(fault_in_any(gemm<float, LayeredDirect>(), {layer, batched(layer, 3)}) == "none");
}

TEST_CASE("the steps run once, after all passes", "[networks][epilogue][scratch]") {
  for (const Layer& layer : {with_every_step(layer_of("NNT", 37, 19, 1201)),
                             with_every_step(layer_of("NNT", 531, 523, 23))})
    CHECK(fault_in(gemm<float, GemmMobile>(), with_scratch_share(layer, 0.4)) == "none");
}

TEST_CASE_METHOD(AsGpu, "the steps run once, after a split k", "[networks][epilogue]") {
  // bfloat16 cannot hold these sums, so a second rounding would show.
  Layer layer = with_every_step(layer_of("NNT", 13, 9, 6001));
  layer.steps->has_wide_bias = true;
  const Trial trial(gemm<clgemm::bfloat16>(), layer);
  CHECK(trial.routine.scratch_bytes(trial.call) > 0);
  CHECK(trial.run() == "none");
  CHECK(fault_in(trial.routine, with_lists(batched(layer, 5))) == "none");
}

TEST_CASE("a bias may have 16 bits, like C", "[networks][epilogue]") {
  CHECK(fault_in(gemm<half, OddReshaped>(), activated_by(Curve::silu)) == "none");
}

TEST_CASE("int8 stays exact without a scale", "[networks][epilogue][int8]") {
  Layer layer = quantised(Along::neither, false, Curve::clamp);
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal>(), layer) == "none");
  layer.alpha = {1000003};  // which leaves the range where floats hold every integer
  layer.beta = {3};
  layer.steps->low = -1e30;
  layer.steps->high = 1e30;
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal>(), layer) == "none");
}

TEST_CASE("an int8 output rounds to even and saturates", "[networks][epilogue][int8]") {
  Layer layer = quantised(Along::both, false, Curve::none);
  layer.steps->addend = Kept{true};
  layer.beta = {3};
  CHECK(fault_in(gemm<Int8ToInt32, Auto, std::int8_t>(), layer) == "none");

  layer = quantised(Along::rows, true, Curve::none);
  layer.steps->bias = Along::rows;
  layer.steps->has_extreme_bias = true;
  CHECK(fault_in(gemm<Int8ToInt32, LayeredDirect, std::int8_t>(), layer) == "none");
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal>(), layer) == "none");
}

TEST_CASE("scaled int8 may go into floating point", "[networks][epilogue][int8]") {
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, float>(),
                 quantised(Along::cols, true, Curve::gelu)) == "none");
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, half>(),
                 quantised(Along::rows, false, Curve::clamp)) == "none");
  CHECK(fault_in(gemm<Int8ToInt32, GemmMinimal, clgemm::bfloat16>(),
                 quantised(Along::neither, false, Curve::relu)) == "none");
}

TEST_CASE("an expression is compiled once, and a broken one is quoted", "[networks][epilogue]") {
  test::Spy spy;
  Layer layer = every_step;
  CHECK(fault_in(gemm<float, LayeredDirect>(), layer) == "none");
  spy.builds = 0;
  CHECK(fault_in(gemm<float, LayeredDirect>(), layer) == "none");
  CHECK(spy.builds == 0);

  layer.steps->expression = {"value + no_such_name", {}};
  const Trial broken(GENERATE(gemm<float>(), gemm<float, GemmMobile>()), layer);
  spy.launches = 0;
  const std::string message = test::thrown<clgemm::BuildError>([&] { broken.start(); });
  INFO(message);
  CHECK(contains(message, "value + no_such_name"));
  CHECK(message.rfind("no_such_name") > message.find("no_such_name"));  // in the compiler's log
  CHECK(spy.launches == 0);
  CHECK(broken.is_untouched());
}

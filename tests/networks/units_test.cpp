// Batches, packed operands, planes, epilogues and convolutions on matrix units.

#include "../support/units.hpp"

#include "../support/networks/sweeps.hpp"

using namespace test::networks;
using clgemm::bfloat16;
using clgemm::half;
using clgemm::SplitFloat;
using clgemm::Tf32;
using test::HalfToFloat;
using test::Index;
using test::Int8ToInt32;

namespace {

/// Both have two tiles along each side, and more along k than there are stages. Only the first lets
/// the copy engine load and store the operands where they lie.
Layers aligned_and_not(const std::string& layouts) {
  return {with_alignment(layer_of(layouts, 144, 144, 208), Aligned::all),
          layer_of(layouts, 139, 133, 203)};
}

template <class Precision, class Output = clgemm::detail::OutputOf<Precision>>
Routines both_loops() {
  return {gemm<Precision, Wgmma, Output>(), gemm<Precision, Mma, Output>()};
}

Layer many_pixels(bool channels_last, Index channels) {
  const bool is_aligned = channels % 16 == 0;
  return with_alignment(
      convolving({channels_last, 3, channels, {9, 8}, is_aligned ? 144 : 133, 3, {1, 1}}),
      is_aligned ? Aligned::all : Aligned::none);
}

void check_batches(const Routine& routine, const std::string& layouts) {
  const Layers bases = aligned_and_not(layouts);
  CHECK(fault_in_any(routine, batches_of(bases[0])) == "none");
  CHECK(fault_in_any(routine, batches_of(with_lists(bases[1]))) == "none");
  for (const Spread spread : {Spread::strided, Spread::listed}) {
    const Layer odd_strides = batched(with_alignment(bases[0], Aligned::first_member), 5, spread);
    CHECK(fault_in(routine, with_lists(odd_strides)) == "none");
  }
}

}  // namespace

TEST_CASE("batches are right on matrix units", "[networks][units][batch]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : both_loops<half>()) {
    check_batches(routine, "NTN");
    // More tiles than compute units, so that a work-group goes on to other members.
    const Layer many = with_alignment(layer_of("NTN", 144, 80, 72), Aligned::all);
    CHECK(fault_in(routine, with_lists(batched(many, 150))) == "none");
    CHECK(fault_in(routine, batched(many, 150, Spread::listed)) == "none");
  }
}

TEST_CASE("batches of doubles are right on matrix units", "[networks][units][batch]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  check_batches(gemm<double, Mma>(), "NNT");
}

TEST_CASE("batches are repacked, in little scratch too", "[networks][units][batch]") {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const Layer base = with_lists(aligned_and_not("NTN")[1]);
  for (const Routine& routine : {gemm<SplitFloat, Wgmma>(), gemm<half, Wgmma>()}) {
    CHECK(fault_in_any(routine, batches_of(with_scratch_share(base, 1))) == "none");
    CHECK(fault_in(routine, with_scratch_share(batched(base, 11), 0.5)) == "none");
  }
}

TEST_CASE("packed operands are right on matrix units", "[networks][units][packing]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : both_loops<Int8ToInt32>()) {
    for (const Layer& base : aligned_and_not("TNN")) {
      CHECK(fault_in_any(routine, {with_packed(base, "A"), with_packed(base, "B"),
                                   with_packed(base, "AB")}) == "none");
    }
  }
}

TEST_CASE("rows in planes are right on matrix units", "[networks][units][planes]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : both_loops<HalfToFloat>()) {
    for (const Layer& base : aligned_and_not("TNT"))
      CHECK(fault_in_any(routine, planes_of(with_planes(base, "AC"))) == "none");
  }
}

TEST_CASE("epilogues are right on matrix units", "[networks][units][epilogue]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  Steps usual{Along::rows, Curve::gelu};
  usual.has_extreme_bias = true;
  for (const Routine& routine : both_loops<half>()) {
    for (const Layer& base : aligned_and_not("TNT"))
      CHECK(fault_in(routine, with_every_step(base)) == "none");
    for (Layer base : aligned_and_not("NTN")) {
      base.alpha = {0.03125};
      base.beta = {0};
      CHECK(fault_in(routine, with_steps(base, usual)) == "none");
    }
  }
}

TEST_CASE("int8 is scaled back into int8 on matrix units", "[networks][units][epilogue][int8]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  Steps steps{Along::cols};
  steps.scale = Along::both;
  for (const Routine& routine : both_loops<Int8ToInt32, std::int8_t>()) {
    for (Layer base : aligned_and_not("TNN")) {
      base.alpha = {1};
      base.beta = {0};
      CHECK(fault_in(routine, with_steps(base, steps)) == "none");
    }
  }
}

TEST_CASE("all the features combine on matrix units", "[networks][units]") {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const Routine routine = GENERATE(gemm<bfloat16, Wgmma>(), gemm<Tf32, Wgmma>(), gemm<Tf32, Mma>(),
                                   gemm<SplitFloat, Wgmma>(), gemm<double, Mma>());
  for (const Layer& base : aligned_and_not("TNT")) {
    const Layer layer = with_every_step(with_packed(with_planes(base, "AC"), "B"));
    CHECK(fault_in(routine, with_lists(batched(layer, 5))) == "none");
  }
}

TEST_CASE("Auto is right where it takes matrix units", "[networks][units]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  const Layer large = with_alignment(layer_of("TNN", 512, 384, 256), Aligned::all);
  const Layer deep = with_alignment(layer_of("TNN", 48, 40, 12000), Aligned::all);
  for (const Layer& base : {large, deep})
    CHECK(fault_in(gemm<half>(), with_lists(batched(with_every_step(base), 5))) == "none");
  CHECK(fault_in(gemm<half>(), with_packed(large, "A")) == "none");
  const Layer residual = convolving({true, 4, 64, 28, 64, 3, {1, 1}});
  CHECK(fault_in(convolution<half>(), with_every_step(with_alignment(residual, Aligned::all))) ==
        "none");
}

TEST_CASE("convolutions are right on matrix units", "[networks][units][convolution]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  const bool channels_last = GENERATE(false, true);
  for (const Index channels : {32, 5}) {
    CHECK(fault_in_any(convolution<half, Wgmma>(),
                       slidings_of(many_pixels(channels_last, channels))) == "none");
  }
}

TEST_CASE("convolutions take epilogues on matrix units", "[networks][units][convolution]") {
  if (!test::has_mma()) SKIP("it needs matrix units");
  CHECK(fault_in(convolution<Tf32, Mma>(), with_every_step(many_pixels(false, 5))) == "none");
  CHECK(fault_in(convolution<double, Mma>(), with_every_step(many_pixels(true, 16))) == "none");
  Steps steps{Along::rows, Curve::relu};
  steps.scale = Along::rows;
  for (Layer base : {many_pixels(true, 32), many_pixels(false, 5)}) {
    base.beta = {0};
    CHECK(fault_in(convolution<Int8ToInt32, Mma, std::int8_t>(), with_steps(base, steps)) ==
          "none");
  }
}

TEST_CASE("matrix units refuse to split floats in a convolution", "[networks][units][bad-input]") {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const Trial trial(convolution<SplitFloat, Wgmma>(), many_pixels(true, 16));
  CHECK(test::contains(test::thrown<clgemm::DeviceError>([&] { trial.start(); }),
                       "cannot split floats"));
  CHECK(trial.is_untouched());
}

// Batches, packed operands, planes, epilogues and convolutions on matrix units.

#include "../support/units.hpp"

#include "../support/networks.hpp"

using namespace test;
using clgemm::bfloat16;
using clgemm::half;
using clgemm::SplitFloat;
using clgemm::Tf32;

namespace {

/// Both have two tiles along each side, and more along k than there are stages. Only the first lets
/// TMA load and store the operands where they lie.
Problems aligned_and_not(const std::string& layouts) {
  return {with_alignment(layer_of(layouts, 144, 144, 208), Alignment::all),
          layer_of(layouts, 139, 133, 203)};
}

template <class Precision, class Output = OutputOf<Precision>>
Routines both_loops() {
  return {extended_gemm<Precision, Wgmma, Output>(), extended_gemm<Precision, Mma, Output>()};
}

Problem many_pixels(bool channels_last, Index channels) {
  const bool is_aligned = channels % 16 == 0;
  return with_alignment(
      convolving({channels_last, 3, channels, {9, 8}, is_aligned ? 144 : 133, 3, {1, 1}}),
      is_aligned ? Alignment::all : Alignment::odd);
}

void check_batches(const Routine& routine, const std::string& layouts) {
  const Problems bases = aligned_and_not(layouts);
  check_each(routine, batches_of(bases[0]));
  check_each(routine, batches_of(with_lists(bases[1])));
  for (const Batching batching : {Batching::strided, Batching::listed}) {
    const Problem odd_strides =
        batched(with_alignment(bases[0], Alignment::first_entry), 5, batching);
    check(routine, with_lists(odd_strides));
  }
}

}  // namespace

TEST_CASE("batches are right on matrix units", "[networks][units][batch]") {
  if (!has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : both_loops<half>()) {
    check_batches(routine, "NTN");
    // More tiles than compute units, so that a work-group goes on to other entries.
    const Problem many = with_alignment(layer_of("NTN", 144, 80, 72), Alignment::all);
    check(routine, with_lists(batched(many, 150)));
    check(routine, batched(many, 150, Batching::listed));
  }
}

TEST_CASE("batches of doubles are right on matrix units", "[networks][units][batch]") {
  if (!has_mma()) SKIP("it needs matrix units");
  check_batches(extended_gemm<double, Mma>(), "NNT");
}

TEST_CASE("batches are repacked, in little scratch too", "[networks][units][batch]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  const Problem base = with_lists(aligned_and_not("NTN")[1]);
  for (const Routine& routine :
       {extended_gemm<SplitFloat, Wgmma>(), extended_gemm<half, Wgmma>()}) {
    check_each(routine, batches_of(with_scratch_share(base, 1)));
    check(routine, with_scratch_share(batched(base, 11), 0.5));
  }
}

TEST_CASE("packed operands are right on matrix units", "[networks][units][packing]") {
  if (!has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : both_loops<Int8ToInt32>()) {
    for (const Problem& base : aligned_and_not("TNN")) {
      check_each(routine,
                 {with_packed(base, "A"), with_packed(base, "B"), with_packed(base, "AB")});
    }
  }
}

TEST_CASE("rows in planes are right on matrix units", "[networks][units][planes]") {
  if (!has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : both_loops<HalfToFloat>()) {
    for (const Problem& base : aligned_and_not("TNT"))
      check_each(routine, planes_of(with_planes(base, "AC")));
  }
}

TEST_CASE("epilogues are right on matrix units", "[networks][units][epilogue]") {
  if (!has_mma()) SKIP("it needs matrix units");
  EpilogueSpec usual{Along::rows, Activation::gelu};
  usual.has_extreme_bias = true;
  for (const Routine& routine : both_loops<half>()) {
    for (const Problem& base : aligned_and_not("TNT")) check(routine, with_full_epilogue(base));
    for (Problem base : aligned_and_not("NTN")) {
      base.alpha = 0.03125;
      base.beta = 0;
      check(routine, with_epilogue(base, usual));
    }
  }
}

TEST_CASE("int8 is scaled back into int8 on matrix units", "[networks][units][epilogue][int8]") {
  if (!has_mma()) SKIP("it needs matrix units");
  EpilogueSpec epilogue{Along::cols};
  epilogue.scale = Along::both;
  for (const Routine& routine : both_loops<Int8ToInt32, std::int8_t>()) {
    for (Problem base : aligned_and_not("TNN")) {
      base.alpha = 1;
      base.beta = 0;
      check(routine, with_epilogue(base, epilogue));
    }
  }
}

TEST_CASE("all the features combine on matrix units", "[networks][units]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  const Routine routine = GENERATE(extended_gemm<bfloat16, Wgmma>(), extended_gemm<Tf32, Wgmma>(),
                                   extended_gemm<Tf32, Mma>(), extended_gemm<SplitFloat, Wgmma>(),
                                   extended_gemm<double, Mma>());
  for (const Problem& base : aligned_and_not("TNT")) {
    const Problem layer = with_full_epilogue(with_packed(with_planes(base, "AC"), "B"));
    check(routine, with_lists(batched(layer, 5)));
  }
}

TEST_CASE("Auto is right where it takes matrix units", "[networks][units]") {
  if (!has_mma()) SKIP("it needs matrix units");
  const Problem large = with_alignment(layer_of("TNN", 512, 384, 256), Alignment::all);
  const Problem deep = with_alignment(layer_of("TNN", 48, 40, 12000), Alignment::all);
  for (const Problem& base : {large, deep})
    check(extended_gemm<half>(), with_lists(batched(with_full_epilogue(base), 5)));
  check(extended_gemm<half>(), with_packed(large, "A"));
  const Problem residual = convolving({true, 4, 64, 28, 64, 3, {1, 1}});
  check(convolution<half>(), with_full_epilogue(with_alignment(residual, Alignment::all)));
}

TEST_CASE("convolutions are right on matrix units", "[networks][units][convolution]") {
  if (!has_mma()) SKIP("it needs matrix units");
  const bool channels_last = GENERATE(false, true);
  for (const Index channels : {32, 5}) {
    check_each(convolution<half, Wgmma>(), slidings_of(many_pixels(channels_last, channels)));
  }
}

TEST_CASE("wgmma gathers patches in groups and ranges", "[networks][units][convolution]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");
  // A step of k ends within a pixel's channels, and within k.
  const Problem layer = in_groups(many_pixels(true, 48), 2);
  check_each(convolution<half, Wgmma>(), slidings_of(in_channel_ranges(layer, 8)));
  check(convolution<half, Wgmma>(), with_packed(with_full_epilogue(layer), "A"));
  check(convolution<Int8ToInt32, Wgmma>(), in_groups(many_pixels(true, 96), 2));
}

TEST_CASE("large convolutions are right on matrix units", "[networks][units][convolution][long]") {
  if (!has_mma()) SKIP("it needs matrix units");
  // Enough for nchw to be reordered, and for a work-group to take several tiles.
  const bool channels_last = GENERATE(false, true);
  const Problem layer =
      with_alignment(convolving({channels_last, 45, 32, {28, 27}, 24, 3, {1, 1}}), Alignment::all);
  check(convolution<half>(), with_full_epilogue(layer));
  check(convolution<half>(), with_scratch_share(with_packed(layer, "A"), 0.5));
  check(convolution<Int8ToInt32>(), layer);
}

TEST_CASE("convolutions take epilogues on matrix units", "[networks][units][convolution]") {
  if (!has_mma()) SKIP("it needs matrix units");
  check(convolution<Tf32, Mma>(), with_full_epilogue(many_pixels(false, 5)));
  check(convolution<double, Mma>(), with_full_epilogue(many_pixels(true, 16)));
  EpilogueSpec epilogue{Along::rows, Activation::relu};
  epilogue.scale = Along::rows;
  for (Problem base : {many_pixels(true, 32), many_pixels(false, 5)}) {
    base.beta = 0;
    check(convolution<Int8ToInt32, Mma, std::int8_t>(), with_epilogue(base, epilogue));
  }
}

TEST_CASE("matrix units refuse to split floats in a convolution", "[networks][units][bad-input]") {
  if (!has_wgmma()) SKIP("it needs a Hopper GPU");

  CHECK(contains(device_error_of(convolution<SplitFloat, Wgmma>(), many_pixels(true, 16)),
                 "cannot split floats"));
}

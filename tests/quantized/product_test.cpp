// Gemm and Gemv with quantized weights. Few tokens read the blocks where they lie, and many
// dequantize panels of them into scratch.

#include <numeric>

#include "../support/concurrency.hpp"
#include "../support/process.hpp"
#include "../support/transformer.hpp"
#include "../support/units.hpp"

using namespace test;
using clgemm::bfloat16;
using clgemm::half;

/// A test case for each format, as each has programs of its own.
#define FORMAT_TEST_CASE(title, tags)                                                     \
  TEMPLATE_TEST_CASE_SIG(title, tags, ((Quant Format), Format), Quant::q4_0, Quant::q5_0, \
                         Quant::q8_0, Quant::q4_k, Quant::q5_k, Quant::q6_k, Quant::mxfp4)

namespace {

using Counts = std::vector<Index>;

constexpr Index few_tokens = 5;
constexpr Index many_tokens = 211;
const Counts token_counts = {1, 2, 3, 8, 9, 16, 17, 33, 64, 65, many_tokens};

/// The formats of the tests that vary something else: one with each size of block.
constexpr Quant small_blocks = Quant::q8_0;
constexpr Quant large_blocks = Quant::q4_k;

Counts depths_of(Quant format) {
  return {block_size(format), whole_blocks(format, 576), whole_blocks(format, 4200)};
}

Counts byte_offsets_of(Quant format) {
  return format == Quant::mxfp4 ? Counts{0, 1, 2, 3, 6, 16} : Counts{0, 2, 6, 16};
}

/// Exact sums, and the full range of scales with fractions. Matrix units need aligned tokens.
void check_tokens(const Routine& routine, Quant format, const Counts& counts) {
  for (const Index tokens : counts) {
    for (const Index k : depths_of(format)) {
      const Problem layer = linear(format, tokens, k > 1000 ? 37 : 139, k);
      check_each(routine, {with_fractions(layer), aligned(layer)});
    }
  }
}

/// Whole tiles, as a model has.
void check_round_sizes(const Routine& routine, Quant format, const Counts& counts) {
  for (const Index tokens : counts) {
    const Problem layer = with_quantized(
        with_alignment(layer_of("TNT", tokens, 272, 1024), Alignment::all), 'B', format);
    check_each(routine, {layer, with_fractions(scaled_by(layer, 1, 0))});
  }
}

void check_placements(const Routine& routine, const Problem& layer, char letter) {
  for (const Index byte_offset : byte_offsets_of(layer[letter].quant.value_or(Quant()))) {
    Problem moved = layer;
    moved[letter].byte_offset = byte_offset;
    check_each(routine, {moved, with_block_at(layer, letter, byte_offset)});
  }
}

void check_vectors(const Routine& routine, Quant format) {
  for (const Index k : depths_of(format)) {
    for (const Index outputs : {1, 139})
      check_each(routine,
                 {aligned(matvec(format, outputs, k)), with_fractions(matvec(format, outputs, k))});
  }
  check_placements(routine, aligned(matvec(format, 19, 3 * block_size(format))), 'A');
}

/// W is A or B, with its blocks along k or across it. The layouts are those of the others.
Problem with_weights_as(char letter, bool along_k, const char* layouts, Quant format,
                        Index tokens) {
  const Index blocks = 3 * block_size(format);
  const Index outputs = along_k ? 37 : blocks;
  const Index k = along_k ? blocks : 37;
  const char of_weights = (letter == 'A') == along_k ? 'T' : 'N';
  return with_quantized(letter == 'A'
                            ? layer_of({of_weights, layouts[0], layouts[1]}, outputs, tokens, k)
                            : layer_of({layouts[0], of_weights, layouts[1]}, tokens, outputs, k),
                        letter, format);
}

void check_sides(const Routine& routine, Quant format, Index tokens, bool along_k) {
  for (const char letter : {'A', 'B'}) {
    for (const char* layouts : every_layout) {
      const Problem layer = with_weights_as(letter, along_k, layouts, format, tokens);
      check_each(routine, {layer, aligned(layer)});
    }
    check(routine,
          with_block_at(with_weights_as(letter, along_k, "TT", format, tokens), letter, 6));
  }
}

/// Experts that are repeated, indexed, and over ragged rows.
Problems experts_of(const Problem& layer) {
  const Problem six = batched(layer, 6);
  const auto rows = static_cast<std::int32_t>(layer.m);
  const Numbers32 ends = {rows / 4, rows / 4, rows / 4 + 1, rows - 1};
  return {with_repeats(six, 'B', 3), with_indices(six, 'B', 4, {3, 0, -7, 3, 1 << 30, 2}),
          with_indices(with_indices(six, 'A', 2, {1, 1, 0, 1, 0, 0}), 'B', 3, {2, 0, 1, 1, 0, 2}),
          with_ends(layer, ends), with_indices(with_ends(layer, ends), 'B', 3, {2, 1, 0, 2})};
}

void check_features(const Routine& routine, Quant format, Index tokens) {
  const Problem layer = aligned(linear(format, tokens, 37, 2 * block_size(format)));
  const Problem fused = with_masked_epilogue(layer);
  check_each(routine, batches_of(with_lists(fused)));
  check(routine, batched(with_block_at(with_lists(fused), 'B', 2), 5, Batching::interleaved));
  check_each(routine, without_products(with_lists(batched(fused, 5))));
  check_each(routine, experts_of(fused));
}

}  // namespace

TEST_CASE("quantized weights are right for one token, a few and many", "[quantized]") {
  check_tokens(transformer_gemm<float>(), large_blocks, {1, few_tokens, many_tokens});
  check_vectors(transformer_gemv<float>(), small_blocks);
}

FORMAT_TEST_CASE("a format is right in float for any count of tokens", "[quantized][long]") {
  check_tokens(transformer_gemm<float>(), Format, token_counts);
  check_round_sizes(transformer_gemm<float>(), Format, {1, 16, 256});
  check_vectors(transformer_gemv<float>(), Format);
}

FORMAT_TEST_CASE("a format is right in half for any count of tokens", "[quantized][long]") {
  check_tokens(transformer_gemm<half>(), Format, token_counts);
  check_round_sizes(transformer_gemm<half>(), Format, {1, 16, 256});
  check_vectors(transformer_gemv<half>(), Format);
}

FORMAT_TEST_CASE("a format is right in bfloat16 for any count of tokens", "[quantized][long]") {
  check_tokens(transformer_gemm<bfloat16>(), Format, token_counts);
  check_round_sizes(transformer_gemm<bfloat16>(), Format, {1, 16, 256});
  check_vectors(transformer_gemv<bfloat16>(), Format);
}

TEST_CASE_METHOD(AsGpu, "quantized weights are right as if on a GPU", "[quantized]") {
  check_tokens(transformer_gemm<float>(), large_blocks, {few_tokens});
}

FORMAT_TEST_CASE("a format is right as if on a GPU", "[quantized][long]") {
  const AsGpu posing;
  check_tokens(transformer_gemm<float>(), Format, {1, 2, few_tokens, 16, 33, many_tokens});
  check_round_sizes(transformer_gemm<float>(), Format, {1});
  check_tokens(transformer_gemm<half>(), Format, {3});
  check_vectors(transformer_gemv<float>(), Format);
}

TEST_CASE("quantized weights are right on poor devices", "[quantized][long]") {
  for (const char* name : {"Mali", "Adreno", "groups of 8", "groups of 1", "128-bit CPU"}) {
    INFO(name);
    MockDriver mock;
    mock.disguise_as(made_up_devices().at(name));
    check_tokens(transformer_gemm<float>(), large_blocks, {few_tokens});
    check_vectors(transformer_gemv<float>(), small_blocks);
  }
}

TEMPLATE_TEST_CASE("quantized weights are right in a mixed precision", "[quantized][long]",
                   HalfToFloat, BfloatToFloat, clgemm::Tf32, clgemm::SplitFloat) {
  for (const Quant format : {Quant::q5_0, Quant::q6_k}) {
    check_tokens(transformer_gemm<TestType>(), format, {1, 16, many_tokens});
    check_round_sizes(transformer_gemm<TestType>(), format, {16, 256});
  }
}

TEST_CASE("quantized weights may start at any offset, or be a block", "[quantized]") {
  for (const Index tokens : {few_tokens, many_tokens})
    check_placements(transformer_gemm<float>(), linear(large_blocks, tokens, 19, 768), 'B');
}

FORMAT_TEST_CASE("a format may start at any offset, or be a block", "[quantized][long]") {
  for (const Routine& routine : {transformer_gemm<float>(), transformer_gemm<HalfToFloat>()}) {
    for (const Index tokens : {Index{1}, Index{16}, many_tokens}) {
      // The second has whole chunks of 256 weights.
      for (const Index k : {3 * block_size(Format), Index{512}})
        check_placements(routine, aligned(linear(Format, tokens, 19, k)), 'B');
    }
  }
}

TEMPLATE_TEST_CASE("quantized weights go on either side, with any layouts", "[quantized][long]",
                   float, half) {
  for (const Index tokens : {Index{1}, few_tokens, many_tokens})
    check_sides(transformer_gemm<TestType>(), small_blocks, tokens, true);
}

TEMPLATE_TEST_CASE("the blocks may lie across k, with any layouts", "[quantized][long]", float,
                   half) {
  for (const Index tokens : {Index{1}, few_tokens, many_tokens})
    check_sides(transformer_gemm<TestType>(), small_blocks, tokens, false);
}

TEST_CASE_METHOD(AsGpu, "quantized weights go on either side as if on a GPU", "[quantized][long]") {
  for (const bool along_k : {true, false})
    check_sides(transformer_gemm<float>(), Quant::q6_k, few_tokens, along_k);
}

FORMAT_TEST_CASE("a format may lie across k", "[quantized][long]") {
  for (const Index tokens : {Index{1}, many_tokens}) {
    const Problem layer = with_fractions(with_weights_as('B', false, "TT", Format, tokens));
    check_each(transformer_gemm<float>(), {layer, with_scratch(with_block_at(layer, 'B', 2), 0)});
  }
  check(transformer_gemv<float>(), with_quantized(layer_of("NNN", 512, 77, 1), 'A', Format));
}

TEST_CASE("quantized weights take experts and an epilogue", "[quantized]") {
  const Problem layer = with_masked_epilogue(linear(large_blocks, few_tokens, 37, 512));
  check_each(transformer_gemm<float>(), experts_of(layer));
}

TEMPLATE_TEST_CASE("quantized weights take batches, experts and epilogues at any size",
                   "[quantized][long]", float, half) {
  check_features(transformer_gemm<TestType>(), small_blocks, few_tokens);
  check_features(transformer_gemm<TestType>(), large_blocks, 16);
  check_features(transformer_gemm<TestType>(), Quant::mxfp4, many_tokens);
}

TEST_CASE_METHOD(AsGpu, "quantized weights take batches, experts and epilogues as if on a GPU",
                 "[quantized][long]") {
  check_features(transformer_gemm<float>(), Quant::q4_0, few_tokens);
}

TEST_CASE("a quantized A takes batches and epilogues, along k or across it", "[quantized][long]") {
  for (const bool along_k : {true, false}) {
    for (const Index tokens : {few_tokens, many_tokens}) {
      const Problem layer =
          with_masked_epilogue(with_weights_as('A', along_k, "NN", small_blocks, tokens));
      const Problem four = with_lists(batched(layer, 4, Batching::listed));
      check_each(transformer_gemm<float>(),
                 {four, with_repeats(four, 'A', 2), with_indices(four, 'A', 3, {2, -1, 9, 1})});
    }
  }
}

TEMPLATE_TEST_CASE("quantized experts may have hundreds of rows, or none", "[quantized][long]",
                   float, bfloat16) {
  const Problem layer = aligned(linear(Quant::q4_0, 700, 70, 128));
  Numbers32 lopsided(100, 650);  // few rows on average
  std::iota(lopsided.begin(), lopsided.begin() + 30, 0);
  for (const Numbers32& ends : {Numbers32{0, 1, 300, 300, 317, 699}, Numbers32{-5, 400, 1 << 30, 3},
                                Numbers32{0, 0}, lopsided}) {
    for (const Problem& each : {layer, with_scratch(layer, 0), with_scratch_share(layer, 0.3)})
      check(transformer_gemm<TestType>(), with_ends(each, ends));
  }
}

TEMPLATE_TEST_CASE("a quantized gemv takes increments, batches and an epilogue",
                   "[quantized][long]", float, half) {
  const Routine routine = transformer_gemv<TestType>();
  for (const char* layouts : {"TNN", "NNN"}) {
    const Problem layer = with_quantized(layer_of(layouts, 96, 160, 1), 'A', Quant::q5_0);
    for (const Index increment : {1, -2, 0}) {
      const Problem spaced =
          with_increment(with_increment(layer, 'x', increment), 'y', increment - 3);
      const Problem four =
          with_lists(with_vector_epilogue(batched_vectors(spaced, 4, Batching::listed), increment));
      check_each(routine,
                 {spaced, with_vector_epilogue(spaced, increment), four, with_repeats(four, 'A', 2),
                  with_repeats(four, 'x', 4),
                  with_indices(with_indices(four, 'A', 3, {2, -1, 9, 1}), 'x', 2, {0, 1, 1, 0})});
    }
  }
}

TEST_CASE("a quantized product may be too large for one launch", "[quantized][long]") {
  for (const Problem& layer :
       {linear(small_blocks, 4100, 3, 32), linear(small_blocks, 1, 262200, 32),
        batched(linear(small_blocks, 1, 2, 32), 33000)})
    check(transformer_gemm<float>(), with_scratch(with_masked_epilogue(layer), 0));
}

TEST_CASE("the count of tokens picks a quantized product's kernel", "[quantized]") {
  const auto takes = [](const std::string& kernel, const std::string& device, Index tokens) {
    const TestCall tested(transformer_gemm<half>(),
                          aligned(linear(large_blocks, tokens, 139, 768)));
    MockDriver mock;
    mock.only_counts = true;
    mock.disguise_as(made_up_devices().at(device));
    if (device == "A100") mock.disguise_as_nvidia(device);
    bool is_taken = false;
    mock.on_source = [&](const std::string& source) {
      is_taken = is_taken || contains(source, "void " + kernel + "(");
    };
    tested.start().wait();
    return is_taken;
  };
  for (const char* device : {"256-bit CPU", "AMD"}) {
    CHECK(takes("gemm_quantized", device, few_tokens));
    CHECK(takes("dequantize", device, many_tokens));
  }
  CHECK(takes("gemm_quantized_mma", "A100", few_tokens));
}

TEST_CASE("a quantized product may be empty, or have no terms", "[quantized]") {
  for (const Index tokens : {few_tokens, many_tokens}) {
    const Problem layer = linear(large_blocks, tokens, 19, 256);
    check_each(transformer_gemm<float>(), without_products(layer));
    check(transformer_gemm<float>(), linear(large_blocks, tokens, 0, 256));
  }
  check(transformer_gemm<float>(), linear(large_blocks, 0, 19, 256));
  check_each(transformer_gemv<float>(), {matvec(small_blocks, 0, 32), matvec(small_blocks, 19, 0),
                                         scaled_by(matvec(small_blocks, 19, 32), 0, 0)});
}

TIERED_TEST_CASE("quantized weights need little scratch, or none", "[quantized][scratch]") {
  const Routine routine = tier.pick(transformer_gemm<float>(), transformer_gemm<bfloat16>());
  const Problem layer = linear(large_blocks, many_tokens, 531, 512);
  const TestCall roomy(routine, layer);
  CHECK(routine.scratch_bytes(roomy.call) > 0);
  for (const double share : {1.0, 0.3, 0.0}) check(routine, with_scratch_share(layer, share));
  if (!tier.is_long) return;
  for (const double share : {0.4, 0.05, 0.001}) {
    check(routine, with_scratch_share(with_masked_epilogue(layer), share));
    check(routine, with_scratch_share(linear(large_blocks, many_tokens, 9, 8192), share));
  }
}

TEST_CASE("a custom struct multiplies dequantized panels", "[quantized][scratch][long]") {
  const Routine routine =
      GENERATE(transformer_gemm<float, SlicedDirect>(), transformer_gemm<float, GemmMobile>(),
               transformer_gemm<half, OddReshaped>());
  const Problem layer = linear(small_blocks, few_tokens, 531, 96);
  check_each(routine, {layer, with_scratch_share(layer, 0.3),
                       with_scratch_share(with_masked_epilogue(layer), 0.3),
                       with_weights_as('A', false, "NN", small_blocks, 1)});
  CHECK(contains(device_error_of(routine, with_scratch(layer, 0)), "scratch"));
}

TEST_CASE("a custom struct takes quantized experts", "[quantized][long]") {
  check_each(transformer_gemm<float, SlicedDirect>(), experts_of(linear(small_blocks, 40, 37, 64)));
}

TEST_CASE("a custom struct multiplies dequantized panels on matrix units",
          "[quantized][units][long]") {
  if (!has_mma()) SKIP("it needs matrix units");
  for (const Routine& routine : {transformer_gemm<half, Wgmma>(), transformer_gemm<half, Mma>()}) {
    const Problem layer = linear(large_blocks, 139, 531, 512);
    check_each(routine, {layer, with_scratch_share(with_masked_epilogue(layer), 0.4)});
  }
}

TEST_CASE("a huge quantized matrix takes at most 64 MiB of scratch", "[quantized][scratch]") {
  for (const char* name : {"256-bit CPU", "AMD", "Mali"}) {
    INFO(name);
    MockDriver mock;
    mock.disguise_as(made_up_devices().at(name));
    mock.reported_buffer_bytes = std::size_t{1} << 40;
    const auto buffer = [] { return upload(Bytes(1)); };
    const auto check_scratch = [&](const auto& gemm, Index tokens, Index outputs, Index k) {
      const auto w = clgemm::quantized(buffer(), large_blocks, outputs, k);
      const auto x = clgemm::row_major<float>(buffer(), tokens, k);
      const auto y = clgemm::row_major<float>(buffer(), tokens, outputs);
      CHECK(gemm.scratch_bytes(x, transposed(w), y) <= std::size_t{64} << 20);
      CHECK(gemm.scratch_bytes(y, w, x) <= std::size_t{64} << 20);
    };
    for (const Index tokens : {1, 512, 32768}) {
      INFO(tokens << " tokens");
      check_scratch(clgemm::Gemm<float>(queue()), tokens, 128256, 16384);
      check_scratch(clgemm::Gemm<float>(queue()), tokens, 16, Index{1} << 22);
      check_scratch(clgemm::Gemm<float, GemmMobile>(queue()), tokens, 128256, 16384);
    }
  }
}

TEST_CASE("child: blocks that end their buffer", "[.blocks-at-the-end]") {
  std::optional<AsGpu> posing;
  if (GENERATE(false, true)) posing.emplace();
  for (const Quant format : every_quant) {
    const Index k = block_size(format) == 32 ? 96 : 256;
    for (const Index byte_offset : {0, format == Quant::mxfp4 ? 1 : 2}) {
      for (Problem layer :
           {linear(format, 1, 3, k), linear(format, 2, 3, k), linear(format, 17, 3, k),
            with_quantized(layer_of("TTT", 1, k, 3), 'B', format)}) {
        layer.a.guard = 0;
        layer.b.byte_offset = byte_offset;
        check(transformer_gemm<float>(), layer);
      }
    }
  }
  for (const Index tokens : {4, 72})
    check_each(transformer_gemm<float>(), experts_of(linear(small_blocks, tokens, 3, 32)));
}

TEST_CASE("Oclgrind sees no read beyond the blocks", "[quantized][portability][long]") {
  PASS_UNDER_OCLGRIND("[blocks-at-the-end]");
}

TEST_CASE("a quantized product waits for its events", "[quantized]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  check_waits_for_its_events(transformer_gemm<float>(), linear(large_blocks, few_tokens, 19, 256),
                             on);
  check_waits_for_its_events(transformer_gemm<float>(),
                             with_scratch_share(linear(large_blocks, many_tokens, 531, 512), 0.3),
                             on);
}

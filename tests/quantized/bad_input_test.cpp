// The view of quantized weights, and what routines refuse of it.

#include "../support/transformer.hpp"

using namespace test;

TEST_CASE("a format has GGUF's name and sizes", "[quantized]") {
  std::string table;
  for (const Quant format : every_quant) {
    table += std::string(name_of(format)) + " " + std::to_string(block_size(format)) + " " +
             std::to_string(row_bytes(format, 3 * block_size(format)) / 3) + ", ";
  }
  CHECK(table ==
        "q4_0 32 18, q5_0 32 22, q8_0 32 34, q4_k 256 144, q5_k 256 176, q6_k 256 210, "
        "mxfp4 32 17, ");
  for (const int value : {-1, 0, 99}) {
    CHECK(argument_error_of([&] { block_size(static_cast<Quant>(value)); }) ==
          "there is no Quant with the value " + std::to_string(value));
  }
}

TEST_CASE("a quantized view knows its place", "[quantized]") {
  const cl::Buffer buffer = upload(Bytes(1));
  const auto place_of = [&](const clgemm::Quantized& w) {
    CHECK(w.buffer()() == buffer());
    CHECK(w.format() == Quant::q4_0);
    return std::array{w.rows(), w.cols(), w.offset()};
  };
  using Place = std::array<Index, 3>;
  const auto w = clgemm::quantized(buffer, Quant::q4_0, 5, 96, 10);
  CHECK(place_of(w) == Place{5, 96, 10});
  CHECK(place_of(transposed(w)) == Place{96, 5, 10});
  CHECK(place_of(w.block(2, 32, 3, 64)) == Place{3, 64, 10 + 7 * 18});
  CHECK(place_of(transposed(w).block(32, 2, 64, 3)) == Place{64, 3, 10 + 7 * 18});
  CHECK(place_of(w.block(1, 32, 4, 64).block(1, 32, 1, 32)) == Place{1, 32, 10 + 8 * 18});
  CHECK(place_of(clgemm::Gemm<float>(queue()).pack_a(w)) == place_of(w));
  CHECK(place_of(clgemm::Gemm<float>(queue()).pack_b(transposed(w))) == place_of(transposed(w)));
}

TEST_CASE("a block of a quantized view is checked at once", "[quantized][bad-input]") {
  const auto w = clgemm::quantized(upload(Bytes(1)), Quant::q4_0, 5, 96);
  const auto refusal = [](const clgemm::Quantized& whole, Index row, Index col, Index height,
                          Index width) {
    return argument_error_of([&] { whole.block(row, col, height, width); });
  };
  CHECK(refusal(w, 3, 0, 3, 32) == "block: 3 x 32 at (3, 0) is not inside a 5 x 96 matrix");
  CHECK(refusal(w, 0, 64, 1, 64) == "block: 1 x 64 at (0, 64) is not inside a 5 x 96 matrix");
  CHECK(refusal(w, 0, 16, 1, 32) ==
        "block: 1 x 32 at (0, 16) cuts the blocks of q4_0, which have 32 weights");
  CHECK(contains(refusal(w, 0, 32, 1, 33), "cuts the blocks"));
  CHECK(contains(refusal(transposed(w), 1, 0, 32, 1), "cuts the blocks"));
}

TEST_CASE("each routine checks a quantized operand", "[quantized][bad-input]") {
  const Problem copy = with_quantized(layer_of("TTN", 7, 64, 1), 'A', Quant::q4_0);
  for (const auto& [bad, name] :
       {std::pair{BadCall(transformer_gemm<float>(), linear(Quant::q4_0, 3, 7, 64)), "B"},
        {BadCall(transformer_gemv<float>(), matvec(Quant::q4_0, 7, 64)), "A"},
        {BadCall(dequantizing_copy<float>(), copy), "A"}}) {
    const auto check_refused = [&, &call = bad, letter = name](const std::string& words,
                                                               auto spoil) {
      call.check_refused(letter + (" " + words), [&](Call& x) { spoil(x[*letter]); });
    };
    check_refused("has rows of 48 weights, which are not whole blocks of 32",
                  [](Operand& w) { w.ld = w.cols = 48; });
    check_refused("has rows of 64 weights, which are not whole blocks of 256",
                  [](Operand& w) { w.quant = Quant::q4_k; });
    check_refused("needs 254 bytes", [](Operand& w) { w.byte_offset = 2; });
    check_refused("needs 308 bytes", [](Operand& w) { w.quant = Quant::q5_0; });
    check_refused("needs an even offset", [](Operand& w) { w.byte_offset = 1, w.rows = 6; });
    check_refused("has a negative offset", [](Operand& w) { w.byte_offset = -2; });
    check_refused("has a negative size", [](Operand& w) { w.rows = -1; });
    check_refused("has a null buffer", [](Operand& w) { w.buffer = cl::Buffer(); });
    check_refused("has a side of more than 2^30", [](Operand& w) { w.rows = Index{1} << 31; });
    bad.check_refused(name == std::string("B") ? "A * B is 3 x 6" : "6 x 64",
                      [letter = name](Call& x) { x[*letter].rows = 6; });
    bad.check_refused("overlaps", [letter = name, output = bad.routine.outputs().back()](Call& x) {
      x[*letter].buffer = x[output].buffer = upload(Bytes(4096));
    });
  }
}

TEST_CASE("a quantized batch moves by whole blocks", "[quantized][bad-input]") {
  const Problem layer = linear(Quant::q8_0, 3, 7, 64);
  const BadCall strided(transformer_gemm<float>(), batched(layer, 3));
  const std::string cut =
      "B is a batch whose strides or offsets are not whole blocks of 32 weights";
  strided.check_refused(cut, [](Call& x) { x.b.batch.stride = 16; });
  strided.check_refused("B needs 1496 bytes", [](Call& x) { x.b.batch.stride += 32; });
  strided.check_refused("B has 2 entries but C has 3", [](Call& x) { x.b.batch.count = 2; });
  strided.check_refused("overlaps", [](Call& x) { x.scratch = x.b.buffer; });
  const BadCall by_list(transformer_gemm<float>(), batched(layer, 3, Batching::listed));
  by_list.check_refused(cut, [](Call& x) { x.b.batch.offsets.at(1) = 34; });
}

TEST_CASE("an output may lie right after quantized weights, but not on their last byte",
          "[quantized][bad-input]") {
  // Two rows of one block take 68 bytes, which is 17 floats.
  const cl::Buffer memory = upload(Bytes(100));
  const auto multiply = [&](Index byte_offset) {
    clgemm::Gemv<float>{queue()}(1, clgemm::quantized(memory, Quant::q8_0, 2, 32, byte_offset),
                                 filled(32, 1, 1.F).col(0), 0,
                                 clgemm::Vector<float>(memory, 2, 1, 17))
        .wait();
  };
  CHECK(argument_error_of([&] { multiply(0); }) == "nothing was thrown");
  CHECK(argument_error_of([&] { multiply(2); }) == "gemv: y overlaps A");
}

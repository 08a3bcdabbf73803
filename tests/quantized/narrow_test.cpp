// Float activations times weights of half or bfloat16.

#include "../support/transformer.hpp"

using namespace test;

namespace {

/// With fractions, so that activations that were rounded to 16 bits would show.
template <class T>
Problem narrow_layer(const std::string& layouts, char letter, Index tokens, Index k = 83) {
  const Problem layer =
      letter == 'A' ? layer_of(layouts, 139, tokens, k) : layer_of(layouts, tokens, 139, k);
  return with_fractions(with_narrow(layer, letter, element<T>()));
}

template <class T>
void check_narrow_tokens(std::initializer_list<Index> counts) {
  for (const Index tokens : counts) {
    for (const Index k : {1, 83, 576, 4099})
      check(transformer_gemm<float>(), narrow_layer<T>("TNT", 'B', tokens, k));
    check(transformer_gemm<float>(),
          with_alignment(narrow_layer<T>("TNT", 'B', tokens, 576), Alignment::all));
  }
}

Problem exact(Problem problem) {
  problem.integers = true;
  return problem;
}

}  // namespace

TEST_CASE("floats are multiplied by narrow weights", "[quantized][narrow]") {
  for (const Index tokens : {1, 211})
    check(transformer_gemm<float>(), narrow_layer<clgemm::bfloat16>("TNT", 'B', tokens));
}

TEMPLATE_TEST_CASE("narrow weights are right for any count of tokens", "[quantized][narrow][long]",
                   clgemm::half, clgemm::bfloat16) {
  check_narrow_tokens<TestType>({1, 2, 5, 16, 64, 211});
  check_each(transformer_gemm<float>(), sizes_of(narrow_layer<TestType>("TNT", 'B', 5)));
  check_each(transformer_gemm<float>(), without_products(narrow_layer<TestType>("TNT", 'B', 5)));
}

TEST_CASE_METHOD(AsGpu, "narrow weights are right as if on a GPU", "[quantized][narrow][long]") {
  check_narrow_tokens<clgemm::half>({1, 5, 211});
}

TEMPLATE_TEST_CASE_SIG("narrow weights go on either side, with any layouts",
                       "[quantized][narrow][long]", ((Index Tokens), Tokens), 3, 211) {
  for (const char letter : {'A', 'B'}) {
    for (const std::string layouts : every_layout) {
      for (const char of_output : {'N', 'T'}) {
        const Problem layer = narrow_layer<clgemm::half>(layouts + of_output, letter, Tokens);
        check(transformer_gemm<float>(), of_output == 'N' ? layer : with_scratch(layer, 0));
      }
    }
  }
}

TEMPLATE_TEST_CASE("narrow weights may be packed", "[quantized][narrow][packing][long]", Auto,
                   GemmMobile, SlicedDirect) {
  const Routine routine = transformer_gemm<float, TestType>();
  for (const Index tokens : {1, 211}) {
    const Problem layer = narrow_layer<clgemm::bfloat16>("TNT", 'B', tokens);
    Problem entries = batched(layer, 3);
    entries.b.prepacked = true;
    check_each(routine, {layer, with_packed(layer, "B"), with_packed(layer, "AB"), entries,
                         with_packed(narrow_layer<clgemm::half>("TNN", 'A', tokens), "A")});
  }
}

TEMPLATE_TEST_CASE_SIG("narrow weights take batches, experts and epilogues",
                       "[quantized][narrow][long]", ((Index Tokens), Tokens), 5, 211) {
  const Problem layer = with_masked_epilogue(exact(narrow_layer<clgemm::half>("TNT", 'B', Tokens)));
  check_each(transformer_gemm<float>(), batches_of(with_lists(layer)));
  check_each(transformer_gemm<float>(),
             {with_repeats(batched(layer, 4), 'B', 2),
              with_indices(batched(layer, 4), 'B', 3, {2, -1, 9, 1}),
              with_ends(layer, {1, 1, 3, Tokens}), with_scratch_share(layer, 0.3)});
}

TEMPLATE_TEST_CASE("a float gemv takes narrow weights", "[quantized][narrow][long]", clgemm::half,
                   clgemm::bfloat16) {
  for (const char* layouts : {"TNN", "NNN"}) {
    for (const Index k : {0, 1, 83, 576, 4099}) {
      const Problem layer = with_narrow(layer_of(layouts, 139, k, 1), 'A', element<TestType>());
      const Problem four = with_vector_epilogue(batched_vectors(with_increment(layer, 'x', -2), 4));
      check_each(transformer_gemv<float>(), {with_fractions(layer), with_fractions(aligned(layer)),
                                             with_indices(four, 'A', 3, {2, -1, 9, 1})});
    }
  }
}

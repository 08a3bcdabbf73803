// Gemv's epilogue.

#include "../support/transformer.hpp"

using namespace test;

namespace {

Problem spaced(Problem problem, Index of_x, Index of_y) {
  return with_increment(with_increment(std::move(problem), 'x', of_x), 'y', of_y);
}

void check_increments(const Routine& routine, const Problem& layer) {
  for (const Index increment : {1, 3, -1, -2, 0}) {
    const Index of_y = increment == 0 ? -3 : increment;
    check(routine, with_vector_epilogue(spaced(layer, increment, 1), increment));
    check(routine, with_vector_epilogue(spaced(layer, 1, of_y), -increment));
    check(routine, with_vector_epilogue(spaced(layer, increment, of_y), increment));
  }
}

}  // namespace

TIERED_TEST_CASE("a gemv takes an epilogue", "[networks][epilogue]") {
  const Problem layer = with_vector_epilogue(layer_of("TNN", 37, 70, 1));
  check_each(transformer_gemv<float>(), {layer, scaled_by(layer, 1, 0)});
  if (!tier.is_long) return;
  check_each(transformer_gemv<float>(),
             {scaled_by(layer, 0, 1), with_vector_epilogue(layer_of("TNN", 37, 0, 1))});
}

TEMPLATE_TEST_CASE("a gemv's epilogue takes any increments and batches",
                   "[networks][epilogue][long]", float, double, clgemm::bfloat16, HalfToFloat) {
  if (!supports<TestType>()) SKIP("the device has no double precision");
  for (const char* layouts : {"TNN", "NNN"}) {
    const Problem layer = layer_of(layouts, 37, 70, 1);
    check_increments(transformer_gemv<TestType>(), layer);
    check_increments(transformer_gemv<TestType>(),
                     with_lists(batched_vectors(layer, 5, Batching::listed)));
  }
}

TEST_CASE("a gemv's epilogue runs once at any size", "[networks][epilogue][long]") {
  std::optional<AsGpu> posing;
  if (GENERATE(false, true)) posing.emplace();
  for (const char* layouts : {"TNN", "NNN"}) {
    for (const auto& [m, n] : {std::pair{0, 5}, {1, 1}, {3, 20011}, {3001, 7}}) {
      const Problem layer = with_vector_epilogue(layer_of(layouts, m, n, 1));
      check_each(transformer_gemv<float>(),
                 {layer, with_scratch(layer, is_llvmpipe() ? 1 << 20 : 0)});
    }
  }
}

TEST_CASE("a gemv's addend may be y, or serve a whole batch", "[networks][epilogue][long]") {
  const Problem layer = spaced(layer_of("TNN", 37, 70, 1), 1, -2);
  EpilogueSpec in_place{Along::rows, Activation::silu};
  in_place.addend = Addend::output;
  Problem shared = with_vector_epilogue(batched_vectors(layer, 3));
  shared.addend.batching = Batching::none;
  check_each(
      transformer_gemv<float>(),
      {with_epilogue(layer, in_place), with_epilogue(batched_vectors(layer, 3), in_place), shared});
}

TEST_CASE("a gemv in int8 takes an epilogue", "[networks][epilogue][int8][long]") {
  EpilogueSpec whole{Along::rows, Activation::clamp, -20, 60};
  whole.addend = Addend::separate;
  EpilogueSpec scaled{Along::rows, Activation::relu};
  scaled.scale = Along::rows;
  scaled.increment = -1;
  for (const char* layouts : {"TNN", "NNN"}) {
    const Problem layer = spaced(layer_of(layouts, 37, 70, 1), -1, 2);
    check_each(transformer_gemv<Int8ToInt32>(),
               {with_epilogue(layer, whole), with_epilogue(layer, scaled)});
  }
}

TEST_CASE("a gemv's epilogue is checked", "[networks][epilogue][bad-input]") {
  const BadCall bad(transformer_gemv<float>(), with_vector_epilogue(layer_of("TNN", 8, 5, 1)));
  bad.check_refused("7 elements", [](Call& x) { x.row_bias.rows = 7; });
  bad.check_refused("the addend has 7 elements", [](Call& x) { x.addend.rows = 7; });
  bad.check_refused("y overlaps", [](Call& x) { x.row_bias.buffer = x.y.buffer; });
  bad.check_refused("y overlaps", [](Call& x) {
    x.addend.buffer = x.y.buffer;
    x.addend.offset = x.y.offset + 1;
  });
  bad.check_refused("cannot have an increment of zero", [](Call& x) { x.y.increment = 0; });
  bad.check_refused("x has 4 elements", [](Call& x) { x.x.rows = 4; });
  bad.check_refused("the addend is a matrix, but y is a vector",
                    [](Call& x) { x.addend.form = Form::matrix; });
  BadCall(transformer_gemm<float>(), with_masked_epilogue(test::ragged))
      .check_refused("the addend is a vector, but C is a matrix",
                     [](Call& x) { x.addend.form = Form::vector; });
}

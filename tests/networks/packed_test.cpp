// Packed weights: their layout, which is a promise, and the products that take them.

#include "../support/binding.hpp"
#include "../support/concurrency.hpp"
#include "../support/transformer.hpp"

using namespace test;
using clgemm::Gemm;

namespace {

using Numbers = std::vector<float>;

template <bool Interleave, bool Transpose>
struct TwoByTwo : GemmMinimal {
  constexpr TwoByTwo() {
    block_m = block_k = panels_a = 2;
    reshape_a = true;
    interleave_a = Interleave;
    transpose_a = Transpose;
  }
};

/// Element (p, k) is 10 p + k.
template <bool Interleave, bool Transpose>
Numbers packed_example() {
  const auto a = clgemm::col_major<float>(upload(Numbers{0, 10, 20, 30, 1, 11, 21, 31}), 4, 2);
  const auto packed = Gemm<float, TwoByTwo<Interleave, Transpose>>(queue()).pack_a(a);
  CHECK(packed.layout() == PackedLayout{2, 2, 2, Interleave, !Transpose});
  return download<float>(packed.buffer());
}

/// Packs a ragged operand, and compares the whole buffer with the formula's.
template <class T, class Packer>
PackedLayout check_formula(const Packer& routine, bool is_a, bool row_major) {
  Problem problem = layer_of(row_major ? "TTN" : "NNN", 21, 21, 19);
  for (int i = 1; i <= 97; ++i) problem.given[is_a ? 'A' : 'B'].emplace_back(i);
  using Precision = std::conditional_t<std::is_integral_v<T>, Int8ToInt32, T>;
  const TestCall source(described<Precision>("gemm", "gemm"), problem);
  const Operand& view = is_a ? source.call.a : source.call.b;
  const auto matrix = matrix_of<T>(view);

  const clgemm::Packed<T> packed = is_a ? routine.pack_a(matrix) : routine.pack_b(matrix);
  CHECK(packed.rows() == view.rows);
  CHECK(packed.cols() == view.cols);
  const bool follows_formula =
      download<unsigned char>(packed.buffer()) ==
      packed_by_host(view, source.initial(is_a ? 'A' : 'B'), packed.layout(), is_a);
  CHECK(follows_formula);
  return packed.layout();
}

/// Each way to place the entries of those operands, which are packed.
Problems packed_batches_of(const Problem& base, const std::string& operands) {
  Problems problems;
  for (const auto& [count, batching] : {std::pair{6, Batching::strided},
                                        {6, Batching::listed},
                                        {6, Batching::periodic},
                                        {6, Batching::stride_0},
                                        {1, Batching::strided},
                                        {0, Batching::strided}}) {
    Problem& problem = problems.emplace_back(batched(base, count));
    for (const char letter : operands) {
      problem[letter].prepacked = true;
      problem[letter].batching = batching;
    }
  }
  problems.push_back(with_repeats(problems.front(), operands.back(), 3));
  return problems;
}

}  // namespace

TEST_CASE("a 4 x 2 A packs as documented", "[networks][packing][long]") {
  CHECK(packed_example<false, false>() == Numbers{0, 1, 10, 11, 20, 21, 30, 31});
  CHECK(packed_example<true, false>() == Numbers{0, 1, 20, 21, 10, 11, 30, 31});
  CHECK(packed_example<false, true>() == Numbers{0, 10, 1, 11, 20, 30, 21, 31});
  CHECK(packed_example<true, true>() == Numbers{0, 10, 20, 30, 1, 11, 21, 31});
}

TEST_CASE("ragged operands pack by the formula, in their own type", "[networks][packing][long]") {
  const Gemm<float, GemmMobile> mobile(queue());
  CHECK(check_formula<float>(mobile, true, false) == PackedLayout{4, 4, 4, true, true});
  CHECK(check_formula<float>(mobile, false, false) == PackedLayout{4, 4, 4, true, true});
  CHECK(check_formula<clgemm::half>(Gemm<clgemm::half, OddReshaped>(queue()), false, false) ==
        PackedLayout{3, 3, 2, false, false});
  CHECK(check_formula<float>(Gemm<float, OddReshaped>(queue()), true, false) == PackedLayout{});
  CHECK(check_formula<std::int8_t>(Gemm<Int8ToInt32, SlicedDirect>(queue()), false, false) ==
        PackedLayout{1, 16, 1, false, true});
  check_formula<float>(Gemm<float>(queue()), false, true);
}

TEST_CASE("packed operands are right in each portable loop", "[networks][packing]") {
  check_each(extended_gemm<float, GemmMobile>(),
             {with_packed(ragged, "A"), with_packed(ragged, "B"), with_packed(ragged, "AB")});
  check(extended_gemm<float, SlicedDirect>(), with_packed(layer_of("NTT", 37, 19, 23), "AB"));
}

TEST_CASE("packed operands may have any size, and need no scratch", "[networks][packing]") {
  const Problem packed = with_packed(ragged, "AB");
  const TestCall tested(extended_gemm<float, GemmMobile>(), packed);
  CHECK(tested.routine.scratch_bytes(tested.call) == 0);
  check_each(tested.routine, sizes_of(with_scratch(packed, 0)));
  check_each(tested.routine, without_products(packed));
}

TEST_CASE("Auto packs for itself, whatever C's layout", "[networks][packing][long]") {
  check(extended_gemm<float>(), with_packed(ragged, "A"));
  check(extended_gemm<float>(), with_packed(layer_of("NTT", 37, 19, 23), "AB"));
}

TEST_CASE("a packed operand keeps its own fields under a row-major C",
          "[networks][packing][long]") {
  check(extended_gemm<clgemm::half, OddReshaped>(), with_packed(layer_of("NNT", 37, 19, 23), "B"));
}

TEST_CASE("a packed operand keeps its conjugation, and serves a batch",
          "[networks][packing][long]") {
  Problem layer = with_packed(ragged, "B");
  layer.b.conjugated = true;
  check_each(extended_gemm<ComplexFloat, OddReshaped>(), batches_of(layer));
}

TEST_CASE("passes step through a packed operand", "[networks][packing][scratch]") {
  for (const char* operand : {"A", "B"}) {
    const Problem layer = with_packed(layer_of("NNN", 301, 283, 527), operand);
    check(extended_gemm<float, GemmMobile>(), with_scratch_share(layer, 0.3));
  }
}

TEST_CASE("Auto takes any layout", "[networks][packing][long]") {
  Problem packed = with_packed(ragged, "AB", PackedLayout{5, 3, 2, true, false});
  packed.b.packed_layout = PackedLayout{2, 3, 3, true, true};
  check(extended_gemm<float>(), packed);
}

TEST_CASE_METHOD(AsGpu, "Auto takes any layout as if on a GPU", "[networks][packing][long]") {
  Problem packed = with_packed(ragged, "AB", PackedLayout{});
  packed.a.packed_layout = PackedLayout{5, 3, 2, true, false};
  check(extended_gemm<float>(), packed);
}

TEST_CASE("an operand in blocks of one step pairs with one of any depth",
          "[networks][packing][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("Mali"));
  const PackedLayout of_first_release{4, 1, 8, true, false};
  Problem packed = with_packed(ragged, "AB", of_first_release);
  packed.b.packed_layout = PackedLayout{8, 2, 8, false, false};
  check(extended_gemm<clgemm::half>(), packed);
  packed.a.packed_layout = PackedLayout{4, 4, 8, false, true};
  packed.b.packed_layout = PackedLayout{3, 1, 2, false, true};
  check(extended_gemm<float>(), packed);
}

TEST_CASE("weights that were saved are taken back", "[networks][packing]") {
  // [[1, 2, 3], [4, 5, 6], [-1, -2, -3]]. These bytes must stay valid in every version.
  const std::vector<std::int8_t> saved = {1, 4, -1, 0, 2, 5, -2, 0, 3, 6, -3, 0, 0, 0, 0, 0};
  const PackedLayout layout{2, 2, 2, true, false};
  const auto x = clgemm::col_major<std::int8_t>(upload<std::int8_t>({1, 10, 100}), 3, 1);
  const auto y = filled(3, 1, 0);
  const Gemm<Int8ToInt32> multiply(queue());

  const auto a = clgemm::packed_a<std::int8_t>(upload(saved), 3, 3, layout);
  CHECK(a.layout() == layout);
  multiply(1, a, x, 0, y);
  CHECK(download<int>(y.buffer()) == std::vector{321, 654, -321});

  // As B, the same bytes stand for the transpose.
  multiply(2, transposed(x), clgemm::packed_b<std::int8_t>(a.buffer(), 3, 3, layout), 0,
           transposed(y));
  CHECK(download<int>(y.buffer()) == std::vector{642, 1308, -642});
}

TEST_CASE("a call waits for the packing, and then needs no source", "[networks][packing]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  const Gemm<float, GemmMobile> multiply(on);
  const auto b = filled(24, 20, 3.F);
  const auto c = filled(16, 20, 0.F);
  const cl::CommandQueue supplier = sibling_of(on);
  Gate gate;
  cl::Buffer source = filled(16, 24, 2.F).buffer();
  const cl::Event arrived = gate.delay(source, supplier);

  const auto a = multiply.pack_a(clgemm::col_major<float>(source, 16, 24), {arrived});
  const cl::Event done = multiply(1, a, b, 0, c);
  on.flush();
  CHECK(is_pending(a.ready()));
  CHECK(is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(holds_only(c, 144.F));

  supplier.enqueueFillBuffer(source, 0.F, 0, sizeof(float) * 16 * 24);
  supplier.finish();
  REQUIRE(multiply(1, a, b, 1, c).wait() == CL_SUCCESS);
  CHECK(holds_only(c, 288.F));
}

TEST_CASE("a batch is packed entry by entry", "[networks][packing][batch]") {
  check_each(transformer_gemm<float, GemmMobile>(), packed_batches_of(with_lists(ragged), "AB"));
}

TEMPLATE_TEST_CASE("batches of packed operands are right in each portable loop",
                   "[networks][packing][batch][long]", Auto, SlicedDirect, GemmMobile) {
  const Routine routine = transformer_gemm<float, TestType>();
  for (const char* operands : {"A", "B", "AB"})
    check_each(routine, packed_batches_of(with_lists(layer_of("TNT", 37, 19, 23)), operands));
  Problem experts = with_ends(layer_of("TNT", 139, 19, 23), {0, 1, 70, 70, 137});
  experts.b.prepacked = true;
  check(routine, experts);
}

TEST_CASE("saved weights may be a batch, with any strides", "[networks][packing][batch][long]") {
  for (const Alignment alignment : {Alignment::odd, Alignment::all}) {
    for (const PackedLayout& layout : {PackedLayout{}, PackedLayout{4, 4, 4, true, true}}) {
      Problem layer = with_alignment(ragged, alignment);
      layer.b.packed_layout = layout;
      layer.b.padding = 40;
      check_each(transformer_gemm<float>(), packed_batches_of(layer, "B"));
    }
  }
}

TEST_CASE("a call waits for the packing of a batch", "[networks][packing][batch]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  const Routine routine = transformer_gemm<float, GemmMobile>();
  const Problem layer = packed_batches_of(with_lists(ragged), "AB").front();
  check(routine, layer);  // a driver may not build while work is held

  TestCall tested(routine, layer);
  Call& call = tested.call;
  Gate gate;
  const clgemm::Events arrived = {gate.delay(call.b.buffer, sibling_of(on))};
  const Gemm<float, GemmMobile> multiply(on);
  const cl::Event done = multiply(
      arg::Alphas<float>::from(call), multiply.pack_a(batch_of(matrix_of<float>(call.a), call.a)),
      multiply.pack_b(batch_of(matrix_of<float>(call.b), call.b), arrived),
      arg::Betas<float>::from(call), batch_of(matrix_of<float>(call.c), call.c));
  on.flush();
  CHECK(is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(tested.verify());
}

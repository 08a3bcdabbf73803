// What batches, packed operands, planes, epilogues and convolutions refuse.

#include "../support/networks.hpp"

using namespace test;
using clgemm::batch;

namespace {

const Problem small = layer_of("TNT", 8, 6, 5);

struct BadLayer : BadCall {
  explicit BadLayer(const Problem& layer, const Routine& of = extended_gemm<float>())
      : BadCall(of, layer) {}
};

void check_refused(const std::string& words, const Problem& layer,
                   const Routine& routine = extended_gemm<float>()) {
  BadLayer(layer, routine).check_refused(words, [](Call&) {});
}

/// Moves an operand into the output's buffer, on to its last element.
void move_into_output(const Call& call, Operand& view) {
  view.buffer = call.c.buffer;
  view.offset = call.c.place(call.count - 1, call.c.rows - 1, call.c.cols - 1);
}

}  // namespace

// NOLINTBEGIN(bugprone-unchecked-optional-access): each layer has the parts that a test changes

TEST_CASE("a batch's numbers are checked", "[networks][bad-input]") {
  const BadLayer strided(with_lists(with_alignment(batched(small, 3), Alignment::all)));
  strided.check_refused("A has 2 entries but C has 3", [](Call& x) { x.a.batch.count = 2; });
  strided.check_refused("B has 1 entries but C has 3", [](Call& x) { x.b.batch.count = 1; });
  strided.check_refused("C is a batch with a negative count (-1)",
                        [](Call& x) { x.c.batch.count = -1; });
  strided.check_refused("A is a batch with a negative stride (-1)",
                        [](Call& x) { x.a.batch.stride = -1; });
  strided.check_refused("B is a batch with a period of 0", [](Call& x) {
    x.b.batching = Batching::periodic;
    x.b.period = 0;
  });
  strided.check_refused("alpha has 2 values but the batch has 3 entries",
                        [](Call& x) { x.alphas->pop_back(); });
  strided.check_refused("beta has 0 values but the batch has 3 entries",
                        [](Call& x) { x.betas->clear(); });
  strided.check_refused("A needs 390 elements", [](Call& x) { ++x.a.offset; });
  strided.check_refused("B needs more elements than 64 bits can count",
                        [](Call& x) { x.b.batch.stride = Index{1} << 62; });
  strided.check_refused("A is 8 x 4", [](Call& x) { x.a.cols = 4; });

  const BadLayer by_list(batched(small, 3, Batching::listed));
  by_list.check_refused("B has a negative offset (-4) for entry 1",
                        [](Call& x) { x.b.batch.offsets.at(1) = -4; });
  by_list.check_refused("C needs 1058 elements", [](Call& x) { x.c.batch.offsets.at(0) = 1000; });

  const auto a = filled(2, 2, 1.F);
  CHECK(thrown<clgemm::ArgumentError>([&] {
          clgemm::Gemm<float>{queue()}(1, batch(a, 1, 0), a, 0, filled(2, 2, 0.F));
        }) == "gemm: A is a batch, so C must be one too");
}

TEST_CASE("no batch entry of the output may overlap another, or an input",
          "[networks][bad-input]") {
  const BadLayer strided(batched(small, 3));
  strided.check_refused("entry 0 of C overlaps entry 1 of C",
                        [](Call& x) { x.c.batch.stride = 0; });
  strided.check_refused("entry 0 of C overlaps entry 2 of C",
                        [](Call& x) { x.c.batching = Batching::periodic; });
  strided.check_refused("entry 0 of C overlaps entry 1 of C",
                        [](Call& x) { x.c.batch.stride = 54; });
  strided.check_refused("entry 2 of C overlaps B", [](Call& x) {
    x.b.batching = Batching::none;
    move_into_output(x, x.b);
  });
  strided.check_refused("overlaps entry", [](Call& x) { x.scratch = x.a.buffer; });

  const BadLayer heads(batched(small, 2, Batching::interleaved));
  heads.check_refused("entry 0 of C overlaps entry 1 of C", [](Call& x) { x.c.batch.stride = 5; });
  const BadLayer by_list(batched(small, 3, Batching::listed));
  by_list.check_refused("entry 0 of C overlaps entry 2 of C", [](Call& x) {
    x.c.batch.offsets = {1, 100, 0};
  });
}

TEST_CASE("a packed operand must suit the parameters", "[networks][bad-input]") {
  const Problem foreign = with_packed(small, "A", PackedLayout{5, 3, 2, true, false});
  for (const auto& [routine, own] :
       {std::pair{extended_gemm<float, GemmMobile>(), "block_p=4"},
        std::pair{extended_gemm<float, SlicedDirect>(), "block_k=16"}}) {
    check_refused("block_p=5", foreign, routine);
    check_refused(own, foreign, routine);
  }
  Problem unequal = with_packed(foreign, "B", PackedLayout{4, 4, 1, false, false});
  check_refused("they need the same block_k", unequal);

  const BadLayer saved(with_packed(small, "B", PackedLayout{}));
  saved.check_refused("B needs 112 elements", [](Call& x) { x.b.cols = 7; });
  saved.check_refused("B has a negative size", [](Call& x) { x.b.rows = -5; });
  saved.check_refused("B has a null buffer", [](Call& x) { x.b.buffer = cl::Buffer(); });
  saved.check_refused("C overlaps B", [](Call& x) { x.b.buffer = x.c.buffer; });
  saved.check_refused("must be 1 to 64", [](Call& x) { x.b.packed_layout->panels = 0; });
  saved.check_refused("block_k 1 to 16", [](Call& x) { x.b.packed_layout->block_k = 17; });

  const BadLayer source(with_packed(with_alignment(small, Alignment::all), "A"));
  source.check_refused("A needs 134 elements", [](Call& x) { ++x.a.offset; });
}

TEST_CASE("an operand packed for one place is refused in the other", "[networks][bad-input]") {
  const clgemm::Gemm<float> multiply(queue());
  const auto plain = filled(16, 16, 1.F);
  const auto c = filled(16, 16, 7.F);
  const auto a = clgemm::packed_a<float>(plain.buffer(), 16, 16, {});
  const auto b = clgemm::packed_b<float>(plain.buffer(), 16, 16, {});
  CHECK(thrown<clgemm::ArgumentError>([&] { multiply(1, plain, a, 0, c); }) ==
        "gemm: B was packed as A");
  CHECK(thrown<clgemm::ArgumentError>([&] { multiply(1, b, plain, 0, c); }) ==
        "gemm: A was packed as B");
  CHECK(holds_only(c, 7.F));
}

TEST_CASE("planes are checked", "[networks][bad-input]") {
  const BadLayer planes(with_alignment(with_planes(small, "AC"), Alignment::all));
  const std::string range = " needs a height and a depth of 1 to 2^30";
  planes.check_refused("A" + range, [](Call& x) { x.a.planes->height = 0; });
  planes.check_refused("C" + range, [](Call& x) { x.c.planes->depth = 0; });
  planes.check_refused("C" + range, [](Call& x) { x.c.planes->height = (Index{1} << 30) + 1; });
  planes.check_refused("A has a negative pad", [](Call& x) { x.a.planes->pad = -1; });
  planes.check_refused("A is in planes, so it must be row-major",
                       [](Call& x) { x.a.row_major = false; });
  planes.check_refused("A needs 181 elements", [](Call& x) { x.a.planes->pad = 3; });
  planes.check_refused("A needs more elements than 64 bits can count",
                       [](Call& x) { x.a.planes->pad = Index{1} << 62; });
  // Only its last row, in its second plane, reaches C.
  planes.check_refused("C overlaps A", [](Call& x) {
    x.c.offset = x.a.place(0, 7, 4);
    x.a.buffer = x.c.buffer = filled(400, 1, 0.F).buffer();
  });
}

TEST_CASE("an epilogue's operands are checked", "[networks][bad-input]") {
  const BadLayer fused(batched(with_full_epilogue(small), 2));
  fused.check_refused("the bias by row has 6 elements but C has 8 rows",
                      [](Call& x) { x.row_bias = x.col_bias; });
  fused.check_refused("the bias by column has 8 elements but C has 6 columns",
                      [](Call& x) { x.col_bias = x.row_bias; });
  fused.check_refused("the bias by row needs 12 elements", [](Call& x) { ++x.row_bias.offset; });
  fused.check_refused("overlaps the bias by column",
                      [](Call& x) { move_into_output(x, x.col_bias); });
  fused.check_refused("the addend is 8 x 5 but C is 8 x 6", [](Call& x) { x.addend.cols = 5; });
  fused.check_refused("the addend has 1 entries but C has 2",
                      [](Call& x) { x.addend.batch.count = 1; });
  fused.check_refused("the addend needs", [](Call& x) { x.addend.offset += 9; });
  fused.check_refused("of the addend", [](Call& x) {
    x.addend = x.c;
    ++x.addend.offset;
  });
  fused.check_refused("of the addend", [](Call& x) {  // the same elements, in another order
    x.addend = x.c;
    x.addend.batching = Batching::listed;
    x.addend.batch.offsets = {x.c.batch.stride, 0};
  });
  fused.check_refused("the addend is images", [](Call& x) { x.addend.form = Form::images; });
  for (const double low : {7.0, not_a_number})
    check_refused("clamp needs a low bound that is at most",
                  with_epilogue(small, {{}, Activation::clamp, low, 6}));
}

TIERED_TEST_CASE("int8 refuses a scalar beyond int32", "[networks][bad-input][int8]") {
  using clgemm::ArgumentError;
  using clgemm::Uplo;
  const auto a = filled<std::int8_t>(1, 1, 1);
  const auto c = filled<std::int32_t>(1, 1, 0);
  const auto in = clgemm::nchw<std::int8_t>(a.buffer(), 1, 1, 1, 1);
  const auto out = clgemm::nchw<std::int32_t>(c.buffer(), 1, 1, 1, 1);
  const auto refuses = [](const std::string& name, const auto& routine, const auto&... arguments) {
    CHECK(contains(thrown<ArgumentError>([&] { routine(arguments...); }), name + " must be from"));
    CHECK(contains(thrown<ArgumentError>([&] { routine.warm_up(arguments...); }),
                   name + " must be from"));
  };
  const Index big = GENERATE(Index{1} << 31, -(Index{1} << 31) - 1, (Index{1} << 32) + 1);
  const cl::CommandQueue& on = queue();
  const clgemm::Gemm<Int8ToInt32> multiply{on};
  refuses("gemm: alpha", multiply, big, a, a, 0, c);
  refuses("gemm: beta", multiply, 1, a, a, 0x80000000U, batch(c, 1, 1));
  refuses("gemv: beta", clgemm::Gemv<Int8ToInt32>{on}, 1, a, a.col(0), big, c.col(0));
  refuses("gemv: alpha", clgemm::Gemv<Int8ToInt32>{on}, big, a, a.col(0), 0, batch(c.col(0), 1, 1));
  refuses("symm: alpha", clgemm::Symm<Int8ToInt32>{on}, big, symmetric(a, Uplo::lower), a, 0, c);
  refuses("syrk: beta", clgemm::Syrk<Int8ToInt32>{on}, 1, a, big, symmetric(c, Uplo::lower));
  refuses("syr2k: alpha", clgemm::Syr2k<Int8ToInt32>{on}, big, a, a, 0, symmetric(c, Uplo::lower));
  refuses("gemmt: beta", clgemm::Gemmt<Int8ToInt32>{on}, 1, a, a, big, triangular(c, Uplo::lower));
  refuses("convolution: alpha", clgemm::Convolution<Int8ToInt32>{on}, big, in, in,
          clgemm::Sliding(), 0, out);

  if (!tier.is_long) return;
  multiply(-(Index{1} << 31), a, a, {}, c);
  CHECK(holds_only(c, INT32_MIN));
}

TEST_CASE("int8's rules are enforced", "[networks][bad-input][int8]") {
  const Routine whole = extended_gemm<Int8ToInt32, GemmMinimal>();
  check_refused("the activation must be relu or clamp",
                with_epilogue(small, {{}, Activation::gelu}), whole);
  for (const auto& [low, high] : {std::pair{0.5, 6.0}, {0, 6.5}, {3e9, 4e9}, {-4e9, -3e9}})
    check_refused("clamp's bounds must be too",
                  with_epilogue(small, {{}, Activation::clamp, low, high}), whole);
  EpilogueSpec epilogue{Along::rows};
  epilogue.has_wide_bias = true;
  check_refused("a bias must hold int32", with_epilogue(small, epilogue), whole);
  epilogue.scale = Along::cols;
  check_refused("needs an addend or a beta of 0", with_epilogue(small, epilogue),
                extended_gemm<Int8ToInt32, GemmMinimal, std::int8_t>());
  BadLayer(with_epilogue(small, epilogue), whole)
      .check_refused("the scale by column has 5 elements but C has 6 columns",
                     [](Call& x) { x.col_scale.rows = 5; });
}

TEST_CASE("a convolution's sizes are checked", "[networks][bad-input][convolution]") {
  const Problem layer = convolving({GENERATE(false, true), 2, 3, {6, 5}, 4, 3});
  const BadLayer x(with_alignment(with_full_epilogue(layer), Alignment::all), convolution<float>());
  const auto check_sliding = [&](const std::string& words, const clgemm::Sliding& sliding) {
    x.check_refused(words, [&](Call& call) { call.convolution.sliding = sliding; });
  };
  check_sliding("the stride is 1 x 0", {{1, 0}});
  check_sliding("the padding is -1 x -1", {1, -1});
  check_sliding("the dilation is 0 x 1", {1, 0, {0, 1}});
  check_sliding("the filter spans 7 x 7 with its dilation, but the padded image is only 6 x 5",
                {1, 0, 3});
  check_sliding("must be 2 images of 2 x 2 with 4 channels", {2});
  x.check_refused("the filter is 0 x 3", [](Call& call) { call.a.image = {0, 3}; });
  x.check_refused("the filters have 2 channels but the input has 3",
                  [](Call& call) { call.a.rows = 2; });
  x.check_refused("must be 2 images of 4 x 3 with 4 channels",
                  [](Call& call) { call.c.images = 1; });
  x.check_refused("must be 2 images of 4 x 3 with 3 channels",
                  [](Call& call) { call.a.images = 3; });
  x.check_refused("the input has a negative size", [](Call& call) { call.b.images = -1; });
  x.check_refused("the input has images of 2^31 elements or more",
                  [](Call& call) { call.b.image = 1 << 15; });
  x.check_refused("the input needs 197 elements", [](Call& call) { ++call.b.offset; });
  x.check_refused("the output overlaps the filters",
                  [](Call& call) { call.a.buffer = call.c.buffer; });
  x.check_refused("the bias by row has 3 elements but the output has 4 channels",
                  [](Call& call) { call.row_bias.rows = 3; });
  x.check_refused("the addend is a matrix", [](Call& call) { call.addend.form = Form::matrix; });
  for (const char letter : {'A', 'C', 'D'}) {
    x.check_refused("must have the same order",
                    [&](Call& call) { call[letter].row_major = !call.b.row_major; });
  }
}

// NOLINTEND(bugprone-unchecked-optional-access)

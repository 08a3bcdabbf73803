// What batches, packed operands, planes, epilogues and convolutions refuse.

#include "../support/networks/sweeps.hpp"

using namespace test::networks;
using clgemm::batch;
using test::contains;
using test::Index;
using test::Int8ToInt32;

namespace {

const Layer small = layer_of("TNT", 8, 6, 5);

/// A call that is right until a test spoils a part of it.
struct Spoilt : Trial {
  explicit Spoilt(const Layer& layer, const Routine& of = gemm<float>()) : Trial(of, layer) {}

  /// Checks that the message has those words, and that nothing was built, launched or written.
  template <class Spoil>
  void check_refused(const std::string& words, Spoil spoil) const {
    Call bad = call;
    spoil(bad);
    check_refused(words, bad);
  }

  void check_refused(const std::string& words, const Call& bad) const {
    const test::MockDriver mock;
    const std::string message = test::thrown<clgemm::ArgumentError>([&] { routine.run(bad); });
    INFO(message << "\nshould have: " << words);
    CHECK(message.rfind(call.layer.windows ? "convolution: " : "gemm: ", 0) == 0);
    CHECK(contains(message, words));
    CHECK(mock.builds + mock.launches == 0);
    CHECK(is_untouched());
  }
};

void check_refused(const std::string& words, const Layer& layer,
                   const Routine& routine = gemm<float>()) {
  const Spoilt spoilt(layer, routine);
  spoilt.check_refused(words, spoilt.call);
}

/// Moves an operand into the output's buffer, on to its last element.
void move_into_output(const Call& call, View& view) {
  view.buffer = call.c.buffer;
  view.offset = call.c.place(call.c.count() - 1, call.c.rows - 1, call.c.cols - 1);
}

}  // namespace

// NOLINTBEGIN(bugprone-unchecked-optional-access): each layer has the parts that are spoilt

TEST_CASE("a batch's numbers are checked", "[networks][bad-input]") {
  const Spoilt strided(with_lists(with_alignment(batched(small, 3), Aligned::all)));
  strided.check_refused("A has 2 members but C has 3", [](Call& x) { x.a.members->count = 2; });
  strided.check_refused("B has 1 members but C has 3", [](Call& x) { x.b.members->count = 1; });
  strided.check_refused("C is a batch with a negative count (-1)",
                        [](Call& x) { x.c.members->count = -1; });
  strided.check_refused("A is a batch with a negative stride (-1)",
                        [](Call& x) { x.a.members->stride = -1; });
  strided.check_refused("B is a batch with a period of 0",
                        [](Call& x) { x.b.members->period = 0; });
  strided.check_refused("alpha has 2 values but the batch has 3 members",
                        [](Call& x) { x.alpha.pop_back(); });
  strided.check_refused("beta has 0 values but the batch has 3 members",
                        [](Call& x) { x.beta.clear(); });
  strided.check_refused("A needs 390 elements", [](Call& x) { ++x.a.offset; });
  strided.check_refused("B needs more elements than 64 bits can count",
                        [](Call& x) { x.b.members->stride = Index{1} << 62; });
  strided.check_refused("A is 8 x 4", [](Call& x) { x.a.cols = 4; });

  const Spoilt listed(batched(small, 3, Spread::listed));
  listed.check_refused("B has a negative offset (-4) for member 1",
                       [](Call& x) { x.b.members->offsets->at(1) = -4; });
  listed.check_refused("C needs 1058 elements",
                       [](Call& x) { x.c.members->offsets->at(0) = 1000; });

  const auto a = test::filled(2, 2, 1.F);
  CHECK(test::thrown<clgemm::ArgumentError>([&] {
          clgemm::Gemm<float>{test::queue()}(1, batch(a, 1, 0), a, 0, test::filled(2, 2, 0.F));
        }) == "gemm: A is a batch, so C must be one too");
}

TEST_CASE("no member of the output may overlap another, or an input", "[networks][bad-input]") {
  const Spoilt strided(batched(small, 3));
  strided.check_refused("member 0 of C overlaps member 1 of C",
                        [](Call& x) { x.c.members->stride = 0; });
  strided.check_refused("member 0 of C overlaps member 2 of C",
                        [](Call& x) { x.c.members->period = 2; });
  strided.check_refused("member 0 of C overlaps member 1 of C",
                        [](Call& x) { x.c.members->stride = 54; });
  strided.check_refused("member 2 of C overlaps B", [](Call& x) {
    x.b.members.reset();
    move_into_output(x, x.b);
  });
  strided.check_refused("overlaps member", [](Call& x) { x.scratch = x.a.buffer; });

  const Spoilt heads(batched(small, 2, Spread::interleaved));
  heads.check_refused("member 0 of C overlaps member 1 of C",
                      [](Call& x) { x.c.members->stride = 5; });
  const Spoilt listed(batched(small, 3, Spread::listed));
  listed.check_refused("member 0 of C overlaps member 2 of C", [](Call& x) {
    x.c.members->offsets = {1, 100, 0};
  });
}

TEST_CASE("a packed operand must suit the parameters", "[networks][bad-input]") {
  const Layer foreign = with_packed(small, "A", PackedLayout{5, 3, 2, true, false});
  for (const auto& [routine, own] : {std::pair{gemm<float, GemmMobile>(), "block_p=4"},
                                     std::pair{gemm<float, LayeredDirect>(), "block_k=16"}}) {
    check_refused("block_p=5", foreign, routine);
    check_refused(own, foreign, routine);
  }
  Layer unequal = with_packed(foreign, "B", PackedLayout{4, 4, 1, false, false});
  check_refused("they need the same block_k", unequal);

  const Spoilt saved(with_packed(small, "B", PackedLayout{}));
  saved.check_refused("B needs 112 elements", [](Call& x) { x.b.cols = 7; });
  saved.check_refused("B has a negative size", [](Call& x) { x.b.rows = -5; });
  saved.check_refused("B has a null buffer", [](Call& x) { x.b.buffer = cl::Buffer(); });
  saved.check_refused("C overlaps B", [](Call& x) { x.b.buffer = x.c.buffer; });
  saved.check_refused("must be 1 to 64", [](Call& x) { x.b.kept.layout->panels = 0; });
  saved.check_refused("block_k 1 to 16", [](Call& x) { x.b.kept.layout->block_k = 17; });

  const Spoilt source(with_packed(with_alignment(small, Aligned::all), "A"));
  source.check_refused("A needs 134 elements", [](Call& x) { ++x.a.offset; });
}

TEST_CASE("an operand packed for one place is refused in the other", "[networks][bad-input]") {
  const clgemm::Gemm<float> multiply(test::queue());
  const auto plain = test::filled(16, 16, 1.F);
  const auto c = test::filled(16, 16, 7.F);
  const auto a = clgemm::packed_a<float>(plain.buffer(), 16, 16, {});
  const auto b = clgemm::packed_b<float>(plain.buffer(), 16, 16, {});
  CHECK(test::thrown<clgemm::ArgumentError>([&] { multiply(1, plain, a, 0, c); }) ==
        "gemm: B was packed as A");
  CHECK(test::thrown<clgemm::ArgumentError>([&] { multiply(1, b, plain, 0, c); }) ==
        "gemm: A was packed as B");
  CHECK(test::holds_only(c, 7.F));
}

TEST_CASE("planes are checked", "[networks][bad-input]") {
  const Spoilt planes(with_alignment(with_planes(small, "AC"), Aligned::all));
  const std::string range = " needs a height and a depth of 1 to 2^30";
  planes.check_refused("A" + range, [](Call& x) { x.a.kept.planes->height = 0; });
  planes.check_refused("C" + range, [](Call& x) { x.c.kept.planes->depth = 0; });
  planes.check_refused("C" + range,
                       [](Call& x) { x.c.kept.planes->height = (Index{1} << 30) + 1; });
  planes.check_refused("A has a negative pad", [](Call& x) { x.a.kept.planes->pad = -1; });
  planes.check_refused("A is in planes, so it must be row-major",
                       [](Call& x) { x.a.kept.row_major = false; });
  planes.check_refused("A needs 181 elements", [](Call& x) { x.a.kept.planes->pad = 3; });
  planes.check_refused("A needs more elements than 64 bits can count",
                       [](Call& x) { x.a.kept.planes->pad = Index{1} << 62; });
  // Only its last row, in its second plane, reaches C.
  planes.check_refused("C overlaps A", [](Call& x) {
    x.c.offset = x.a.place(0, 7, 4);
    x.a.buffer = x.c.buffer = test::filled(400, 1, 0.F).buffer();
  });
}

TEST_CASE("an epilogue's operands are checked", "[networks][bad-input]") {
  const Spoilt steps(batched(with_every_step(small), 2));
  steps.check_refused("the bias by row has 6 elements but C has 8 rows",
                      [](Call& x) { x.row_bias = x.col_bias; });
  steps.check_refused("the bias by column has 8 elements but C has 6 columns",
                      [](Call& x) { x.col_bias = x.row_bias; });
  steps.check_refused("the bias by row needs 12 elements", [](Call& x) { ++x.row_bias.offset; });
  steps.check_refused("overlaps the bias by column",
                      [](Call& x) { move_into_output(x, x.col_bias); });
  steps.check_refused("the addend is 8 x 5 but C is 8 x 6", [](Call& x) { x.addend.cols = 5; });
  steps.check_refused("the addend has 1 members but C has 2",
                      [](Call& x) { x.addend.members->count = 1; });
  steps.check_refused("the addend needs", [](Call& x) { x.addend.offset += 9; });
  steps.check_refused("of the addend", [](Call& x) {
    x.addend = x.c;
    ++x.addend.offset;
  });
  steps.check_refused("of the addend", [](Call& x) {  // the same elements, in another order
    x.addend = x.c;
    x.addend.members->offsets = {x.c.members->stride, 0};
  });
  steps.check_refused("the addend is images", [](Call& x) { x.addend.image = 1; });
  for (const double low : {7.0, test::blas::not_a_number})
    check_refused("clamp needs a low bound that is at most",
                  with_steps(small, {{}, Curve::clamp, low, 6}));
}

TEST_CASE("int8 refuses a scalar beyond int32", "[networks][bad-input][int8]") {
  using namespace clgemm;
  const auto a = test::filled<std::int8_t>(1, 1, 1);
  const auto c = test::filled<std::int32_t>(1, 1, 0);
  const auto in = clgemm::nchw<std::int8_t>(a.buffer(), 1, 1, 1, 1);
  const auto out = clgemm::nchw<std::int32_t>(c.buffer(), 1, 1, 1, 1);
  const auto check = [](const std::string& name, const auto& routine, const auto&... arguments) {
    CHECK(contains(test::thrown<ArgumentError>([&] { routine(arguments...); }),
                   name + " must be from"));
    CHECK(contains(test::thrown<ArgumentError>([&] { routine.warm_up(arguments...); }),
                   name + " must be from"));
  };
  const Index big = GENERATE(Index{1} << 31, -(Index{1} << 31) - 1, (Index{1} << 32) + 1);
  const cl::CommandQueue& on = test::queue();
  const Gemm<Int8ToInt32> multiply{on};
  check("gemm: alpha", multiply, big, a, a, 0, c);
  check("gemm: beta", multiply, 1, a, a, 0x80000000U, batch(c, 1, 1));
  check("gemv: beta", Gemv<Int8ToInt32>{on}, 1, a, a.col(0), big, c.col(0));
  check("gemv: alpha", Gemv<Int8ToInt32>{on}, big, a, a.col(0), 0, batch(c.col(0), 1, 1));
  check("symm: alpha", Symm<Int8ToInt32>{on}, big, symmetric(a, Uplo::lower), a, 0, c);
  check("syrk: beta", Syrk<Int8ToInt32>{on}, 1, a, big, symmetric(c, Uplo::lower));
  check("syr2k: alpha", Syr2k<Int8ToInt32>{on}, big, a, a, 0, symmetric(c, Uplo::lower));
  check("gemmt: beta", Gemmt<Int8ToInt32>{on}, 1, a, a, big, triangular(c, Uplo::lower));
  check("convolution: alpha", clgemm::Convolution<Int8ToInt32>{on}, big, in, in, Sliding(), 0, out);

  multiply(-(Index{1} << 31), a, a, {}, c);
  CHECK(test::holds_only(c, INT32_MIN));
}

TEST_CASE("int8's rules are enforced", "[networks][bad-input][int8]") {
  const Routine whole = gemm<Int8ToInt32, GemmMinimal>();
  check_refused("the activation must be relu or clamp", with_steps(small, {{}, Curve::gelu}),
                whole);
  for (const auto& [low, high] : {std::pair{0.5, 6.0}, {0, 6.5}, {3e9, 4e9}, {-4e9, -3e9}})
    check_refused("clamp's bounds must be too", with_steps(small, {{}, Curve::clamp, low, high}),
                  whole);
  Steps steps{Along::rows};
  steps.has_wide_bias = true;
  check_refused("a bias must hold int32", with_steps(small, steps), whole);
  steps.scale = Along::cols;
  check_refused("needs an addend or a beta of 0", with_steps(small, steps),
                gemm<Int8ToInt32, GemmMinimal, std::int8_t>());
  Spoilt(with_steps(small, steps), whole)
      .check_refused("the scale by column has 5 elements but C has 6 columns",
                     [](Call& x) { x.col_scale.rows = 5; });
}

TEST_CASE("a convolution's sizes are checked", "[networks][bad-input][convolution]") {
  const Layer layer = convolving({GENERATE(false, true), 2, 3, {6, 5}, 4, 3});
  const Spoilt x(with_alignment(with_every_step(layer), Aligned::all), convolution<float>());
  const auto check_sliding = [&](const std::string& words, const clgemm::Sliding& sliding) {
    x.check_refused(words, [&](Call& call) { call.layer.windows->sliding = sliding; });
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
  x.check_refused("the addend is a matrix", [](Call& call) { call.addend.image.reset(); });
  for (View Call::*operand : {&Call::a, &Call::c, &Call::addend}) {
    x.check_refused("must have the same order",
                    [&](Call& call) { (call.*operand).kept.row_major = !call.b.kept.row_major; });
  }
}

// NOLINTEND(bugprone-unchecked-optional-access)

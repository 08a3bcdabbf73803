// Batched Gemv and Axpy.

#include "../support/concurrency.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "vector_batch_trial.hpp"

using namespace test::vector_batch;
using clgemm::Axpy;
using clgemm::batch;
using clgemm::Gemv;
using test::Index;
using test::queue;
using test::Random;

namespace {

using Floats = std::vector<float>;
using Offsets = std::vector<Index>;
using Vector = clgemm::Vector<float>;

template <class P, class Routine>
void check_shapes(const Routine& routine, const std::vector<Shape>& shapes, int rounds = 6) {
  Random random(1);
  for (const Shape& shape : shapes) {
    for (int round = 0; round < rounds; ++round) {
      INFO(shape.count << " of " << shape.rows << " x " << shape.cols << ", round " << round);
      const Case c = draw_case(shape, random);
      if constexpr (std::is_invocable_v<Routine, int, clgemm::Vector<P>, clgemm::Vector<P>>) {
        CHECK(fault_in_axpy<P>(routine, c, random) == "none");
      } else {
        CHECK(fault_in_gemv<P>(routine, c, random) == "none");
      }
    }
  }
}

template <class Work>
std::string refusal(Work work) {
  return test::thrown<clgemm::ArgumentError>(work);
}

cl::Buffer ones(std::size_t count) { return test::upload(Floats(count, 1)); }

struct OddTiles : clgemm::params::Gemv {
  constexpr OddTiles() {
    group_size = 12;
    work_per_item = 3;
    vector_width = 2;
  }
};

struct General : clgemm::params::Gemv {
  constexpr General() {
    group_size = 5;
    general = true;
  }
};

struct OddSweep : clgemm::params::Level1 {
  constexpr OddSweep() {
    group_size = 12;
    work_per_item = 3;
    vector_width = 2;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("a batched gemv is exact", "[networks]", double, test::ComplexFloat,
                   test::ComplexDouble, clgemm::half, test::BfloatToFloat, test::Int8ToInt32) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  // One layout for each precision, as each is another program.
  const bool by_rows = sizeof(clgemm::Scalar<TestType>) == 8;
  check_shapes<TestType>(Gemv<TestType>{queue()}, {{7, 37, 41, by_rows}});
}

TEMPLATE_TEST_CASE("a batched axpy is exact", "[networks]", test::ComplexDouble, clgemm::bfloat16) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  check_shapes<TestType>(Axpy<TestType>{queue()}, {{7, 150, 0}});
}

TEST_CASE("a batched gemv is exact for any count and shape", "[networks]") {
  check_shapes<float>(Gemv<float>{queue()}, {{1, 1, 1},
                                             {300, 3, 2},
                                             {9, 70, 19},
                                             {300, 3, 2, true},
                                             {1, 9, 45, true},
                                             {20, 45, 40, true}});
}

TEST_CASE("a batched axpy is exact for any count and size", "[networks]") {
  check_shapes<float>(Axpy<float>{queue()}, {{1, 1, 0}, {500, 3, 0}, {3, 20011, 0}});
}

TEST_CASE("batches of vectors obey custom parameters", "[networks]") {
  if (test::facts().max_group_size < 12) SKIP("the work-groups are too small");
  check_shapes<float>(Gemv<float, OddTiles>{queue()}, {{5, 50, 31}});
  check_shapes<float>(Gemv<float, General>{queue()}, {{1, 7, 9}, {13, 3, 40}});
  check_shapes<float>(Axpy<float, OddSweep>{queue()}, {{10, 29, 0}, {2, 5000, 0}});
}

TEST_CASE("a batch of long sums takes two launches, or one without scratch", "[networks]") {
  test::MockDriver mock;
  const Gemv<float> gemv{queue()};
  constexpr Index length = 100000;
  const auto a = clgemm::row_major<float>(ones(4 * length), 2, length);
  const std::size_t bytes = gemv.scratch_bytes(batch(a, 2, 2 * length), Vector(a.buffer(), length),
                                               batch(Vector(ones(4), 2), 2, 2));
  REQUIRE(bytes > 0);
  const std::vector<Shape> shapes = {{2, 2, length, true}};
  check_shapes<float>(gemv.with_scratch(test::dirty_scratch(bytes)), shapes, 4);
  CHECK(mock.launches == 2 * 4);
  check_shapes<float>(gemv.with_scratch(test::dirty_scratch(32)), shapes, 1);
  mock.launches = 0;
  check_shapes<float>(gemv.without_scratch(), shapes, 2);
  CHECK(mock.launches == 2);
  CHECK(mock.scratch_bytes == 0);

  // So many members fill the device as they are.
  const Index many = 32 * Index{test::facts().compute_units};
  const Vector y(ones(2 * static_cast<std::size_t>(many)), 2);
  CHECK(gemv.scratch_bytes(a, Vector(a.buffer(), length), batch(y, many, 2)) == 0);
}

TEST_CASE("batches of vectors take one launch as if on a GPU", "[networks][devices]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("16 KB local"));
  const Gemv<float> gemv{queue()};
  const Axpy<float> axpy{queue()};
  check_shapes<float>(gemv, {{90, 40, 50}, {6, 64, 72, false, true}, {6, 20, 64, true, true}}, 3);
  check_shapes<float>(axpy, {{70, 40, 0}, {70, 32, 0, false, true}, {3, 5000, 0, false, true}}, 3);
  CHECK(mock.launches == 6 * 3);

  // Only the members' offsets show that these are not aligned.
  Random random(2);
  Case c = draw_case({70, 32, 0, false, true}, random);
  c.y.spaced = Spaced::listed;
  for (Index& offset : c.y.offsets) offset = 2 * offset + offset / c.y.stride % 2;
  CHECK(fault_in_axpy<float>(axpy, c, random) == "none");
  c = draw_case({6, 20, 64, true, true}, random);
  c.a.spaced = Spaced::listed;
  c.a.offsets[4] += 1;
  CHECK(fault_in_gemv<float>(gemv, c, random) == "none");
}

TEST_CASE("a batch with too many items for one launch takes several", "[networks]") {
  namespace detail = clgemm::detail;
  const detail::Handle target(queue());
  const auto in_passes = [&](const auto& alpha, const auto& a, const auto& x, const auto& beta,
                             const auto& y) {
    using Plan = detail::BatchPlan<detail::GemvPlan, detail::ProductBatch, 15>;
    static constexpr General general;
    return detail::execute<Plan>(target, detail::batch_of<float, float>(alpha, a, x, beta, y),
                                 &general, {});
  };
  if (test::facts().max_group_size < 5) SKIP("the work-groups are too small");
  const test::MockDriver mock;
  check_shapes<float>(in_passes, {{13, 3, 4}}, 8);
  CHECK(mock.launches == 3 * 8);
}

TEST_CASE("an input that is no batch serves every member", "[networks]") {
  const auto a = clgemm::col_major<float>(test::upload(Floats{1, 2, 3, 4}), 2, 2);
  const Vector x(test::upload(Floats{1, 10, 2, 20}), 2);
  const Vector y(ones(4), 2, 2);  // whose two members interleave
  Gemv<float>{queue()}(1, a, batch(x, 2, 2), 0, batch(y, 2, 1));
  CHECK(test::download<float>(y.buffer()) == Floats{31, 62, 42, 84});
  Gemv<float>{queue()}(Floats{1, 2}, transposed(batch(transposed(a), 2, 0)), x, -1, batch(y, 2, 1));
  CHECK(test::download<float>(y.buffer()) == Floats{0, 0, 0, 0});
  Axpy<float>{queue()}(Floats{1, 3}, x, batch(y, 2, 1));
  CHECK(test::download<float>(y.buffer()) == Floats{1, 3, 10, 30});
  Axpy<float>{queue()}(1, batch(y, Offsets{0, 1}), batch(y, 2, 1));
  CHECK(test::download<float>(y.buffer()) == Floats{2, 6, 20, 60});
}

TEST_CASE("with every alpha zero, a batched gemv only scales y", "[networks]") {
  Random random(3);
  for (int round = 0; round < 6; ++round) {
    Case c = draw_case({200, 3, 2}, random);
    c.alphas.assign(200, 0);
    CHECK(fault_in_gemv<float>(Gemv<float>{queue()}, c, random) == "none");
  }
}

TEST_CASE("a batch of vectors with nothing to do launches nothing", "[networks]") {
  const test::MockDriver mock;
  const Gemv<float> gemv{queue()};
  const Axpy<float> axpy{queue()};
  const Vector none(cl::Buffer(), 2);
  const auto a = clgemm::col_major<float>(cl::Buffer(), 2, 2);
  const auto x = batch(Vector(ones(4), 2), 2, 2);
  const auto y = batch(Vector(ones(4), 2), 2, 2);
  const clgemm::Events done = {
      gemv(1, batch(a, 0, 4), batch(none, Offsets{}), Floats{}, batch(none, 0, 2)),
      gemv(1, a.block(0, 0, 2, 0), Vector(cl::Buffer(), 0), 1, y),
      gemv(Floats{0, 0}, test::filled(2, 2, 1.F), x, 1, y),
      axpy(1, batch(none, 0, 2), batch(none, 0, 2)), axpy(Floats{0, 0}, x, y)};
  CHECK(cl::WaitForEvents(done) == CL_SUCCESS);
  CHECK(mock.launches == 0);
}

TEST_CASE("a batch of matrices with no columns scales each y by its beta", "[networks]") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto a = batch(clgemm::row_major<float>(cl::Buffer(), 0, 2), Offsets{0, 7, 3});
  const Vector y(test::upload(Floats{nan, nan, 1, 2, 3, 4}), 2);
  Gemv<float>{queue()}(Floats{1, nan, 2}, transposed(a), Vector(cl::Buffer(), 0), Floats{0, 3, 1},
                       batch(y, 3, 2));
  CHECK(test::download<float>(y.buffer()) == Floats{0, 0, 3, 6, 3, 4});
}

TEST_CASE("a batch of vectors keeps its lists while it waits", "[networks]") {
  const cl::CommandQueue on = test::queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  const cl::CommandQueue supplier = test::sibling_of(queue());
  test::Gate gate;
  cl::Buffer input = test::upload(Floats{1, 2});
  const cl::Event arrived = gate.delay(input, supplier);
  const Vector y(ones(2), 1);
  const cl::Event added = Axpy<float>{on}(Floats{10, 100}, batch(Vector(input, 1), Offsets{1, 0}),
                                          batch(y, 2, 1), {arrived});
  const cl::Event done = Gemv<float>{on}(1, test::filled(1, 1, 3.F), batch(Vector(input, 1), 2, 1),
                                         Floats{2, 1}, batch(y, 2, 1), {added});
  on.flush();
  CHECK(test::is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(test::download<float>(y.buffer()) == Floats{45, 107});
}

TEST_CASE("bad batches of vectors are refused", "[networks]") {
  const test::MockDriver mock;
  const Gemv<float> gemv{queue()};
  const Axpy<float> axpy{queue()};
  const auto a = clgemm::col_major<float>(ones(12), 2, 2);
  const Vector x(ones(6), 2);
  const Vector y(ones(8), 2);
  const auto ys = batch(y, 3, 2);

  CHECK(refusal([&] { gemv(1, batch(a, 2, 4), x, 0, ys); }) == "gemv: A has 2 members but y has 3");
  CHECK(refusal([&] { axpy(1, batch(x, 2, 2), ys); }) == "axpy: x has 2 members but y has 3");
  CHECK(refusal([&] {
          gemv(1, a, x, Floats{1, 2}, ys);
        }) == "gemv: beta has 2 values but the batch has 3 members");
  CHECK(refusal([&] { axpy(Floats{}, x, ys); }) ==
        "axpy: alpha has 0 values but the batch has 3 members");
  CHECK(refusal([&] { axpy(1, x, batch(y, -1, 2)); }) ==
        "axpy: y is a batch with a negative count (-1)");
  CHECK(refusal([&] {
          axpy(1, x, batch(y, Offsets{0, -2}));
        }) == "axpy: y has a negative offset (-2) for member 1");
  CHECK(refusal([&] { axpy(1, Vector(x.buffer(), 3), ys); }) ==
        "axpy: x has 3 elements but y has 2");
  CHECK(refusal([&] { gemv(1, a, Vector(x.buffer(), 3), 0, ys); }) ==
        "gemv: x has 3 elements but A is 2 x 2: it needs 2");

  CHECK(refusal([&] { gemv(1, batch(a, 3, 5), x, 0, ys); }) ==
        "gemv: A needs 14 elements (2 x 2, ld 2, offset 0, 3 members, stride 5) but its buffer "
        "holds 12");
  CHECK(test::contains(refusal([&] {
                         axpy(1, batch(x, Offsets{0, 5, 1}), ys);
                       }),
                       "the farthest member of x needs 7 elements"));
  CHECK(test::contains(refusal([&] { axpy(1, x, batch(y, 3, Index{1} << 62)); }),
                       "more elements than 64 bits can count"));
  const Vector write_only(test::upload(Floats(6), queue(), CL_MEM_WRITE_ONLY), 2);
  CHECK(refusal([&] {
          gemv(1, a, x, Floats{0, 0, 1}, batch(write_only, 3, 2));
        }) == "gemv: y is read, but its buffer is CL_MEM_WRITE_ONLY");

  CHECK(refusal([&] { gemv(1, a, x, 0, batch(y, 2, 0)); }) ==
        "gemv: member 0 of y overlaps member 1 of y");
  CHECK(refusal([&] {
          axpy(1, x, batch(y, Offsets{0, 4, 1}));
        }) == "axpy: member 0 of y overlaps member 2 of y");
  CHECK(refusal([&] {
          axpy(1, batch(y, Offsets{6, 6, 0}), ys);
        }) == "axpy: member 0 of y overlaps member 2 of x");
  CHECK(refusal([&] { axpy(1, y, ys); }) == "axpy: member 0 of y overlaps x");
  CHECK(refusal([&] { gemv(1, a, ys, 0, ys); }) == "gemv: member 0 of y overlaps member 0 of x");
  CHECK(refusal([&] {
          gemv(1, a, x, 0, batch(Vector(a.buffer(), 2), Offsets{8, 3}));
        }) == "gemv: member 1 of y overlaps A");
  CHECK(test::contains(refusal([&] { gemv.with_scratch(a.buffer())(1, a, x, 0, ys); }),
                       "scratch overlaps A"));
  CHECK(mock.launches == 0);
}

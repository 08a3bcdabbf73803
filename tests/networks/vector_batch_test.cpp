// Batched Gemv, Axpy and Dot.

#include <clgemm/engines/level1/reduce.hpp>

#include "../support/concurrency.hpp"
#include "../support/networks.hpp"
#include "../support/white_box.hpp"

using namespace test;
using clgemm::Axpy;
using clgemm::batch;
using clgemm::Dot;
using clgemm::Gemv;
using Floats = std::vector<float>;

namespace {

using Offsets = std::vector<Index>;
using Vector = clgemm::Vector<float>;

void check_shapes(const Routine& routine, const std::vector<VectorBatch>& shapes, int rounds = 6,
                  std::optional<std::size_t> scratch_bytes = {}) {
  Random random(1);
  for (const VectorBatch& shape : shapes) {
    for (int round = 0; round < rounds; ++round) {
      Problem problem = (routine.is("reduction") ? any_dot_batch : any_vector_batch)(shape, random);
      problem.scratch_bytes = scratch_bytes;
      check(routine, problem);
    }
  }
}

cl::Buffer ones(std::size_t count) { return upload(Floats(count, 1)); }

using General =
    GemvOf<5, clgemm::params::Gemv().work_per_item, clgemm::params::Gemv().vector_width, true>;

/// A batch of dot products that takes a launch for each entry.
struct OneByOne : detail::Batched<detail::ReduceProblem> {
  friend std::unique_ptr<detail::Plan> plan(const detail::Planner& planner, const OneByOne& x) {
    using Plan = detail::BatchPlan<detail::ReducePlan, detail::ReduceProblem, 1>;
    return detail::make_plan<Plan>(planner, x, x.entry.x.format);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("a batched gemv is exact", "[networks][long]", double, ComplexFloat,
                   ComplexDouble, clgemm::half, BfloatToFloat, Int8ToInt32) {
  if (!supports<TestType>()) SKIP("no double precision");
  // One layout for each precision, as each is another program.
  const bool by_rows = sizeof(clgemm::Scalar<TestType>) == 8;
  check_shapes(rows::batched_gemv<TestType>(), {{7, 37, 41, by_rows}});
}

TEMPLATE_TEST_CASE("a batched axpy is exact", "[networks][long]", ComplexDouble, clgemm::bfloat16) {
  if (!supports<TestType>()) SKIP("no double precision");
  check_shapes(rows::batched_axpy<TestType>(), {{7, 150, 0}});
}

TEST_CASE("a batched gemv is exact for any count and shape", "[networks]") {
  check_shapes(rows::batched_gemv<float>(), {{1, 1, 1},
                                             {300, 3, 2},
                                             {9, 70, 19},
                                             {300, 3, 2, true},
                                             {1, 9, 45, true},
                                             {20, 45, 40, true}});
}

TEST_CASE("a batched axpy is exact for any count and size", "[networks]") {
  check_shapes(rows::batched_axpy<float>(), {{1, 1, 0}, {500, 3, 0}, {3, 20011, 0}});
}

TEST_CASE("batches of vectors obey custom parameters", "[networks][long]") {
  if (facts().max_group_size < 12) SKIP("the work-groups are too small");
  check_shapes(rows::batched_gemv<float, GemvOf<12, 3, 2>>(), {{5, 50, 31}});
  check_shapes(rows::batched_gemv<float, General>(), {{1, 7, 9}, {13, 3, 40}});
  check_shapes(rows::batched_axpy<float, Level1Of<12, 3, 2>>(), {{10, 29, 0}, {2, 5000, 0}});
}

TEST_CASE("a batch of long sums takes two launches, or one without scratch", "[networks]") {
  MockDriver mock;
  const Gemv<float> gemv{queue()};
  constexpr Index length = 100000;
  const auto a = clgemm::row_major<float>(ones(4 * length), 2, length);
  const std::size_t bytes = gemv.scratch_bytes(batch(a, 2, 2 * length), Vector(a.buffer(), length),
                                               batch(Vector(ones(4), 2), 2, 2));
  REQUIRE(bytes > 0);
  const Routine routine = rows::batched_gemv<float>();
  const std::vector<VectorBatch> shapes = {{2, 2, length, true}};
  check_shapes(routine, shapes, 4, bytes);
  CHECK(mock.launches == 2 * 4);
  check_shapes(routine, shapes, 1, 32);
  mock.launches = 0;
  check_shapes(routine, shapes, 2, 0);
  CHECK(mock.launches == 2);
  CHECK(mock.scratch_bytes == 0);

  // So many batch entries fill the device as they are.
  const Index many = 32 * Index{facts().compute_units};
  const Vector y(ones(2 * static_cast<std::size_t>(many)), 2);
  CHECK(gemv.scratch_bytes(a, Vector(a.buffer(), length), batch(y, many, 2)) == 0);
}

TEST_CASE("batches of vectors take one launch as if on a GPU", "[networks][devices][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("16 KB local"));
  const Routine gemv = rows::batched_gemv<float>();
  const Routine axpy = rows::batched_axpy<float>();
  check_shapes(gemv, {{90, 40, 50}, {6, 64, 72, false, true}, {6, 20, 64, true, true}}, 3);
  check_shapes(axpy, {{70, 40, 0}, {70, 32, 0, false, true}, {3, 5000, 0, false, true}}, 3);
  CHECK(mock.launches == 6 * 3);

  // Only the offsets in a list show that these are not aligned.
  Random random(2);
  Problem vectors = any_vector_batch({70, 32, 0, false, true}, random);
  Problem matrices = any_vector_batch({6, 20, 64, true, true}, random);
  for (Operand* x : {&vectors.y, &matrices.a}) {
    x->batching = Batching::listed;
    x->alignment = Alignment::first_entry;
  }
  check(axpy, vectors);
  check(gemv, matrices);
}

TEST_CASE("a batch with too many work-items for one launch takes several", "[networks]") {
  if (facts().max_group_size < 5) SKIP("the work-groups are too small");
  const MockDriver mock;
  check_shapes(batched_gemv_with<15>(General()), {{13, 3, 4}}, 8);
  CHECK(mock.launches == 3 * 8);
}

TEST_CASE("an input that is no batch serves every entry", "[networks]") {
  const auto a = clgemm::col_major<float>(upload(Floats{1, 2, 3, 4}), 2, 2);
  const Vector x(upload(Floats{1, 10, 2, 20}), 2);
  const Vector y(ones(4), 2, 2);  // whose two entries interleave
  Gemv<float>{queue()}(1, a, batch(x, 2, 2), 0, batch(y, 2, 1));
  CHECK(download<float>(y.buffer()) == Floats{31, 62, 42, 84});
  Gemv<float>{queue()}(Floats{1, 2}, transposed(batch(transposed(a), 2, 0)), x, -1, batch(y, 2, 1));
  CHECK(download<float>(y.buffer()) == Floats{0, 0, 0, 0});
  Axpy<float>{queue()}(Floats{1, 3}, x, batch(y, 2, 1));
  CHECK(download<float>(y.buffer()) == Floats{1, 3, 10, 30});
  Axpy<float>{queue()}(1, batch(y, Offsets{0, 1}), batch(y, 2, 1));
  CHECK(download<float>(y.buffer()) == Floats{2, 6, 20, 60});
}

TEST_CASE("with every alpha zero, a batched gemv only scales y", "[networks]") {
  Random random(3);
  for (int round = 0; round < 6; ++round) {
    Problem problem = any_vector_batch({200, 3, 2}, random);
    problem.alpha = 0;
    if (problem.alphas) problem.alphas = Values{0};
    check(rows::batched_gemv<float>(), problem);
  }
}

TEST_CASE("a batch of vectors with nothing to do launches nothing", "[networks]") {
  const MockDriver mock;
  const Gemv<float> gemv{queue()};
  const Axpy<float> axpy{queue()};
  const Vector none(cl::Buffer(), 2);
  const auto a = clgemm::col_major<float>(cl::Buffer(), 2, 2);
  const auto x = batch(Vector(ones(4), 2), 2, 2);
  const auto y = batch(Vector(ones(4), 2), 2, 2);
  const clgemm::Events done = {
      gemv(1, batch(a, 0, 4), batch(none, Offsets{}), Floats{}, batch(none, 0, 2)),
      gemv(1, a.block(0, 0, 2, 0), Vector(cl::Buffer(), 0), 1, y),
      gemv(Floats{0, 0}, filled(2, 2, 1.F), x, 1, y), axpy(1, batch(none, 0, 2), batch(none, 0, 2)),
      axpy(Floats{0, 0}, x, y)};
  CHECK(cl::WaitForEvents(done) == CL_SUCCESS);
  CHECK(mock.launches == 0);
}

TEST_CASE("a batch of matrices with no columns scales each y by its beta", "[networks]") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto a = batch(clgemm::row_major<float>(cl::Buffer(), 0, 2), Offsets{0, 7, 3});
  const Vector y(upload(Floats{nan, nan, 1, 2, 3, 4}), 2);
  Gemv<float>{queue()}(Floats{1, nan, 2}, transposed(a), Vector(cl::Buffer(), 0), Floats{0, 3, 1},
                       batch(y, 3, 2));
  CHECK(download<float>(y.buffer()) == Floats{0, 0, 3, 6, 3, 4});
}

TEST_CASE("a batch of vectors keeps its lists while it waits", "[networks]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  Problem problem = with_lists({3, 2});
  problem.count = 5;
  problem.a.batching = problem.y.batching = Batching::strided;
  problem.x.batching = Batching::listed;
  check_waits_for_its_events(rows::batched_axpy<float>(), problem, on);
  check_waits_for_its_events(rows::batched_gemv<float>(), problem, on);
}

TEST_CASE("bad batches of vectors are refused", "[networks]") {
  const MockDriver mock;
  const Gemv<float> gemv{queue()};
  const Axpy<float> axpy{queue()};
  const auto a = clgemm::col_major<float>(ones(12), 2, 2);
  const Vector x(ones(6), 2);
  const Vector y(ones(8), 2);
  const auto ys = batch(y, 3, 2);

  CHECK(argument_error_of([&] { gemv(1, batch(a, 2, 4), x, 0, ys); }) ==
        "gemv: A has 2 entries but y has 3");
  CHECK(argument_error_of([&] { axpy(1, batch(x, 2, 2), ys); }) ==
        "axpy: x has 2 entries but y has 3");
  CHECK(argument_error_of([&] {
          gemv(1, a, x, Floats{1, 2}, ys);
        }) == "gemv: beta has 2 values but the batch has 3 entries");
  CHECK(argument_error_of([&] { axpy(Floats{}, x, ys); }) ==
        "axpy: alpha has 0 values but the batch has 3 entries");
  CHECK(argument_error_of([&] { axpy(1, x, batch(y, -1, 2)); }) ==
        "axpy: y is a batch with a negative count (-1)");
  CHECK(argument_error_of([&] {
          axpy(1, x, batch(y, Offsets{0, -2}));
        }) == "axpy: y has a negative offset (-2) for entry 1");
  CHECK(argument_error_of([&] { axpy(1, Vector(x.buffer(), 3), ys); }) ==
        "axpy: x has 3 elements but y has 2");
  CHECK(argument_error_of([&] { gemv(1, a, Vector(x.buffer(), 3), 0, ys); }) ==
        "gemv: x has 3 elements but A is 2 x 2: it needs 2");

  CHECK(argument_error_of([&] { gemv(1, batch(a, 3, 5), x, 0, ys); }) ==
        "gemv: A needs 14 elements (2 x 2, ld 2, offset 0, 3 entries, stride 5) but its buffer "
        "holds 12");
  CHECK(contains(argument_error_of([&] {
                   axpy(1, batch(x, Offsets{0, 5, 1}), ys);
                 }),
                 "the farthest entry of x needs 7 elements"));
  CHECK(contains(argument_error_of([&] { axpy(1, x, batch(y, 3, Index{1} << 62)); }),
                 "more elements than 64 bits can count"));
  const Vector write_only(upload(Floats(6), queue(), CL_MEM_WRITE_ONLY), 2);
  CHECK(argument_error_of([&] {
          gemv(1, a, x, Floats{0, 0, 1}, batch(write_only, 3, 2));
        }) == "gemv: y is read, but its buffer is CL_MEM_WRITE_ONLY");

  CHECK(argument_error_of([&] { gemv(1, a, x, 0, batch(y, 2, 0)); }) ==
        "gemv: entry 0 of y overlaps entry 1 of y");
  CHECK(argument_error_of([&] {
          axpy(1, x, batch(y, Offsets{0, 4, 1}));
        }) == "axpy: entry 0 of y overlaps entry 2 of y");
  CHECK(argument_error_of([&] {
          axpy(1, batch(y, Offsets{6, 6, 0}), ys);
        }) == "axpy: entry 0 of y overlaps entry 2 of x");
  CHECK(argument_error_of([&] { axpy(1, y, ys); }) == "axpy: entry 0 of y overlaps x");
  CHECK(argument_error_of([&] { gemv(1, a, ys, 0, ys); }) ==
        "gemv: entry 0 of y overlaps entry 0 of x");
  CHECK(argument_error_of([&] {
          gemv(1, a, x, 0, batch(Vector(a.buffer(), 2), Offsets{8, 3}));
        }) == "gemv: entry 1 of y overlaps A");
  CHECK(contains(argument_error_of([&] { gemv.with_scratch(a.buffer())(1, a, x, 0, ys); }),
                 "scratch overlaps A"));
  CHECK(mock.launches == 0);
}

TEST_CASE("a batched dot is exact for any count and size", "[networks][dot-batch]") {
  check_shapes(rows::batched_dot<Dot, float>(), {{1, 1}, {500, 3}, {7, 0}, {33, 150}, {3, 70001}});
}

TEST_CASE("a batched dot is exact in other precisions", "[networks][dot-batch][long]") {
  const std::vector<VectorBatch> shapes = {{7, 150}, {2, 70001}};
  check_shapes(rows::batched_dot<clgemm::Dotc, ComplexFloat>(), shapes);
  check_shapes(rows::batched_dot<Dot, clgemm::half>(), shapes);
  if (facts().has_double) check_shapes(rows::batched_dot<clgemm::Dotu, ComplexDouble>(), shapes);
}

TEST_CASE("a batched dot obeys custom parameters", "[networks][dot-batch][long]") {
  if (facts().max_group_size < 12) SKIP("the work-groups are too small");
  // One, four and all twelve work-items share an entry.
  check_shapes(rows::batched_dot<Dot, float, Level1Of<12, 3, 2, true>>(),
               {{29, 11}, {10, 29}, {5, 100}, {2, 5000}});
}

TEST_CASE("short dot products share work-groups as if on a GPU", "[networks][dot-batch][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("16 KB local"));
  const Routine dot = rows::batched_dot<Dot, float>();
  check_shapes(dot, {{300, 7}, {70, 100}, {70, 256, 0, false, true}, {5, 1500}, {3, 5000}}, 3);
  CHECK(mock.launches == 5 * 3);
  check_shapes(dot, {{3, 70001}}, 3);
  CHECK(mock.launches == 5 * 3 + 2 * 3);
}

TEST_CASE("only a few long dot products take scratch, and they can do without",
          "[networks][dot-batch]") {
  MockDriver mock;
  const Dot<float> dot{queue()};
  constexpr Index length = 100000;
  const Vector x(ones(length), length);
  const std::size_t bytes = dot.scratch_bytes(batch(x, 2, 0), x);
  REQUIRE(bytes > 0);
  const Routine routine = rows::batched_dot<Dot, float>();
  check_shapes(routine, {{2, length}}, 2, bytes);
  CHECK(mock.launches == 2 * 2);
  check_shapes(routine, {{2, length}}, 1, 100);
  mock.launches = 0;
  check_shapes(routine, {{2, length}}, 2, 0);
  CHECK(mock.launches == 2);
  CHECK(mock.scratch_bytes == 0);

  CHECK(dot.scratch_bytes(x, batch(x, 8 * Index{facts().compute_units}, 0)) == 0);
  CHECK(dot.scratch_bytes(x.segment(0, 1000), batch(x.segment(0, 1000), 2, 1000)) == 0);
}

TEST_CASE("a batched dot with too many work-items takes several passes",
          "[networks][dot-batch][long]") {
  const MockDriver mock;
  const auto values = detail::values_of(clgemm::params::Level1{1, 2, 2});
  const Routine dot = with_values(rows::batched_dot<Dot, float>(), values, [](const Call& call) {
    const detail::ReduceProblem entry{detail::dot_operation,
                                      operand_in<arg::X<float>>(call),
                                      operand_in<arg::Y<float>>(call),
                                      operand_in<arg::Results<float>>(call),
                                      0,
                                      true};
    const auto strided = [](const Operand& x) {
      return detail::BatchLayout::of({x.batch.count, x.batch.stride});
    };
    return OneByOne{{entry, {strided(call.x), strided(call.y)}}};
  });
  for (const Index size : {5, 70001}) {
    Problem problem = square(size);
    problem.count = 3;
    problem.x.batching = problem.y.batching = problem.r.batching = Batching::strided;
    check(dot, problem);
  }
  CHECK(mock.launches == 3 + 2 * 3);
}

TEST_CASE("a batched dot gives the same bits each time", "[networks][dot-batch]") {
  Random random(4);
  for (const VectorBatch& shape : {VectorBatch{200, 90}, VectorBatch{3, 70001}}) {
    Problem problem = any_dot_batch(shape, random);
    problem.integers = false;
    const TestCall tested(rows::batched_dot<Dot, float>(), problem);
    CHECK(tested.run());
    const Values first = tested.output();
    for (int round = 0; round < 3; ++round) CHECK(tested.output() == first);
  }
}

TEST_CASE("one vector serves every entry of a batched dot", "[networks][dot-batch]") {
  const Dot<float> dot{queue()};
  const Vector x(upload(Floats{1, 10}), 2);
  const auto ys = batch(Vector(upload(Floats{1, 2, 3, 4, 5, 6}), 2), 3, 2);
  const Vector results(ones(3), 3);
  dot(x, ys, results);
  CHECK(download<float>(results.buffer()) == Floats{21, 43, 65});
  dot(ys, x, Vector(results.buffer(), 3, -1));
  CHECK(download<float>(results.buffer()) == Floats{65, 43, 21});
  dot(repeated(batch(x.segment(0, 1), 1, 1), 2), batch(x.segment(0, 1), 2, 1),
      results.segment(1, 2));
  CHECK(download<float>(results.buffer()) == Floats{65, 1, 10});

  // Empty entries need no buffer, and nor does an empty batch.
  const Vector none(cl::Buffer(), 0);
  dot(batch(none, Offsets{4, 0, 9}), none, results);
  CHECK(download<float>(results.buffer()) == Floats{0, 0, 0});
  const MockDriver mock;
  CHECK(dot(batch(Vector(cl::Buffer(), 2), 0, 2), x, none).wait() == CL_SUCCESS);
  CHECK(mock.builds + mock.launches == 0);
}

TEST_CASE("a batched dot waits for its events", "[networks][dot-batch]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  Random random(5);
  Problem problem = any_dot_batch({2, 70001}, random);
  problem.x.batching = Batching::listed;
  check_waits_for_its_events(rows::batched_dot<Dot, float>(), problem, on);
}

TEST_CASE("bad batches of dot products are refused", "[networks][dot-batch]") {
  const MockDriver mock;
  const Dot<float> dot{queue()};
  const Vector all(ones(9), 9);
  const Vector x = all.segment(0, 2);
  const auto xs = batch(x, 3, 2);
  const Vector results = all.segment(6, 3);

  CHECK(argument_error_of([&] { dot(batch(x, 2, 2), xs, results); }) ==
        "dot: x has 2 entries but y has 3");
  CHECK(argument_error_of([&] { dot(xs, x, results.segment(0, 2)); }) ==
        "dot: results has 2 elements but the batch has 3 entries");
  CHECK(argument_error_of([&] { dot(xs, all, results); }) == "dot: x has 2 elements but y has 9");
  CHECK(argument_error_of([&] { dot(x, batch(x, -1, 2), results); }) ==
        "dot: y is a batch with a negative count (-1)");
  CHECK(contains(argument_error_of([&] { dot(batch(x, Index{1} << 31, 0), x, results); }),
                 "x has 2147483648 entries, but a batch must have fewer than 2^31"));
  CHECK(contains(argument_error_of([&] { dot(x, batch(x, 3, 4), results); }),
                 "the farthest entry of y needs 10 elements"));
  CHECK(contains(argument_error_of([&] { dot(xs, x, Vector(all.buffer(), 3, 0, 6)); }),
                 "results is written, so it cannot have an increment of zero"));
  CHECK(argument_error_of([&] { dot(xs, x, all.segment(5, 3)); }) ==
        "dot: results overlaps entry 2 of x");
  CHECK(argument_error_of([&] { dot(xs, all.segment(7, 2), results); }) ==
        "dot: results overlaps y");
  CHECK(mock.builds + mock.launches == 0);
}

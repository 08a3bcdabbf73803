// Special values, spacings and structures in level 2.

#include "../support/check.hpp"

using namespace test;
using clgemm::Uplo;
using clgemm::Vector;
using Floats = std::vector<float>;

namespace {

/// A diagonal matrix, in the form that `holding` takes.
Values diagonal_of(Value value, Index order) {
  Values repeating(static_cast<std::size_t>(order) + 1);
  repeating[0] = value;
  return repeating;
}

void check_quotient_is_one(const Routine& solve, Value value) {
  for (const Index order : {1, 300}) {
    const Problem problem =
        holding(square(order), {{'A', diagonal_of(value, order)}, {'x', {value}}});
    double worst = 0;
    for (const Value z : output_of(solve, banded(problem, 1))) {
      const double error = std::abs(z - 1.0);
      if (std::isnan(error) || error > worst) worst = error;
    }
    INFO(solve.title() << " of order " << order << " by " << value);
    // OpenCL promises a correctly rounded division only in double.
    const bool is_exact = solve.input == &element<double>() || solve.input->is_16_bit();
    CHECK(worst <= (is_exact ? 0 : 4 * solve.input->epsilon));
  }
}

}  // namespace

TIERED_TEST_CASE("a product into NaN with a beta of zero", "[level2][edge]") {
  const Problem problem = holding(square(1), {{'A', {2}}, {'x', {3}}});
  for (const Routine& routine : those(tier.named("level2"), &Routine::has_beta)) {
    CHECK(output_of(routine, problem) == Values{6});
  }
}

TIERED_TEST_CASE("a matrix with no columns scales y by beta, whatever alpha is", "[level2][edge]") {
  for (const Routine& routine : tier.named("gemv gbmv")) {
    for (int orientation = 0; orientation < 4; ++orientation) {
      const Problem empty = oriented(Problem{2, 0}, orientation);
      const double alpha = routine.input->is_integer() ? 1 : inf;
      CHECK(output_of(routine, scaled_by(holding(empty, {{'y', {3}}}), alpha, 2)) == Values{6, 6});
      CHECK(output_of(routine, scaled_by(empty, alpha, 0)) == Values{0, 0});  // y holds NaN
    }
  }
}

TIERED_TEST_CASE("rows that a band does not reach are still scaled", "[level2][edge]") {
  const Problem tall = holding(banded(Problem{4, 1}, 1), {{'A', {1}}, {'x', {1}}, {'y', {3}}});
  for (const Routine& gbmv : tier.named("gbmv")) {
    for (const int orientation : {0, 2}) {
      CHECK(output_of(gbmv, scaled_by(oriented(tall, orientation), 1, 2)) == Values{7, 7, 6, 6});
    }
  }
}

TIERED_TEST_CASE("products of 16-bit matrices are summed in float", "[level2][edge]") {
  const std::map<char, Values> ones = {{'A', {1}}, {'x', {1}}};
  for (const Routine& gemv : tier.named("gemv", "half bfloat16 mixed")) {
    for (const int orientation : {0, 2}) {
      CHECK(output_of(gemv, holding(oriented(Problem{2, 4096}, orientation), ones)) ==
            Values{4096, 4096});
    }
  }
  // Counting in bfloat16 stops at 256, and a sum that is rounded twice is often off by one step.
  for (const Routine& routine : tier.named("matvec", tier.pick("half", "bfloat16 mixed"))) {
    for (const int orientation : {0, 2}) {
      const Problem problem = holding(oriented(banded(square(901), 600), orientation), ones);
      check_each(routine, {problem, with_scratch(problem, 0)});
    }
  }
}

TEST_CASE("a solve in 16 bits does not round its partial sums", "[level2][edge][long]") {
  // The identity but for its last row, whose sum rises far past 256 and comes back to 1.
  constexpr std::size_t order = 1201;
  Values a(order * order);
  for (std::size_t i = 0; i < order; ++i) {
    a[(order - 1) * order + i] = i < order / 2 ? 7 : -7;
    a[i * order + i] = 1;
  }
  const Problem problem = holding(banded(square(order), order), {{'A', a}, {'x', {1}}});
  const bool has_scratch = GENERATE(true, false);
  for (const Routine& solve : named("vector-solve", "half bfloat16")) {
    for (const int orientation : {0, 2}) {
      TestCall tested(solve, oriented(problem, orientation));
      if (!has_scratch) tested.call.scratch = cl::Buffer();
      INFO(solve.title() << ", orientation " << orientation
                         << (has_scratch ? "" : ", without scratch"));
      CHECK(tested.output().back() == 1.0);
    }
  }
}

TIERED_TEST_CASE("a rank-2 update takes each vector's own increment", "[level2][edge]") {
  Problem problem = holding(square(2), {{'A', {0}}, {'x', {1, 2}}, {'y', {3, 4}}});
  problem.a.upper = true;
  problem.y.increment = 2;
  for (const Routine& routine : tier.named("syr2 spr2 her2 hpr2")) {
    CHECK(output_of(routine, problem) == Values{6, 10, 16});
  }
}

TEST_CASE("a rank update leaves the other triangle alone", "[level2][edge]") {
  const auto a = clgemm::row_major<float>(upload<float>({0, 77, 0, 0}), 2, 2);
  const clgemm::Syr<float> syr(queue());
  syr(-1, Vector<float>(upload<float>({1, 3}), 2), symmetric(a, Uplo::lower));
  syr(-1, Vector<float>(upload<float>({2, 4}), 2), symmetric(a, Uplo::lower));
  CHECK(download<float>(a.buffer()) == Floats{-5, 77, -11, -25});
}

TIERED_TEST_CASE("a Hermitian update makes the diagonal real, even where x is zero",
                 "[level2][edge]") {
  const Problem problem = holding(square(2), {{'A', {1}}, {'x', {0, {1, 2}}}, {'y', {0}}});
  for (const Routine& routine : tier.named("her hpr her2 hpr2", "complex-float complex-double")) {
    CHECK(output_of(routine, problem) == Values{1, 1, routine.is("her hpr") ? 6.0 : 1.0});
  }
}

TIERED_TEST_CASE("solves divide, rather than multiply by a reciprocal", "[level2][edge]") {
  for (const Routine& solve : tier.named("vector-solve")) {
    std::vector<double> extremes = {49, 1e-30, 1e38};
    if (has_float_denormals()) extremes.push_back(1e-39);
    if (solve.input->is_double()) extremes = {49, 1e-310, 1e-200, 5e307};
    if (solve.input == &element<clgemm::half>()) extremes = {49, 0x1p-24, 60000};
    for (const double extreme : extremes) {
      check_quotient_is_one(solve, extreme);
      if (!solve.input->is_complex) continue;
      check_quotient_is_one(solve, {0, extreme});
      check_quotient_is_one(solve, {extreme, -extreme});
    }
  }
}

TIERED_TEST_CASE("a zero on the diagonal of a solve is no error", "[level2][edge]") {
  for (const Routine& solve : tier.named("vector-solve")) {
    const Values z = output_of(solve, holding(square(1), {{'A', {0}}, {'x', {1}}}));
    CHECK(!std::isfinite(std::abs(z.at(0))));
  }
}

TEST_CASE("a product with an aligned adjoint conjugates", "[level2][edge][long]") {
  for (const Routine& gemv : named("gemv", "complex-float complex-double")) {
    for (const int orientation : {0, 2}) {
      TestCall tested(
          gemv, holding(oriented(square(64), orientation), {{'A', {{1, 2}}}, {'x', {1. / 64}}}));
      tested.call.a.transposed = tested.call.a.conjugated = true;
      CHECK(tested.output() == Values(64, {1, -2}));
    }
  }
}

TIERED_TEST_CASE("an odd ld and offset work in a buffer of the exact size", "[level2][edge]") {
  Problem problem = holding(Problem{2, 128}, {{'A', {1}}, {'x', {1}}});
  problem.a.row_major = true;
  problem.a.padding = problem.a.offset = 1;
  problem.a.guard = problem.x.guard = problem.y.guard = 0;
  for (const Routine& gemv : tier.named("gemv"))
    CHECK(output_of(gemv, problem) == Values{128, 128});
}

TEST_CASE("a product in place skips the gaps of its vector", "[level2][edge]") {
  const auto a = clgemm::col_major<float>(upload<float>({1, 0, 2, 3}), 2, 2);
  const Vector<float> x(upload<float>({1, 9, 1}), 2, 2);
  clgemm::Trmv<float>{queue()}(triangular(a, Uplo::upper), x);
  CHECK(download<float>(x.buffer()) == Floats{3, 9, 3});
}

TIERED_TEST_CASE("infinity and NaN in x reach only the results with a term in them",
                 "[level2][edge]") {
  Random random(1);
  const auto is_sparse = [](const Routine& routine) {
    return routine.storage == Storage::band || routine.structure == Structure::triangular ||
           routine.is("rank-update");
  };
  for (const Routine& routine :
       those(tier.named("level2", "float complex-float half"), is_sparse)) {
    for (int round = 0; round < 12; ++round) {
      const int order = random.between(1, round < 8 ? 70 : 400);
      Problem problem = randomized(routine, oriented(square(order), round), random);
      problem.integers = true;
      problem.planted = {
          {'x', random.between(0, order - 1), 0, random.pick(std::array{inf, not_a_number})}};
      check(routine, scaled_by(problem, 2, 1));
    }
  }
}

TIERED_TEST_CASE("a zero in a vector does not hide a NaN that it meets", "[level2][edge]") {
  const Problem problem = holding(square(1), {{'A', {not_a_number}}, {'x', {0}}});
  for (const Routine& routine : tier.named("matvec vector-solve", "float complex-float")) {
    INFO(routine.title());
    CHECK(std::isnan(output_of(routine, problem).at(0).real()));
  }
  const Problem outer = holding(square(1), {{'A', {1}}, {'x', {inf}}, {'y', {0}}});
  for (const Routine& routine : tier.named("ger geru gerc syr2 spr2 her2 hpr2", "float")) {
    CHECK(std::isnan(output_of(routine, outer).at(0).real()));
  }
}

TEST_CASE("vectors may be other parts of the matrix's own buffer", "[level2][edge]") {
  // A step of an LU factorisation, and then a product with what it leaves.
  const auto a = clgemm::row_major<float>(upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 10}), 3, 3);
  const auto left = a.block(1, 0, 2, 1).col(0);
  const auto top = a.block(0, 1, 1, 2).row(0);
  clgemm::Ger<float>{queue()}(-1, left, top, a.block(1, 1, 2, 2));
  CHECK(download<float>(a.buffer()) == Floats{1, 2, 3, 4, -3, -6, 7, -6, -11});
  clgemm::Gemv<float>{queue()}(1, a.block(1, 1, 2, 2), top, 0, left);
  CHECK(download<float>(a.buffer()) == Floats{1, 2, 3, -24, -3, -6, -45, -6, -11});
}

TIERED_TEST_CASE("a vector may lie in the triangle that is not stored", "[level2][edge]") {
  // Of order 3 with an ld of 6, so that x can be the three elements after the first column's one.
  for (const Routine& routine : tier.named("symv hemv trmv trsv syr her syr2 her2", "float")) {
    Problem problem = oriented(scaled_by(square(3), 2, 1), upper);
    problem.a.padding = 3;
    const char letter = routine.writes('y') ? 'y' : 'x';
    const TestCall tested(routine, problem);
    const cl::Buffer& own = tested.call[letter].buffer;
    const std::size_t bytes = 3 * sizeof(float);

    Call shared = tested.call;
    shared[letter].buffer = shared.a.buffer;
    shared[letter].offset = 1;
    queue().enqueueCopyBuffer(own, shared.a.buffer, 0, sizeof(float), bytes);
    routine.run(shared);
    queue().enqueueCopyBuffer(shared.a.buffer, own, sizeof(float), 0, bytes);
    queue().enqueueWriteBuffer(shared.a.buffer, CL_TRUE, sizeof(float), bytes,
                               &tested.initial('A').bytes()[sizeof(float)]);
    CHECK(tested.verify());
  }
}

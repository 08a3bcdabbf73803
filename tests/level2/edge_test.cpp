// Special values, spacings and structures in level 2.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"

using namespace test::blas;
using clgemm::Uplo;
using clgemm::Vector;
using test::download;
using test::Index;
using test::upload;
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
        holding(Problem(order), {{'A', diagonal_of(value, order)}, {'x', {value}}});
    double worst = 0;
    for (const Value z : outcome(solve, banded(problem, 1))) {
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

TEST_CASE("a product into NaN with a beta of zero", "[level2][edge]") {
  const Problem problem = holding(Problem(1), {{'A', {2}}, {'x', {3}}});
  for (const Routine& routine : those(of_level(2), &Routine::has_beta)) {
    CHECK(outcome(routine, problem) == Values{6});
  }
}

TEST_CASE("a matrix with no columns scales y by beta, whatever alpha is", "[level2][edge]") {
  for (const Routine& routine : named("gemv gbmv")) {
    for (int way = 0; way < 4; ++way) {
      const Problem empty = oriented(Problem(2, 0), way);
      const double alpha = routine.input->is_integer() ? 1 : inf;
      CHECK(outcome(routine, scaled_by(holding(empty, {{'y', {3}}}), alpha, 2)) == Values{6, 6});
      CHECK(outcome(routine, scaled_by(empty, alpha, 0)) == Values{0, 0});  // y holds NaN
    }
  }
}

TEST_CASE("rows that a band does not reach are still scaled", "[level2][edge]") {
  const Problem tall = holding(banded(Problem(4, 1), 1), {{'A', {1}}, {'x', {1}}, {'y', {3}}});
  for (const Routine& gbmv : named("gbmv")) {
    for (int way = 0; way < 2; ++way) {
      CHECK(outcome(gbmv, scaled_by(oriented(tall, way), 1, 2)) == Values{7, 7, 6, 6});
    }
  }
}

TEST_CASE("products of 16-bit matrices are summed in float", "[level2][edge]") {
  const std::map<char, Values> ones = {{'A', {1}}, {'x', {1}}};
  for (const Routine& gemv : named("gemv", "half bfloat16")) {
    for (int way = 0; way < 2; ++way) {
      CHECK(outcome(gemv, holding(oriented(Problem(2, 4096), way), ones)) == Values{4096, 4096});
    }
  }
  // Counting in bfloat16 stops at 256, and a sum that is rounded twice is often off by one step.
  for (const Routine& routine : in_family(Family::product, "bfloat16")) {
    for (int way = 0; way < 2; ++way) {
      const Problem problem = holding(oriented(banded(Problem(901), 600), way), ones);
      CHECK(fault_in(routine, problem) == "none");
      Trial frugal(routine, problem);
      frugal.call.scratch = cl::Buffer();
      CHECK(frugal.run() == "none");
    }
  }
}

TEST_CASE("a solve in 16 bits does not round its partial sums", "[level2][edge]") {
  // The identity but for its last row, whose sum rises far past 256 and comes back to 1.
  constexpr std::size_t order = 1201;
  Values a(order * order);
  for (std::size_t i = 0; i < order; ++i) {
    a[(order - 1) * order + i] = i < order / 2 ? 7 : -7;
    a[i * order + i] = 1;
  }
  const Problem problem = holding(banded(Problem(order), order), {{'A', a}, {'x', {1}}});
  const bool has_scratch = GENERATE(true, false);
  for (const Routine& solve : in_family(Family::solve, "half bfloat16")) {
    for (int way = 0; way < 2; ++way) {
      Trial trial(solve, oriented(problem, way));
      if (!has_scratch) trial.call.scratch = cl::Buffer();
      INFO(solve.title() << ", way " << way << (has_scratch ? "" : ", without scratch"));
      CHECK(trial.outcome().back() == 1.0);
    }
  }
}

TEST_CASE("a rank-2 update takes each vector's own increment", "[level2][edge]") {
  Problem problem = holding(Problem(2), {{'A', {0}}, {'x', {1, 2}}, {'y', {3, 4}}});
  problem.a.upper = true;
  problem.spacing['y'].increment = 2;
  for (const Routine& routine : named("syr2 spr2 her2 hpr2")) {
    CHECK(outcome(routine, problem) == Values{6, 10, 16});
  }
}

TEST_CASE("a rank update leaves the other triangle alone", "[level2][edge]") {
  const auto a = clgemm::row_major<float>(upload<float>({0, 77, 0, 0}), 2, 2);
  const clgemm::Syr<float> syr(test::queue());
  syr(-1, Vector<float>(upload<float>({1, 3}), 2), symmetric(a, Uplo::lower));
  syr(-1, Vector<float>(upload<float>({2, 4}), 2), symmetric(a, Uplo::lower));
  CHECK(download<float>(a.buffer()) == Floats{-5, 77, -11, -25});
}

TEST_CASE("a Hermitian update makes the diagonal real, even where x is zero", "[level2][edge]") {
  const Problem problem = holding(Problem(2), {{'A', {1}}, {'x', {0, {1, 2}}}, {'y', {0}}});
  for (const Routine& routine : named("her hpr her2 hpr2", "complex-float complex-double")) {
    CHECK(outcome(routine, problem) == Values{1, 1, routine.work == Work::rank_1 ? 6.0 : 1.0});
  }
}

TEST_CASE("solves divide, rather than multiply by a reciprocal", "[level2][edge]") {
  for (const Routine& solve : in_family(Family::solve)) {
    std::vector<double> extremes = {49, 1e-30, 1e38};
    if (test::has_float_denormals()) extremes.push_back(1e-39);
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

TEST_CASE("a zero on the diagonal of a solve is no error", "[level2][edge]") {
  for (const Routine& solve : in_family(Family::solve)) {
    const Values z = outcome(solve, holding(Problem(1), {{'A', {0}}, {'x', {1}}}));
    CHECK(!std::isfinite(std::abs(z.at(0))));
  }
}

TEST_CASE("a product with an aligned adjoint conjugates", "[level2][edge]") {
  for (const Routine& gemv : named("gemv", "complex-float complex-double")) {
    for (int way = 0; way < 2; ++way) {
      Trial trial(gemv, holding(oriented(Problem(64), way), {{'A', {{1, 2}}}, {'x', {1. / 64}}}));
      trial.call.a.transposed = trial.call.a.conjugated = true;
      CHECK(trial.outcome() == Values(64, {1, -2}));
    }
  }
}

TEST_CASE("an odd ld and offset work in a buffer of the exact size", "[level2][edge]") {
  Problem problem = holding(Problem(2, 128), {{'A', {1}}, {'x', {1}}});
  problem.a.row_major = true;
  problem.gap = problem.a.offset = 1;
  problem.guard = 0;
  for (const Routine& gemv : named("gemv")) CHECK(outcome(gemv, problem) == Values{128, 128});
}

TEST_CASE("a product in place skips the gaps of its vector", "[level2][edge]") {
  const auto a = clgemm::col_major<float>(upload<float>({1, 0, 2, 3}), 2, 2);
  const Vector<float> x(upload<float>({1, 9, 1}), 2, 2);
  clgemm::Trmv<float>{test::queue()}(triangular(a, Uplo::upper), x);
  CHECK(download<float>(x.buffer()) == Floats{3, 9, 3});
}

TEST_CASE("infinity and NaN in x reach only the results with a term in them", "[level2][edge]") {
  test::Random random(1);
  const auto is_sparse = [](const Routine& routine) {
    return routine.storage == Storage::band || routine.structure == Structure::triangular ||
           routine.family() == Family::update;
  };
  for (const Routine& routine : those(of_level(2, "float complex-float half"), is_sparse)) {
    for (int round = 0; round < 12; ++round) {
      const int order = random.between(1, round < 8 ? 70 : 400);
      Problem problem = scattered(routine, oriented(Problem(order), round), random);
      problem.integers = true;
      problem.planted = {random.between(0, order - 1), random.flip() ? inf : not_a_number};
      CHECK(fault_in(routine, scaled_by(problem, 2, 1)) == "none");
    }
  }
}

TEST_CASE("a zero in a vector does not hide a NaN that it meets", "[level2][edge]") {
  const Problem problem = holding(Problem(1), {{'A', {not_a_number}}, {'x', {0}}});
  for (const Routine& routine :
       those(of_level(2, "float complex-float"), [](const Routine& r) { return !r.writes('A'); })) {
    INFO(routine.title());
    CHECK(std::isnan(outcome(routine, problem).at(0).real()));
  }
  const Problem outer = holding(Problem(1), {{'A', {1}}, {'x', {inf}}, {'y', {0}}});
  for (const Routine& routine : named("ger geru gerc syr2 spr2 her2 hpr2", "float")) {
    CHECK(std::isnan(outcome(routine, outer).at(0).real()));
  }
}

TEST_CASE("vectors may be other parts of the matrix's own buffer", "[level2][edge]") {
  // A step of an LU factorisation, and then a product with what it leaves.
  const auto a = clgemm::row_major<float>(upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 10}), 3, 3);
  const auto left = a.block(1, 0, 2, 1).col(0);
  const auto top = a.block(0, 1, 1, 2).row(0);
  clgemm::Ger<float>{test::queue()}(-1, left, top, a.block(1, 1, 2, 2));
  CHECK(download<float>(a.buffer()) == Floats{1, 2, 3, 4, -3, -6, 7, -6, -11});
  clgemm::Gemv<float>{test::queue()}(1, a.block(1, 1, 2, 2), top, 0, left);
  CHECK(download<float>(a.buffer()) == Floats{1, 2, 3, -24, -3, -6, -45, -6, -11});
}

TEST_CASE("a vector may lie in the triangle that is not stored", "[level2][edge]") {
  // Of order 3 with an ld of 6, so that x can be the three elements after the first column's one.
  for (const Routine& routine : named("symv hemv trmv trsv syr her syr2 her2", "float")) {
    Problem problem = oriented(scaled_by(Problem(3), 2, 1), 2);
    problem.gap = 3;
    const char letter = routine.writes('y') ? 'y' : 'x';
    const Trial trial(routine, problem);
    const cl::Buffer& own = trial.call.vector(letter).buffer;
    const std::size_t bytes = 3 * sizeof(float);

    Call shared = trial.call;
    shared.vector(letter) = {shared.a.buffer, 3, 1, 1};
    test::queue().enqueueCopyBuffer(own, shared.a.buffer, 0, sizeof(float), bytes);
    routine.run(shared);
    test::queue().enqueueCopyBuffer(shared.a.buffer, own, sizeof(float), 0, bytes);
    test::queue().enqueueWriteBuffer(shared.a.buffer, CL_TRUE, sizeof(float), bytes,
                                     &trial.memory.at('A').bytes()[sizeof(float)]);
    CHECK(trial.fault() == "none");
  }
}

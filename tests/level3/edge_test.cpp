// The special cases of level 3.

#include <set>

#include "../support/blas/huge.hpp"
#include "../support/level3/checks.hpp"
#include "../support/mock_driver.hpp"

namespace blas = test::blas;
using namespace test::level3;
using clgemm::Uplo;
using test::Index;

namespace {

constexpr const char* products = "symm hemm gemmt syrk herk syr2k her2k";

Values outcome(const Routine& routine, Problem problem, std::map<char, Entries> given) {
  problem.given = std::move(given);
  return Trial(routine, problem).outcome();
}

Entries all(Value value) { return rows_of(1, {value}); }

/// Operands anywhere in one buffer, as blocks of one matrix or of its transpose.
Problem in_one_buffer(Problem problem, Index ld, int reach, test::Random& random) {
  problem = oriented(scaled_by(problem, -2, 1), random.between(0, ways - 1));
  problem.shared_ld = ld;
  for (auto& [letter, placing] : problem.placing) {
    placing.offset = random.between(0, reach);
    placing.unit = random.flip();
  }
  problem.x = {random.one_of({1, 2, -1, static_cast<int>(ld)}), random.between(0, reach)};
  return problem;
}

bool shares_with_an_input(const Operands& o) {
  const std::vector<Index> written = o.places_of(o.output());
  const std::set<Index> taken(written.begin(), written.end());
  for (const char letter : o.routine.inputs()) {
    const std::vector<Index> read = o.places_of(letter);
    if (std::any_of(read.begin(), read.end(), [&](Index at) { return taken.count(at) > 0; })) {
      return true;
    }
  }
  return false;
}

/// Runs a small problem in the huge buffer: its matrices' lines far apart, or all at the end.
std::string fault_far_apart(const Routine& routine, Index order, int way, bool is_spread,
                            const cl::Buffer& huge) {
  const Trial trial(routine, oriented(scaled_by({order, order}, 2, -1), way));
  Call call = trial.call;
  std::vector<blas::Move> moves;
  Index start = is_spread ? 0 : (order - 1) * blas::far;
  for (const char letter : routine.operands()) {
    if (!blas::is_matrix(letter)) continue;
    blas::MatrixView& view = call.matrix(letter);
    if (is_spread) view.ld = blas::far;
    for (Index i = 0; i < order; ++i) {
      moves.push_back({view.buffer, i * order, start + i * view.ld, order});
    }
    view.buffer = huge;
    view.offset = start;
    start += blas::slot;
  }
  for (const blas::Move& move : moves) blas::copy(move.own, move.from, huge, move.to, move.count);
  routine.run(call);
  for (const blas::Move& move : moves) blas::copy(huge, move.to, move.own, move.from, move.count);
  return trial.fault();
}

}  // namespace

TEST_CASE("level 3 gives the known answers", "[level3][edge]") {
  for (const Routine& syrk : named("syrk", "float half")) {
    Problem problem = scaled_by({2, 2}, -1, 1);
    CHECK(outcome(syrk, problem, {{'A', rows_of(2, {1, 2, 3, 4})}, {'C', all(0)}}) ==
          Values{-5, -11, -25});
  }
  const auto c = clgemm::row_major<float>(test::upload<float>({0, 77, 0, 0}), 2, 2);
  const auto a = clgemm::row_major<float>(test::upload<float>({1, 2, 3, 4}), 2, 2);
  clgemm::Syrk<float>{test::queue()}(-1, a, 1, symmetric(c, Uplo::lower));
  CHECK(test::download<float>(c.buffer()) == std::vector<float>{-5, 77, -11, -25});

  const std::map<char, Entries> pair = {{'A', all({1, 2})}, {'B', all({3, 4})}};
  const auto complex = [](const char* name) { return the(name, "complex-float"); };
  CHECK(outcome(complex("symm"), {1, 1}, pair) == Values{{-5, 10}});
  CHECK(outcome(complex("hemm"), {1, 1}, pair) == Values{{3, 4}});
  CHECK(outcome(complex("syr2k"), {1, 1}, pair) == Values{{-10, 20}});
  CHECK(outcome(complex("her2k"), scaled_by({1, 1}, {0, 1}, 0), pair) == Values{-4});
  CHECK(outcome(complex("herk"), {1, 1}, pair) == Values{5});

  const std::map<char, Entries> lower = {{'A', rows_of(2, {1, 0, 2, 4})}, {'B', all(4)}};
  CHECK(outcome(named("trmm", "float")[0], {2, 1}, lower) == Values{4, 24});
  CHECK(outcome(named("trmm", "float")[1], {2, 1}, lower) == Values{12, 16});
  CHECK(outcome(named("trsm", "float")[0], {2, 1}, lower) == Values{4, -1});
  CHECK(outcome(named("trsm", "float")[1], {2, 1}, lower) == Values{2, 1});
}

TEST_CASE("Trsm divides, where a reciprocal would overflow", "[level3][edge]") {
  for (const Routine& routine : named("trsm", "float double complex-float complex-double")) {
    if (!routine.input->is_double() && !test::has_float_denormals()) continue;
    const Value tiny = routine.input->is_double() ? 1e-310 : 1e-40;
    const Entries diagonal = [&](Index row, Index col) { return row == col ? tiny : 0; };
    for (const Problem& problem : {Problem(1, 1), Problem(77, 45)}) {
      INFO(routine.title());
      const Values found = outcome(routine, problem, {{'A', diagonal}, {'B', all(tiny)}});
      CHECK((found == Values(static_cast<std::size_t>(problem.m * problem.n), 1)));
    }
  }
}

TEST_CASE("Trsm does not test its diagonal for zeros", "[level3][edge]") {
  for (const Routine& routine : named("trsm", "float complex-float")) {
    for (const int way : {0, 1}) {
      Problem problem = oriented({77, 45}, way);
      problem.planted = {{'A', 40, 40, 0}};
      CHECK(fault_in(routine, problem) == "none");
    }
  }
}

TEST_CASE("Trsm's residual is small on an ill-conditioned triangle", "[level3][edge]") {
  for (const Routine& routine : named("trsm", "float double complex-float")) {
    for (const Index order : {60, 300}) check_ill_conditioned_solves(routine, order);
  }
}

TEST_CASE("in level 3 infinity and NaN reach only what depends on them", "[level3][edge]") {
  for (const Routine& routine : joined({named("", "float"), named("trmm trsm", "complex-float")})) {
    check_spread_of_infinity_and_nan(routine, 77);
    if (is_in_place(routine)) check_spread_of_infinity_and_nan(routine, 290);
  }
}

// What is not read holds NaN, and so do the imaginary parts of a Hermitian diagonal.
TEST_CASE("level 3 obeys an alpha, a beta or a k of zero", "[level3][edge]") {
  for (const Routine& routine : named("", "float complex-float")) {
    for (const int way : {0, 15}) {
      for (const double beta : {0, 1, 2}) {
        for (const Problem& problem :
             {scaled_by({77, 45}, 0, beta), scaled_by({77, 0}, 3, beta),
              scaled_by({77, 45}, 3, beta), scaled_by({290, 3}, 0, beta)}) {
          CHECK(fault_in(routine, oriented(problem, way)) == "none");
        }
      }
    }
  }
  for (const Routine& routine : named(products, "float")) {
    const Values found = outcome(routine, scaled_by({1, 1}, 0, 2),
                                 {{'A', all(not_a_number)}, {'B', all(inf)}, {'C', all(3)}});
    CHECK(found == Values{6});
  }
}

TEST_CASE("an empty call of level 3 needs no buffers and runs no kernel", "[level3][edge]") {
  const test::MockDriver mock;
  for (const Routine& routine : named("", "float")) {
    for (const Problem& problem : {Problem(0, 5), Problem(0, 0), scaled_by({5, 0}, 1, 1)}) {
      Trial trial(routine, problem);
      for (const char letter : routine.operands()) {
        if (trial.places_of(letter).empty()) trial.call.buffer(letter) = cl::Buffer();
      }
      INFO(routine.title() << " in " << problem.description());
      CHECK(trial.start().wait() == CL_SUCCESS);
      if (routine.scratch_bytes != nullptr && problem.m == 0) {
        CHECK(routine.scratch_bytes(trial.call) == 0);
      }
    }
  }
  CHECK(mock.launches == 0);
}

TEST_CASE("an output of level 3 that is not read may be write-only", "[level3][edge]") {
  for (const Routine& routine : named("symm gemmt syrk herk omatcopy dgmm", "float")) {
    Trial trial(routine, {77, 45});
    for (const char letter : routine.operands()) {
      const cl_mem_flags flags = routine.writes(letter) ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
      trial.call.buffer(letter) =
          test::upload(trial.memory.at(letter).bytes(), test::queue(), flags);
    }
    CHECK(trial.run() == "none");
  }
}

TEST_CASE("in level 3 operands overlap exactly where they share an element", "[level3][errors]") {
  test::Random random(1);
  for (const Routine& routine : named("symm gemmt syrk syr2k trmm trsm omatcopy dgmm", "float")) {
    int refusals = 0;
    constexpr int rounds = 200;
    for (int round = 0; round < rounds; ++round) {
      Problem problem = in_one_buffer({random.between(1, 4), random.between(1, 4)},
                                      random.between(4, 7), 24, random);
      const Trial trial(routine, problem);
      if (is_copy(routine) && trial.call.a.offset == trial.call.matrix(trial.output()).offset) {
        continue;  // perhaps in place
      }
      if (!shares_with_an_input(trial)) {
        REQUIRE(trial.run() == "none");
        continue;
      }
      ++refusals;
      const auto message = test::thrown<clgemm::ArgumentError>([&] { trial.start(); });
      INFO(routine.title() << ": " << message << " in " << problem.description());
      REQUIRE(test::contains(message, " overlaps "));
      REQUIRE(trial.is_untouched());
    }
    CHECK(refusals > rounds / 20);
    CHECK(refusals < rounds - rounds / 20);
  }
}

TEST_CASE("the triangle that is not stored may hold another operand", "[level3][edge]") {
  constexpr Index order = 300;
  constexpr Index other = 40;
  for (const Routine& routine : named("gemmt syrk syr2k trmm trsm", "float")) {
    // The lower triangle of one matrix is the structured operand, and the others lie above it.
    const bool is_wide = routine.is_on_right;
    Problem problem = scaled_by({order, other}, -2, 1);
    problem.shared_ld = 2 * order;
    for (const char letter : {'A', 'B'}) {
      if (letter == 'A' && is_in_place(routine)) continue;
      Placing& placing = problem.placing.at(letter);
      // Its long side runs along the rows, from the first column after the diagonal.
      placing.transposed = !is_wide && !(routine.work == Work::gemmt && letter == 'B');
      placing.offset =
          (letter == 'A' ? other : 2 * other) * problem.shared_ld + (letter == 'A' ? 0 : other);
    }
    CHECK(fault_in(routine, problem) == "none");
  }
}

TEST_CASE("a blocked Cholesky factorisation works within one buffer", "[level3][edge]") {
  constexpr Index n = 301;
  const auto at = [](Index row, Index col) { return static_cast<std::size_t>(row + col * n); };
  test::Random random(1);
  std::vector<float> factor(n * n, 77);  // which the upper triangle must keep
  for (Index col = 0; col < n; ++col) {
    factor[at(col, col)] = 1;
    for (Index row = col + 1; row < n; ++row) {
      factor[at(row, col)] = static_cast<float>(random.between(-2, 2));
    }
  }
  std::vector<float> product = factor;
  for (Index col = 0; col < n; ++col) {
    for (Index row = col; row < n; ++row) {
      float sum = 0;
      for (Index i = 0; i <= col; ++i) sum += factor[at(row, i)] * factor[at(col, i)];
      product[at(row, col)] = sum;
    }
  }

  // Halving ends at single elements, which by then are 1 and so their own roots.
  const auto a = clgemm::col_major<float>(test::upload(product), n, n);
  const std::function<void(Index, Index)> factorise = [&](Index first, Index order) {
    if (order == 1) return;
    const Index k = order / 2;
    const Index rest = order - k;
    factorise(first, k);
    const auto l = triangular(a.block(first, first, k, k), Uplo::lower);
    const auto panel = a.block(first + k, first, rest, k);
    clgemm::Trsm<float>{test::queue()}(1, panel, transposed(l));
    clgemm::Syrk<float>{test::queue()}(
        -1, panel, 1, symmetric(a.block(first + k, first + k, rest, rest), Uplo::lower));
    factorise(first + k, rest);
  };
  factorise(0, n);
  CHECK((test::download<float>(a.buffer()) == factor));
}

TEST_CASE("in level 3 lds and offsets reach past 32 bits", "[level3][edge][alone]") {
  using blas::far;
  using blas::slot;
  const Index order = std::min<Index>(5, (test::facts().max_buffer_bytes / 2 - 4 * slot) / far + 1);
  if (order < 3) SKIP("the device's buffers are too small");
  const cl::Buffer huge = blas::halves((order - 1) * far + 4 * slot);
  if (huge() == nullptr) SKIP("the device is short of memory");
  for (const Routine& routine : named("symm syrk trsm omatcopy", "half")) {
    for (const int way : {0, 3}) {
      CHECK(fault_far_apart(routine, order, way, false, huge) == "none");
      CHECK(fault_far_apart(routine, order, way, true, huge) == "none");
    }
  }
}

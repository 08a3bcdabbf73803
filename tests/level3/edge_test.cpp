// The special cases of level 3.

#include "../support/check.hpp"

using namespace test;
using clgemm::Uplo;

TIERED_TEST_CASE("level 3 gives the known answers", "[level3][edge]") {
  for (const Routine& syrk : tier.named("syrk", "float half")) {
    const Problem problem = holding({2, 2}, {{'A', {1, 2, 3, 4}}, {'C', {0}}});
    CHECK(output_of(syrk, scaled_by(problem, -1, 1)) == Values{-5, -11, -25});
  }
  const auto c = clgemm::row_major<float>(upload<float>({0, 77, 0, 0}), 2, 2);
  const auto a = clgemm::row_major<float>(upload<float>({1, 2, 3, 4}), 2, 2);
  clgemm::Syrk<float>{queue()}(-1, a, 1, symmetric(c, Uplo::lower));
  CHECK(download<float>(c.buffer()) == std::vector<float>{-5, 77, -11, -25});

  const Problem lower = holding({2, 1}, {{'A', {1, 0, 2, 4}}, {'B', {4}}});
  CHECK(output_of(named("trmm", "float")[0], lower) == Values{4, 24});
  CHECK(output_of(named("trmm", "float")[1], lower) == Values{12, 16});
  CHECK(output_of(named("trsm", "float")[0], lower) == Values{4, -1});
  CHECK(output_of(named("trsm", "float")[1], lower) == Values{2, 1});

  const Problem pair = holding({}, {{'A', {{1, 2}}}, {'B', {{3, 4}}}});
  const auto complex = [](const char* name) { return the(name, "complex-float"); };
  CHECK(output_of(complex("hemm"), pair) == Values{{3, 4}});
  CHECK(output_of(complex("her2k"), scaled_by(pair, {0, 1}, 0)) == Values{-4});
  if (!tier.is_long) return;
  CHECK(output_of(complex("symm"), pair) == Values{{-5, 10}});
  CHECK(output_of(complex("syr2k"), pair) == Values{{-10, 20}});
  CHECK(output_of(complex("herk"), pair) == Values{5});
}

TIERED_TEST_CASE("Trsm divides, where a reciprocal would overflow", "[level3][edge]") {
  for (const Routine& routine : tier.named("trsm", "float double complex-float complex-double")) {
    if (!routine.input->is_double() && !has_float_denormals()) continue;
    const Value tiny = routine.input->is_double() ? 1e-310 : 1e-40;

    for (const Problem& problem : {Problem{1, 1}, Problem{77, 45}}) {
      INFO(routine.title());
      Values diagonal(static_cast<std::size_t>(problem.m) + 1);
      diagonal[0] = tiny;
      const Values found = output_of(routine, holding(problem, {{'A', diagonal}, {'B', {tiny}}}));
      CHECK((found == Values(static_cast<std::size_t>(problem.m * problem.n), 1)));
    }
  }
}

TIERED_TEST_CASE("Trsm does not test its diagonal for zeros", "[level3][edge]") {
  for (const Routine& routine : tier.named("trsm", "float complex-float")) {
    for (const int orientation : {0, 1}) {
      Problem problem = oriented({77, 45}, orientation);
      problem.planted = {{'A', 40, 40, 0}};
      check(routine, problem);
    }
  }
}

TIERED_TEST_CASE("Trsm's residual is small on an ill-conditioned triangle", "[level3][edge]") {
  for (const Routine& routine : named("trsm", tier.pick("float", "float double complex-float"))) {
    for (const Index order : {60, 300}) check_ill_conditioned_solves(routine, order);
  }
}

TIERED_TEST_CASE("in level 3 infinity and NaN reach only what depends on them", "[level3][edge]") {
  for (const Routine& routine :
       joined({tier.named("level3", "float"),
               tier.pick(Routines(), named("trmm trsm", "complex-float"))})) {
    check_spread_of_infinity_and_nan(routine, 77);
    if (routine.is("in-place")) check_spread_of_infinity_and_nan(routine, 290);
  }
}

TEST_CASE("the triangle that is not stored may hold another operand", "[level3][edge][long]") {
  constexpr Index order = 300;
  constexpr Index other = 40;
  for (const Routine& routine : named("gemmt syrk syr2k trmm trsm", "float")) {
    // The lower triangle of one matrix is the structured operand, and the others lie above it.
    const bool is_wide = routine.is_on_right;
    Problem problem = scaled_by({order, other}, -2, 1);
    problem.shared_ld = 2 * order;
    for (const char letter : {'A', 'B'}) {
      if (letter == 'A' && routine.is("in-place")) continue;
      Operand& x = problem[letter];
      // Its long side runs along the rows, from the first column after the diagonal.
      x.transposed = !is_wide && !(routine.is("gemmt") && letter == 'B');
      x.offset =
          (letter == 'A' ? other : 2 * other) * problem.shared_ld + (letter == 'A' ? 0 : other);
    }
    check(routine, problem);
  }
}

TEST_CASE("a blocked Cholesky factorisation works within one buffer", "[level3][edge][long]") {
  constexpr Index n = 301;
  const auto at = [](Index row, Index col) { return static_cast<std::size_t>(row + col * n); };
  Random random(1);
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
  const auto a = clgemm::col_major<float>(upload(product), n, n);
  const std::function<void(Index, Index)> factorise = [&](Index first, Index order) {
    if (order == 1) return;
    const Index k = order / 2;
    const Index rest = order - k;
    factorise(first, k);
    const auto l = triangular(a.block(first, first, k, k), Uplo::lower);
    const auto panel = a.block(first + k, first, rest, k);
    clgemm::Trsm<float>{queue()}(1, panel, transposed(l));
    clgemm::Syrk<float>{queue()}(-1, panel, 1,
                                 symmetric(a.block(first + k, first + k, rest, rest), Uplo::lower));
    factorise(first + k, rest);
  };
  factorise(0, n);
  CHECK((download<float>(a.buffer()) == factor));
}

// LAPACK's scaled residuals, over sizes, views and kinds of matrix.

#include "check.hpp"

namespace test::lapack {
namespace {

/// A matrix that fits one strip, one whose rows just fit the registers, and a tall and a wide one.
template <class Kinds>
void check_kinds(Tier tier, const std::string& names, const Kinds& kinds) {
  Random random = seeded();
  for (const Method& method : methods(tier, names)) {
    for (const Kind kind : kinds) {
      for (const auto& [m, n] : {std::pair{3, 3}, {64, 64}, {101, 37}, {37, 70}})
        check(method, varied(tier, method, sized(m, n, 4, kind), random));
    }
  }
}

}  // namespace

TIERED_TEST_CASE("LAPACK's routines take empty and tiny matrices", "[lapack]") {
  Random random = seeded();
  for (const Method& method : methods(tier)) {
    for (const Index m : {0, 1, 2, 5}) {
      for (const Index n : {0, 1, 2, 5}) {
        for (const Index k : {0, 1, 3}) check(method, varied(tier, method, sized(m, n, k), random));
      }
    }
  }
}

TIERED_TEST_CASE("LAPACK's routines take any sizes and views", "[lapack]") {
  Random random = seeded();
  for (const Method& method : methods(tier)) {
    for (int round = 0; round < setting("CLGEMM_TEST_ROUNDS", tier.pick(24, 60)); ++round) {
      Task task = sized(any_size(random, 140), any_size(random, 140), any_size(random, 70));
      if (random.between(0, 2) == 0)
        task.steps = random.between(0, static_cast<int>(std::min(task.m, task.n)));
      check(method, varied(tier, method, task, random));
    }
  }
}

TIERED_TEST_CASE("LAPACK's routines take several of Auto's blocks", "[lapack]") {
  Random random = seeded();
  for (const Method& method : methods("", tier.pick("float", ""))) {
    check(method, varied(sized(301, 290, 40), 0, random));
    check(method, varied(sized(270, 333, 7), upper | a_by_rows | b_by_rows, random));
  }
}

TEST_CASE("LAPACK's routines take complex matrices and their conjugates", "[lapack]") {
  Random random = seeded();
  for (const Method& method : methods("", "complex-float")) {
    for (int round = 0; round < 8; ++round) {
      // B's layout suits its side, as each other one is several programs.
      check(method, varied(sized(48, 48, 48), method.is_on_right ? b_by_rows : 0, random));
    }
  }
}

TIERED_TEST_CASE("Orgqr forms any number of Q's columns", "[lapack]") {
  Random random = seeded();
  for (const Method& method : methods(tier, "orgqr")) {
    for (const Index columns : {1, 39, 40, 41, 75})
      check(method, varied(tier, method, sized(75, 40, columns), random));
  }
}

TIERED_TEST_CASE("LAPACK's routines take ill-conditioned, tiny and huge matrices", "[lapack]") {
  check_kinds(tier, "potrf potrs getrf getrs geqrf ormqr orgqr gels", solvable_kinds);
}

TIERED_TEST_CASE("each column of a graded matrix is factorised accurately", "[lapack]") {
  check_kinds(tier, "potrf getrf geqrf", graded_kinds);
}

TIERED_TEST_CASE("singular matrices are factorised as far as LAPACK does", "[lapack]") {
  check_kinds(tier, "potrf getrf geqrf ormqr orgqr", singular_kinds);
}

TIERED_TEST_CASE("Gels reports the first zero on R's diagonal", "[lapack]") {
  check_kinds(tier, "gels",
              std::array{Kind::zero_first, Kind::zero_middle, Kind::zero_last, Kind::zero_half,
                         Kind::zero});
}

TIERED_TEST_CASE("Potrf stops at the first pivot that is not positive", "[lapack]") {
  constexpr Index order = 75;
  Random random = seeded();
  for (const Method& method : methods(tier, "potrf")) {
    for (const Index col : {1, 7, 8, 31, 32, 64, 74}) {
      // The last is positive until the columns before it have been subtracted.
      for (const double value : {-1., 0., not_a_number, 0x1p-30}) {
        Task task = varied(tier, method, sized(order, order), random);
        task.planted = {{'A', order - 1, order - 1, -1}, {'A', col, col, value}};
        const Trial trial(method, task);
        CHECK(trial.run());
        CHECK(trial.results().front().at('r')(0).real() == static_cast<double>(col + 1));
      }
    }
  }
}

}  // namespace test::lapack

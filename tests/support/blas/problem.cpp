#include "problem.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "host.hpp"

namespace test::blas {
namespace {

void scatter_band(const Routine& routine, Problem& p, Random& random) {
  // Bands wider than the matrix take much memory, so only small ones get them.
  const int too_wide = static_cast<int>(std::min<Index>(std::max(p.m, p.n) + 2, 150));
  const auto diagonals = [&] {
    return random.one_of({0, 1, 2, random.between(3, 40), 63, 64, too_wide});
  };
  p.a.below = diagonals();
  p.a.above = diagonals();
  if (routine.structure != Structure::general && random.between(0, 2) > 0) {
    (p.a.upper ? p.a.below : p.a.above) = 0;
  }
}

void scatter_scalars(Problem& p, Random& random) {
  const auto any = [&] {
    const Value whole{1.0 * random.one_of({1, -1, -2, 3}), 1.0 * random.one_of({0, 2, -1})};
    return p.integers ? whole : whole * 0.37;
  };
  p.alpha = random.between(0, 3) == 0 ? 1 : any();
  p.beta = random.flip() ? any() : random.one_of({0, 0, 1});

  // What the flag implies is not read.
  const int flag = random.one_of({-1, -1, 0, 0, 1, 1, -2});
  const auto entry = [&](int flag_that_uses_it) {
    return flag == -1 || flag == flag_that_uses_it ? any().real() : not_a_number;
  };
  p.h = {1.0 * flag, entry(1), entry(0), entry(0), entry(1)};
}

}  // namespace

std::string Problem::description() const {
  const auto word = [](bool holds, const char* text) { return holds ? text : ""; };
  std::ostringstream out;
  out << m << " x " << n << ", " << (integers ? "integers" : "fractions") << ", seed " << seed
      << ", alpha " << alpha << ", beta " << beta << ", flag " << h[0] << ", guard " << guard
      << "; A" << word(a.row_major, " row-major") << (a.upper ? " upper" : " lower")
      << word(a.unit, " unit") << word(a.transposed, " transposed")
      << word(a.conjugated, " conjugated") << word(a.viewed_first, " viewed first") << " band "
      << a.below << "+" << a.above << " gap " << gap << " offset " << a.offset;
  for (const auto& [letter, v] : spacing) {
    out << "; " << letter << word(v.conjugated, " conjugated") << " increment " << v.increment
        << " offset " << v.offset;
  }
  if (planted) out << "; x[" << planted->first << "] = " << planted->second;
  return out.str();
}

Index any_size(Random& random, int most) {
  switch (random.between(0, 5)) {
    case 0:
      return random.between(0, 4);
    case 1:
      return random.between(1, std::min(most, 40));
    case 2:
    case 3: {
      int power = 1 << random.between(3, 20);
      while (power > most) power = 1 << random.between(3, 20);
      return power + random.between(-1, 1);
    }
    default:
      return random.between(1, most);
  }
}

Problem scattered(const Routine& routine, Problem problem, Random& random) {
  problem.seed = static_cast<unsigned>(random.between(1, 1 << 20));
  problem.integers = random.between(0, 3) > 0;
  problem.guard = random.one_of({0, 40});
  problem.gap = random.between(0, 3);
  problem.a.offset = random.between(0, 3);
  problem.a.unit = random.between(0, 2) == 0;
  problem.a.conjugated = random.flip();
  problem.a.viewed_first = random.flip();
  // A transposed view of the other layout, so that the orientation stays as it was asked for.
  if (random.flip()) {
    problem.a.transposed = !problem.a.transposed;
    problem.a.row_major = !problem.a.row_major;
    problem.a.upper = !problem.a.upper;
  }
  if (routine.storage == Storage::band) scatter_band(routine, problem, random);
  scatter_scalars(problem, random);

  const bool is_contiguous = random.between(0, 2) == 0;
  for (auto& [letter, spacing] : problem.spacing) {
    const int repeating = routine.writes(letter) ? 1 : 0;
    spacing.increment = is_contiguous ? 1 : random.one_of({1, 1, 2, 3, 5, -1, -3, repeating});
    spacing.offset = random.between(0, 3);
    spacing.conjugated = random.flip();
  }
  return random.between(0, 2) == 0 ? aligned(routine, problem) : problem;
}

Problem aligned(const Routine& routine, Problem problem) {
  const bool is_square = routine.structure != Structure::general;
  const bool lines_are_rows = problem.a.row_major != problem.a.transposed;
  Index length = lines_are_rows || is_square ? problem.n : problem.m;
  if (routine.storage == Storage::band) length = problem.a.below + problem.a.above + 1;
  problem.gap = (16 - length % 16) % 16;
  problem.a.offset *= 16;
  for (auto& [letter, spacing] : problem.spacing) {
    spacing.increment = 1;
    spacing.offset *= 16;
  }
  return problem;
}

Problem oriented(Problem problem, int way) {
  problem.a.row_major = (way & 1) != 0;
  problem.a.upper = (way & 2) != 0;
  return problem;
}

Problem banded(Problem problem, Index diagonals) {
  problem.a.below = problem.a.above = diagonals;
  return problem;
}

Problem holding(Problem problem, std::map<char, Values> given) {
  problem.given = std::move(given);
  return problem;
}

Problem scaled_by(Problem problem, Value alpha, Value beta) {
  problem.alpha = alpha;
  problem.beta = beta;
  return problem;
}

Problem large_for(const Routine& routine, int way) {
  Problem problem(routine.has_matrix() ? 701 : 300'001);
  if (routine.has_matrix() && routine.structure == Structure::general) problem = {37, 9001};
  if (routine.storage == Storage::band) problem = banded(Problem(2001), 100);
  return oriented(scaled_by(problem, 2, -1), way);
}

}  // namespace test::blas

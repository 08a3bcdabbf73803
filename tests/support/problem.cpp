#include "problem.hpp"

#include <ostream>
#include <string_view>

#include "routine.hpp"

namespace test {
namespace {

constexpr std::string_view letters = "ABCxyzrDuvstpq";

Operand Problem::*operand_named(char letter) {
  using P = Problem;
  constexpr std::array all = {&P::a,
                              &P::b,
                              &P::c,
                              &P::x,
                              &P::y,
                              &P::z,
                              &P::r,
                              &P::addend,
                              &P::row_bias,
                              &P::col_bias,
                              &P::row_scale,
                              &P::col_scale,
                              &P::row_zero_points,
                              &P::col_zero_points};
  return all.at(letters.find(letter));
}

void randomize_view(Operand& x, Random& random) {
  x.padding = random.between(0, 3);
  x.offset = random.between(0, 3);
  x.guard = random.one_of({0, 40});
  x.unit = random.between(0, 2) == 0;
  x.conjugated = random.flip();
  x.viewed_first = random.flip();
  // A transposed view of the other layout, so that the orientation stays as it was asked for.
  if (random.flip()) {
    x.transposed = !x.transposed;
    x.row_major = !x.row_major;
    x.upper = !x.upper;
  }
}

void randomize_band(const Routine& routine, Problem& p, Random& random) {
  // Bands wider than the matrix take much memory, so only small ones get them.
  const int too_wide = static_cast<int>(std::min<Index>(std::max(p.m, p.n) + 2, 150));
  const auto diagonals = [&] {
    return random.one_of({0, 1, 2, random.between(3, 40), 63, 64, too_wide});
  };
  p.a.band = {diagonals(), diagonals()};
  if (routine.structure != Structure::general && random.between(0, 2) > 0) {
    (p.a.upper ? p.a.band.below : p.a.band.above) = 0;
  }
}

void randomize_scalars(Problem& p, Random& random) {
  const auto any = [&] {
    const Value whole{1.0 * random.one_of({1, -1, -2, 3}), 1.0 * random.one_of({0, 2, -1})};
    return p.integers ? whole : whole * 1.37;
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

std::ostream& operator<<(std::ostream& out, HeightWidth x) {
  return out << x.height << " x " << x.width;
}

}  // namespace

HeightWidth ConvolutionShape::output() const {
  const auto places = [&](Index HeightWidth::*axis) {
    const Index span = sliding.dilation.*axis * (filter.*axis - 1) + 1;
    return (image.*axis + 2 * sliding.padding.*axis + sliding.extra_padding.*axis - span) /
               sliding.stride.*axis +
           1;
  };
  return {places(&HeightWidth::height), places(&HeightWidth::width)};
}

Operand& Problem::operator[](char letter) { return this->*operand_named(letter); }
const Operand& Problem::operator[](char letter) const { return this->*operand_named(letter); }

std::vector<Lookup*> Problem::lookups() {
  std::vector<Lookup*> all;
  for (std::optional<Lookup>* each : {&a.indices, &b.indices, &x.indices, &ends}) {
    if (*each) all.push_back(&**each);
  }
  return all;
}

std::ostream& operator<<(std::ostream& out, const Problem& p) {
  out << (p.integers ? "integers" : "fractions") << ", seed " << p.seed << ", alpha " << p.alpha
      << (p.alphas ? " or a list" : "") << ", beta " << p.beta << (p.betas ? " or a list" : "")
      << ", flag " << p.h[0];
  for (const char letter : letters) {
    if (p[letter].exists()) out << "\n  " << letter << ": " << p[letter];
  }
  if (p.ends) out << "\n  ends " << *p.ends;
  if (p.b.form == Form::images || p.c.form == Form::images) {
    const clgemm::Sliding& s = p.convolution.sliding;
    out << "\n  filter " << p.convolution.filter << ", stride " << s.stride << ", padding "
        << s.padding << " and " << s.extra_padding << ", dilation " << s.dilation << ", groups "
        << s.groups << (s.flipped ? ", flipped" : "");
  }
  if (const auto& e = p.epilogue) {
    out << "\n  activation " << static_cast<int>(e->activation)
        << (e->has_wide_bias ? ", wide bias" : "");
    for (const auto& zero : {e->row_zero_point, e->col_zero_point, e->output_zero_point})
      out << (zero ? ", zero point " + std::to_string(*zero) : "");
    if (e->expression) out << ", " << e->expression->text;
  }
  for (const Planted& x : p.planted) {
    out << "\n  " << x.letter << "(" << x.row << ", " << x.col << ") = " << x.value;
  }
  if (p.shared_ld > 0) out << "\n  all in one buffer";
  if (p.scratch_bytes) out << "\n  " << *p.scratch_bytes << " bytes of scratch";
  return out;
}

Problem laid_out(const std::string& layouts, Index m, Index n, Index k) {
  return {m, n, k, {layouts[0] == 'T'}, {layouts[1] == 'T'}, {layouts[2] == 'T'}};
}

Problem oriented(Problem problem, int orientation) {
  for (const char letter : {'A', 'B', 'C'}) {
    problem[letter].upper = (orientation & upper) != 0;
    problem[letter].row_major = (orientation & (a_by_rows << (letter - 'A'))) != 0;
  }
  return problem;
}

Problem banded(Problem problem, Index diagonals) {
  problem.a.band = {diagonals, diagonals};
  return problem;
}

Problem aligned(Problem problem) {
  for (const char letter : letters) {
    problem[letter].alignment = Alignment::all;
    problem[letter].increment = 1;
    problem[letter].offset *= 16;
  }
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

Problem with_increment(Problem problem, char letter, Index increment) {
  problem[letter].increment = increment;
  return problem;
}

Problem with_scratch(Problem problem, std::size_t bytes) {
  problem.scratch_bytes = bytes;
  return problem;
}

Problem with_scratch_share(Problem problem, double share) {
  problem.scratch_share = share;
  return problem;
}

Index any_size(Random& random, int most) {
  const int kind = random.between(0, 5);
  if (kind == 0) return random.between(0, 4);
  if (kind == 1) return random.between(1, std::min(most, 40));
  if (kind > 3) return random.between(1, most);
  int power = 1 << random.between(3, 20);
  while (power > most) power = 1 << random.between(3, 20);
  return power + random.between(-1, 1);
}

Problem randomized(const Routine& routine, Problem problem, Random& random) {
  problem.seed = static_cast<unsigned>(random.between(1, 1 << 20));
  problem.integers = random.between(0, 3) > 0;
  randomize_scalars(problem, random);
  const bool is_contiguous = random.between(0, 2) == 0;
  for (const char letter : routine.operands()) {
    randomize_view(problem[letter], random);
    const int repeating = routine.writes(letter) ? 1 : 0;
    problem[letter].increment =
        is_contiguous ? 1 : random.one_of({1, 1, 2, 3, 5, -1, -2, -3, repeating});
  }
  if (routine.storage == Storage::band) randomize_band(routine, problem, random);
  return random.between(0, 2) == 0 ? aligned(problem) : problem;
}

Problem large_for(const Routine& routine, int orientation) {
  Problem problem = routine.structure == Structure::general ? Problem{37, 9001} : square(701);
  if (routine.storage == Storage::band) problem = banded(square(2001), 100);
  if (routine.is("level1")) problem = {300'001};
  if (routine.is("level3")) problem = {290, 130};
  if (routine.is("triangle-update")) problem = {70, 2100};
  if (routine.is("gemm")) {
    // A GPU splits this k, and a CPU packs this A.
    problem = {40, 40, 20000};
    orientation ^= a_by_rows;
  }
  return oriented(scaled_by(problem, 2, -1), orientation);
}

}  // namespace test

#include "operands.hpp"

#include <sstream>
#include <utility>

namespace test::level3 {
namespace {

/// The rows and columns of a matrix, as the routine sees it.
std::pair<Index, Index> size_of(char letter, const Operands& o) {
  const Problem& p = o.problem;
  if (o.structure_of(letter) != Structure::general) return {p.m, p.m};
  if (o.routine.is_on_right || (o.routine.work == Work::gemmt && letter == 'B')) return {p.n, p.m};
  return {p.m, p.n};
}

blas::MatrixView view_of(char letter, const Operands& o) {
  const Placing& placing = o.problem.placing.at(letter);
  const auto [rows, cols] = size_of(letter, o);
  blas::MatrixView view{placing, {}, rows, cols};
  if (view.transposed) std::swap(view.rows, view.cols);
  view.ld = std::max<Index>(view.row_major ? view.cols : view.rows, 1) + placing.gap;
  if (o.problem.shared_ld > 0) view.ld = o.problem.shared_ld;
  view.unit = view.unit && is_in_place(o.routine);
  return view;
}

/// Gives the operands their values.
class Filler {
 public:
  explicit Filler(Operands& operands)
      : o_(operands), routine_(operands.routine), random_(operands.problem.seed) {}

  void fill(char letter) {
    const auto given = o_.problem.given.find(letter);
    if (given != o_.problem.given.end()) {
      set(letter, given->second);
    } else if (is_read(letter)) {
      set(letter, [&](Index row, Index col) {
        return letter == 'A' && is_in_place(routine_) ? entry_of_triangle(row == col) : any();
      });
      if (routine_.work == Work::trsm && letter == 'B') multiply_b_by_a();
    }
  }

  void plant(const Problem::Planted& planted) {
    for_each_place(planted.letter, [&](Index row, Index col, Index place) {
      if (row == planted.row && col == planted.col) store(planted.letter, place, planted.value);
    });
  }

 private:
  bool is_read(char letter) const {
    if (!routine_.writes(letter) || is_in_place(routine_)) {
      return !routine_.obeys_zero_alpha() || o_.call.alpha != 0.0;
    }
    return routine_.has_beta() && o_.call.beta != 0.0;
  }

  template <class Visit>
  void for_each_place(char letter, Visit visit) const {
    if (blas::is_matrix(letter)) return o_.layout(letter).for_each_stored(visit);
    const blas::VectorView& x = o_.call.vector(letter);
    for (Index i = 0; i < x.size; ++i) visit(i, 0, place_of(x, i));
  }

  void store(char letter, Index place, Value value) {
    o_.memory.at(o_.home_of(letter)).set(place, value);
  }

  void set(char letter, const Entries& entries) {
    const bool is_hermitian = o_.structure_of(letter) == Structure::hermitian;
    const bool is_unit = letter == 'A' && o_.layout('A').has_unit_diagonal();
    for_each_place(letter, [&](Index row, Index col, Index place) {
      Value value = entries(row, col);
      if (row == col && is_hermitian) value.imag(not_a_number);
      if (row != col || !is_unit) store(letter, place, value);
    });
  }

  double any_part() {
    return o_.problem.integers ? random_.between(-3, 3) : random_.between(-99999, 99999) / 1e5;
  }
  Value any() { return {any_part(), routine_.input->is_complex ? any_part() : 0}; }

  /// Integers have powers of two on the diagonal, which divide exactly; and in 16 bits are mostly
  /// zero, so that every partial sum fits. Fractions keep the matrix well conditioned.
  Value entry_of_triangle(bool on_diagonal) {
    const auto order = static_cast<int>(o_.problem.m);
    if (!o_.problem.integers) {
      return on_diagonal ? any() + 2.0 * random_.one_of({1, -1}) : any() * (0.5 / std::sqrt(order));
    }
    if (on_diagonal) {
      const Value turn = routine_.input->is_complex && random_.flip() ? Value(0, 1) : 1;
      return turn * static_cast<double>(random_.one_of({1, -1, 2, -2}));
    }
    return random_.between(0, routine_.input->is_16_bit() ? order / 6 : 0) == 0 ? any() : 0;
  }

  /// So that the solution is as small as the other numbers, and on integers exact.
  void multiply_b_by_a() {
    const Dense a(o_, 'A', o_.memory);
    const Dense b(o_, 'B', o_.memory);
    set('B', [&](Index row, Index col) {
      Value sum = 0;
      const auto add = [&](Value term) { sum += term; };
      for_each_term(routine_.is_on_right ? b : a, routine_.is_on_right ? a : b, row, col, add);
      return sum;
    });
  }

  Operands& o_;
  const Routine& routine_;
  Random random_;
};

void place_operands(Operands& o) {
  std::map<char, Index> extents;
  for (const char letter : o.routine.operands()) {
    Index& extent = extents[o.home_of(letter)];
    if (blas::is_matrix(letter)) {
      o.call.matrix(letter) = view_of(letter, o);
      extent = std::max(extent, o.layout(letter).extent());
    } else {
      const blas::Spacing& x = o.problem.x;
      o.call.vector(letter) = {{}, o.problem.m, x.increment, x.offset, x.conjugated};
      extent = std::max(extent, extent_of(o.call.vector(letter)));
    }
  }
  for (const auto& [home, extent] : extents) {
    const bool conjugated =
        blas::is_matrix(home) ? o.call.matrix(home).conjugated : o.call.vector(home).conjugated;
    o.memory[home] = Memory(o.routine.element_of(home), extent + o.problem.guard, conjugated);
  }
}

}  // namespace

std::string Problem::description() const {
  const auto word = [](bool holds, const char* text) { return holds ? text : ""; };
  std::ostringstream out;
  out << m << " x " << n << ", " << (integers ? "integers" : "fractions") << ", seed " << seed
      << ", alpha " << alpha << ", beta " << beta << ", guard " << guard;
  if (shared_ld > 0) out << ", one buffer with ld " << shared_ld;
  for (const auto& [letter, p] : placing) {
    out << "; " << letter << word(p.row_major, " row-major") << (p.upper ? " upper" : " lower")
        << word(p.unit, " unit") << word(p.transposed, " transposed")
        << word(p.conjugated, " conjugated") << word(p.viewed_first, " viewed first") << " gap "
        << p.gap << " offset " << p.offset;
  }
  out << "; x" << word(x.conjugated, " conjugated") << " increment " << x.increment << " offset "
      << x.offset;
  for (const Planted& p : planted) {
    out << "; " << p.letter << "(" << p.row << ", " << p.col << ") = " << p.value;
  }
  return out.str();
}

Problem oriented(Problem problem, int way) {
  for (auto& [letter, placing] : problem.placing) {
    placing.upper = (way & 1) != 0;
    placing.row_major = (way & (2 << (letter - 'A'))) != 0;
  }
  return problem;
}

Problem scattered(Problem problem, Random& random) {
  problem.seed = static_cast<unsigned>(random.between(1, 1 << 20));
  problem.integers = random.between(0, 3) > 0;
  problem.guard = random.one_of({0, 40});
  for (auto& [letter, placing] : problem.placing) {
    placing.gap = random.between(0, 3);
    placing.offset = random.between(0, 3);
    placing.unit = random.between(0, 2) == 0;
    placing.conjugated = random.flip();
    placing.viewed_first = random.flip();
    // A transposed view of the other layout, so that the orientation stays as it was asked for.
    if (random.flip()) {
      placing.transposed = !placing.transposed;
      placing.row_major = !placing.row_major;
      placing.upper = !placing.upper;
    }
  }
  problem.x = {random.one_of({1, 1, 3, -1, -2, 0}), random.between(0, 3), random.flip()};
  const auto any = [&] {
    const Value whole{1.0 * random.one_of({1, -1, -2, 3}), 1.0 * random.one_of({0, 2, -1})};
    return problem.integers ? whole : whole * 1.37;
  };
  problem.alpha = random.between(0, 3) == 0 ? 1 : any();
  problem.beta = random.flip() ? any() : random.one_of({0, 0, 1});
  return problem;
}

Problem scaled_by(Problem problem, Value alpha, Value beta) {
  problem.alpha = alpha;
  problem.beta = beta;
  return problem;
}

Entries rows_of(Index width, Values values) {
  return [width, values = std::move(values)](Index row, Index col) {
    return values[static_cast<std::size_t>(row * width + col) % values.size()];
  };
}

Operands::Operands(Routine for_routine, Problem of_problem)
    : routine(std::move(for_routine)), problem(std::move(of_problem)) {
  if (!problem.integers && (routine.input->is_integer() || routine.may_round_inputs)) {
    problem.integers = true;
    problem = scaled_by(problem, std::round(problem.alpha.real()), std::round(problem.beta.real()));
  }
  const bool has_real_beta = structure_of('C') == Structure::hermitian;
  call.alpha =
      routine.scalar->rounded(routine.has_real_alpha ? problem.alpha.real() : problem.alpha);
  call.beta = routine.scalar->rounded(has_real_beta ? problem.beta.real() : problem.beta);
  place_operands(*this);

  Filler filler(*this);
  for (const char letter : routine.operands()) filler.fill(letter);
  for (const Problem::Planted& planted : problem.planted) filler.plant(planted);
  for (const auto& [home, contents] : memory) call.buffer(home) = upload(contents.bytes());
  for (const char letter : routine.operands()) call.buffer(letter) = call.buffer(home_of(letter));
}

Structure Operands::structure_of(char letter) const {
  return letter == (is_update(routine) ? 'C' : 'A') ? routine.structure : Structure::general;
}

std::vector<Index> Operands::places_of(char letter) const {
  std::vector<Index> places;
  if (blas::is_matrix(letter)) {
    const bool is_unit = layout(letter).has_unit_diagonal();
    layout(letter).for_each_stored([&](Index row, Index col, Index place) {
      if (row != col || !is_unit) places.push_back(place);
    });
  } else {
    const blas::VectorView& x = call.vector(letter);
    for (Index i = 0; i < x.size; ++i) places.push_back(place_of(x, i));
  }
  return places;
}

Dense::Dense(const Operands& operands, char letter, const Operands::Memories& from)
    : Dense(operands.layout(letter).rows(), operands.layout(letter).cols()) {
  operands.layout(letter).for_each_logical(
      from.at(operands.home_of(letter)),
      [&](Index row, Index col, Value value) { at(row, col) = value; });
}

Dense Dense::transposed(bool conjugated) const {
  Dense result(cols_, rows_);
  for (Index j = 0; j < cols_; ++j) {
    for (Index i = 0; i < rows_; ++i) {
      if (at(i, j)) result.at(j, i) = blas::conjugate_if(conjugated, (*this)(i, j));
    }
  }
  return result;
}

}  // namespace test::level3

#include "operands.hpp"

#include <utility>

namespace test::blas {
namespace {

Index size_of(char letter, const Routine& routine, const Problem& p) {
  if (letter == 'r') return 1;
  if (!routine.has_matrix() || routine.structure != Structure::general) return p.n;
  const char along_rows = routine.family() == Family::update ? 'x' : 'y';
  return letter == along_rows ? p.m : p.n;
}

MatrixView matrix_for(const Routine& routine, const Problem& p) {
  MatrixView a{p.a, {}, routine.structure == Structure::general ? p.m : p.n, p.n};
  if (a.transposed) std::swap(a.rows, a.cols);
  const Index dense_line = std::max<Index>(a.row_major ? a.cols : a.rows, 1);
  a.ld = (routine.storage == Storage::band ? a.below + a.above + 1 : dense_line) + p.gap;
  return a;
}

Scalars scalars_for(const Routine& routine, const Problem& p) {
  Scalars scalars = p;
  scalars.alpha = routine.scalar->rounded(routine.has_real_alpha ? p.alpha.real() : p.alpha);
  scalars.beta = routine.scalar->rounded(p.beta);
  for (double& entry : scalars.h) entry = routine.scalar->rounded(entry).real();
  return scalars;
}

/// Gives the operands their values.
class Filler {
 public:
  explicit Filler(Operands& operands)
      : o_(operands), routine_(operands.routine), random_(operands.problem.seed) {}

  void fill(char letter) {
    if (!is_read(letter) && o_.problem.given.count(letter) == 0) return;
    if (letter == 'A') return fill_matrix();
    const auto given = o_.problem.given.find(letter);
    for (Index i = 0; i < o_.call.vector(letter).size; ++i) {
      set(letter, i, given != o_.problem.given.end() ? repeated(given->second, i) : any());
    }
    if (letter != 'x') return;
    if (given == o_.problem.given.end() && routine_.is_search()) hide_extremes();
    if (o_.problem.given.empty() && o_.problem.integers && routine_.work == Work::solve) {
      multiply_x_by_a();
    }
    if (o_.problem.planted) set('x', o_.problem.planted->first, o_.problem.planted->second);
  }

 private:
  static Value repeated(const Values& values, Index i) {
    return values[static_cast<std::size_t>(i) % values.size()];
  }

  bool is_read(char letter) const {
    if (!routine_.writes(letter)) return !(routine_.obeys_zero_alpha() && o_.call.alpha == 0.0);
    if (routine_.has_beta()) return o_.call.beta != 0.0;
    return letter != 'r' && routine_.work != Work::copy && routine_.work != Work::fill;
  }

  void set(char letter, Index i, Value value) {
    o_.memory.at(letter).set(place_of(o_.call.vector(letter), i), value);
  }

  double any_part() {
    return o_.problem.integers ? random_.between(-3, 3) : random_.between(-99999, 99999) / 1e5;
  }
  Value any() { return {any_part(), routine_.input->is_complex ? any_part() : 0}; }

  /// Among random small integers, a search would always end within the first few.
  void hide_extremes() {
    const auto size = static_cast<int>(o_.call.vector('x').size);
    const auto of_magnitude = [&](int magnitude) {
      const int real = routine_.input->is_complex ? random_.between(0, magnitude) : magnitude;
      return Value{1.0 * real * random_.one_of({1, -1}),
                   1.0 * (magnitude - real) * random_.one_of({1, -1})};
    };
    for (int i = 0; i < size; ++i) set('x', i, of_magnitude(random_.between(2, 8)));
    for (int count = 0; size > 0 && count < 6; ++count) {
      const int place = random_.between(0, size - 1);
      set('x', place, of_magnitude(count % 3 == 0 ? 1 : 9));
    }
  }

  /// Integers have powers of two on the diagonal, which divide exactly; and in 16 bits are mostly
  /// zero, so that A x fits. Fractions keep the matrix well conditioned.
  Value entry_to_solve_with(bool on_diagonal, Index width) {
    if (!o_.problem.integers) {
      return on_diagonal ? any() + 2.0 * random_.one_of({1, -1})
                         : any() * (0.5 / std::sqrt(static_cast<double>(width)));
    }
    if (on_diagonal) {
      const Value turn = routine_.input->is_complex && random_.flip() ? Value(0, 1) : 1;
      return turn * static_cast<double>(random_.one_of({1, -1, 2, -2}));
    }
    const int rarity = routine_.input->is_16_bit() ? static_cast<int>(width / 16) : 0;
    return random_.between(0, rarity) == 0 ? any() : 0;
  }

  void fill_matrix() {
    const Layout layout = o_.layout();
    Memory& memory = o_.memory.at('A');
    const auto given = o_.problem.given.find('A');
    layout.for_each_stored([&](Index row, Index col, Index place) {
      Value value;
      if (given != o_.problem.given.end()) {
        value = repeated(given->second, row * layout.cols() + col);
      } else {
        value =
            routine_.work == Work::solve ? entry_to_solve_with(row == col, layout.width()) : any();
      }
      if (row == col && routine_.structure == Structure::hermitian) value.imag(not_a_number);
      if (row != col || !layout.has_unit_diagonal()) memory.set(place, value);
    });
  }

  void multiply_x_by_a() {
    o_.solution = o_.values_of('x');
    Values product(o_.solution.size());
    o_.layout().for_each_logical(o_.memory.at('A'), [&](Index row, Index col, Value a) {
      product[static_cast<std::size_t>(row)] += a * o_.solution[static_cast<std::size_t>(col)];
    });
    Index i = 0;
    for (const Value value : product) set('x', i++, value);
  }

  Operands& o_;
  const Routine& routine_;
  Random random_;
};

}  // namespace

Operands::Operands(Routine for_routine, Problem of_problem)
    : routine(std::move(for_routine)), problem(std::move(of_problem)) {
  if (routine.input->is_integer() || routine.is_search()) problem.integers = true;
  static_cast<Scalars&>(call) = scalars_for(routine, problem);
  Filler filler(*this);
  for (const char letter : routine.operands()) {
    const Element& type = routine.element_of(letter);
    if (letter == 'A') {
      call.a = matrix_for(routine, problem);
      memory['A'] = Memory(type, layout().extent() + problem.guard, call.a.conjugated);
    } else {
      const Spacing& spacing = problem.spacing.at(letter);
      VectorView& v = call.vector(letter);
      v = {{}, size_of(letter, routine, problem), spacing.increment, spacing.offset};
      v.conjugated = spacing.conjugated;
      memory[letter] = Memory(type, extent_of(v) + problem.guard, v.conjugated);
    }
    filler.fill(letter);
    call.buffer(letter) = upload(memory[letter].bytes());
  }
}

Values Operands::values_of(char letter, const Memory& from) const {
  Values values;
  if (letter == 'A') {
    layout().for_each_stored([&](Index, Index, Index place) { values.push_back(from.get(place)); });
  } else {
    const VectorView& v = call.vector(letter);
    for (Index i = 0; i < v.size; ++i) values.push_back(from.get(place_of(v, i)));
  }
  return values;
}

}  // namespace test::blas

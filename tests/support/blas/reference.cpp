#include "reference.hpp"

#include <stdexcept>

namespace test::blas {
namespace {

using Expect = std::function<void(const Expectation&)>;

Sum sum_of(std::initializer_list<Value> terms) {
  Sum sum;
  for (const Value term : terms) sum += term;
  return sum;
}

/// A factor of zero hides whatever the other holds.
Value scaled(Value factor, Value value) { return factor == 0.0 ? 0 : factor * value; }

Values values_or_zeros(const Operands& o, char letter) {
  return o.memory.count(letter) > 0 ? o.values_of(letter)
                                    : Values(static_cast<std::size_t>(o.problem.n));
}

void expect_element(const Operands& o, char letter, std::size_t i, const Sum& right,
                    const Expect& expect) {
  expect(
      {letter, place_of(o.call.vector(letter), static_cast<Index>(i)), right, o.problem.integers});
}

/// h11, h21, h12 and h22.
std::array<double, 4> matrix_of_rotm(const std::array<double, 5>& h) {
  if (h[0] == 0) return {1, h[2], h[3], 1};
  if (h[0] == 1) return {h[1], -1, 1, h[4]};
  return {h[1], h[2], h[3], h[4]};
}

/// The new value of the output of that letter, from one element of each vector.
Sum mapped(Work work, char letter, const Scalars& s, Value x, Value y, Value z) {
  const auto [h11, h21, h12, h22] = matrix_of_rotm(s.h);
  switch (work) {
    case Work::fill:
      return sum_of({s.alpha});
    case Work::scal:
      return sum_of({s.alpha * x});
    case Work::axpy:
      return sum_of({s.alpha * x, y});
    case Work::axpby:
      return sum_of({scaled(s.alpha, x), scaled(s.beta, y)});
    case Work::had:
      return sum_of({scaled(s.alpha, x * y), scaled(s.beta, z)});
    case Work::rot:
      return letter == 'x' ? sum_of({s.alpha * x, s.beta * y})
                           : sum_of({s.alpha * y, -std::conj(s.beta) * x});
    case Work::rotm:
      return letter == 'x' ? sum_of({h11 * x, h12 * y}) : sum_of({h21 * x, h22 * y});
    default:  // a copy or a swap
      return sum_of({letter == 'x' ? y : x});
  }
}

void map(const Operands& o, const Expect& expect) {
  const Work work = o.routine.work;
  if (work == Work::axpy && o.call.alpha == 0.0) return;
  if (work == Work::rotm && o.call.h[0] == -2) return;
  const Values x = o.values_of('x');
  const Values y = values_or_zeros(o, 'y');
  const Values z = values_or_zeros(o, 'z');
  for (const char letter : o.routine.outputs()) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      expect_element(o, letter, i, mapped(work, letter, o.call, x[i], y[i], z[i]), expect);
    }
  }
}

double search(Work work, const Values& x) {
  const auto merit = [&](Value value) {
    const double size =
        work == Work::iamax || work == Work::iamin ? magnitude(value) : value.real();
    return work == Work::iamax || work == Work::imax ? size : -size;
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (merit(x[i]) > merit(x[best])) best = i;
  }
  return x.empty() ? -1 : static_cast<double>(best);
}

Value term_of_reduction(Work work, Value x, Value y) {
  if (work == Work::sum) return x;
  if (work == Work::asum) return magnitude(x);
  if (work == Work::nrm2) return std::norm(x);
  return conjugate_if(work == Work::dotc, x) * y;
}

void reduce(const Operands& o, const Expect& expect) {
  const Work work = o.routine.work;
  const Values x = o.values_of('x');
  const Values y = values_or_zeros(o, 'y');
  Sum sum;
  if (o.routine.is_search()) {
    sum += search(work, x);
  } else {
    for (std::size_t i = 0; i < x.size(); ++i) sum += term_of_reduction(work, x[i], y[i]);
  }
  if (work == Work::sdsdot) sum += o.call.alpha;
  if (work == Work::nrm2) sum.value = sum.magnitudes = std::sqrt(sum.magnitudes);
  expect({'r', o.call.vector('r').offset, sum, o.problem.integers && work != Work::nrm2});
}

void multiply(const Operands& o, const Expect& expect) {
  const bool in_place = o.routine.work == Work::product_in_place;
  const char letter = in_place ? 'x' : 'y';
  const Value alpha = in_place ? 1 : o.call.alpha;
  const Values old = o.values_of(letter);
  const std::vector<Sum> sums = product_with(o, o.values_of('x'));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Sum sum;
    if (alpha != 0.0 && o.call.a.cols > 0) {
      sum = {alpha * sums[i].value, magnitude(alpha) * sums[i].magnitudes, sums[i].terms};
    }
    if (!in_place) sum += scaled(o.call.beta, old[i]);
    expect_element(o, letter, i, sum, expect);
  }
}

/// What is planted in the right-hand side is not finite, and spoils all that is solved after it.
void solve(const Operands& o, const Expect& expect) {
  const Layout layout = o.layout();
  const auto is_spoilt = [&](Index i) {
    if (!o.problem.planted) return false;
    const Index first = o.problem.planted->first;
    return i == first || (layout.width() > 0 && (i < first) == layout.is_upper());
  };
  for (std::size_t i = 0; i < o.solution.size(); ++i) {
    const Value right = is_spoilt(static_cast<Index>(i)) ? not_a_number : o.solution[i];
    expect_element(o, 'x', i, sum_of({right}), expect);
  }
}

void update(const Operands& o, const Expect& expect) {
  const Value alpha = o.call.alpha;
  if (alpha == 0.0) return;
  const Work work = o.routine.work;
  const bool is_hermitian = o.routine.structure == Structure::hermitian;
  const bool conjugates = is_hermitian || work == Work::gerc;
  const Values x = o.values_of('x');
  const Values y = work == Work::rank_1 ? x : o.values_of('y');
  const Memory& a = o.memory.at('A');
  o.layout().for_each_stored([&](Index row, Index col, Index place) {
    const auto i = static_cast<std::size_t>(row);
    const auto j = static_cast<std::size_t>(col);
    const bool is_real = is_hermitian && i == j;
    Sum sum = sum_of({is_real ? a.get(place).real() : a.get(place),
                      alpha * x[i] * conjugate_if(conjugates, y[j])});
    if (work == Work::rank_2) sum += conjugate_if(conjugates, alpha * x[j]) * y[i];
    expect({'A', place, sum, o.problem.integers, is_real});
  });
}

}  // namespace

double magnitude(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

Sum& Sum::operator+=(Value term) {
  value += term;
  magnitudes += magnitude(term);
  ++terms;
  return *this;
}

bool is_finite(Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

double error_of(const Sum& sum, const Routine& routine) {
  const double epsilon = std::min(routine.scalar->epsilon, routine.output->epsilon);
  return (8 + std::sqrt(static_cast<double>(sum.terms))) * epsilon * sum.magnitudes;
}

bool meets(Value found, const Expectation& expected, const Routine& routine) {
  const Element& type = *routine.output;
  const Value right = type.rounded(expected.right.value);
  if (expected.is_real && found.imag() != 0) return false;
  if (!is_finite(right)) return !is_finite(found);
  if (expected.is_exact) return found == right;
  // The smallest normal half stands in for results that are smaller still.
  const double rounding = type.is_16_bit() ? type.epsilon * (magnitude(right) + 0x1p-14) : 0;
  return magnitude(found - right) <= error_of(expected.right, routine) + rounding;
}

std::vector<Sum> product_with(const Operands& operands, const Values& x) {
  const Layout layout = operands.layout();
  std::vector<Sum> sums(static_cast<std::size_t>(layout.rows()));
  layout.for_each_logical(operands.memory.at('A'), [&](Index row, Index col, Value a) {
    sums[static_cast<std::size_t>(row)] += a * x[static_cast<std::size_t>(col)];
  });
  return sums;
}

void for_each_expectation(const Operands& operands, const Expect& expect) {
  switch (operands.routine.family()) {
    case Family::map:
      return map(operands, expect);
    case Family::reduction:
      return reduce(operands, expect);
    case Family::product:
      return multiply(operands, expect);
    case Family::solve:
      return solve(operands, expect);
    case Family::update:
      return update(operands, expect);
    case Family::level3:
      throw std::logic_error("level 3 has a reference of its own");
  }
}

}  // namespace test::blas

#include "matrices.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace test::lapack {
namespace {

/// A random unitary matrix times C. A few reflectors are enough to leave no element zero.
Dense mixed(const Dense& c, const Element& type, Random random) {
  const Dense vectors = uniform(c.rows(), std::min<Index>(c.rows(), 24), type.is_complex, random);
  const Dense tau(vectors.cols(), 1, [&](Index col, Index) {
    double squares = 1;
    for (Index i = col + 1; i < vectors.rows(); ++i) squares += std::norm(vectors(i, col));
    return 2 / squares;
  });
  return reflected(c, vectors, tau, false);
}

/// Its singular values fall from 1 to `least`. Equal seeds make it Hermitian.
Dense with_spectrum(Index rows, Index cols, double least, const Element& type, const Random& left,
                    const Random& right) {
  const auto steps = static_cast<double>(std::max<Index>(std::min(rows, cols) - 1, 1));
  const Dense diagonal(cols, rows, [&](Index i, Index j) {
    return i == j ? std::pow(least, static_cast<double>(i) / steps) : 0;
  });
  return mixed(adjoint(mixed(diagonal, type, right)), type, left);
}

/// The lines that a kind makes zero, from the first to before the second.
std::pair<Index, Index> zero_lines(Kind kind, Index count, Index middle, Random& random) {
  const Index any = random.between(0, static_cast<int>(2 * count));
  const std::map<Kind, std::pair<Index, Index>> lines = {{Kind::zero_first, {0, 1}},
                                                         {Kind::zero_middle, {middle, middle + 1}},
                                                         {Kind::zero_last, {count - 1, count}},
                                                         {Kind::zero_half, {middle, count}},
                                                         {Kind::zero_sometimes, {any, any + 1}},
                                                         {Kind::zero, {0, count}}};
  return lines.count(kind) > 0 ? lines.at(kind) : std::pair<Index, Index>{};
}

/// The factors by which a kind scales each of `count` lines. `middle` is a line that has a pivot.
Dense scales(Kind kind, Index count, Index middle, int range, Random& random) {
  const std::pair<Index, Index> zeros = zero_lines(kind, count, middle, random);
  const bool is_graded = kind == Kind::graded_rows || kind == Kind::graded_cols;
  const int exponent = (kind == Kind::huge ? range : 0) - (kind == Kind::tiny ? range : 0);
  return {count, 1, [&](Index line, Index) {
            const double factor = line >= zeros.first && line < zeros.second ? 0 : 1;
            return std::ldexp(factor, is_graded ? random.between(-range, range) : exponent);
          }};
}

/// LAPACK's tests stay a factor of epsilon inside the normal range.
int range_of(const Element& type) { return type.is_double() ? 970 : 102; }

Dense ones(Index rows, Index cols) {
  return {rows, cols, [](Index, Index) { return 1; }};
}

}  // namespace

const char* name_of(Kind kind) {
  constexpr std::array names = {"random",      "ill-conditioned", "tiny",           "huge",
                                "graded rows", "graded columns",  "zero first",     "zero middle",
                                "zero last",   "zero half",       "sometimes zero", "zero",
                                "rank one"};
  return names.at(static_cast<std::size_t>(kind));
}

Dense general_matrix(Kind kind, Index rows, Index cols, const Element& type, Random& random) {
  // Each step leaves equal columns of rounding errors, which shrink until they underflow.
  if (kind == Kind::rank_one) return uniform(rows, 1, type.is_complex, random) * ones(1, cols);
  if (kind == Kind::ill_conditioned) {
    const Random right(static_cast<unsigned>(random.between(1, 1 << 20)));
    return with_spectrum(rows, cols, 10 * type.epsilon, type, random, right);
  }
  const bool by_rows = kind == Kind::graded_rows;
  const Dense a = uniform(rows, cols, type.is_complex, random);
  const Dense scale =
      scales(kind, by_rows ? rows : cols, std::min(rows, cols) / 2, range_of(type), random);
  return {rows, cols, [&](Index i, Index j) { return a(i, j) * scale(by_rows ? i : j).real(); }};
}

Dense hermitian_matrix(Kind kind, Index order, const Element& type, Random& random) {
  if (kind == Kind::rank_one) return ones(order, order);
  const bool is_ill = kind == Kind::ill_conditioned;
  const Dense a = is_ill ? with_spectrum(order, order, 100 * type.epsilon, type, random, random)
                         : uniform(order, order, type.is_complex, random);
  // The eigenvalues of a random Hermitian matrix lie within this.
  const double shift = is_ill ? 0 : 2 * std::sqrt(static_cast<double>(order)) + 1;
  const Dense scale = scales(kind, order, order / 2, range_of(type) / 2, random);
  return {order, order, [&](Index i, Index j) {
            const Value x = i == j ? a(i, i).real() + shift : i > j ? a(i, j) : std::conj(a(j, i));
            return x * scale(i).real() * scale(j).real();
          }};
}

}  // namespace test::lapack

#pragma once

// The host's factorisations, for when no LAPACK is behind. Cholesky and LU halve the matrix, so
// that most of their work is level 3, which goes to `processor`.

#include <cstdint>

#include "host_level1.hpp"
#include "tiles.hpp"

// NOLINTBEGIN(misc-no-recursion): each step halves a size

namespace blas::host {

inline Operand as_triangular(Operand matrix, bool is_unit = false) {
  matrix.structure = Structure::triangular;
  matrix.has_unit_diagonal = is_unit;
  return matrix;
}

/// c = inverse(a) c
inline void solve(Processor& processor, const Operand& a, const Operand& c) {
  compute_in_tiles(processor, {Operation::trsm, 1, a, {}, 1, c});
}

/// c -= a b
inline void subtract(Processor& processor, const Operand& a, const Operand& b, const Operand& c) {
  compute_in_tiles(processor, {Operation::matrix_matrix, -1, a, b, 1, c});
}

/// A is a lower triangle.
template <class T>
Index cholesky(Processor& processor, const Operand& a) {
  if (a.rows() == 1) {
    T& pivot = column<T>(a, 0)[0];
    if (!std::isgreater(std::real(pivot), 0)) return 1;
    pivot = std::sqrt(std::real(pivot));
    return 0;
  }
  const auto [first, second] = halves(a.rows());
  const Operand below = a.block(second, first);
  if (const Index info = cholesky<T>(processor, a.block(first, first))) return info;
  solve(processor, as_triangular(a.block(first, first)).conjugated(), below.transposed());
  subtract(processor, below, below.mirrored(a.structure), a.block(second, second));
  const Index info = cholesky<T>(processor, a.block(second, second));
  return info == 0 ? 0 : first.count + info;
}

template <class T>
Index potrf(Processor& processor, const Call& call) {
  // The lower factor of A's transpose is the transpose of A's upper one.
  const bool is_upper = call.a.stores_upper();
  const Index info = cholesky<T>(processor, is_upper ? call.a.transposed() : call.a);
  if (info != 0) return info;
  const Operand factor = as_triangular(call.a);
  const Operand adjoint = factor.mirrored(call.a.structure);
  solve(processor, is_upper ? adjoint : factor, call.c);
  solve(processor, is_upper ? factor : adjoint, call.c);
  return 0;
}

template <class T>
void exchange_rows(const std::int32_t* pivots, Range rows, const Operand& matrix) {
  for (Index col = 0; col < matrix.cols(); ++col) {
    const Line<T> line = column<T>(matrix, col);
    for (Index i = rows.first; i < rows.end(); ++i) std::swap(line[i], line[pivots[i]]);
  }
}

/// The lower or the upper triangle of a square.
inline Operand lu_factor(Operand square, bool is_lower) {
  (is_lower ? square.stored.above : square.stored.below) = 0;
  return as_triangular(square, is_lower);
}

template <class T>
Index lu(Processor& processor, const Operand& a, std::int32_t* pivots) {
  const Index order = std::min(a.rows(), a.cols());
  if (order == 1) {
    const Line<T> line = column<T>(a, 0);
    pivots[0] = static_cast<std::int32_t>(iamax(a.rows(), line));
    if (line[pivots[0]] == T{0}) return 1;
    std::swap(line[0], line[pivots[0]]);
    for (Index i = 1; i < a.rows(); ++i) line[i] /= line[0];
    return 0;
  }
  const auto [first, second] = halves(order);
  const Range below{first.count, a.rows() - first.count};
  const Range right{first.count, a.cols() - first.count};
  const Index early = lu<T>(processor, a.some_cols(first), pivots);
  exchange_rows<T>(pivots, first, a.some_cols(right));
  solve(processor, lu_factor(a.block(first, first), true), a.block(first, right));
  subtract(processor, a.block(below, first), a.block(first, right), a.block(below, right));
  const Index late = lu<T>(processor, a.block(below, right), pivots + first.count);
  for (Index i = second.first; i < order; ++i) pivots[i] += static_cast<std::int32_t>(first.count);
  exchange_rows<T>(pivots, second, a.some_cols(first));
  return early != 0 || late == 0 ? early : first.count + late;
}

template <class T>
Index getrf(Processor& processor, const Call& call) {
  auto* const pivots = reinterpret_cast<std::int32_t*>(call.b.stored.data);
  const Index info = lu<T>(processor, call.a, pivots);
  if (info != 0 || call.c.stored.is_empty()) return info;
  exchange_rows<T>(pivots, {0, call.a.rows()}, call.c);
  solve(processor, lu_factor(call.a, true), call.c);
  solve(processor, lu_factor(call.a, false), call.c);
  return 0;
}

/// Applies the reflectors one by one, which needs no workspace.
template <class T>
Index geqrf(const Operand& a, Line<T> tau) {
  for (Index j = 0; j < std::min(a.rows(), a.cols()); ++j) {
    const Line<T> v = column<T>(a, j);
    const Range tail{j + 1, a.rows() - j - 1};
    const double norm = nrm2(tail.count, Line<T>{&v[j] + 1, 1, false});
    tau[j] = 0;
    if (norm == 0 && std::imag(v[j]) == 0) continue;

    const auto beta =
        static_cast<Real<T>>(-std::copysign(std::hypot(std::abs(v[j]), norm), std::real(v[j])));
    tau[j] = (beta - v[j]) / beta;
    for (Index i = tail.first; i < tail.end(); ++i) v[i] /= v[j] - beta;
    v[j] = beta;
    for (Index col = j + 1; col < a.cols(); ++col) {
      const Line<T> x = column<T>(a, col);
      const T sum = x[j] + dot(tail, Line<T>{v.start, 1, true}, x);
      const T factor = -times(conjugate_if(true, tau[j]), sum);
      x[j] += factor;
      axpy(tail, factor, v, x);
    }
  }
  return 0;
}

template <class T>
Index factorise(Processor& processor, const Call& call) {
  if (call.operation == Operation::potrf) return potrf<T>(processor, call);
  if (call.operation == Operation::getrf) return getrf<T>(processor, call);
  return geqrf<T>(call.a, column<T>(call.b, 0));
}

}  // namespace blas::host

// NOLINTEND(misc-no-recursion)

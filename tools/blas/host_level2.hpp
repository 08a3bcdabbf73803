#pragma once

// The host's loops over a matrix and vectors. They walk the stored columns, which serves dense,
// banded and packed matrices alike.

#include "host_level1.hpp"

namespace blas::host {

/// The rows that a column of a triangle stores beside its diagonal.
inline Range off_diagonal(const Storage& triangle, Index col) {
  const Range rows = triangle.stored_in_column(col);
  return {triangle.above > 0 ? rows.first : col + 1, rows.count - 1};
}

/// y += alpha A x, where A is symmetric or Hermitian.
template <class T>
void symv(T alpha, const Operand& a, Line<T> x, Line<T> y) {
  const bool is_hermitian = a.structure == Structure::hermitian;
  for (Index j = 0; j < a.stored.cols; ++j) {
    Line<T> down = stored_column<T>(a, j);
    Line<T> across = down;
    (a.is_transposed ? down : across).is_conjugated ^= is_hermitian;
    const Range rows = off_diagonal(a.stored, j);
    const T diagonal = is_hermitian ? std::real(down[j]) : down.value(j);
    axpy(rows, scaled(alpha, x.value(j)), down, y);
    y[j] += scaled(alpha, scaled(diagonal, x.value(j)) + dot(rows, across, x));
  }
}

/// y += alpha A x, in those rows of y.
template <class T>
void gemv(Range rows, T alpha, const Operand& a, Line<T> x, Line<T> y) {
  if (a.is_transposed) {
    for (Index i = rows.first; i < rows.end(); ++i) {
      y[i] += scaled(alpha, dot(a.stored.stored_in_column(i), stored_column<T>(a, i), x));
    }
    return;
  }
  for (Index j = 0; j < a.stored.cols; ++j) {
    const Range part = a.stored.scheme == Scheme::band ? a.stored.stored_in_column(j) : rows;
    axpy(part, scaled(alpha, x.value(j)), stored_column<T>(a, j), y);
  }
}

/// x = A x, in an order that reads each element before it is replaced.
template <class T>
void trmv(const Operand& a, Line<T> x) {
  const Index order = a.stored.cols;
  for (Index done = 0; done < order; ++done) {
    const Index j = a.stores_upper() ? done : order - 1 - done;
    const Line<T> line = stored_column<T>(a, j);
    const Range rows = off_diagonal(a.stored, j);
    if (!a.is_transposed) axpy(rows, x[j], line, x);
    if (!a.has_unit_diagonal) x[j] = times(line.value(j), x[j]);
    if (a.is_transposed) x[j] += dot(rows, line, x);
  }
}

/// x = inverse(A) x, which undoes the steps of `trmv` from the last to the first.
template <class T>
void trsv(const Operand& a, Line<T> x) {
  const Index order = a.stored.cols;
  for (Index left = order - 1; left >= 0; --left) {
    const Index j = a.stores_upper() ? left : order - 1 - left;
    const Line<T> line = stored_column<T>(a, j);
    const Range rows = off_diagonal(a.stored, j);
    if (a.is_transposed) x[j] -= dot(rows, line, x);
    if (!a.has_unit_diagonal) x[j] /= line.value(j);
    if (!a.is_transposed) axpy(rows, -x[j], line, x);
  }
}

}  // namespace blas::host

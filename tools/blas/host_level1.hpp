#pragma once

// The host's loops over vectors. They take the elements in order, which gives an increment of zero
// its meaning.

#include <cmath>
#include <limits>

#include "call.hpp"

namespace blas::host {

template <class T>
inline constexpr bool is_complex = precision_of<T>.is_complex;

template <class T>
T conjugate_if(bool wanted, T x) {
  if constexpr (is_complex<T>) return wanted ? std::conj(x) : x;
  return x;
}

/// C++'s complex product calls a function to recover infinities, which BLAS does not.
template <class T>
T times(T x, T y) {
  if constexpr (is_complex<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  } else {
    return x * y;
  }
}

/// A real factor scales each part alone, so that an infinite one does not spoil the other.
template <class T>
T scaled(T factor, T x) {
  return std::imag(factor) == 0 ? std::real(factor) * x : times(factor, x);
}

/// A row or a column in the caller's memory.
template <class T>
struct Line {
  T* start;
  Index step;
  bool is_conjugated;

  T& operator[](Index i) const { return start[i * step]; }
  T value(Index i) const { return conjugate_if(is_conjugated, start[i * step]); }
};

template <class T>
Line<T> stored_column(const Operand& matrix, Index col) {
  return {reinterpret_cast<T*>(matrix.stored.address(0, col)), 1, matrix.is_conjugated};
}

/// A packed matrix must not be transposed.
template <class T>
Line<T> column(const Operand& matrix, Index col) {
  if (!matrix.is_transposed) return stored_column<T>(matrix, col);
  const Index stored_row = col;
  return {reinterpret_cast<T*>(matrix.stored.address(stored_row, 0)), matrix.stored.step,
          matrix.is_conjugated};
}

/// With a factor of zero, y is not read.
template <class T>
void scale(Range part, T beta, Line<T> y) {
  if (beta == T{1}) return;
  for (Index i = part.first; i < part.end(); ++i) y[i] = beta == T{0} ? T{0} : scaled(beta, y[i]);
}

template <class T>
void axpy(Range part, T alpha, Line<T> x, Line<T> y) {
  for (Index i = part.first; i < part.end(); ++i) y[i] += times(alpha, x.value(i));
}

template <class T, class Sum = T>
Sum dot(Range part, Line<T> x, Line<T> y) {
  Sum sum = 0;
  for (Index i = part.first; i < part.end(); ++i) sum += times<Sum>(x.value(i), y.value(i));
  return sum;
}

template <class T>
Real<T> abs1(T x) {
  if constexpr (is_complex<T>) return std::abs(x.real()) + std::abs(x.imag());
  return std::abs(std::real(x));
}

template <class T>
double asum(Index size, Line<T> x) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += abs1(x[i]);
  return sum;
}

template <class T>
Index iamax(Index size, Line<T> x) {
  Index best = 0;
  for (Index i = 1; i < size; ++i) {
    if (std::isgreater(abs1(x[i]), abs1(x[best]))) best = i;
  }
  return best;
}

/// A power of two keeps the squares in range, and Kahan's sum keeps the small ones.
template <class T>
double nrm2(Index size, Line<T> x) {
  double largest = std::numeric_limits<double>::min();
  for (Index i = 0; i < size; ++i) {
    for (const double part : {std::real(x[i]), std::imag(x[i])}) {
      if (std::isnan(part)) return part;
      largest = std::max(largest, std::abs(part));
    }
  }
  if (std::isinf(largest)) return largest;

  const double factor = std::ldexp(1.0, -std::ilogb(largest));
  double sum = 0;
  double lost = 0;
  for (Index i = 0; i < size; ++i) {
    const Number element = factor * Number(x[i]);
    const double term = element.real() * element.real() + element.imag() * element.imag() + lost;
    const double before = sum;
    sum += term;
    lost = term - (sum - before);
  }
  return std::sqrt(sum) / factor;
}

/// The matrix of rot or rotm, by columns.
inline std::array<double, 4> rotation_matrix(const Call& call) {
  const std::array<double, 5>& h = call.rotation;
  if (call.operation == Operation::rot) return {h[0], -h[1], h[1], h[0]};
  if (h[0] == 0) return {1, h[2], h[3], 1};
  if (h[0] == 1) return {h[1], -1, 1, h[4]};
  return {h[1], h[2], h[3], h[4]};
}

template <class T>
void rotate(Index size, const std::array<double, 4>& matrix, Line<T> x, Line<T> y) {
  const auto h = [&](std::size_t i) { return static_cast<Real<T>>(matrix[i]); };
  for (Index i = 0; i < size; ++i) {
    const T first = h(0) * x[i] + h(2) * y[i];
    y[i] = h(1) * x[i] + h(3) * y[i];
    x[i] = first;
  }
}

template <class T>
void update(const Call& call, Line<T> x, Line<T> y) {
  const Index size = call.c.rows();
  const T alpha = narrowed<T>(call.alpha);
  switch (call.operation) {
    case Operation::copy:
      for (Index i = 0; i < size; ++i) y[i] = x[i];
      return;
    case Operation::swap:
      for (Index i = 0; i < size; ++i) std::swap(x[i], y[i]);
      return;
    case Operation::scal:
      for (Index i = 0; i < size; ++i) y[i] = scaled(alpha, y[i]);
      return;
    case Operation::axpy:
      return axpy({0, size}, alpha, x, y);
    case Operation::axpby:
      for (Index i = 0; i < size; ++i) {
        const T term = alpha == T{0} ? T{0} : scaled(alpha, x[i]);
        y[i] = call.beta == 0.0 ? term : term + scaled(narrowed<T>(call.beta), y[i]);
      }
      return;
    default:
      return rotate(size, rotation_matrix(call), x, y);
  }
}

template <class T>
Number on_vectors(const Call& call) {
  const Index size = call.a.rows();
  const Line<T> x = column<T>(call.a, 0);
  switch (call.operation) {
    case Operation::dot:
    case Operation::dsdot:
      using Wide = std::conditional_t<is_complex<T>, Number, double>;
      return dot<T, Wide>({0, size}, x, column<T>(call.b, 0));
    case Operation::asum:
      return asum(size, x);
    case Operation::nrm2:
      return nrm2(size, x);
    case Operation::iamax:
      return static_cast<double>(iamax(size, x) + 1);
    default:
      update(call, x, column<T>(call.c, 0));
      return 0;
  }
}

}  // namespace blas::host

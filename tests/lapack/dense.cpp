#include "dense.hpp"

#include <algorithm>
#include <cmath>

namespace test::lapack {
namespace {

/// Several times as fast as the standard product, which tries to recover infinities.
Value times(Value x, Value y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

double larger_or_nan(double x, double y) { return std::isnan(x) || x > y ? x : y; }

}  // namespace

Dense::Dense(Index rows, Index cols, const std::function<Value(Index, Index)>& element)
    : Dense(rows, cols) {
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) (*this)(i, j) = element(i, j);
  }
}

Dense Dense::resized(Index rows, Index cols) const {
  return {rows, cols, [&](Index i, Index j) { return i < rows_ && j < cols_ ? (*this)(i, j) : 0; }};
}

Dense Dense::col(Index index) const {
  return {rows_, 1, [&](Index i, Index) { return (*this)(i, index); }};
}

Values Dense::by_rows() const {
  return Dense(cols_, rows_, [&](Index i, Index j) { return (*this)(j, i); }).elements_;
}

Dense identity(Index order) {
  return {order, order, [](Index i, Index j) { return i == j ? 1 : 0; }};
}

Dense uniform(Index rows, Index cols, bool is_complex, Random& random) {
  const auto part = [&] { return random.between(-999999, 999999) / 1e6; };
  return {rows, cols, [&](Index, Index) { return Value{part(), is_complex ? part() : 0}; }};
}

Dense adjoint(const Dense& a) {
  return {a.cols(), a.rows(), [&](Index i, Index j) { return std::conj(a(j, i)); }};
}

Dense operator*(const Dense& a, const Dense& b) {
  Dense c(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index p = 0; p < b.rows(); ++p) {
      const Value factor = b(p, j);
      if (factor == 0.0) continue;
      for (Index i = 0; i < a.rows(); ++i) c(i, j) += times(a(i, p), factor);
    }
  }
  return c;
}

Dense operator*(double factor, const Dense& a) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return factor * a(i, j); }};
}

Dense operator-(const Dense& a, const Dense& b) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) - b(i, j); }};
}

double one_norm(const Dense& a) {
  double norm = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) sum += magnitude(a(i, j));
    norm = larger_or_nan(norm, sum);
  }
  return norm;
}

double max_norm(const Dense& a) {
  double norm = 0;
  for (const Value x : a.elements()) norm = larger_or_nan(norm, magnitude(x));
  return norm;
}

double normalizer(double size) {
  return std::isnormal(size) ? std::ldexp(1., -std::ilogb(size)) : 1;
}

Dense permuted(Dense b, const Dense& pivots, bool is_inverse) {
  for (Index step = 0; step < pivots.rows(); ++step) {
    const Index row = is_inverse ? pivots.rows() - 1 - step : step;
    const auto other = static_cast<Index>(pivots(row).real());
    if (other < 0 || other >= b.rows()) continue;
    for (Index j = 0; j < b.cols(); ++j) std::swap(b(row, j), b(other, j));
  }
  return b;
}

Dense reflected(Dense c, const Dense& a, const Dense& tau, bool is_adjoint) {
  for (Index step = 0; step < tau.rows(); ++step) {
    const Index p = is_adjoint ? step : tau.rows() - 1 - step;
    for (Index j = 0; j < c.cols(); ++j) {
      Value sum = c(p, j);
      for (Index i = p + 1; i < a.rows(); ++i) sum += times(std::conj(a(i, p)), c(i, j));
      sum = times(conjugate_if(is_adjoint, tau(p)), sum);
      c(p, j) -= sum;
      for (Index i = p + 1; i < a.rows(); ++i) c(i, j) -= times(a(i, p), sum);
    }
  }
  return c;
}

}  // namespace test::lapack

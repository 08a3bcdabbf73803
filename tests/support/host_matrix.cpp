#include "host_matrix.hpp"

namespace test {
namespace {

/// Several times as fast as the standard product, which tries to recover infinities.
Value times(Value x, Value y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

bool is_mirrored(const Operand& x) {
  return x.structure == Structure::symmetric || x.structure == Structure::hermitian;
}

Band band_of_view(const Operand& x) {
  const auto [below, above] = x.stored_band();
  if (is_mirrored(x)) return {below + above, below + above};
  return x.transposed ? Band{above, below} : Band{below, above};
}

}  // namespace

HostMatrix::HostMatrix(Index rows, Index cols, Band band)
    : rows_(rows),
      cols_(cols),
      band_(band),
      height_(std::min(rows, band.below + band.above + 1)),
      elements_(static_cast<std::size_t>(height_ * cols)) {}

HostMatrix::HostMatrix(const Operand& x, const HostBuffer& buffer, Index entry)
    : HostMatrix(x.view_rows(), x.view_cols(), band_of_view(x)) {
  const bool is_hermitian = x.structure == Structure::hermitian;
  x.for_each(entry, [&](Index i, Index j, Index place) {
    Value value = conjugate_if(x.conjugated, buffer.get(place));
    if (i == j && is_hermitian) value = value.real();
    if (i == j && x.has_unit_diagonal()) value = 1;
    if (is_mirrored(x)) at(j, i) = Accumulator::of(conjugate_if(is_hermitian, value));
    at(i, j) = Accumulator::of(value);
  });
}

HostMatrix HostMatrix::transposed(bool conjugated) const {
  HostMatrix result(cols_, rows_, {band_.above, band_.below});
  for_each([&](Index i, Index j) {
    result.at(j, i) = at(i, j);
    result.at(j, i).value = conjugate_if(conjugated, at(i, j).value);
  });
  return result;
}

HostMatrix HostMatrix::solve(HostMatrix b) const {
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index step = 0; step < rows_; ++step) {
      const Index p = band_.above > 0 ? rows_ - 1 - step : step;
      const Value x = b.at(p, j).value /= (*this)(p, p);
      for (Index i = begin(p); i < end(p); ++i) {
        if (i != p) b.at(i, j).value -= times((*this)(i, p), x);
      }
    }
  }
  return b;
}

HostMatrix operator+(HostMatrix a, const HostMatrix& b) {
  b.for_each([&](Index i, Index j) {
    if (i >= a.begin(j) && i < a.end(j)) a.at(i, j) += b.at(i, j);
  });
  return a;
}

HostMatrix operator*(const HostMatrix& a, const HostMatrix& b) {
  HostMatrix c(a.rows(), b.cols());
  b.for_each([&](Index p, Index j) {
    const Value factor = b(p, j);
    const Index first = a.begin(p);
    const Index count = a.end(p) - first;
    if (count <= 0) return;
    const Accumulator* from = &a.at(first, p);
    Accumulator* to = &c.at(first, j);
    for (Index i = 0; i < count; ++i) to[i] += Accumulator::of(times(from[i].value, factor));
  });
  return c;
}

HostMatrix operator*(Value factor, HostMatrix a) {
  a.for_each([&](Index i, Index j) {
    Accumulator& x = a.at(i, j);
    if (x.terms > 0) x = {times(factor, x.value), magnitude(factor) * x.magnitudes, x.terms};
  });
  return a;
}

HostMatrix scaled(Value factor, HostMatrix a) {
  return factor == 0.0 ? HostMatrix(a.rows(), a.cols()) : factor * std::move(a);
}

HostMatrix mapped(HostMatrix a, const std::function<Value(Value, Index, Index)>& change) {
  a.for_each([&](Index i, Index j) { a.at(i, j) = Accumulator::of(change(a(i, j), i, j)); });
  return a;
}

}  // namespace test

// The checks of factorisations: for a random x, the factors of each matrix times x must be A x.

#include <optional>

#include "checks.hpp"
#include "host_operands.hpp"

namespace cli {
namespace {

/// What a call left for one matrix.
struct Factors {
  Factors(const HostOperands& h, Index z) : packed(h.c.entry(z)) {
    const FactorBytes bytes(h.p, h.precision.output);
    const auto* words = static_cast<const std::int32_t*>(h.c.data);
    pivots = words + bytes.steps_start / 4 + z * h.p.steps();
    info = words[bytes.info_start / 4 + z];
    tau.first = bytes.steps_start / h.precision.output.bytes();
  }

  HostMatrix triangle(bool upper) const {
    HostMatrix part = packed;
    part.layout.structure = Structure::triangular;
    (upper ? part.layout.below : part.layout.above) = 0;
    return part;
  }

  HostMatrix packed;
  HostMatrix tau = packed;
  const std::int32_t* pivots;
  std::int32_t info;
};

/// The factors times x, or none if they break another of LAPACK's rules.
using Product = std::optional<Column>;

Product cholesky_times(const Problem& p, const Factors& f, const Column& x) {
  if (f.info != 0) return {};
  const HostMatrix stored = f.triangle(p.upper);
  const HostMatrix adjoint = stored.transposed(true);
  return p.upper ? adjoint * (stored * x) : stored * (adjoint * x);
}

Product lu_times(const Problem& p, const Factors& f, const Column& x) {
  // Pivoting bounds L. A complex pivot is chosen by the sum of its parts' magnitudes.
  const double largest_norm = p.complex ? 2.001 : 1.001;
  Column product = f.triangle(true) * x;
  AnyScalar* const y = product.data();
  Index first_zero = 0;
  for (Index col = p.steps() - 1; col >= 0; --col) {
    if (f.packed(col, col) == 0.0) first_zero = col + 1;
    for (Index row = col + 1; row < p.m; ++row) {
      const AnyScalar element = f.packed(row, col);
      if (std::norm(element) > largest_norm) return {};
      y[row] += element * y[col];
    }
  }
  for (Index row = p.steps() - 1; row >= 0; --row) {
    if (f.pivots[row] < row || f.pivots[row] >= p.m) return {};
    std::swap(y[row], y[f.pivots[row]]);
  }
  return f.info == first_zero ? Product(product) : std::nullopt;
}

Product qr_times(const Problem& p, const Factors& f, const Column& x) {
  Column product = f.triangle(true) * x;
  AnyScalar* const y = product.data();
  for (Index col = p.steps() - 1; col >= 0; --col) {
    AnyScalar along = y[col];
    for (Index row = col + 1; row < p.m; ++row) along += std::conj(f.packed(row, col)) * y[row];
    along *= f.tau[col];
    y[col] -= along;
    for (Index row = col + 1; row < p.m; ++row) y[row] -= along * f.packed(row, col);
  }
  return product;
}

/// An element of the product may err as a sum of `terms` does that is as large as `typical`.
ResultCheck factors_give_a(const HostOperands& h,
                           Product (*times)(const Problem&, const Factors&, const Column&),
                           Index terms, double typical) {
  const ErrorBound bound = {relative_error(h.precision, terms, h.p.n), typical, false};
  return [=, x = random_signs(h.p.n)] {
    return all_in_parallel(h.p.batch, h.p.m * h.p.n, [&](Index z) {
      const Product found = times(h.p, Factors(h, z), x);
      return found && bound.all(*found, h.a.entry(z) * x);
    });
  };
}

}  // namespace

namespace check {

ResultCheck potrf(const HostOperands& h) {
  return factors_give_a(h, cholesky_times, h.p.n, 16 * root(h.p.n));
}

/// The elements of U grow as the root of the steps.
ResultCheck getrf(const HostOperands& h) {
  return factors_give_a(h, lu_times, h.p.steps(), 4 * root(h.p.n * h.p.steps()));
}

ResultCheck geqrf(const HostOperands& h) {
  return factors_give_a(h, qr_times, h.p.m, 4 * root(h.p.m + h.p.n));
}

}  // namespace check
}  // namespace cli

#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include "../../core/precision.hpp"
#include "../../core/unbounded.hpp"

namespace clgemm {

/// Makes, on the host, the matrix H with which `Rotm` takes (x1, y1) to (the new x1, 0).
/// It is a rotation without square roots: H' diag(new d1, new d2) H = diag(d1, d2).
template <class T>
class Rotmg {
  static_assert(detail::check_precision<T>() && detail::is_real<T>,
                "clgemm: Rotmg takes real precisions only");

 public:
  /// All zeros, with a flag of -1, if d1 is negative or a negative d2 outweighs it.
  struct Result {
    Scalar<T> d1;
    Scalar<T> d2;
    Scalar<T> x1;
    std::array<Scalar<T>, 5> h;  ///< flag, h11, h21, h12, h22: all filled in, whatever the flag
  };

  Result operator()(Scalar<T> d1, Scalar<T> d2, Scalar<T> x1, Scalar<T> y1) const {
    constexpr Result impossible{0, 0, 0, {full, 0, 0, 0, 0}};
    const Wide weighted_x = Wide(d1) * x1;
    const Wide weighted_y = Wide(d2) * y1;
    if (d1 < 0) return impossible;
    if (weighted_y.is_zero()) return {d1, d2, x1, {identity, 1, 0, 0, 1}};

    // Dividing by the component with the larger weighted square keeps det(H) within 2.
    const Wide square_x = weighted_x * x1;
    const Wide square_y = weighted_y * y1;
    if (std::abs((square_y / square_x).value()) < 1) {
      const Wide h12 = weighted_y / weighted_x;
      const Wide h21 = Wide(-y1) / x1;
      const Scalar<T> det = 1 - (h12 * h21).value();
      if (det <= 0) return impossible;
      return rescaled(unit_diagonal, {Wide(d1) / det, 1, h12}, {Wide(d2) / det, h21, 1},
                      Wide(x1) * det);
    }
    if (square_y.is_negative()) return impossible;
    const Wide h11 = weighted_x / weighted_y;
    const Wide h22 = Wide(x1) / y1;
    const Scalar<T> det = 1 + (h11 * h22).value();
    return rescaled(unit_antidiagonal, {Wide(d2) / det, h11, 1}, {Wide(d1) / det, -1, h22},
                    Wide(y1) * det);
  }

 private:
  using Wide = detail::Unbounded<Scalar<T>>;

  static constexpr Scalar<T> identity = -2;
  static constexpr Scalar<T> full = -1;
  static constexpr Scalar<T> unit_diagonal = 0;
  static constexpr Scalar<T> unit_antidiagonal = 1;

  /// A row of H, and its new d.
  struct Row {
    Wide weight;
    Wide left;
    Wide right;
  };

  /// Weights would drift out of range over many rotations, so powers of two move into the rows.
  static Result rescaled(Scalar<T> flag, const Row& top, const Row& bottom, Wide x1) {
    const Wide f = row_factor(top.weight);
    const Wide g = row_factor(bottom.weight);
    return {(top.weight / (f * f)).value(),
            (bottom.weight / (g * g)).value(),
            (x1 * f).value(),
            {f.value() == 1 && g.value() == 1 ? flag : full, (top.left * f).value(),
             (bottom.left * g).value(), (top.right * f).value(), (bottom.right * g).value()}};
  }

  /// The power of 4096, nearest to 1, whose square divides the weight into BLAS's range.
  static Wide row_factor(Wide weight) {
    // These are 2^-24 and 2^24 as the reference BLAS rounds them, so that the flags agree.
    constexpr bool is_double = std::is_same_v<T, double>;
    constexpr auto low = static_cast<Scalar<T>>(is_double ? 5.9604645e-8 : 5.96046e-8);
    constexpr Scalar<T> high = is_double ? 16777216 : 16777200;

    Wide factor = 1;
    if (!weight.is_ordinary()) return factor;
    const auto remainder = [&] { return std::abs((weight / (factor * factor)).value()); };
    while (remainder() <= low) factor = factor / 4096;
    while (remainder() >= high) factor = factor * 4096;
    return factor;
  }
};

}  // namespace clgemm

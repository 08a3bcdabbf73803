#pragma once

// The routines that make plane rotations, on the host.

#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

#include "../../core/precision.hpp"

namespace clgemm::detail {

/// A number whose products and quotients round as `Number`'s do, but never overflow or underflow.
template <class Number>
class Unbounded {
 public:
  /// value * 2^exponent
  Unbounded(Number value, int exponent = 0) {
    fraction_ = std::frexp(value, &exponent_);
    exponent_ = is_ordinary() ? exponent_ + exponent : 0;
  }

  Number value() const { return std::ldexp(fraction_, exponent_); }

  /// Whether it is neither zero, infinite nor NaN.
  bool is_ordinary() const { return std::isnormal(fraction_); }
  bool is_zero() const { return fraction_ == 0; }
  bool is_negative() const { return fraction_ < 0; }

  friend Unbounded operator*(Unbounded a, Unbounded b) {
    return {a.fraction_ * b.fraction_, a.exponent_ + b.exponent_};
  }
  friend Unbounded operator/(Unbounded a, Unbounded b) {
    return {a.fraction_ / b.fraction_, a.exponent_ - b.exponent_};
  }

 private:
  Number fraction_;
  int exponent_ = 0;
};

}  // namespace clgemm::detail

namespace clgemm {

/// Makes, on the host, the plane rotation with which `Rot` takes (a, b) to (r, 0).
template <class T>
class Rotg {
  static_assert(detail::check_precision<Rotg, T>());

 public:
  struct Result {
    Real<T> c;
    alignas(sizeof(Scalar<T>)) Scalar<T> s;  // or GCC prints a note on its ABI in users' builds
    Scalar<T> r;  ///< If real, it has the sign of the larger input; if complex, the phase of a.
    Scalar<T> z;  ///< If real, c and s in BLAS's one-number form; if complex, b.
  };

  Result operator()(Scalar<T> a, Scalar<T> b) const {
    if (b == zero) return {1, zero, a, detail::is_real<T> ? zero : b};
    if constexpr (detail::is_real<T>) {
      return real_rotation(a, b);
    } else {
      return complex_rotation(a, b);
    }
  }

 private:
  static constexpr Scalar<T> zero{};

  /// A power of two that keeps the length of (a, b) from overflowing and from being subnormal.
  static Real<T> safe_scale(Scalar<T> a, Scalar<T> b) {
    using Limits = std::numeric_limits<Real<T>>;
    const Real<T> size = std::abs(a) + std::abs(b);
    if (size < 1) return 1 / Limits::epsilon();
    return size < (Limits::max)() / 2 ? 1 : Real<T>{0.25};
  }

  static Result real_rotation(Real<T> a, Real<T> b) {
    if (a == 0) return {0, 1, b, 1};
    const bool a_leads = std::abs(a) > std::abs(b);
    const Real<T> scale = safe_scale(a, b);
    const Real<T> length = std::copysign(std::hypot(a * scale, b * scale), a_leads ? a : b);
    const Real<T> c = a * scale / length;
    const Real<T> s = b * scale / length;
    if (a_leads) return {c, s, length / scale, s};
    return {c, s, length / scale, c == 0 ? 1 : 1 / c};
  }

  static Result complex_rotation(Scalar<T> a, Scalar<T> b) {
    const Real<T> scale = safe_scale(a, b);
    const Real<T> length = std::hypot(std::abs(a * scale), std::abs(b * scale));
    const Scalar<T> phase = phase_of(a);
    return {std::abs(a * scale) / length, phase * (std::conj(b) * scale / length),
            phase * length / scale, b};
  }

  /// It has a scale of its own, as a may vanish beside b and still decide where r points.
  static Scalar<T> phase_of(Scalar<T> a) {
    if (a == zero) return 1;
    const Scalar<T> scaled = a * safe_scale(a, zero);
    return scaled / std::abs(scaled);
  }
};

/// Makes, on the host, the matrix H with which `Rotm` takes (x1, y1) to (the new x1, 0).
/// It needs no square roots: transposed(H) * diag(new d1, new d2) * H = diag(d1, d2).
template <class T>
class Rotmg {
  static_assert(detail::check_precision<Rotmg, T>() && detail::is_real<T>,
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

#pragma once

#include <cmath>
#include <complex>
#include <limits>

#include "../../core/precision.hpp"

namespace clgemm {

/// Makes, on the host, the plane rotation with which `Rot` takes (a, b) to (r, 0).
template <class T>
class Rotg {
  static_assert(detail::check_precision<T>());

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

}  // namespace clgemm

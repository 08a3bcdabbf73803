#pragma once

// The routines that apply plane rotations.

#include <array>
#include <complex>

#include "map.hpp"

namespace clgemm {
namespace detail {

/// (x, y) = (a x + b y, c x + d y).
inline constexpr MapOperation rotation{"map_rotate", vectors::xy, vectors::xy,
                                       "z = scale_vector(a, x) + scale_vector(b, y), y = "
                                       "scale_vector(c, x) + scale_vector(d, y), x = z"};

/// Fills in the entries of `h` that its flag implies.
inline cl::Event rotate_modified(const Target& target, MapProblem problem, double flag,
                                 const params::Level1* custom, const Events& after) {
  auto& [h11, h12, h21, h22] = problem.scalars;
  if (flag == 0) {
    h11 = h22 = 1;
  } else if (flag == 1) {
    h12 = 1;
    h21 = -1;
  } else if (flag != -1 && flag != -2) {
    fail({"the flag of h, its first entry, must be -2, -1, 0 or 1"});
  }
  return execute<MapPlan>(target, problem.unless(flag == -2), custom, after);
}

}  // namespace detail

/// (x, y) = (c * x + s * y, c * y - conj(s) * x).
template <class T, class Params = params::Auto>
class Rot : public detail::Map<Rot<T, Params>, T, Params> {
 public:
  using Rot::Map::Map;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, Real<T> c, Scalar<T> s,
                       const Events& after = {}) const {
    return this->enqueue(this->on(x, y).with(c, s, -std::conj(detail::AnyScalar(s)), c), after);
  }

 private:
  friend detail::Routine<Rot>;
  friend typename Rot::Map;
  static constexpr const char* name = "rot";
  static constexpr detail::MapOperation operation = detail::rotation;
};

/// (x, y) = (h11 * x + h12 * y, h21 * x + h22 * y). As in BLAS, h is {flag, h11, h21, h12, h22}.
template <class T, class Params = params::Auto>
class Rotm : public detail::Map<Rotm<T, Params>, T, Params> {
  static_assert(detail::is_real<T>, "clgemm: Rotm takes real precisions only");

 public:
  using Rotm::Map::Map;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const std::array<Scalar<T>, 5>& h,
                       const Events& after = {}) const {
    return this->run(detail::rotate_modified, this->on(x, y).with(h[1], h[3], h[2], h[4]), h[0],
                     this->custom(), after);
  }

  /// Spelt out, so that it takes braces as the call does.
  void warm_up(const Vector<T>& x, const Vector<T>& y, const std::array<Scalar<T>, 5>& h) const {
    this->warming_up()(x, y, h);
  }

 private:
  friend detail::Routine<Rotm>;
  friend typename Rotm::Map;
  static constexpr const char* name = "rotm";
  static constexpr detail::MapOperation operation = detail::rotation;
};

}  // namespace clgemm

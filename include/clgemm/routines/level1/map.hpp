#pragma once

// The routines that work element by element.

#include <array>
#include <complex>
#include <string>
#include <type_traits>

#include "../../params/level1.hpp"
#include "../device_scalar.hpp"
#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level1/map.hpp"
#endif

namespace clgemm {
namespace detail {

/// `Self::operation` is its statement.
template <class Self, class T, class Params>
class MapRoutine : public Routine<Self, T, Params, ParamsList<params::Level1>,
                                  ProblemList<MapProblem, Batched<MapProblem>>> {
 public:
  using MapRoutine::Routine::Routine;

  /// The defines and OpenCL C of the kernel, as built for large, aligned vectors.
  std::string source() const {
    return this->source_for(
        MapProblem{Self::operation, {VectorOperand{nullptr, format_of<T>(), large_size}}});
  }

 protected:
  template <class... Vectors>
  static MapProblem on(const Vectors&... vectors) {
    return {Self::operation, {operand_of(vectors)...}};
  }
};

/// (x, y) = (a x + b y, c x + d y).
inline constexpr MapOperation rotation{"map_rotate", vectors::xy, vectors::xy,
                                       "z = scale_vector(a, x) + scale_vector(b, y), y = "
                                       "scale_vector(c, x) + scale_vector(d, y), x = z"};

}  // namespace detail

/// y = x, bit for bit.
/// @throws ArgumentError unless x and y have the same size.
template <class T, class Params = params::Auto>
class Copy : public detail::MapRoutine<Copy<T, Params>, T, Params> {
 public:
  using Copy::MapRoutine::MapRoutine;
  static constexpr const char* name = "copy";
  static constexpr detail::MapOperation operation{"map_copy", detail::vectors::x,
                                                  detail::vectors::y, "y = x", true};

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(this->on(x, y), after);
  }
};

/// Exchanges x and y, bit for bit.
/// @throws ArgumentError unless x and y have the same size.
template <class T, class Params = params::Auto>
class Swap : public detail::MapRoutine<Swap<T, Params>, T, Params> {
 public:
  using Swap::MapRoutine::MapRoutine;
  static constexpr const char* name = "swap";
  static constexpr detail::MapOperation operation{"map_swap", detail::vectors::xy,
                                                  detail::vectors::xy, "z = x, x = y, y = z", true};

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(this->on(x, y), after);
  }
};

/// Sets every element of x to alpha.
template <class T, class Params = params::Auto>
class Fill : public detail::MapRoutine<Fill<T, Params>, T, Params> {
 public:
  using Fill::MapRoutine::MapRoutine;
  static constexpr const char* name = "fill";
  static constexpr detail::MapOperation operation = detail::fill_operation;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(this->on(x).with(alpha), after);
  }

  /// A double or an integer is rounded to 16 bits once, not by way of a float.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number> && sizeof(T) == 2, int> = 0>
  cl::Event operator()(Number alpha, const Vector<T>& x, const Events& after = {}) const {
    return (*this)(static_cast<float>(T(alpha)), x, after);
  }
};

/// x = alpha * x. A real alpha scales both parts of a complex x separately. As in the reference
/// BLAS, NaN survives an alpha of zero, so use `Fill` to clear a vector.
template <class T, class Params = params::Auto>
class Scal : public detail::MapRoutine<Scal<T, Params>, T, Params> {
 public:
  using Scal::MapRoutine::MapRoutine;
  static constexpr const char* name = "scal";
  static constexpr detail::MapOperation operation{"map_scal", detail::vectors::x,
                                                  detail::vectors::x, "x = scale_vector(a, x)"};

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(this->on(x).with(alpha), after);
  }

  cl::Event operator()(const DeviceScalar<Scalar<T>>& alpha, const Vector<T>& x,
                       const Events& after = {}) const {
    return this->enqueue(
        this->on(x).with_device_scalars(detail::AtZero::computes, detail::operand_of(alpha)),
        after);
  }
};

/// y = alpha * x + y.
/// @throws ArgumentError unless x and y have the same size.
template <class T, class Params = params::Auto>
class Axpy : public detail::MapRoutine<Axpy<T, Params>, T, Params> {
 public:
  using Axpy::MapRoutine::MapRoutine;
  static constexpr const char* name = "axpy";
  static constexpr detail::MapOperation operation = detail::axpy_operation;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y,
                       const Events& after = {}) const {
    return this->enqueue(this->on(x, y).with(alpha).unless(alpha == Scalar<T>{}), after);
  }

  cl::Event operator()(const DeviceScalar<Scalar<T>>& alpha, const Vector<T>& x, const Vector<T>& y,
                       const Events& after = {}) const {
    return this->enqueue(
        this->on(x, y).with_device_scalars(detail::AtZero::idles, detail::operand_of(alpha)),
        after);
  }

  /// The same for each entry of y. alpha may be a `std::vector`, and x a batch, even y itself.
  cl::Event operator()(const detail::ScalarsOf<Scalar<T>>& alpha,
                       const detail::OneOrBatch<Vector<T>>& x, const Batch<Vector<T>>& y,
                       const Events& after = {}) const {
    const detail::OneOrBatch<Vector<T>> ys = y;
    const auto entry = this->on(x.view, ys.view).with(alpha.shared).unless(alpha.shared == 0.0);
    return this->enqueue(detail::Batched<detail::MapProblem>{entry, {x.layout, ys.layout}, &alpha},
                         after);
  }
};

/// y = alpha * x + beta * y. A vector whose scalar is zero is not read.
/// @throws ArgumentError unless x and y have the same size.
template <class T, class Params = params::Auto>
class Axpby : public detail::MapRoutine<Axpby<T, Params>, T, Params> {
 public:
  using Axpby::MapRoutine::MapRoutine;
  static constexpr const char* name = "axpby";
  static constexpr detail::MapOperation operation{"map_axpby", detail::vectors::xy,
                                                  detail::vectors::y,
                                                  "y = scale_vector(a, x) + scale_vector(b, y)"};

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, Scalar<T> beta, const Vector<T>& y,
                       const Events& after = {}) const {
    return this->enqueue(this->on(x, y)
                             .with(alpha, beta)
                             .skipping(detail::vectors::x, alpha == Scalar<T>{})
                             .skipping(detail::vectors::y, beta == Scalar<T>{}),
                         after);
  }

  /// Either scalar may be on the device, or both.
  cl::Event operator()(const DeviceScalar<Scalar<T>>& alpha, const Vector<T>& x, Scalar<T> beta,
                       const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(reading(detail::operand_of(alpha), x, {beta}, y)
                             .skipping(detail::vectors::y, beta == Scalar<T>{}),
                         after);
  }

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const DeviceScalar<Scalar<T>>& beta,
                       const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(reading({alpha}, x, detail::operand_of(beta), y), after);
  }

  cl::Event operator()(const DeviceScalar<Scalar<T>>& alpha, const Vector<T>& x,
                       const DeviceScalar<Scalar<T>>& beta, const Vector<T>& y,
                       const Events& after = {}) const {
    return this->enqueue(reading(detail::operand_of(alpha), x, detail::operand_of(beta), y), after);
  }

 private:
  static detail::MapProblem reading(const detail::ScalarOperand& alpha, const Vector<T>& x,
                                    const detail::ScalarOperand& beta, const Vector<T>& y) {
    return Axpby::on(x, y).with_device_scalars(detail::AtZero::skips, alpha, beta);
  }
};

/// z = alpha * x * y + beta * z, element by element. A vector whose scalar is zero is not read.
/// @throws ArgumentError unless x, y and z have the same size.
template <class T, class Params = params::Auto>
class Had : public detail::MapRoutine<Had<T, Params>, T, Params> {
 public:
  using Had::MapRoutine::MapRoutine;
  static constexpr const char* name = "had";
  static constexpr detail::MapOperation operation{
      "map_had", detail::vectors::xyz, detail::vectors::z,
      "z = add_product(scale_vector(b, z), scale_vector(a, x), y)"};

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, Scalar<T> beta,
                       const Vector<T>& z, const Events& after = {}) const {
    return this->enqueue(this->on(x, y, z)
                             .with(alpha, beta)
                             .skipping(detail::vectors::xy, alpha == Scalar<T>{})
                             .skipping(detail::vectors::z, beta == Scalar<T>{}),
                         after);
  }
};

/// Applies a plane rotation: (x, y) = (c * x + s * y, c * y - conj(s) * x).
/// @throws ArgumentError unless x and y have the same size.
template <class T, class Params = params::Auto>
class Rot : public detail::MapRoutine<Rot<T, Params>, T, Params> {
 public:
  using Rot::MapRoutine::MapRoutine;
  static constexpr const char* name = "rot";
  static constexpr detail::MapOperation operation = detail::rotation;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, Real<T> c, Scalar<T> s,
                       const Events& after = {}) const {
    return this->enqueue(this->on(x, y).with(c, s, -std::conj(detail::AnyScalar(s)), c), after);
  }
};

/// (x, y) = (h11 * x + h12 * y, h21 * x + h22 * y). As in BLAS, h is {flag, h11, h21, h12, h22}. A
/// flag of -1 uses all four, 0 implies h11 = h22 = 1, 1 implies h21 = -1 and h12 = 1, and -2 is the
/// identity.
/// @throws ArgumentError unless x and y have the same size, and the flag is one of those.
template <class T, class Params = params::Auto>
class Rotm : public detail::MapRoutine<Rotm<T, Params>, T, Params> {
  static_assert(detail::is_real<T>, "clgemm: Rotm takes real precisions only");

 public:
  using Rotm::MapRoutine::MapRoutine;
  static constexpr const char* name = "rotm";
  static constexpr detail::MapOperation operation = detail::rotation;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const std::array<Scalar<T>, 5>& h,
                       const Events& after = {}) const {
    const auto [flag, h11, h21, h12, h22] = h;
    if (flag != -2 && flag != -1 && flag != 0 && flag != 1)
      detail::fail({name, ": the flag of h, its first entry, must be -2, -1, 0 or 1"});
    detail::MapProblem problem = this->on(x, y).with(h11, h12, h21, h22);
    if (flag == 0) problem.with(1, h12, h21, 1);
    if (flag == 1) problem.with(h11, 1, -1, h22);
    return this->enqueue(problem.unless(flag == -2), after);
  }

  /// Spelt out, so that they take braces as the call does.
  void warm_up(const Vector<T>& x, const Vector<T>& y, const std::array<Scalar<T>, 5>& h) const {
    this->warming_up()(x, y, h);
  }
  void warm_up_to(const Vector<T>& x, const Vector<T>& y, const std::array<Scalar<T>, 5>& h) const {
    this->with_smaller_sizes().warm_up(x, y, h);
  }
};

}  // namespace clgemm

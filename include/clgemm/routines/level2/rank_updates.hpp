#pragma once

// The routines that add outer products to a matrix.

#include <string>

#include "../../core/structured.hpp"
#include "../../engines/level2/update.hpp"
#include "../planned_routine.hpp"

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, class A, int Rank>
class Update : public PlannedRoutine<Self, UpdatePlan, T, Params> {
 public:
  using Update::PlannedRoutine::PlannedRoutine;

  /// Enqueues the update after the given events, and returns its event. With an alpha of zero
  /// nothing is read or written.
  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, const A& a,
                       const Events& after = {}) const {
    return this->enqueue({alpha, operand_of(x), operand_of(y), matrix_operand_of(a), Rank}, after);
  }

  /// The defines and OpenCL C of the kernel, as built for a large column-major A.
  std::string source() const {
    const VectorOperand x{nullptr, format_of<T>(), large_size};
    return this->source_for({1, x, x, made_up<A>(large_size), Rank});
  }
};

/// An update by one vector and itself.
template <class Self, class T, class Params, class A, class Alpha>
class SquareUpdate : public Update<Self, T, Params, A, 1> {
 public:
  using SquareUpdate::Update::Update;

  cl::Event operator()(Alpha alpha, const Vector<T>& x, const A& a,
                       const Events& after = {}) const {
    return SquareUpdate::Update::operator()(alpha, x, x, a, after);
  }
};

}  // namespace detail

/// A += alpha * x * transposed(y), for real numbers.
template <class T, class Params = params::Auto>
class Ger : public detail::Update<Ger<T, Params>, T, Params, Matrix<T>, 1> {
  static_assert(detail::is_real<T>,
                "clgemm: Ger takes real precisions only; for complex ones there are Geru and Gerc");

 public:
  using Ger::Update::Update;

 private:
  friend detail::Routine<Ger>;
  static constexpr const char* name = "ger";
};

/// A += alpha * x * transposed(y).
template <class T, class Params = params::Auto>
class Geru : public detail::Update<Geru<T, Params>, T, Params, Matrix<T>, 1> {
 public:
  using Geru::Update::Update;

 private:
  friend detail::Routine<Geru>;
  static constexpr const char* name = "geru";
};

/// A += alpha * x * adjoint(y).
template <class T, class Params = params::Auto>
class Gerc : public detail::Update<Gerc<T, Params>, T, Params, Matrix<T>, 1> {
 public:
  using Gerc::Update::Update;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, const Matrix<T>& a,
                       const Events& after = {}) const {
    return Gerc::Update::operator()(alpha, x, conjugated(y), a, after);
  }

 private:
  friend detail::Routine<Gerc>;
  static constexpr const char* name = "gerc";
};

/// A += alpha * x * transposed(x), in the stored triangle.
template <class T, class Params = params::Auto>
class Syr : public detail::SquareUpdate<Syr<T, Params>, T, Params, Symmetric<T>, Scalar<T>> {
 public:
  using Syr::SquareUpdate::SquareUpdate;

 private:
  friend detail::Routine<Syr>;
  static constexpr const char* name = "syr";
};

/// The same for a packed triangle.
template <class T, class Params = params::Auto>
class Spr : public detail::SquareUpdate<Spr<T, Params>, T, Params, SymmetricPacked<T>, Scalar<T>> {
 public:
  using Spr::SquareUpdate::SquareUpdate;

 private:
  friend detail::Routine<Spr>;
  static constexpr const char* name = "spr";
};

/// A += alpha * x * adjoint(x), in the stored triangle, whose diagonal is made real.
template <class T, class Params = params::Auto>
class Her : public detail::SquareUpdate<Her<T, Params>, T, Params, Hermitian<T>, Real<T>> {
 public:
  using Her::SquareUpdate::SquareUpdate;

 private:
  friend detail::Routine<Her>;
  static constexpr const char* name = "her";
};

/// The same for a packed triangle.
template <class T, class Params = params::Auto>
class Hpr : public detail::SquareUpdate<Hpr<T, Params>, T, Params, HermitianPacked<T>, Real<T>> {
 public:
  using Hpr::SquareUpdate::SquareUpdate;

 private:
  friend detail::Routine<Hpr>;
  static constexpr const char* name = "hpr";
};

/// A += alpha * x * transposed(y) + alpha * y * transposed(x), in the stored triangle.
template <class T, class Params = params::Auto>
class Syr2 : public detail::Update<Syr2<T, Params>, T, Params, Symmetric<T>, 2> {
 public:
  using Syr2::Update::Update;

 private:
  friend detail::Routine<Syr2>;
  static constexpr const char* name = "syr2";
};

/// The same for a packed triangle.
template <class T, class Params = params::Auto>
class Spr2 : public detail::Update<Spr2<T, Params>, T, Params, SymmetricPacked<T>, 2> {
 public:
  using Spr2::Update::Update;

 private:
  friend detail::Routine<Spr2>;
  static constexpr const char* name = "spr2";
};

/// A += alpha * x * adjoint(y) + conj(alpha) * y * adjoint(x), in the stored triangle, whose
/// diagonal is made real.
template <class T, class Params = params::Auto>
class Her2 : public detail::Update<Her2<T, Params>, T, Params, Hermitian<T>, 2> {
 public:
  using Her2::Update::Update;

 private:
  friend detail::Routine<Her2>;
  static constexpr const char* name = "her2";
};

/// The same for a packed triangle.
template <class T, class Params = params::Auto>
class Hpr2 : public detail::Update<Hpr2<T, Params>, T, Params, HermitianPacked<T>, 2> {
 public:
  using Hpr2::Update::Update;

 private:
  friend detail::Routine<Hpr2>;
  static constexpr const char* name = "hpr2";
};

}  // namespace clgemm

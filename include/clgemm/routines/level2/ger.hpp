#pragma once

// The routines that add outer products to a matrix. With an alpha of zero nothing is read or
// written.

#include <string>

#include "../../params/level2.hpp"
#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level2/ger.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, class A, int Rank>
class GerRoutine
    : public Routine<Self, T, Params, ParamsList<params::Ger>, ProblemList<GerProblem>> {
 public:
  using GerRoutine::Routine::Routine;

  /// The defines and OpenCL C of the kernel, as built for a large column-major A.
  std::string source() const {
    const VectorOperand x{nullptr, format_of<T>(), large_size};
    return this->source_for(GerProblem{1, x, x, made_up<A>(large_size), Rank});
  }

 protected:
  cl::Event update(AnyScalar alpha, const Vector<T>& x, const Vector<T>& y, const A& a,
                   const Events& after) const {
    return this->enqueue(
        GerProblem{alpha, operand_of(x), operand_of(y), structured_operand_of(a), Rank}, after);
  }
};

}  // namespace detail

/// A += alpha * x * transposed(y), for real numbers.
/// @throws ArgumentError unless A is m x n, x has m elements and y has n.
template <class T, class Params = params::Auto>
class Ger : public detail::GerRoutine<Ger<T, Params>, T, Params, Matrix<T>, 1> {
  static_assert(detail::is_real<T>,
                "clgemm: Ger takes real precisions only; for complex ones there are Geru and Gerc");

 public:
  using Ger::GerRoutine::GerRoutine;
  static constexpr const char* name = "ger";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, const Matrix<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, y, a, after);
  }
};

/// A += alpha * x * transposed(y).
/// @throws ArgumentError unless A is m x n, x has m elements and y has n.
template <class T, class Params = params::Auto>
class Geru : public detail::GerRoutine<Geru<T, Params>, T, Params, Matrix<T>, 1> {
 public:
  using Geru::GerRoutine::GerRoutine;
  static constexpr const char* name = "geru";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, const Matrix<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, y, a, after);
  }
};

/// A += alpha * x * adjoint(y).
/// @throws ArgumentError unless A is m x n, x has m elements and y has n.
template <class T, class Params = params::Auto>
class Gerc : public detail::GerRoutine<Gerc<T, Params>, T, Params, Matrix<T>, 1> {
 public:
  using Gerc::GerRoutine::GerRoutine;
  static constexpr const char* name = "gerc";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, const Matrix<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, conjugated(y), a, after);
  }
};

/// A += alpha * x * transposed(x), in the stored triangle.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Syr : public detail::GerRoutine<Syr<T, Params>, T, Params, Symmetric<T>, 1> {
 public:
  using Syr::GerRoutine::GerRoutine;
  static constexpr const char* name = "syr";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Symmetric<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, x, a, after);
  }
};

/// A += alpha * x * transposed(x), in a packed triangle.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Spr : public detail::GerRoutine<Spr<T, Params>, T, Params, SymmetricPacked<T>, 1> {
 public:
  using Spr::GerRoutine::GerRoutine;
  static constexpr const char* name = "spr";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const SymmetricPacked<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, x, a, after);
  }
};

/// A += alpha * x * adjoint(x), in the stored triangle, whose diagonal is made real.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Her : public detail::GerRoutine<Her<T, Params>, T, Params, Hermitian<T>, 1> {
 public:
  using Her::GerRoutine::GerRoutine;
  static constexpr const char* name = "her";

  cl::Event operator()(Real<T> alpha, const Vector<T>& x, const Hermitian<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, x, a, after);
  }
};

/// A += alpha * x * adjoint(x), in a packed triangle, whose diagonal is made real.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Hpr : public detail::GerRoutine<Hpr<T, Params>, T, Params, HermitianPacked<T>, 1> {
 public:
  using Hpr::GerRoutine::GerRoutine;
  static constexpr const char* name = "hpr";

  cl::Event operator()(Real<T> alpha, const Vector<T>& x, const HermitianPacked<T>& a,
                       const Events& after = {}) const {
    return this->update(alpha, x, x, a, after);
  }
};

/// A += alpha * x * transposed(y) + alpha * y * transposed(x), in the stored triangle.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Syr2 : public detail::GerRoutine<Syr2<T, Params>, T, Params, Symmetric<T>, 2> {
 public:
  using Syr2::GerRoutine::GerRoutine;
  static constexpr const char* name = "syr2";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y,
                       const Symmetric<T>& a, const Events& after = {}) const {
    return this->update(alpha, x, y, a, after);
  }
};

/// A += alpha * x * transposed(y) + alpha * y * transposed(x), in a packed triangle.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Spr2 : public detail::GerRoutine<Spr2<T, Params>, T, Params, SymmetricPacked<T>, 2> {
 public:
  using Spr2::GerRoutine::GerRoutine;
  static constexpr const char* name = "spr2";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y,
                       const SymmetricPacked<T>& a, const Events& after = {}) const {
    return this->update(alpha, x, y, a, after);
  }
};

/// A += alpha * x * adjoint(y) + conj(alpha) * y * adjoint(x), in the stored triangle, whose
/// diagonal is made real.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Her2 : public detail::GerRoutine<Her2<T, Params>, T, Params, Hermitian<T>, 2> {
 public:
  using Her2::GerRoutine::GerRoutine;
  static constexpr const char* name = "her2";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y,
                       const Hermitian<T>& a, const Events& after = {}) const {
    return this->update(alpha, x, y, a, after);
  }
};

/// A += alpha * x * adjoint(y) + conj(alpha) * y * adjoint(x), in a packed triangle, whose diagonal
/// is made real.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Hpr2 : public detail::GerRoutine<Hpr2<T, Params>, T, Params, HermitianPacked<T>, 2> {
 public:
  using Hpr2::GerRoutine::GerRoutine;
  static constexpr const char* name = "hpr2";

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y,
                       const HermitianPacked<T>& a, const Events& after = {}) const {
    return this->update(alpha, x, y, a, after);
  }
};

}  // namespace clgemm

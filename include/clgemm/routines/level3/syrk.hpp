#pragma once

// Products of which only one triangle is computed.

#include <cstddef>
#include <string>

#include "gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level3/syrk.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class Precision, class Params, Structure Shaped, SyrkProblem::Kind Kind>
class SyrkRoutine : public GemmRoutine<Self, Precision, Params, ProblemList<SyrkProblem>,
                                       precisions_for<Shaped>> {
  using A = Matrix<InputOf<Precision>>;
  using C = Structured<OutputOf<Precision>, Scheme::dense, Shaped>;

 public:
  using SyrkRoutine::GemmRoutine::GemmRoutine;

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(SyrkProblem{large_product<Precision, A, A, C>(), Kind});
  }

 protected:
  static SyrkProblem on(AnyScalar alpha, const A& a, const A& b, AnyScalar beta, const C& c) {
    return {gemm_problem<Precision>(alpha, a, b, beta, c), Kind};
  }
};

}  // namespace detail

/// C = alpha * A * B + beta * C, in the stored triangle of C only.
/// @throws ArgumentError unless A is n x k, B is k x n, and C is n x n without `Diag::unit`.
template <class Precision, class Params = params::Auto>
class Gemmt
    : public detail::SyrkRoutine<Gemmt<Precision, Params>, Precision, Params,
                                 detail::Structure::triangular, detail::SyrkProblem::Kind::gemmt> {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  using ScalarArgument = detail::ScalarArgument<Precision>;

 public:
  using Gemmt::SyrkRoutine::SyrkRoutine;
  static constexpr const char* name = "gemmt";

  cl::Event operator()(ScalarArgument alpha, const Matrix<In>& a, const Matrix<In>& b,
                       ScalarArgument beta, const Triangular<Out>& c,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, beta, c), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Matrix<In>& a, const Matrix<In>& b,
                            const Triangular<Out>& c) const {
    return this->scratch_bytes_for(this->on(1, a, b, 0, c));
  }
};

/// C = alpha * A * transposed(A) + beta * C, in the stored triangle.
/// @throws ArgumentError unless A is n x k and C is n x n.
template <class Precision, class Params = params::Auto>
class Syrk
    : public detail::SyrkRoutine<Syrk<Precision, Params>, Precision, Params,
                                 detail::Structure::symmetric, detail::SyrkProblem::Kind::rank_k> {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  using ScalarArgument = detail::ScalarArgument<Precision>;

 public:
  using Syrk::SyrkRoutine::SyrkRoutine;
  static constexpr const char* name = "syrk";

  cl::Event operator()(ScalarArgument alpha, const Matrix<In>& a, ScalarArgument beta,
                       const Symmetric<Out>& c, const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, a, beta, c), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Matrix<In>& a, const Symmetric<Out>& c) const {
    return this->scratch_bytes_for(this->on(1, a, a, 0, c));
  }
};

/// C = alpha * A * adjoint(A) + beta * C, in the stored triangle.
/// @throws ArgumentError unless A is n x k and C is n x n.
template <class T, class Params = params::Auto>
class Herk : public detail::SyrkRoutine<Herk<T, Params>, T, Params, detail::Structure::hermitian,
                                        detail::SyrkProblem::Kind::rank_k> {
 public:
  using Herk::SyrkRoutine::SyrkRoutine;
  static constexpr const char* name = "herk";

  cl::Event operator()(Real<T> alpha, const Matrix<T>& a, Real<T> beta, const Hermitian<T>& c,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, a, beta, c), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Matrix<T>& a, const Hermitian<T>& c) const {
    return this->scratch_bytes_for(this->on(1, a, a, 0, c));
  }
};

/// C = alpha * A * transposed(B) + alpha * B * transposed(A) + beta * C, in the stored triangle.
/// @throws ArgumentError unless A and B are n x k, and C is n x n in a buffer that can be read.
template <class Precision, class Params = params::Auto>
class Syr2k
    : public detail::SyrkRoutine<Syr2k<Precision, Params>, Precision, Params,
                                 detail::Structure::symmetric, detail::SyrkProblem::Kind::rank_2k> {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  using ScalarArgument = detail::ScalarArgument<Precision>;

 public:
  using Syr2k::SyrkRoutine::SyrkRoutine;
  static constexpr const char* name = "syr2k";

  cl::Event operator()(ScalarArgument alpha, const Matrix<In>& a, const Matrix<In>& b,
                       ScalarArgument beta, const Symmetric<Out>& c,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, beta, c), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Matrix<In>& a, const Matrix<In>& b,
                            const Symmetric<Out>& c) const {
    return this->scratch_bytes_for(this->on(1, a, b, 0, c));
  }
};

/// C = alpha * A * adjoint(B) + conj(alpha) * B * adjoint(A) + beta * C, in the stored triangle.
/// @throws ArgumentError unless A and B are n x k, and C is n x n in a buffer that can be read.
template <class T, class Params = params::Auto>
class Her2k : public detail::SyrkRoutine<Her2k<T, Params>, T, Params, detail::Structure::hermitian,
                                         detail::SyrkProblem::Kind::rank_2k> {
 public:
  using Her2k::SyrkRoutine::SyrkRoutine;
  static constexpr const char* name = "her2k";

  cl::Event operator()(Scalar<T> alpha, const Matrix<T>& a, const Matrix<T>& b, Real<T> beta,
                       const Hermitian<T>& c, const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, beta, c), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Matrix<T>& a, const Matrix<T>& b, const Hermitian<T>& c) const {
    return this->scratch_bytes_for(this->on(1, a, b, 0, c));
  }
};

}  // namespace clgemm

#pragma once

// Products with a symmetric or Hermitian matrix, on either side.

#include <cstddef>
#include <string>

#include "gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level3/symm.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class Precision, class Params, Structure Shaped>
class SymmRoutine : public GemmRoutine<Self, Precision, Params, ProblemList<SymmProblem>,
                                       precisions_for<Shaped>> {
  using A = Structured<InputOf<Precision>, Scheme::dense, Shaped>;
  using B = Matrix<InputOf<Precision>>;
  using C = Matrix<OutputOf<Precision>>;

 public:
  using SymmRoutine::GemmRoutine::GemmRoutine;

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const B& b, const C& c) const {
    return this->scratch_bytes_for(on(1, a, b, 0, c));
  }
  std::size_t scratch_bytes(const B& b, const A& a, const C& c) const {
    return this->scratch_bytes_for(on(1, b, a, 0, c));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(SymmProblem{large_product<Precision, A, B, C>()});
  }

 protected:
  template <class Left, class Right>
  static SymmProblem on(AnyScalar alpha, const Left& left, const Right& right, AnyScalar beta,
                        const C& c) {
    return {gemm_problem<Precision>(alpha, left, right, beta, c)};
  }
};

}  // namespace detail

/// C = alpha * A * B + beta * C, or the same with B * A, for a symmetric A.
/// @throws ArgumentError unless A is square, the product's inner sizes agree, and C has the sizes
/// of B.
template <class Precision, class Params = params::Auto>
class Symm : public detail::SymmRoutine<Symm<Precision, Params>, Precision, Params,
                                        detail::Structure::symmetric> {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  using ScalarArgument = detail::ScalarArgument<Precision>;

 public:
  using Symm::SymmRoutine::SymmRoutine;
  static constexpr const char* name = "symm";

  cl::Event operator()(ScalarArgument alpha, const Symmetric<In>& a, const Matrix<In>& b,
                       ScalarArgument beta, const Matrix<Out>& c, const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, beta, c), after);
  }

  cl::Event operator()(ScalarArgument alpha, const Matrix<In>& b, const Symmetric<In>& a,
                       ScalarArgument beta, const Matrix<Out>& c, const Events& after = {}) const {
    return this->enqueue(this->on(alpha, b, a, beta, c), after);
  }
};

/// C = alpha * A * B + beta * C, or the same with B * A, for a Hermitian A.
/// @throws ArgumentError unless A is square, the product's inner sizes agree, and C has the sizes
/// of B.
template <class T, class Params = params::Auto>
class Hemm : public detail::SymmRoutine<Hemm<T, Params>, T, Params, detail::Structure::hermitian> {
 public:
  using Hemm::SymmRoutine::SymmRoutine;
  static constexpr const char* name = "hemm";

  cl::Event operator()(Scalar<T> alpha, const Hermitian<T>& a, const Matrix<T>& b, Scalar<T> beta,
                       const Matrix<T>& c, const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, beta, c), after);
  }

  cl::Event operator()(Scalar<T> alpha, const Matrix<T>& b, const Hermitian<T>& a, Scalar<T> beta,
                       const Matrix<T>& c, const Events& after = {}) const {
    return this->enqueue(this->on(alpha, b, a, beta, c), after);
  }
};

}  // namespace clgemm

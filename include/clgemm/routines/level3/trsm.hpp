#pragma once

// Products and solves with a triangular matrix on either side, which overwrite B.

#include <cstddef>
#include <string>
#include <type_traits>

#include "gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level3/trsm_batch.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class Precision, class Params, bool Solves>
class TrsmRoutine
    : public GemmRoutine<Self, Precision, Params,
                         std::conditional_t<Solves, ProblemList<TrsmProblem, BatchedTrsmProblem>,
                                            ProblemList<TrsmProblem>>,
                         Precisions::math_modes> {
  using A = Triangular<InputOf<Precision>>;
  using B = Matrix<InputOf<Precision>>;

 public:
  using TrsmRoutine::GemmRoutine::GemmRoutine;

  /// The scratch memory that this call takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const B& b) const {
    return this->scratch_bytes_for(on(1, a, b, b));
  }
  std::size_t scratch_bytes(const B& b, const A& a) const {
    return this->scratch_bytes_for(on(1, b, a, b));
  }

  /// The defines and OpenCL C of the main kernel, which is GEMM's, as built for large column-major
  /// operands.
  std::string source() const { return this->source_for(large_product<Precision, B, B, B>()); }

 protected:
  template <class Left, class Right, class Output>
  static TrsmProblem on(AnyScalar alpha, const Left& left, const Right& right, const Output& b) {
    return {gemm_problem<Precision>(alpha, left, right, 0, b), Solves};
  }
};

}  // namespace detail

/// B = alpha * A * B, or B = alpha * B * A, for a triangular A.
/// @throws ArgumentError unless A is square, with the order of B's rows if it comes first, or else
/// of B's columns.
template <class Precision, class Params = params::Auto>
class Trmm : public detail::TrsmRoutine<Trmm<Precision, Params>, Precision, Params, false> {
  using T = detail::InputOf<Precision>;

 public:
  using Trmm::TrsmRoutine::TrsmRoutine;
  static constexpr const char* name = "trmm";

  cl::Event operator()(Scalar<Precision> alpha, const Triangular<T>& a, const Matrix<T>& b,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, b), after);
  }

  cl::Event operator()(Scalar<Precision> alpha, const Matrix<T>& b, const Triangular<T>& a,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, b, a, b), after);
  }
};

/// Solves A * X = alpha * B, or X * A = alpha * B, for a triangular A, and overwrites B with X. It
/// does not test the diagonal for zeros.
/// @throws ArgumentError unless A is square, with the order of B's rows if it comes first, or else
/// of B's columns.
template <class Precision, class Params = params::Auto>
class Trsm : public detail::TrsmRoutine<Trsm<Precision, Params>, Precision, Params, true> {
  using T = detail::InputOf<Precision>;

 public:
  using Trsm::TrsmRoutine::TrsmRoutine;
  static constexpr const char* name = "trsm";

  cl::Event operator()(Scalar<Precision> alpha, const Triangular<T>& a, const Matrix<T>& b,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, a, b, b), after);
  }

  cl::Event operator()(Scalar<Precision> alpha, const Matrix<T>& b, const Triangular<T>& a,
                       const Events& after = {}) const {
    return this->enqueue(this->on(alpha, b, a, b), after);
  }

  /// The same for each entry of B. A may be a batch too.
  cl::Event operator()(Scalar<Precision> alpha, const detail::OneOrBatch<Triangular<T>>& a,
                       const Batch<Matrix<T>>& b, const Events& after = {}) const {
    return this->enqueue(detail::BatchedTrsmProblem{this->on(alpha, a, b, b)}, after);
  }

  cl::Event operator()(Scalar<Precision> alpha, const Batch<Matrix<T>>& b,
                       const detail::OneOrBatch<Triangular<T>>& a, const Events& after = {}) const {
    return this->enqueue(detail::BatchedTrsmProblem{this->on(alpha, b, a, b)}, after);
  }

  using Trsm::TrsmRoutine::scratch_bytes;
  std::size_t scratch_bytes(const detail::OneOrBatch<Triangular<T>>& a,
                            const Batch<Matrix<T>>& b) const {
    return this->scratch_bytes_for(detail::BatchedTrsmProblem{this->on(1, a, b, b)});
  }
  std::size_t scratch_bytes(const Batch<Matrix<T>>& b,
                            const detail::OneOrBatch<Triangular<T>>& a) const {
    return this->scratch_bytes_for(detail::BatchedTrsmProblem{this->on(1, b, a, b)});
  }
};

}  // namespace clgemm

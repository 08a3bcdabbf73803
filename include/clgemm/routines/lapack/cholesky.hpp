#pragma once

// Cholesky's factorisation of a positive definite matrix, and solves with it.

#include <cstdint>
#include <type_traits>

#include "lapack_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/lapack/cholesky.hpp"
#endif

namespace clgemm {

/// `Symmetric<T>` for a real T, and `Hermitian<T>` for a complex one.
template <class T>
using SelfAdjoint = std::conditional_t<detail::is_real<T>, Symmetric<T>, Hermitian<T>>;

/// Overwrites A's lower triangle with L, where A = L * adjoint(L), or its upper one with
/// adjoint(L). info is 0, or else the order of the first leading minor that is not positive
/// definite.
/// @throws ArgumentError unless A is square, and info has one element for each matrix.
template <class T, class Params = params::Auto>
class Potrf : public detail::LapackRoutine<Potrf<T, Params>, T, Params, detail::PotrfProblem,
                                           params::Potrf> {
 public:
  using Potrf::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "potrf";

  cl::Event operator()(const SelfAdjoint<T>& a, const Vector<std::int32_t>& info,
                       const Events& after = {}) const {
    return this->enqueue(on(a, info), after);
  }

  cl::Event operator()(const Batch<SelfAdjoint<T>>& a, const Vector<std::int32_t>& info,
                       const Events& after = {}) const {
    return this->enqueue(on(a, info), after);
  }

 private:
  friend typename Potrf::LapackRoutine;

  static detail::PotrfProblem on(const detail::OneOrBatch<SelfAdjoint<T>>& a,
                                 const Vector<std::int32_t>& info) {
    return {Potrf::families(), detail::operand_of(a), detail::operand_of(info)};
  }

  static detail::PotrfProblem large() {
    return {Potrf::families(), detail::large_operand<SelfAdjoint<T>>(), {}};
  }
};

/// Solves A * X = B with the factor that `Potrf` has left in A, and overwrites B with X.
/// @throws ArgumentError unless A is square, with the order of B's rows.
template <class T, class Params = params::Auto>
class Potrs : public detail::LapackRoutine<Potrs<T, Params>, T, Params, detail::PotrsProblem> {
 public:
  using Potrs::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "potrs";

  cl::Event operator()(const SelfAdjoint<T>& a, const Matrix<T>& b,
                       const Events& after = {}) const {
    return this->enqueue(on(a, b), after);
  }

  /// The same for each entry of B. A may be a batch too.
  cl::Event operator()(const detail::OneOrBatch<SelfAdjoint<T>>& a, const Batch<Matrix<T>>& b,
                       const Events& after = {}) const {
    return this->enqueue(on(a, b), after);
  }

 private:
  friend typename Potrs::LapackRoutine;

  static detail::PotrsProblem on(const detail::OneOrBatch<SelfAdjoint<T>>& a,
                                 const detail::OneOrBatch<Matrix<T>>& b) {
    return {Potrs::families(), detail::operand_of(a), detail::operand_of(b)};
  }

  static detail::PotrsProblem large() {
    return {Potrs::families(), detail::large_operand<SelfAdjoint<T>>(), Potrs::large_matrix()};
  }
};

}  // namespace clgemm

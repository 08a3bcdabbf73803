#pragma once

// The LU factorisation with partial pivoting, and solves with it. Pivots count from 0, and stand
// for the permutation P that exchanges row i with row pivots[i], for each i in turn.

#include <cstdint>

#include "lapack_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/lapack/lu.hpp"
#endif

namespace clgemm {
namespace detail {

using Pivots = OneOrBatch<Vector<std::int32_t>>;

inline PivotsOperand pivots_of(const Pivots& x) { return {operand_of(x.view), x.layout}; }

}  // namespace detail

/// Overwrites A with L and U, where P * A = L * U. L's diagonal of ones is not stored. info is 0,
/// or else the first column, counted from 1, in which U's diagonal is zero.
/// @throws ArgumentError unless pivots has min(m, n) elements for an A of m x n, and info has one
/// for each matrix.
template <class T, class Params = params::Auto>
class Getrf : public detail::LapackRoutine<Getrf<T, Params>, T, Params, detail::GetrfProblem,
                                           params::Factorization> {
 public:
  using Getrf::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "getrf";

  cl::Event operator()(const Matrix<T>& a, const Vector<std::int32_t>& pivots,
                       const Vector<std::int32_t>& info, const Events& after = {}) const {
    return this->enqueue(on(a, pivots, info), after);
  }

  cl::Event operator()(const Batch<Matrix<T>>& a, const Batch<Vector<std::int32_t>>& pivots,
                       const Vector<std::int32_t>& info, const Events& after = {}) const {
    return this->enqueue(on(a, pivots, info), after);
  }

 private:
  friend typename Getrf::LapackRoutine;

  static detail::GetrfProblem on(const detail::OneOrBatch<Matrix<T>>& a,
                                 const detail::Pivots& pivots, const Vector<std::int32_t>& info) {
    return {Getrf::families(), detail::operand_of(a), detail::pivots_of(pivots),
            detail::operand_of(info)};
  }

  static detail::GetrfProblem large() {
    return {Getrf::families(), Getrf::large_matrix(), {Getrf::large_vector()}, {}};
  }
};

/// Solves A * X = B, or X * A = B, with the factors that `Getrf` has left in A, and overwrites B
/// with X. For a system with A's transpose, pass `transposed(b)` first.
/// @throws ArgumentError unless A is square and has a pivot for each row, and its order is that of
/// B's rows if it comes first, or else of B's columns.
template <class T, class Params = params::Auto>
class Getrs : public detail::LapackRoutine<Getrs<T, Params>, T, Params, detail::GetrsProblem> {
  using Matrices = detail::OneOrBatch<Matrix<T>>;

 public:
  using Getrs::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "getrs";

  cl::Event operator()(const Matrix<T>& a, const Vector<std::int32_t>& pivots, const Matrix<T>& b,
                       const Events& after = {}) const {
    return this->enqueue(on(a, pivots, b), after);
  }

  cl::Event operator()(const Matrix<T>& b, const Matrix<T>& a, const Vector<std::int32_t>& pivots,
                       const Events& after = {}) const {
    return this->enqueue(on(b, a, pivots), after);
  }

  /// The same for each entry of B. A and the pivots may be batches too.
  cl::Event operator()(const detail::OneOrBatch<Matrix<T>>& a,
                       const detail::OneOrBatch<Vector<std::int32_t>>& pivots,
                       const Batch<Matrix<T>>& b, const Events& after = {}) const {
    return this->enqueue(on(a, pivots, b), after);
  }

  cl::Event operator()(const Batch<Matrix<T>>& b, const detail::OneOrBatch<Matrix<T>>& a,
                       const detail::OneOrBatch<Vector<std::int32_t>>& pivots,
                       const Events& after = {}) const {
    return this->enqueue(on(b, a, pivots), after);
  }

 private:
  friend typename Getrs::LapackRoutine;

  static detail::GetrsProblem on(const Matrices& a, const detail::Pivots& pivots, const Matrices& b,
                                 bool is_left = true) {
    return {{detail::pivots_of(pivots), detail::operand_of(b), is_left},
            Getrs::families(),
            detail::operand_of(a)};
  }

  static detail::GetrsProblem on(const Matrices& b, const Matrices& a,
                                 const detail::Pivots& pivots) {
    return on(a, pivots, b, false);
  }

  static detail::GetrsProblem large() {
    return {{{Getrs::large_vector()}, Getrs::large_matrix(), true},
            Getrs::families(),
            Getrs::large_matrix()};
  }
};

/// B = P * B, or B = B * P. So to undo the first, pass `transposed(b)` to the second. A pivot that
/// is out of range exchanges nothing.
/// @throws ArgumentError if there are more pivots than B has rows, or if B comes first, columns.
template <class T, class Params = params::Auto>
class Laswp : public detail::LapackRoutine<Laswp<T, Params>, T, Params, detail::LaswpProblem> {
  using Matrices = detail::OneOrBatch<Matrix<T>>;

 public:
  using Laswp::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "laswp";

  cl::Event operator()(const Vector<std::int32_t>& pivots, const Matrix<T>& b,
                       const Events& after = {}) const {
    return this->enqueue(on(pivots, b), after);
  }

  cl::Event operator()(const Matrix<T>& b, const Vector<std::int32_t>& pivots,
                       const Events& after = {}) const {
    return this->enqueue(on(b, pivots), after);
  }

  /// The same for each entry of B. The pivots may be a batch too.
  cl::Event operator()(const detail::OneOrBatch<Vector<std::int32_t>>& pivots,
                       const Batch<Matrix<T>>& b, const Events& after = {}) const {
    return this->enqueue(on(pivots, b), after);
  }

  cl::Event operator()(const Batch<Matrix<T>>& b,
                       const detail::OneOrBatch<Vector<std::int32_t>>& pivots,
                       const Events& after = {}) const {
    return this->enqueue(on(b, pivots), after);
  }

 private:
  friend typename Laswp::LapackRoutine;

  static detail::LaswpProblem on(const detail::Pivots& pivots, const Matrices& b) {
    return {detail::pivots_of(pivots), detail::operand_of(b), true};
  }

  static detail::LaswpProblem on(const Matrices& b, const detail::Pivots& pivots) {
    return {detail::pivots_of(pivots), detail::operand_of(b), false};
  }

  static detail::LaswpProblem large() {
    return {{Laswp::large_vector()}, Laswp::large_matrix(), true};
  }
};

}  // namespace clgemm

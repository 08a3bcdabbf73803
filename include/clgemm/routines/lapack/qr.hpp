#pragma once

// Householder's QR factorisation, products with Q, and least squares.

#include <cstdint>

#include "../../core/reflectors.hpp"
#include "lapack_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/lapack/qr.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, bool Forms>
class OrmqrRoutine : public LapackRoutine<Self, T, Params, OrmqrProblem, params::Factorization> {
 public:
  using OrmqrRoutine::LapackRoutine::LapackRoutine;

 protected:
  friend typename OrmqrRoutine::LapackRoutine;

  static OrmqrProblem on(const Reflectors<T>& q, const Matrix<T>& c, bool is_left = true) {
    return {{Self::families(), operand_of(q.vectors()), operand_of(q.tau())},
            q.is_adjoint(),
            operand_of(c),
            is_left,
            Forms};
  }

  static OrmqrProblem on(const Matrix<T>& c, const Reflectors<T>& q) { return on(q, c, false); }

  static OrmqrProblem large() {
    return {{Self::families(), Self::large_matrix(), Self::template large_vector<T>()},
            false,
            Self::large_matrix(),
            true};
  }
};

}  // namespace detail

/// Factorises A = Q * R. R overwrites A's upper triangle, and Q is `reflectors(a, tau)`.
/// @throws ArgumentError unless tau has min(m, n) elements for an A of m x n.
template <class T, class Params = params::Auto>
class Geqrf : public detail::LapackRoutine<Geqrf<T, Params>, T, Params, detail::GeqrfProblem,
                                           params::Factorization> {
 public:
  using Geqrf::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "geqrf";

  cl::Event operator()(const Matrix<T>& a, const Vector<T>& tau, const Events& after = {}) const {
    return this->enqueue(on(a, tau), after);
  }

 private:
  friend typename Geqrf::LapackRoutine;

  static detail::GeqrfProblem on(const Matrix<T>& a, const Vector<T>& tau) {
    return {Geqrf::families(), detail::operand_of(a), detail::operand_of(tau)};
  }

  static detail::GeqrfProblem large() {
    return {Geqrf::families(), Geqrf::large_matrix(), Geqrf::template large_vector<T>()};
  }
};

/// C = Q * C, or C = C * Q. For the inverse, pass `adjoint(q)`. `Unmqr` is the same class.
/// @throws ArgumentError unless Q has the order of C's rows if it comes first, or else of C's
/// columns.
template <class T, class Params = params::Auto>
class Ormqr : public detail::OrmqrRoutine<Ormqr<T, Params>, T, Params, false> {
 public:
  using Ormqr::OrmqrRoutine::OrmqrRoutine;
  static constexpr const char* name = "ormqr";

  cl::Event operator()(const Reflectors<T>& q, const Matrix<T>& c, const Events& after = {}) const {
    return this->enqueue(this->on(q, c), after);
  }

  cl::Event operator()(const Matrix<T>& c, const Reflectors<T>& q, const Events& after = {}) const {
    return this->enqueue(this->on(c, q), after);
  }
};

/// Writes Q's first columns to C, which lies apart from the reflectors. `Ungqr` is the same class.
/// @throws ArgumentError unless C has as many rows as Q, and at most as many columns.
template <class T, class Params = params::Auto>
class Orgqr : public detail::OrmqrRoutine<Orgqr<T, Params>, T, Params, true> {
 public:
  using Orgqr::OrmqrRoutine::OrmqrRoutine;
  static constexpr const char* name = "orgqr";

  cl::Event operator()(const Reflectors<T>& q, const Matrix<T>& c, const Events& after = {}) const {
    return this->enqueue(this->on(q, c), after);
  }
};

template <class T, class Params = params::Auto>
using Unmqr = Ormqr<T, Params>;
template <class T, class Params = params::Auto>
using Ungqr = Orgqr<T, Params>;

/// Solves A * X = B for an m x n A of full rank: by least squares if m >= n, and else with the
/// least norm. B is given in the first m rows of `b`, and X is left in the first n. A is
/// overwritten with its QR or LQ factors. info is 0, or else the first zero on the diagonal of the
/// triangular factor, counted from 1.
/// @throws ArgumentError unless `b` has max(m, n) rows, and info has one element.
template <class T, class Params = params::Auto>
class Gels : public detail::LapackRoutine<Gels<T, Params>, T, Params, detail::GelsProblem,
                                          params::Factorization> {
 public:
  using Gels::LapackRoutine::LapackRoutine;
  static constexpr const char* name = "gels";

  cl::Event operator()(const Matrix<T>& a, const Matrix<T>& b, const Vector<std::int32_t>& info,
                       const Events& after = {}) const {
    return this->enqueue(on(a, b, info), after);
  }

 private:
  friend typename Gels::LapackRoutine;

  static detail::GelsProblem on(const Matrix<T>& a, const Matrix<T>& b,
                                const Vector<std::int32_t>& info) {
    return {Gels::families(), detail::operand_of(a), detail::operand_of(b),
            detail::operand_of(info)};
  }

  static detail::GelsProblem large() {
    return {Gels::families(), Gels::large_matrix(), Gels::large_matrix(), {}};
  }
};

}  // namespace clgemm

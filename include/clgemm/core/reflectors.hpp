#pragma once

#include <utility>

#include "matrix.hpp"

namespace clgemm {

/// The square matrix Q of a QR factorisation, made by `reflectors`.
template <class T>
class Reflectors {
 public:
  Reflectors(Matrix<T> vectors, Vector<T> tau, bool is_adjoint = false)
      : vectors_(std::move(vectors)), tau_(std::move(tau)), is_adjoint_(is_adjoint) {}

  const Matrix<T>& vectors() const { return vectors_; }
  const Vector<T>& tau() const { return tau_; }
  bool is_adjoint() const { return is_adjoint_; }

 private:
  Matrix<T> vectors_;
  Vector<T> tau_;
  bool is_adjoint_;
};

/// Q as `Geqrf` leaves it: a reflector for each element of tau, with its vector below A's diagonal.
template <class T>
Reflectors<T> reflectors(Matrix<T> a, Vector<T> tau) {
  return {std::move(a), std::move(tau)};
}

/// The conjugate transpose, which is Q's inverse.
template <class T>
Reflectors<T> adjoint(const Reflectors<T>& q) {
  return {q.vectors(), q.tau(), !q.is_adjoint()};
}

template <class T>
Reflectors<T> transposed(const Reflectors<T>& q) {
  return {conjugated(q.vectors()), conjugated(q.tau()), !q.is_adjoint()};
}

}  // namespace clgemm

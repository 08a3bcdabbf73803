#pragma once

#include <array>
#include <complex>
#include <type_traits>

#include "operand.hpp"

namespace blas {

/// A scalar of any precision.
using Number = std::complex<double>;

struct Precision {
  bool is_double = false;
  bool is_complex = false;

  constexpr Index bytes() const { return Index{is_double ? 8 : 4} * (is_complex ? 2 : 1); }
  constexpr char letter() const { return (is_complex ? "cz" : "sd")[is_double ? 1 : 0]; }
};

template <class T>
using Real = decltype(std::abs(T{}));

template <class T>
inline constexpr Precision precision_of{std::is_same_v<Real<T>, double>,
                                        !std::is_floating_point_v<T>};

/// Calls `use` with a zero of the precision's type.
template <class Use>
auto with_type(Precision precision, Use use) {
  if (!precision.is_complex) return precision.is_double ? use(0.0) : use(0.0F);
  return precision.is_double ? use(std::complex<double>{}) : use(std::complex<float>{});
}

template <class T>
T narrowed(Number number) {
  if constexpr (precision_of<T>.is_complex) {
    return static_cast<T>(number);
  } else {
    return static_cast<T>(number.real());
  }
}

enum class Operation {
  nothing,
  // On the vectors a and c.
  copy,
  swap,
  scal,
  axpy,
  axpby,
  rot,
  rotm,
  // From the vectors a and b to a number.
  dot,
  dsdot,
  asum,
  nrm2,
  iamax,
  // c = alpha a b + beta c, where a or c may have a structure.
  matrix_vector,
  rank_update,
  matrix_matrix,
  // c = alpha a c, or alpha inverse(a) c, where a is triangular.
  trmv,
  trsv,
  trmm,
  trsm,
  // These overwrite a with its factors, and b with the pivots or tau. Pivots have 32 bits and count
  // from 0. If c is not empty, they go on to solve for it. Their answer is LAPACK's info.
  potrf,
  getrf,
  geqrf
};

/// Any call, or a part of one. Views have absorbed its layout, side and transpositions.
struct Call {
  Operation operation = Operation::nothing;
  Number alpha = 1;
  Operand a{};
  Operand b{};
  Number beta = 1;  // c is read unless this is zero
  Operand c{};
  bool adds_mirror_image = false;    // of the product, as syr2 and her2k do
  std::array<double, 5> rotation{};  // rot's c and s, or rotm's h

  std::array<Operand, 3> operands() const { return {a, b, c}; }
  bool is_level_1() const { return operation < Operation::matrix_vector; }
  bool is_level_3() const {
    return operation == Operation::matrix_matrix || operation == Operation::trmm ||
           operation == Operation::trsm;
  }
  bool is_triangular() const { return operation >= Operation::trmv && !is_factorisation(); }
  bool is_factorisation() const { return operation >= Operation::potrf; }
  bool writes_a() const {
    return operation == Operation::swap || operation == Operation::rot ||
           operation == Operation::rotm || is_factorisation();
  }
};

/// The m, n and k of a product, or of the one that a factorisation's factors would make.
inline std::array<double, 3> sides_of(const Call& call) {
  const Operand& whole = call.is_factorisation() ? call.a : call.c;
  const Index k = call.is_factorisation() ? std::min(whole.rows(), whole.cols()) : call.a.cols();
  return {static_cast<double>(whole.rows()), static_cast<double>(whole.cols()),
          static_cast<double>(k)};
}

/// The harmonic mean of those: the order of the square GEMM with as much arithmetic for each
/// element.
inline double size_of(const Call& call) {
  const auto [m, n, k] = sides_of(call);
  return m * n * k == 0 ? 0 : 3 * m * n * k / (m * n + n * k + k * m);
}

}  // namespace blas

// The routines on vectors. None of their arguments can be bad.

#include <algorithm>
#include <cstddef>

#include "exports.hpp"

namespace blas {
namespace {

constexpr int level = 1;

Call on_pair(Operation operation, const Reader& in, Index n, Input x, Index incx, Input y,
             Index incy) {
  if (n <= 0) return {};
  return {operation, 1, in.vector(x, n, incx), {}, 1, in.vector(y, n, incy)};
}

Call copy(const Reader& in, Index n, Input x, Index incx, Output y, Index incy) {
  Call call = on_pair(Operation::copy, in, n, x, incx, y, incy);
  call.beta = 0;
  return call;
}

Call swap(const Reader& in, Index n, Output x, Index incx, Output y, Index incy) {
  return on_pair(Operation::swap, in, n, x, incx, y, incy);
}

Call scal(const Reader& in, Index n, Number alpha, Output x, Index incx) {
  if (n <= 0 || incx <= 0 || alpha == 1.0) return {};
  return {Operation::scal, alpha, {}, {}, 1, in.vector(x, n, incx)};
}

Call axpy(const Reader& in, Index n, Number alpha, Input x, Index incx, Output y, Index incy) {
  if (alpha == 0.0) return {};
  Call call = on_pair(Operation::axpy, in, n, x, incx, y, incy);
  call.alpha = alpha;
  return call;
}

Call axpby(const Reader& in, Index n, Number alpha, Input x, Index incx, Number beta, Output y,
           Index incy) {
  if (n <= 0 || beta == 1.0) return axpy(in, n, alpha, x, incx, y, incy);
  const Operand source = alpha == 0.0 ? Operand{} : in.vector(x, n, incx);
  return {Operation::axpby, alpha, source, {}, beta, in.vector(y, n, incy)};
}

Call rot(const Reader& in, Index n, Output x, Index incx, Output y, Index incy, double c,
         double s) {
  Call call = on_pair(Operation::rot, in, n, x, incx, y, incy);
  call.rotation = {c, s};
  return call;
}

template <class T>
Call rotm(const Reader& in, Index n, Output x, Index incx, Output y, Index incy, Input param) {
  const T* h = static_cast<const T*>(param);
  if (n <= 0 || h[0] == -2) return {};
  Call call = on_pair(Operation::rotm, in, n, x, incx, y, incy);
  // The reference goes by the flag's sign alone.
  const double flag_unless_negative = h[0] == 0 ? 0 : 1;
  call.rotation = {h[0] < 0 ? -1 : flag_unless_negative, h[1], h[2], h[3], h[4]};
  return call;
}

template <Operation Product, bool Conjugates = false>
Call dot(const Reader& in, Index n, Input x, Index incx, Input y, Index incy) {
  if (n <= 0) return {};
  const Operand left = in.vector(x, n, incx);
  return {Product, 1, Conjugates ? left.conjugated() : left, in.vector(y, n, incy)};
}

constexpr auto dotu = dot<Operation::dot>;
constexpr auto dotc = dot<Operation::dot, true>;
constexpr auto dsdot = dot<Operation::dsdot>;

Call sdsdot(const Reader& in, Index n, float /*base*/, Input x, Index incx, Input y, Index incy) {
  return dsdot(in, n, x, incx, y, incy);
}

template <Operation Reduction>
Call reduce(const Reader& in, Index n, Input x, Index incx) {
  if (n <= 0 || (incx <= 0 && Reduction != Operation::nrm2)) return {};
  return {Reduction, 1, in.vector(x, n, incx)};
}

}  // namespace

/// Returned as C and Fortran return a complex number.
template <class T>
struct Parts {
  T real;
  T imag;
};
template struct Parts<float>;
template struct Parts<double>;

template <class T>
Parts<T> parts_of(Number number) {
  return {static_cast<T>(number.real()), static_cast<T>(number.imag())};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types

#define X_AND_Y(Array) Array x, Int incx, Array y, Int incy

#define MOVE(name, T, describe, Source)                                                   \
  BLAS_VECTOR_ROUTINE(name, T, describe, (Int n, Source x, Int incx, Output y, Int incy), \
                      (n, x, incx, y, incy))
BLAS_ALL(MOVE, copy, copy, Input)
BLAS_ALL(MOVE, swap, swap, Output)

#define SCAL(name, T, Factor)                                                           \
  BLAS_VECTOR_ROUTINE(name, T, scal, (Int n, Scalar<Factor> alpha, Output x, Int incx), \
                      (n, alpha, x, incx))
SCAL(sscal, float, float)
SCAL(dscal, double, double)
SCAL(cscal, ComplexFloat, ComplexFloat)
SCAL(zscal, ComplexDouble, ComplexDouble)
SCAL(csscal, ComplexFloat, float)
SCAL(zdscal, ComplexDouble, double)

#define AXPY(name, T, describe)                                                        \
  BLAS_VECTOR_ROUTINE(name, T, describe,                                               \
                      (Int n, Scalar<T> alpha, Input x, Int incx, Output y, Int incy), \
                      (n, alpha, x, incx, y, incy))
BLAS_ALL(AXPY, axpy, axpy)

#define AXPBY(name, T, describe)                                                       \
  BLAS_VECTOR_ROUTINE(                                                                 \
      name, T, describe,                                                               \
      (Int n, Scalar<T> alpha, Input x, Int incx, Scalar<T> beta, Output y, Int incy), \
      (n, alpha, x, incx, beta, y, incy))
BLAS_ALL(AXPBY, axpby, axpby)

#define ROT(name, T)                                                                  \
  BLAS_VECTOR_ROUTINE(name, T, rot,                                                   \
                      (Int n, X_AND_Y(Output), Scalar<Real<T>> c, Scalar<Real<T>> s), \
                      (n, x, incx, y, incy, c, s))
ROT(srot, float)
ROT(drot, double)
ROT(csrot, ComplexFloat)
ROT(zdrot, ComplexDouble)

#define ROTM(name, T) \
  BLAS_VECTOR_ROUTINE(name, T, rotm<T>, (Int n, X_AND_Y(Output), Input h), (n, x, incx, y, incy, h))
ROTM(srotm, float)
ROTM(drotm, double)

#define FORTRAN_FUNCTION(Result, name, T, describe, parameters, arguments, result)              \
  BLAS_FUNCTION(BLAS_FORTRAN_NAMINGS, Result, name, T, describe, parameters, arguments, result) \
  BLAS_AS_SUBROUTINE(Result, name, parameters, arguments)

#define REAL_FUNCTION(Result, name, T, describe, parameters, arguments, value)                   \
  FORTRAN_FUNCTION(Result, name, T, describe, parameters, arguments, static_cast<Result>(value)) \
  BLAS_FUNCTION(BLAS_CBLAS_NAMINGS, Result, name, T, describe, parameters, arguments,            \
                static_cast<Result>(value))

#define REAL_DOT(Result, name, T, describe)                                                \
  REAL_FUNCTION(Result, name, T, describe, (Int n, X_AND_Y(Input)), (n, x, incx, y, incy), \
                answer->real())
REAL_DOT(float, sdot, float, dotu)
REAL_DOT(double, ddot, double, dotu)
REAL_DOT(double, dsdot, float, dsdot)
REAL_FUNCTION(float, sdsdot, float, sdsdot, (Int n, Scalar<float> base, X_AND_Y(Input)),
              (n, base, x, incx, y, incy), value_of(base) + answer->real())

#define COMPLEX_DOT(name, T, describe)                                                           \
  FORTRAN_FUNCTION(Parts<Real<T>>, name, T, describe, (Int n, X_AND_Y(Input)),                   \
                   (n, x, incx, y, incy), parts_of<Real<T>>(*answer))                            \
  BLAS_CBLAS_NAMINGS(                                                                            \
      BLAS_SYMBOL, void, name##_sub, (Int n, X_AND_Y(Input), Parts<Real<T>> * result),           \
      BLAS_BODY(void, Reader(precision_of<T>), describe,                                         \
                (Int n, X_AND_Y(Input), Parts<Real<T>> * result), (n, x, incx, y, incy, result), \
                (n, x, incx, y, incy), void(*result = parts_of<Real<T>>(*answer))))
BLAS_COMPLEX(COMPLEX_DOT, dotu, dotu)
BLAS_COMPLEX(COMPLEX_DOT, dotc, dotc)

#define NORM(name, T, operation)                                                            \
  REAL_FUNCTION(Real<T>, name, T, reduce<Operation::operation>, (Int n, Input x, Int incx), \
                (n, x, incx), answer->real())
BLAS_REAL(NORM, asum, asum)
NORM(scasum, ComplexFloat, asum)
NORM(dzasum, ComplexDouble, asum)
BLAS_REAL(NORM, nrm2, nrm2)
NORM(scnrm2, ComplexFloat, nrm2)
NORM(dznrm2, ComplexDouble, nrm2)

// Fortran counts from 1 and CBLAS from 0. Both give 0 for an empty vector.
#define IAMAX(name, T)                                                                     \
  FORTRAN_FUNCTION(Integer, name, T, reduce<Operation::iamax>, (Int n, Input x, Int incx), \
                   (n, x, incx), static_cast<Integer>(answer->real()))                     \
  BLAS_FUNCTION(BLAS_CBLAS_NAMINGS, std::size_t, name, T, reduce<Operation::iamax>,        \
                (Int n, Input x, Int incx), (n, x, incx),                                  \
                static_cast<std::size_t>(std::max(answer->real() - 1, 0.0)))
IAMAX(isamax, float)
IAMAX(idamax, double)
IAMAX(icamax, ComplexFloat)
IAMAX(izamax, ComplexDouble)

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace blas

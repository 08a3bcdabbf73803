// The routines on a few numbers, which stay on the host.

#include <clgemm/routines/level1/rotg.hpp>

#include "exports.hpp"
#include "host_level1.hpp"

namespace blas {
namespace {

constexpr int level = 1;

template <class T>
void rotg(T* a, T* b, Real<T>* c, T* s) {
  const auto rotation = clgemm::Rotg<T>{}(*a, *b);
  *a = rotation.r;
  if constexpr (!precision_of<T>.is_complex) *b = rotation.z;
  *c = rotation.c;
  *s = rotation.s;
}

/// Leaves alone the entries of h that its flag implies.
template <class T>
void rotmg(T* d1, T* d2, T* x1, T y1, T* h) {
  const auto rotation = clgemm::Rotmg<T>{}(*d1, *d2, *x1, y1);
  *d1 = rotation.d1;
  *d2 = rotation.d2;
  *x1 = rotation.x1;
  const auto [flag, h11, h21, h12, h22] = rotation.h;
  h[0] = flag;
  if (flag == -1 || flag == 1) {
    h[1] = h11;
    h[4] = h22;
  }
  if (flag == -1 || flag == 0) {
    h[2] = h21;
    h[3] = h12;
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists

#define ON_HOST(namings, Result, name, parameters, arguments, work) \
  namings(BLAS_SYMBOL, Result, name, parameters,                    \
          return entry.passes_on(0) ? pass_on<Result>(entry, BLAS_LIST arguments) : work;)

#define SCALAR_ROUTINE(...) \
  ON_HOST(BLAS_FORTRAN_NAMINGS, __VA_ARGS__) ON_HOST(BLAS_CBLAS_NAMINGS, __VA_ARGS__)

#define ROTG(name, T, work) \
  SCALAR_ROUTINE(void, name, (T * a, T * b, Real<T> * c, T * s), (a, b, c, s), work(a, b, c, s))

#define ROTMG(name, T, work)                                                                     \
  SCALAR_ROUTINE(void, name, (T * d1, T * d2, T * x1, Scalar<T> y1, T * h), (d1, d2, x1, y1, h), \
                 work(d1, d2, x1, value_of(y1), h))

// NOLINTEND(bugprone-macro-parentheses)

BLAS_ALL(ROTG, rotg, rotg)
BLAS_REAL(ROTMG, rotmg, rotmg)
SCALAR_ROUTINE(float, scabs1, (const ComplexFloat* z), (z), host::abs1(*z))
SCALAR_ROUTINE(double, dcabs1, (const ComplexDouble* z), (z), host::abs1(*z))
BLAS_AS_SUBROUTINE(float, scabs1, (const ComplexFloat* z), (z))
BLAS_AS_SUBROUTINE(double, dcabs1, (const ComplexDouble* z), (z))

// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
BLAS_EXPORT int lsame_(const char* a, const char* b) { return capital(*a) == capital(*b) ? 1 : 0; }

}  // namespace blas

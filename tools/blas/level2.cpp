// The routines on a matrix and vectors. The numbers are the positions of arguments.

#include "exports.hpp"

namespace blas {
namespace {

constexpr int level = 2;

/// The five last arguments of every product; `position` is that of incx.
Call product(Reader& in, Number alpha, const Operand& a, Input x, Index incx, Number beta, Output y,
             Index incy, int position) {
  const bool is_empty = a.rows() == 0 || a.cols() == 0;  // then y is not even scaled
  return {is_empty ? Operation::nothing : Operation::matrix_vector,
          alpha,
          a,
          in.vector(x, a.cols(), incx, position),
          beta,
          in.vector(y, a.rows(), incy, position + 3)};
}

Call gemv(Reader& in, Flag trans, Index m, Index n, Number alpha, Input a, Index lda, Input x,
          Index incx, Number beta, Output y, Index incy) {
  in.require_sizes({m, n}, 2);
  const Operand matrix = Reader::viewed(in.dense(a, m, n, lda, 6), in.transposition(trans, 1));
  return product(in, alpha, matrix, x, incx, beta, y, incy, 8);
}

Call gbmv(Reader& in, Flag trans, Index m, Index n, Index kl, Index ku, Number alpha, Input a,
          Index lda, Input x, Index incx, Number beta, Output y, Index incy) {
  in.require_sizes({m, n, kl, ku}, 2);
  const Operand matrix =
      Reader::viewed(in.band(a, m, n, kl, ku, lda, 8), in.transposition(trans, 1));
  return product(in, alpha, matrix, x, incx, beta, y, incy, 10);
}

Call symv(Reader& in, Flag uplo, Index n, Number alpha, Input a, Index lda, Input x, Index incx,
          Number beta, Output y, Index incy) {
  in.require_sizes({n}, 2);
  const Operand triangle = in.dense_triangle(a, in.is_upper(uplo, 1), n, lda, 5);
  return product(in, alpha, in.self_adjoint(triangle), x, incx, beta, y, incy, 7);
}

Call sbmv(Reader& in, Flag uplo, Index n, Index k, Number alpha, Input a, Index lda, Input x,
          Index incx, Number beta, Output y, Index incy) {
  in.require_sizes({n, k}, 2);
  const Operand triangle = in.band_triangle(a, in.is_upper(uplo, 1), n, k, lda, 6);
  return product(in, alpha, in.self_adjoint(triangle), x, incx, beta, y, incy, 8);
}

Call spmv(Reader& in, Flag uplo, Index n, Number alpha, Input a, Input x, Index incx, Number beta,
          Output y, Index incy) {
  in.require_sizes({n}, 2);
  const Operand triangle = in.packed_triangle(a, in.is_upper(uplo, 1), n);
  return product(in, alpha, in.self_adjoint(triangle), x, incx, beta, y, incy, 6);
}

template <Operation InPlace>
Call trmv(Reader& in, Flag uplo, Flag trans, Flag diag, Index n, Input a, Index lda, Output x,
          Index incx) {
  in.require_sizes({n}, 4);
  const Operand triangle = in.dense_triangle(a, in.is_upper(uplo, 1), n, lda, 6);
  return {InPlace, 1, in.triangular(triangle, trans, diag, 2), {}, 1, in.vector(x, n, incx, 8)};
}

template <Operation InPlace>
Call tbmv(Reader& in, Flag uplo, Flag trans, Flag diag, Index n, Index k, Input a, Index lda,
          Output x, Index incx) {
  in.require_sizes({n, k}, 4);
  const Operand triangle = in.band_triangle(a, in.is_upper(uplo, 1), n, k, lda, 7);
  return {InPlace, 1, in.triangular(triangle, trans, diag, 2), {}, 1, in.vector(x, n, incx, 9)};
}

template <Operation InPlace>
Call tpmv(Reader& in, Flag uplo, Flag trans, Flag diag, Index n, Input a, Output x, Index incx) {
  in.require_sizes({n}, 4);
  const Operand triangle = in.packed_triangle(a, in.is_upper(uplo, 1), n);
  return {InPlace, 1, in.triangular(triangle, trans, diag, 2), {}, 1, in.vector(x, n, incx, 7)};
}

template <bool Conjugates>
Call ger(Reader& in, Index m, Index n, Number alpha, Input x, Index incx, Input y, Index incy,
         Output a, Index lda) {
  in.require_sizes({m, n}, 1);
  const Operand row = in.vector(y, n, incy, 7).transposed();
  return {Operation::rank_update,
          alpha,
          in.vector(x, m, incx, 5),
          Conjugates ? row.conjugated() : row,
          1,
          in.dense(a, m, n, lda, 9)};
}

Call update(Reader& in, Number alpha, const Operand& x, const Operand& y, const Operand& triangle,
            bool adds_mirror_image) {
  in.require_sizes({x.rows()}, 2);
  const Operand a = in.self_adjoint(triangle);
  return {Operation::rank_update, alpha, x, y.mirrored(a.structure), 1, a, adds_mirror_image};
}

Call syr(Reader& in, Flag uplo, Index n, Number alpha, Input x, Index incx, Output a, Index lda) {
  const Operand column = in.vector(x, n, incx, 5);
  return update(in, alpha, column, column, in.dense_triangle(a, in.is_upper(uplo, 1), n, lda, 7),
                false);
}

Call spr(Reader& in, Flag uplo, Index n, Number alpha, Input x, Index incx, Output a) {
  const Operand column = in.vector(x, n, incx, 5);
  return update(in, alpha, column, column, in.packed_triangle(a, in.is_upper(uplo, 1), n), false);
}

Call syr2(Reader& in, Flag uplo, Index n, Number alpha, Input x, Index incx, Input y, Index incy,
          Output a, Index lda) {
  return update(in, alpha, in.vector(x, n, incx, 5), in.vector(y, n, incy, 7),
                in.dense_triangle(a, in.is_upper(uplo, 1), n, lda, 9), true);
}

Call spr2(Reader& in, Flag uplo, Index n, Number alpha, Input x, Index incx, Input y, Index incy,
          Output a) {
  return update(in, alpha, in.vector(x, n, incx, 5), in.vector(y, n, incy, 7),
                in.packed_triangle(a, in.is_upper(uplo, 1), n), true);
}

}  // namespace

#define PRODUCT(name, T, describe, parameters, arguments)                            \
  BLAS_MATRIX_ROUTINE(                                                               \
      name, T, describe,                                                             \
      (BLAS_LIST parameters, Input x, Int incx, Scalar<T> beta, Output y, Int incy), \
      (BLAS_LIST arguments, x, incx, beta, y, incy))

#define GEMV(name, T, describe)                                                               \
  PRODUCT(name, T, describe, (Option trans, Int m, Int n, Scalar<T> alpha, Input a, Int lda), \
          (trans, m, n, alpha, a, lda))
BLAS_ALL(GEMV, gemv, gemv)

#define GBMV(name, T, describe)                                                            \
  PRODUCT(name, T, describe,                                                               \
          (Option trans, Int m, Int n, Int kl, Int ku, Scalar<T> alpha, Input a, Int lda), \
          (trans, m, n, kl, ku, alpha, a, lda))
BLAS_ALL(GBMV, gbmv, gbmv)

#define SYMV(name, T, describe)                                                       \
  PRODUCT(name, T, describe, (Option uplo, Int n, Scalar<T> alpha, Input a, Int lda), \
          (uplo, n, alpha, a, lda))
BLAS_REAL(SYMV, symv, symv)
BLAS_COMPLEX(SYMV, hemv, symv)

#define SBMV(name, T, describe)                                                              \
  PRODUCT(name, T, describe, (Option uplo, Int n, Int k, Scalar<T> alpha, Input a, Int lda), \
          (uplo, n, k, alpha, a, lda))
BLAS_REAL(SBMV, sbmv, sbmv)
BLAS_COMPLEX(SBMV, hbmv, sbmv)

#define SPMV(name, T, describe) \
  PRODUCT(name, T, describe, (Option uplo, Int n, Scalar<T> alpha, Input a), (uplo, n, alpha, a))
BLAS_REAL(SPMV, spmv, spmv)
BLAS_COMPLEX(SPMV, hpmv, spmv)

#define IN_PLACE(name, T, describe, parameters, arguments)                                       \
  BLAS_MATRIX_ROUTINE(                                                                           \
      name, T, describe,                                                                         \
      (Option uplo, Option trans, Option diag, Int n, BLAS_LIST parameters, Output x, Int incx), \
      (uplo, trans, diag, n, BLAS_LIST arguments, x, incx))
BLAS_ALL(IN_PLACE, trmv, trmv<Operation::trmv>, (Input a, Int lda), (a, lda))
BLAS_ALL(IN_PLACE, trsv, trmv<Operation::trsv>, (Input a, Int lda), (a, lda))
BLAS_ALL(IN_PLACE, tbmv, tbmv<Operation::trmv>, (Int k, Input a, Int lda), (k, a, lda))
BLAS_ALL(IN_PLACE, tbsv, tbmv<Operation::trsv>, (Int k, Input a, Int lda), (k, a, lda))
BLAS_ALL(IN_PLACE, tpmv, tpmv<Operation::trmv>, (Input a), (a))
BLAS_ALL(IN_PLACE, tpsv, tpmv<Operation::trsv>, (Input a), (a))

#define GER(name, T, describe)                                                                  \
  BLAS_MATRIX_ROUTINE(                                                                          \
      name, T, describe,                                                                        \
      (Int m, Int n, Scalar<T> alpha, Input x, Int incx, Input y, Int incy, Output a, Int lda), \
      (m, n, alpha, x, incx, y, incy, a, lda))
BLAS_REAL(GER, ger, ger<false>)
BLAS_COMPLEX(GER, geru, ger<false>)
BLAS_COMPLEX(GER, gerc, ger<true>)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define RANK_1(name, T, describe, parameters, arguments)                                    \
  BLAS_MATRIX_ROUTINE(                                                                      \
      name, T, describe,                                                                    \
      (Option uplo, Int n, Scalar<Real<T>> alpha, Input x, Int incx, BLAS_LIST parameters), \
      (uplo, n, alpha, x, incx, BLAS_LIST arguments))
// NOLINTEND(bugprone-macro-parentheses)
BLAS_REAL(RANK_1, syr, syr, (Output a, Int lda), (a, lda))
BLAS_COMPLEX(RANK_1, her, syr, (Output a, Int lda), (a, lda))
BLAS_REAL(RANK_1, spr, spr, (Output a), (a))
BLAS_COMPLEX(RANK_1, hpr, spr, (Output a), (a))

#define RANK_2(name, T, describe, parameters, arguments)                                          \
  BLAS_MATRIX_ROUTINE(name, T, describe,                                                          \
                      (Option uplo, Int n, Scalar<T> alpha, Input x, Int incx, Input y, Int incy, \
                       BLAS_LIST parameters),                                                     \
                      (uplo, n, alpha, x, incx, y, incy, BLAS_LIST arguments))
BLAS_REAL(RANK_2, syr2, syr2, (Output a, Int lda), (a, lda))
BLAS_COMPLEX(RANK_2, her2, syr2, (Output a, Int lda), (a, lda))
BLAS_REAL(RANK_2, spr2, spr2, (Output a), (a))
BLAS_COMPLEX(RANK_2, hpr2, spr2, (Output a), (a))

}  // namespace blas

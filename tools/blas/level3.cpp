// The routines on matrices. The numbers are the positions of arguments.

#include "exports.hpp"

namespace blas {
namespace {

constexpr int level = 3;

Call gemm(Reader& in, Flag transa, Flag transb, Index m, Index n, Index k, Number alpha, Input a,
          Index lda, Input b, Index ldb, Number beta, Output c, Index ldc) {
  in.require_sizes({m, n, k}, 3);
  return {Operation::matrix_matrix,
          alpha,
          in.dense(a, in.transposition(transa, 1), m, k, lda, 8),
          in.dense(b, in.transposition(transb, 2), k, n, ldb, 10),
          beta,
          in.dense(c, m, n, ldc, 13)};
}

Call gemmt(Reader& in, Flag uplo, Flag transa, Flag transb, Index n, Index k, Number alpha, Input a,
           Index lda, Input b, Index ldb, Number beta, Output c, Index ldc) {
  in.require_sizes({n, k}, 4);
  const Operand triangle = in.dense_triangle(c, in.is_upper(uplo, 1), n, ldc, 13);
  return {Operation::matrix_matrix,
          alpha,
          in.dense(a, in.transposition(transa, 2), n, k, lda, 8),
          in.dense(b, in.transposition(transb, 3), k, n, ldb, 10),
          beta,
          Reader::shaped(triangle, Structure::triangular)};
}

/// Transposing every operand moves A from the right of a product to its left.
Operand from_side(bool is_right, Operand operand) {
  operand.is_transposed = operand.is_transposed != is_right;
  return operand;
}

template <Structure Shaped>
Call symm(Reader& in, Flag side, Flag uplo, Index m, Index n, Number alpha, Input a, Index lda,
          Input b, Index ldb, Number beta, Output c, Index ldc) {
  in.require_sizes({m, n}, 3);
  const bool is_right = in.is_right(side, 1);
  const Operand triangle = in.dense_triangle(a, in.is_upper(uplo, 2), is_right ? n : m, lda, 7);
  return {Operation::matrix_matrix,
          alpha,
          from_side(is_right, Reader::shaped(triangle, Shaped)),
          from_side(is_right, in.dense(b, m, n, ldb, 9)),
          beta,
          from_side(is_right, in.dense(c, m, n, ldc, 12))};
}

/// A factor of a rank update, which complex routines can transpose in one way only.
Operand factor(Reader& in, Structure structure, Flag trans, Input data, Index n, Index k, Index ld,
               int position) {
  const Transposition how = in.transposition(trans, 2);
  const Transposition wrong =
      structure == Structure::hermitian ? Transposition::plain : Transposition::conjugate;
  in.require(!in.precision().is_complex || how != wrong, 2);
  in.require_sizes({n, k}, 3);
  return in.dense(data, how, n, k, ld, position);
}

template <Structure Shaped>
Call syrk(Reader& in, Flag uplo, Flag trans, Index n, Index k, Number alpha, Input a, Index lda,
          Number beta, Output c, Index ldc) {
  const Operand left = factor(in, Shaped, trans, a, n, k, lda, 7);
  const Operand triangle = in.dense_triangle(c, in.is_upper(uplo, 1), n, ldc, 10);
  return {Operation::matrix_matrix, alpha, left,
          left.mirrored(Shaped),    beta,  Reader::shaped(triangle, Shaped)};
}

template <Structure Shaped>
Call syr2k(Reader& in, Flag uplo, Flag trans, Index n, Index k, Number alpha, Input a, Index lda,
           Input b, Index ldb, Number beta, Output c, Index ldc) {
  const Operand triangle = in.dense_triangle(c, in.is_upper(uplo, 1), n, ldc, 12);
  return {Operation::matrix_matrix,
          alpha,
          factor(in, Shaped, trans, a, n, k, lda, 7),
          factor(in, Shaped, trans, b, n, k, ldb, 9).mirrored(Shaped),
          beta,
          Reader::shaped(triangle, Shaped),
          true};
}

template <Operation InPlace>
Call trmm(Reader& in, Flag side, Flag uplo, Flag trans, Flag diag, Index m, Index n, Number alpha,
          Input a, Index lda, Output b, Index ldb) {
  in.require_sizes({m, n}, 5);
  const bool is_right = in.is_right(side, 1);
  const Operand triangle = in.dense_triangle(a, in.is_upper(uplo, 2), is_right ? n : m, lda, 9);
  return {InPlace, alpha, from_side(is_right, in.triangular(triangle, trans, diag, 3)),
          {},      1,     from_side(is_right, in.dense(b, m, n, ldb, 11))};
}

}  // namespace

#define PRODUCT(name, T, describe, Beta, parameters, arguments)                                   \
  BLAS_MATRIX_ROUTINE(name, T, describe,                                                          \
                      (BLAS_LIST parameters, Scalar<T> alpha, Input a, Int lda, Input b, Int ldb, \
                       Scalar<Beta> beta, Output c, Int ldc),                                     \
                      (BLAS_LIST arguments, alpha, a, lda, b, ldb, beta, c, ldc))

#define GEMM(name, T, describe)                                                      \
  PRODUCT(name, T, describe, T, (Option transa, Option transb, Int m, Int n, Int k), \
          (transa, transb, m, n, k))
BLAS_ALL(GEMM, gemm, gemm)

#define GEMMT(name, T, describe)                                                           \
  PRODUCT(name, T, describe, T, (Option uplo, Option transa, Option transb, Int n, Int k), \
          (uplo, transa, transb, n, k))
BLAS_ALL(GEMMT, gemmt, gemmt)
BLAS_ALL(GEMMT, gemmtr, gemmt)

#define SYMM(name, T, describe) \
  PRODUCT(name, T, describe, T, (Option side, Option uplo, Int m, Int n), (side, uplo, m, n))
BLAS_ALL(SYMM, symm, symm<Structure::symmetric>)
BLAS_COMPLEX(SYMM, hemm, symm<Structure::hermitian>)

template <class T>
using Same = T;

// NOLINTBEGIN(bugprone-macro-parentheses): `Kind` is a template, `Same` or `Real`
#define SYR2K(name, T, describe, Kind)                                           \
  PRODUCT(name, T, describe, Kind<T>, (Option uplo, Option trans, Int n, Int k), \
          (uplo, trans, n, k))

#define SYRK(name, T, describe, Kind)                                                           \
  BLAS_MATRIX_ROUTINE(name, T, describe,                                                        \
                      (Option uplo, Option trans, Int n, Int k, Scalar<Kind<T>> alpha, Input a, \
                       Int lda, Scalar<Kind<T>> beta, Output c, Int ldc),                       \
                      (uplo, trans, n, k, alpha, a, lda, beta, c, ldc))
// NOLINTEND(bugprone-macro-parentheses)
BLAS_ALL(SYR2K, syr2k, syr2k<Structure::symmetric>, Same)
BLAS_COMPLEX(SYR2K, her2k, syr2k<Structure::hermitian>, Real)
BLAS_ALL(SYRK, syrk, syrk<Structure::symmetric>, Same)
BLAS_COMPLEX(SYRK, herk, syrk<Structure::hermitian>, Real)

#define TRMM(name, T, describe)                                                           \
  BLAS_MATRIX_ROUTINE(name, T, describe,                                                  \
                      (Option side, Option uplo, Option trans, Option diag, Int m, Int n, \
                       Scalar<T> alpha, Input a, Int lda, Output b, Int ldb),             \
                      (side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb))
BLAS_ALL(TRMM, trmm, trmm<Operation::trmm>)
BLAS_ALL(TRMM, trsm, trmm<Operation::trsm>)

}  // namespace blas

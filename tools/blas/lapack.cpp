// LAPACK's factorisations, and the solves that begin with them. The numbers are the positions of
// arguments.

#include <cstring>

#include "exports.hpp"

namespace blas {
namespace {

constexpr int level = lapack_level;

Operand pivots_at(Output data, Index count) {
  static_assert(sizeof(float) == sizeof(std::int32_t));
  return Reader(precision_of<float>).vector(data, count, 1);
}

Operand positive_definite(Reader& in, Flag uplo, Index n, Output a, Index lda, int position) {
  return in.self_adjoint(in.dense_triangle(a, in.is_upper(uplo, 1), n, lda, position));
}

Call potrf(Reader& in, Flag uplo, Index n, Output a, Index lda) {
  in.require_sizes({n}, 2);
  return {Operation::potrf, 1, positive_definite(in, uplo, n, a, lda, 4)};
}

Call posv(Reader& in, Flag uplo, Index n, Index nrhs, Output a, Index lda, Output b, Index ldb) {
  in.require_sizes({n, nrhs}, 2);
  return {Operation::potrf,
          1,
          positive_definite(in, uplo, n, a, lda, 5),
          {},
          1,
          in.dense(b, n, nrhs, ldb, 7)};
}

Call getrf(Reader& in, Index m, Index n, Output a, Index lda, Output ipiv) {
  in.require_sizes({m, n}, 1);
  return {Operation::getrf, 1, in.dense(a, m, n, lda, 4), pivots_at(ipiv, std::min(m, n))};
}

Call gesv(Reader& in, Index n, Index nrhs, Output a, Index lda, Output ipiv, Output b, Index ldb) {
  in.require_sizes({n, nrhs}, 1);
  return {Operation::getrf,   1, in.dense(a, n, n, lda, 4),
          pivots_at(ipiv, n), 1, in.dense(b, n, nrhs, ldb, 7)};
}

constexpr Index workspace_query = -1;

/// It uses no workspace, but asks for LAPACK's least.
template <class T>
Call geqrf(Reader& in, Index m, Index n, Output a, Index lda, Output tau, Output work,
           Index lwork) {
  in.require_sizes({m, n}, 1);
  const Index least = m > 0 ? std::max<Index>(n, 1) : 1;
  in.require(lwork >= least || lwork == workspace_query, 7);
  const Operand matrix = in.dense(a, m, n, lda, 4);
  if (in.has_failed()) return {};
  // A float may round the number down.
  const auto size = static_cast<Real<T>>(least);
  *static_cast<T*>(work) = static_cast<Index>(size) < least ? std::nextafter(size, 2 * size) : size;
  if (lwork == workspace_query) return {};
  return {Operation::geqrf, 1, matrix, in.vector(tau, std::min(m, n), 1)};
}

/// Gives pivots the caller's width and counts them from 1, in place, from the last.
template <class Integer>
void finish_pivots(const Storage& pivots) {
  for (Index i = pivots.cols - 1; i >= 0; --i) {
    std::int32_t pivot = 0;
    std::memcpy(&pivot, pivots.address(0, i), sizeof pivot);
    const Integer row = pivot + 1;
    std::memcpy(pivots.data + i * Index{sizeof row}, &row, sizeof row);
  }
}

/// `side` is the shorter side of A.
template <class T, class Integer, class Describe, class... Arguments>
void serve(Entry& entry, Index side, Describe describe, Integer* info, Arguments... arguments) {
  if (entry.passes_on(side)) return pass_on<void>(entry, arguments..., info);
  Reader reader(precision_of<T>);
  Call call = describe(reader, value_of(arguments)...);
  if (call.a.stored.is_empty()) call = {};
  if (reader.has_failed()) *info = -reader.bad_position();  // before a handler jumps out
  const auto [answer, choice] = entry.take(reader, call);
  if (!answer) return pass_on_timed<void>(entry, choice, arguments..., info);
  if (reader.has_failed()) return;
  *info = static_cast<Integer>(answer->real());
  if (call.operation == Operation::getrf) finish_pivots<Integer>(call.b.stored);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists

#define ROUTINE(name, T, describe, side, parameters, arguments)                         \
  BLAS_FORTRAN_NAMINGS(BLAS_SYMBOL, void, name, (BLAS_LIST parameters, Integer * info), \
                       serve<T>(entry, side, describe, info, BLAS_LIST arguments);)

BLAS_ALL(ROUTINE, potrf, potrf, *n, (Option uplo, Int n, Output a, Int lda), (uplo, n, a, lda))

BLAS_ALL(ROUTINE, posv, posv, *n,
         (Option uplo, Int n, Int nrhs, Output a, Int lda, Output b, Int ldb),
         (uplo, n, nrhs, a, lda, b, ldb))

BLAS_ALL(ROUTINE, getrf, getrf, std::min(*m, *n), (Int m, Int n, Output a, Int lda, Output ipiv),
         (m, n, a, lda, ipiv))

BLAS_ALL(ROUTINE, gesv, gesv, *n,
         (Int n, Int nrhs, Output a, Int lda, Output ipiv, Output b, Int ldb),
         (n, nrhs, a, lda, ipiv, b, ldb))

// The LAPACK behind answers a query, since the call itself may go there.
#define GEQRF(name, T, describe)                                                             \
  BLAS_FORTRAN_NAMINGS(                                                                      \
      BLAS_SYMBOL, void, name,                                                               \
      (Int m, Int n, Output a, Int lda, Output tau, Output work, Int lwork, Integer * info), \
      if (*lwork == workspace_query && entry.behind() != nullptr) {                          \
        return pass_on<void>(entry, m, n, a, lda, tau, work, lwork, info);                   \
      } serve<T>(entry, std::min(*m, *n), describe<T>, info, m, n, a, lda, tau, work, lwork);)
BLAS_ALL(GEQRF, geqrf, geqrf)

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace blas

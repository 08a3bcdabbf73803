#pragma once

#include "problem.hpp"

namespace cli {

/// A library's values for BLAS's enumerations.
struct BlasCodes {
  int not_transposed;
  int transposed;
  int lower;
  int upper;
  int non_unit;

  constexpr int trans(bool is_transposed) const {
    return is_transposed ? transposed : not_transposed;
  }
};

/// CBLAS's, which CLBlast shares.
inline constexpr BlasCodes cblas_codes = {111, 112, 122, 121, 131};
inline constexpr int cblas_col_major = 102;

/// Lists a routine's arguments in BLAS's order, which every peer keeps. `peer` gives each its type,
/// and adds what its interface wants around them, such as a handle, a layout or a result.
template <class Peer>
void call_blas(const Problem& p, const Peer& peer) {
  const auto size = [](Index value) { return static_cast<typename Peer::Size>(value); };
  const StoredMatrix stored = p.matrix();
  const auto rows = size(stored.rows);
  const auto cols = size(stored.cols);
  const auto ld = size(stored.ld());
  const auto n = size(p.n);
  const auto inc = size(1);
  const int trans = Peer::codes.trans(p.trans_a);
  const int uplo = p.upper ? Peer::codes.upper : Peer::codes.lower;
  const auto alpha = peer.alpha();
  const auto beta = peer.beta();
  const auto [a, b, c] = peer.operands;
  switch (p.routine) {
    case Routine::gemm:
      return peer.on_matrix(trans, Peer::codes.trans(p.trans_b), size(p.m), n, size(p.k), alpha, a,
                            size(p.lda()), b, size(p.ldb()), beta, c, size(p.m));
    case Routine::gemv:
      return peer.on_matrix(trans, rows, cols, alpha, a, ld, b, inc, beta, c, inc);
    case Routine::gbmv:
      return peer.on_matrix(trans, rows, cols, size(stored.below), size(stored.above), alpha, a, ld,
                            b, inc, beta, c, inc);
    case Routine::symv:
      return peer.on_matrix(uplo, n, alpha, a, ld, b, inc, beta, c, inc);
    case Routine::spmv:
      return peer.on_matrix(uplo, n, alpha, a, b, inc, beta, c, inc);
    case Routine::trmv:
    case Routine::trsv:
      return peer.on_matrix(uplo, trans, Peer::codes.non_unit, n, a, ld, c, inc);
    case Routine::ger:  // a row-major matrix is its own transpose, with x and y exchanged
      return peer.on_matrix(rows, cols, alpha, p.trans_a ? b : a, inc, p.trans_a ? a : b, inc, c,
                            ld);
    case Routine::syr:
      return peer.on_matrix(uplo, n, peer.real_alpha(), a, inc, c, ld);
    case Routine::copy:
      return peer.on_vectors(n, a, inc, c, inc);
    case Routine::axpy:
      return peer.on_vectors(n, alpha, a, inc, c, inc);
    case Routine::scal:
      return peer.on_vectors(n, alpha, c, inc);
    case Routine::dot:
      return peer.reduce(n, a, inc, b, inc);
    case Routine::nrm2:
    case Routine::asum:
    case Routine::iamax:
      return peer.reduce(n, a, inc);
  }
}

}  // namespace cli

#pragma once

#include <stdexcept>

#include "problem.hpp"

namespace cli {

/// A library's values for BLAS's enumerations.
struct BlasCodes {
  int not_transposed;
  int transposed;
  int adjoint;
  int left;
  int right;
  int lower;
  int upper;
  int non_unit;

  constexpr int trans(bool is_transposed) const {
    return is_transposed ? transposed : not_transposed;
  }
  constexpr int side(const Problem& p) const { return p.on_right ? right : left; }
  constexpr int uplo(const Problem& p) const { return p.upper ? upper : lower; }
};

/// CBLAS's, which CLBlast shares.
inline constexpr BlasCodes cblas_codes = {111, 112, 113, 141, 142, 122, 121, 131};
inline constexpr int cblas_col_major = 102;

/// Lists a routine's arguments in BLAS's order, which the peers keep. `peer` gives each its type,
/// and adds what its interface wants around them, such as a handle, a layout or a result.
template <class Peer>
void call_blas(const Problem& p, const Peer& peer) {
  const auto size = [](Index value) { return static_cast<typename Peer::Size>(value); };
  const StoredMatrix stored = p.matrix();
  const auto rows = size(stored.rows);
  const auto cols = size(stored.cols);
  const auto ld = size(stored.ld());
  const auto m = size(p.m);
  const auto n = size(p.n);
  const auto k = size(p.k);
  const auto lda = size(p.lda());
  const auto ldb = size(p.ldb());
  const auto inc = size(1);
  const int trans = Peer::codes.trans(p.trans_a);
  const int uplo = Peer::codes.uplo(p);
  const int side = Peer::codes.side(p);
  const int adjoint = p.trans_a ? Peer::codes.adjoint : Peer::codes.not_transposed;
  const int trans_b = Peer::codes.trans(p.trans_b);
  const auto alpha = peer.alpha();
  const auto beta = peer.beta();
  const auto [a, b, c] = peer.operands;
  switch (p.routine) {
    case Routine::gemm_relu:
    case Routine::convolution:
      throw std::logic_error(p.name() + " is not in BLAS");
    case Routine::gemm:
    case Routine::gemm_packed:
      return peer.on_matrix(trans, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, m);
    case Routine::symm:
    case Routine::hemm:
      return peer.on_matrix(side, uplo, m, n, alpha, a, k, b, m, beta, c, m);
    case Routine::trmm:
    case Routine::trsm:
      return peer.on_matrix(side, uplo, trans, Peer::codes.non_unit, m, n, alpha, a, k, c, m);
    case Routine::gemmt:
      return peer.on_matrix(uplo, trans, trans_b, n, k, alpha, a, lda, b, ldb, beta, c, n);
    case Routine::syrk:
      return peer.on_matrix(uplo, trans, n, k, alpha, a, lda, beta, c, n);
    case Routine::herk:
      return peer.on_matrix(uplo, adjoint, n, k, peer.real_alpha(), a, lda, peer.real_beta(), c, n);
    case Routine::syr2k:
      return peer.on_matrix(uplo, trans, n, k, alpha, a, lda, b, lda, beta, c, n);
    case Routine::her2k:
      return peer.on_matrix(uplo, adjoint, n, k, alpha, a, lda, b, lda, peer.real_beta(), c, n);
    case Routine::omatcopy:
      return peer.on_matrix(trans, rows, cols, alpha, a, ld, c, m);
    case Routine::dgmm:
      return peer.on_matrix(side, m, n, a, m, b, inc, c, m);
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

/// Likewise for gemmStridedBatched, whose arguments CLBlast and cuBLAS order alike.
template <class Peer>
void call_strided_batch(const Problem& p, const Peer& peer) {
  const auto size = [](Index value) { return static_cast<typename Peer::Size>(value); };
  const auto stride = [](Index value) { return static_cast<typename Peer::Stride>(value); };
  const auto [a, b, c] = peer.operands;
  peer.on_matrix(Peer::codes.trans(p.trans_a), Peer::codes.trans(p.trans_b), size(p.m), size(p.n),
                 size(p.k), peer.alpha(), a, size(p.lda()), stride(p.m * p.k), b, size(p.ldb()),
                 stride(p.k * p.n), peer.beta(), c, size(p.m), stride(p.m * p.n), size(p.batch));
}

}  // namespace cli

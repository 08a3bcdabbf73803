#pragma once

// Everything that the model asks of clgemm. Activations have a row for each token. Several tokens
// take Gemm, and one takes Gemv.

#include "kv_cache.hpp"
#include "llama.hpp"
#include "token.hpp"
#include "weights.hpp"

class Products {
 public:
  /// Whether the members run their calls, or only build those calls' programs.
  enum class Mode { run, warm_up, warm_up_to };

  Products(const cl::CommandQueue& queue, const Hyperparameters& sizes)
      : gemm_(queue), gemv_(queue), omatcopy_(queue), sizes_(sizes) {}

  void set_mode(Mode mode) { mode_ = mode; }

  /// Copies the token's row of the table into x, as floats.
  void embed(const Linear& table, Token token, const Matrix& x) const;

  /// y = x W' + bias + beta y, so a beta of 1 adds to the residual stream.
  void linear(const Matrix& x, const Linear& map, float beta, const Matrix& y) const;

  /// scores = Q K' / sqrt(head size) for each head, masked so that no token sees a later one.
  /// `scores` is the first head's, with a column for each position. The other heads' rows follow.
  void score(const Matrix& queries, const KvCache& cache, const Matrix& scores) const;

  /// mixed = scores V for each head, side by side.
  void mix(const Matrix& scores, const KvCache& cache, const Matrix& mixed) const;

 private:
  using Heads = clgemm::Batch<Matrix>;

  template <class Routine, class... Arguments>
  void call(const Routine& routine, const Arguments&... arguments) const;
  template <class W>
  void multiply(const Matrix& x, const W& w, const std::optional<Vector>& bias, float beta,
                const Matrix& y) const;
  Heads cached_heads(const Matrix& stored, Index context, Index positions) const;

  clgemm::Gemm<float> gemm_;
  clgemm::Gemv<float> gemv_;
  clgemm::Omatcopy<float> omatcopy_;
  Hyperparameters sizes_;
  Mode mode_ = Mode::run;
};

#include "products.hpp"

#include <cmath>
#include <variant>

using Epilogue = clgemm::Epilogue<float>;

template <class Routine, class... Arguments>
void Products::call(const Routine& routine, const Arguments&... arguments) const {
  if (mode_ == Mode::run) routine(arguments...);
  if (mode_ == Mode::warm_up) routine.warm_up(arguments...);
  if (mode_ == Mode::warm_up_to) routine.warm_up_to(arguments...);
}

void Products::embed(const Linear& table, Token token, const Matrix& x) const {
  for (const Slice& slice : table) {
    const Index row = token - slice.first_row;
    if (row < 0 || row >= slice.rows) continue;
    std::visit([&](const auto& w) { call(omatcopy_, 1.F, w.block(row, 0, 1, x.cols()), x); },
               slice.matrix);
  }
}

void Products::linear(const Matrix& x, const Linear& map, float beta, const Matrix& y) const {
  for (const Slice& slice : map) {
    const Matrix outputs = y.block(0, slice.first_row, y.rows(), slice.rows);
    std::visit([&](const auto& w) { this->multiply(x, w, slice.bias, beta, outputs); },
               slice.matrix);
  }
}

template <class W>
void Products::multiply(const Matrix& x, const W& w, const std::optional<Vector>& bias, float beta,
                        const Matrix& y) const {
  if (x.rows() == 1 && bias) {
    call(gemv_, 1.F, w, x.row(0), beta, y.row(0), Epilogue().bias_by_row(*bias));
  } else if (x.rows() == 1) {
    call(gemv_, 1.F, w, x.row(0), beta, y.row(0));
  } else if (bias) {
    call(gemm_, 1.F, x, transposed(w), beta, y, Epilogue().bias_by_col(*bias));
  } else {
    call(gemm_, 1.F, x, transposed(w), beta, y);
  }
}

/// An entry for each head of the queries, of which several in a row share one in the cache.
Products::Heads Products::cached_heads(const Matrix& stored, Index context, Index positions) const {
  const Matrix first = stored.block(0, 0, positions, sizes_.head_size);
  return repeated(batch(first, sizes_.kv_heads, context * stored.row_stride()),
                  sizes_.heads / sizes_.kv_heads);
}

void Products::score(const Matrix& queries, const KvCache& cache, const Matrix& scores) const {
  const Index tokens = scores.rows();
  const Index heads = sizes_.heads;
  const Index head_size = sizes_.head_size;
  const Index scores_stride = tokens * scores.row_stride();
  const float scale = 1 / std::sqrt(static_cast<float>(head_size));
  const Matrix first = queries.block(0, 0, tokens, head_size);
  const Heads keys = cached_heads(cache.keys, cache.context, scores.cols());

  if (tokens == 1) {  // the newest token sees every position
    call(gemv_, scale, keys, batch(first.row(0), heads, head_size), 0.F,
         batch(scores.row(0), heads, scores_stride));
    return;
  }
  // As an argument and not as text, `past` can change without a new program.
  const Index past = scores.cols() - tokens;
  const Epilogue causal = Epilogue().expression("col > row + arg0 ? -INFINITY : value", past);
  call(gemm_, scale, batch(first, heads, head_size), transposed(keys), 0.F,
       batch(scores, heads, scores_stride), causal);
}

void Products::mix(const Matrix& scores, const KvCache& cache, const Matrix& mixed) const {
  const Index tokens = scores.rows();
  const Index heads = sizes_.heads;
  const Index head_size = sizes_.head_size;
  const Index scores_stride = tokens * scores.row_stride();
  const Matrix first = mixed.block(0, 0, tokens, head_size);
  const Heads values = cached_heads(cache.values, cache.context, scores.cols());

  if (tokens == 1) {
    call(gemv_, 1.F, transposed(values), batch(scores.row(0), heads, scores_stride), 0.F,
         batch(first.row(0), heads, head_size));
    return;
  }
  call(gemm_, 1.F, batch(scores, heads, scores_stride), values, 0.F,
       batch(first, heads, head_size));
}

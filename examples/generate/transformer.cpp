#include "transformer.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "error.hpp"

namespace {

constexpr Index largest_activation = Index{256} << 20;  // in bytes

/// Long contexts and wide models take shorter chunks, so that each activation fits a buffer.
Index chunk_that_fits(Index chunk, const Hyperparameters& sizes, Index context, Index buffer) {
  const Index widest = std::max({sizes.heads * padded(context), padded(sizes.embedding),
                                 padded(sizes.qkv_size()), 2 * padded(sizes.feed_forward)});
  const Index bytes = std::min(buffer, largest_activation);
  return std::clamp<Index>(bytes / (widest * float_bytes), 1, chunk);
}

std::vector<KvCache> empty_caches(DeviceMemory& memory, const Hyperparameters& sizes,
                                  Index context) {
  const std::string purpose = fmt::format("a context of {} tokens", context);
  const Index rows = sizes.kv_heads * context;
  memory.check_room(purpose, 2 * sizes.layers * rows * padded(sizes.head_size) * float_bytes);
  std::vector<KvCache> caches;
  for (Index layer = 0; layer < sizes.layers; ++layer) {
    caches.push_back({memory.zeros(purpose, rows, sizes.head_size),
                      memory.zeros(purpose, rows, sizes.head_size), context});
  }
  return caches;
}

/// RoPE's cosine and sine for each position and each pair of a head. Angles grow large, so they are
/// worked out in double. Pairs past the rotated dimensions turn by zero.
std::vector<float> rope_turns(const Hyperparameters& sizes, const std::vector<float>& factors,
                              Index context) {
  std::vector<double> frequencies(static_cast<std::size_t>(sizes.head_size / 2));
  for (std::size_t pair = 0; pair < factors.size(); ++pair) {
    const double exponent = static_cast<double>(pair) / static_cast<double>(factors.size());
    frequencies[pair] = std::pow(sizes.rope_base, -exponent) / factors[pair] / sizes.rope_scale;
  }
  std::vector<float> turns;
  for (Index position = 0; position < context; ++position) {
    for (const double frequency : frequencies) {
      const double angle = static_cast<double>(position) * frequency;
      turns.push_back(static_cast<float>(std::cos(angle)));
      turns.push_back(static_cast<float>(std::sin(angle)));
    }
  }
  return turns;
}

}  // namespace

Transformer::Activations Transformer::Activations::first_rows(Index count) const {
  const auto top = [&](const Matrix& all) { return all.block(0, 0, count, all.cols()); };
  return {top(residual), top(normed), top(qkv), top(mixed), top(gate_and_up), top(hidden)};
}

Transformer::Transformer(DeviceMemory& memory, const Hyperparameters& sizes, Weights weights,
                         Index context, Index chunk)
    : sizes_(sizes),
      weights_(std::move(weights)),
      context_(context),
      chunk_(chunk_that_fits(chunk, sizes, context, memory.largest_buffer())),
      caches_(empty_caches(memory, sizes, context)),
      activations_{memory.zeros("activations", chunk_, sizes.embedding),
                   memory.zeros("activations", chunk_, sizes.embedding),
                   memory.zeros("activations", chunk_, sizes.qkv_size()),
                   memory.zeros("activations", chunk_, sizes.query_size()),
                   memory.zeros("activations", chunk_, 2 * padded(sizes.feed_forward)),
                   memory.zeros("activations", chunk_, sizes.feed_forward)},
      scores_(memory.zeros("attention's scores", sizes.heads * chunk_, context).buffer()),
      logits_(memory.zeros("the logits", 1, sizes.vocabulary)),
      turns_(memory.upload("RoPE's table", rope_turns(sizes, weights_.rope_factors, context))),
      products_(memory.queue(), sizes),
      kernels_(memory, sizes) {}

void Transformer::warm_up_reading(const Tokens& tokens) {
  // These sizes are known, so `warm_up` builds just the programs that they need.
  const Index length = length_;
  set_mode(Products::Mode::warm_up);
  read(tokens);
  kernels_.argmax(logits());
  set_mode(Products::Mode::run);
  length_ = length;
}

void Transformer::warm_up_decoding() {
  warm_up_reading({0});

  // Any token may come next, and attention's sizes grow with each.
  set_mode(Products::Mode::warm_up_to);
  const Activations one = activations_.first_rows(1);
  for (const Slice& slice : weights_.embedding)
    products_.embed(weights_.embedding, static_cast<Token>(slice.first_row), one.residual);
  attend(one, caches_.front(), context_ - 1);
  set_mode(Products::Mode::run);
}

void Transformer::read(const Tokens& tokens) {
  const auto total = static_cast<Index>(tokens.size());
  if (length_ + total > context_) fail("the context of {} tokens is full", context_);

  const auto residual_of = [&](Index token) {
    return activations_.residual.block(token % chunk_, 0, 1, sizes_.embedding);
  };
  for (Index first = 0; first < total; first += chunk_) {
    const Index count = std::min(chunk_, total - first);
    for (Index i = first; i < first + count; ++i)
      products_.embed(weights_.embedding, tokens[static_cast<std::size_t>(i)], residual_of(i));
    run_layers(activations_.first_rows(count));
    length_ += count;
  }

  const Matrix normed = activations_.first_rows(1).normed;
  kernels_.rms_norm(residual_of(total - 1), weights_.output_norm, normed);
  products_.linear(normed, weights_.output, 0, logits_);
}

Token Transformer::likeliest() {
  const std::optional<Token> token = kernels_.argmax(logits());
  if (!token) fail("the logits are not finite, so the weights are probably damaged");
  return *token;
}

void Transformer::set_mode(Products::Mode mode) {
  products_.set_mode(mode);
  kernels_.set_warming_up(mode != Products::Mode::run);
}

void Transformer::run_layers(const Activations& x) {
  for (std::size_t i = 0; i < weights_.layers.size(); ++i) {
    const Layer& layer = weights_.layers[i];
    kernels_.rms_norm(x.residual, layer.attention_norm, x.normed);
    products_.linear(x.normed, layer.qkv, 0, x.qkv);
    attend(x, caches_[i], length_);
    products_.linear(x.mixed, layer.attention_output, 1, x.residual);

    kernels_.rms_norm(x.residual, layer.feed_forward_norm, x.normed);
    products_.linear(x.normed, layer.gate_and_up, 0, x.gate_and_up);
    kernels_.swiglu(x.gate_and_up, x.hidden);
    products_.linear(x.hidden, layer.down, 1, x.residual);
  }
}

void Transformer::attend(const Activations& x, const KvCache& cache, Index past) {
  const Index tokens = x.qkv.rows();
  const Index positions = past + tokens;
  const Matrix scores = clgemm::row_major<float>(scores_, tokens, positions, padded(positions));
  kernels_.rope(x.qkv, turns_, cache, past);
  products_.score(x.qkv, cache, scores);
  kernels_.softmax(scores);
  products_.mix(scores, cache, x.mixed);
}

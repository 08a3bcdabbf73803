#pragma once

// The forward pass of a Llama model, over one sequence of tokens.

#include <vector>

#include "kernels.hpp"
#include "kv_cache.hpp"
#include "memory.hpp"
#include "products.hpp"
#include "token.hpp"
#include "weights.hpp"

class Transformer {
 public:
  /// The sequence may grow to `context` tokens, and up to `chunk` go through the layers together.
  Transformer(DeviceMemory& memory, const Hyperparameters& sizes, Weights weights, Index context,
              Index chunk);

  /// Builds every program that it takes to read these tokens next.
  void warm_up_reading(const Tokens& tokens);
  /// Builds every program that it takes to read any one token, at any position.
  void warm_up_decoding();

  /// Appends one or more tokens to the sequence, and enqueues the logits of the next.
  void read(const Tokens& tokens);

  /// Waits for the logits, and reads back only the token with the largest.
  Token likeliest();

  Vector logits() const { return logits_.row(0); }

 private:
  /// Each has a row for each token of a chunk.
  struct Activations {
    Matrix residual, normed, qkv, mixed, gate_and_up, hidden;

    Activations first_rows(Index count) const;
  };

  void set_mode(Products::Mode mode);
  void run_layers(const Activations& x);
  void attend(const Activations& x, const KvCache& cache, Index past);

  Hyperparameters sizes_;
  Weights weights_;
  Index context_;
  Index chunk_;
  std::vector<KvCache> caches_;  // one for each layer
  Activations activations_;
  cl::Buffer scores_;
  Matrix logits_;
  Vector turns_;
  Products products_;
  Kernels kernels_;
  Index length_ = 0;
};

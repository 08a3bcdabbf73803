#pragma once

// The Llama architecture as GGUF describes it: its hyperparameters, and the role of each tensor.

#include <vector>

#include "gguf.hpp"

struct Hyperparameters {
  Index layers;
  Index vocabulary;
  Index trained_context;
  Index embedding;     // the length of a token's vector
  Index feed_forward;  // the hidden units of a layer
  Index heads;
  Index kv_heads;  // each serves heads / kv_heads heads in a row
  Index head_size;
  float norm_epsilon;
  Index rope_dimensions;  // the first so many of a head are rotated
  double rope_base;
  double rope_scale;  // divides the positions

  Index query_size() const { return heads * head_size; }
  Index kv_size() const { return kv_heads * head_size; }
  Index qkv_size() const { return query_size() + 2 * kv_size(); }
};

struct LinearTensors {
  const Tensor* weight;  // a row for each output
  const Tensor* bias;    // may be null
};

/// Linear maps of one input, whose outputs lie side by side.
using StackedTensors = std::vector<LinearTensors>;

struct LayerTensors {
  const Tensor* attention_norm;
  StackedTensors qkv;
  StackedTensors attention_output;
  const Tensor* feed_forward_norm;
  StackedTensors gate_and_up;
  StackedTensors down;
};

/// It points into its file.
struct Llama {
  Hyperparameters sizes{};
  StackedTensors embedding;
  std::vector<LayerTensors> layers;
  const Tensor* output_norm = nullptr;
  StackedTensors output;                 // empty if it is tied to the embedding
  const Tensor* rope_factors = nullptr;  // divide the frequencies; may be null
};

/// Fails unless the file holds a supported model, with just the tensors that its sizes call for.
Llama find_llama(const GgufFile& file);

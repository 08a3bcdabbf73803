#pragma once

// A model's weights on the device. Its matrices keep the bytes that they have in the file.

#include <optional>
#include <variant>
#include <vector>

#include "llama.hpp"
#include "memory.hpp"

using WeightMatrix = std::variant<Matrix, clgemm::Matrix<clgemm::half>,
                                  clgemm::Matrix<clgemm::bfloat16>, clgemm::Quantized>;

/// Adjacent rows of a linear map that share a format and a buffer, and so make one product.
struct Slice {
  Index first_row;
  Index rows;
  WeightMatrix matrix;
  std::optional<Vector> bias;
};

/// There is one slice, unless the formats differ or the rows outgrow the largest buffer.
using Linear = std::vector<Slice>;

struct Layer {
  Vector attention_norm;
  Linear qkv;
  Linear attention_output;
  Vector feed_forward_norm;
  Linear gate_and_up;
  Linear down;
};

struct Weights {
  Linear embedding;
  std::vector<Layer> layers;
  Vector output_norm;
  Linear output;
  std::vector<float> rope_factors;  // one for each pair that RoPE rotates
};

Weights load_weights(GgufFile& file, const Llama& model, DeviceMemory& memory);

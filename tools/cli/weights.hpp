#pragma once

// The formats in which operand a may hold a language model's weights.

#include <clgemm/core/quantized.hpp>
#include <string>

#include "shapes.hpp"

namespace cli {

struct Weights {
  /// Of 16 bits, or one of GGUF's, whose blocks run along the lines of the matrix in memory.
  Format format;
  /// Calls take turns among copies that fill at least so many bytes, to find none in a cache.
  Index cycled_bytes = Index{256} << 20;
};

/// The format must be quantized.
inline clgemm::Quant quant_of(const Format& format) {
  return static_cast<clgemm::Quant>(format.storage);
}

Words weight_names();
Weights weights_named(const std::string& name);

/// No peer takes such weights, so each multiplies them dequantized, in this precision.
Arithmetic peer_precision(const std::string& peer, const Arithmetic& ours);

}  // namespace cli

#pragma once

// How GGUF stores a tensor's numbers.

#include <cstdint>
#include <optional>
#include <string_view>

#include "opencl.hpp"

struct TensorType {
  std::uint32_t id;  // in the file
  std::string_view name;
  std::optional<clgemm::Quant> quant;
  Index element_bytes = 0;  // unless it is quantized

  Index block_size() const { return quant ? clgemm::block_size(*quant) : 1; }
  Index row_bytes(Index cols) const {
    return quant ? clgemm::row_bytes(*quant, cols) : cols * element_bytes;
  }
};

/// Fails for a type that clgemm cannot multiply, and names the tensor.
const TensorType& tensor_type(std::uint32_t id, std::string_view tensor);

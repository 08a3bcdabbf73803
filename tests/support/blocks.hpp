#pragma once

// Quantized operands, as the host sees them.

#include <array>

#include "operand.hpp"

namespace test {

inline constexpr std::array every_quant = {Quant::q4_0, Quant::q5_0, Quant::q8_0, Quant::q4_k,
                                           Quant::q5_k, Quant::q6_k, Quant::mxfp4};

/// Puts the weights of random blocks wherever `weights` holds numbers, and returns the bytes for
/// the device. Every other block has a scale that is not finite, and the last ends the bytes.
/// Exact weights are small multiples of 1/16, which even a bfloat16 holds.
Bytes replace_by_blocks(const Operand& x, HostBuffer& weights, bool is_exact, unsigned seed);

}  // namespace test

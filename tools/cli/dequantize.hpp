#pragma once

// GGUF's blocks on the host. This shares no code with the library's loaders, so it can check them.

#include <algorithm>
#include <array>
#include <clgemm/core/float16.hpp>
#include <clgemm/core/quantized.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <stdexcept>
#include <vector>

namespace cli {
namespace gguf {

using Bytes = const std::uint8_t*;

inline float half_at(Bytes field) {
  return clgemm::half::from_bits(static_cast<std::uint16_t>(field[0] | field[1] << 8));
}

inline float times(float scale, int code) { return scale * static_cast<float>(code); }
inline int signed_byte(std::uint8_t byte) { return byte < 128 ? byte : byte - 256; }

/// Each run of `width` bytes has `width` codes in its low nibbles, and the next in its high ones.
inline int nibble(Bytes codes, int i, int width) {
  return codes[i / (2 * width) * width + i % width] >> 4 * (i / width % 2) & 15;
}

// Each of these gives weight i of a block.

inline float q4_0(Bytes block, int i) {
  return times(half_at(block), nibble(block + 2, i, 16) - 8);
}

inline float q5_0(Bytes block, int i) {
  const int high = block[2 + i / 8] >> i % 8 & 1;
  return times(half_at(block), nibble(block + 6, i, 16) + 16 * high - 16);
}

inline float q8_0(Bytes block, int i) { return times(half_at(block), signed_byte(block[2 + i])); }

inline float mxfp4(Bytes block, int i) {
  static constexpr std::array doubled = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
  const int code = doubled[static_cast<std::size_t>(nibble(block + 1, i, 16))];
  return times(std::ldexp(1.0F, block[0] - 128), code);
}

/// In q4_k and q5_k, every 32 weights have a scale and a minimum of six bits each.
inline float scaled_above_minimum(Bytes block, int i, int code) {
  const Bytes s = block + 4;
  const int j = i / 32;
  const int scale = j < 4 ? s[j] & 63 : (s[j + 4] & 15) + 16 * (s[j - 4] >> 6);
  const int minimum = j < 4 ? s[j + 4] & 63 : (s[j + 4] >> 4) + 16 * (s[j] >> 6);
  return times(times(half_at(block), scale), code) - times(half_at(block + 2), minimum);
}

inline float q4_k(Bytes block, int i) {
  return scaled_above_minimum(block, i, nibble(block + 16, i, 32));
}

inline float q5_k(Bytes block, int i) {
  const int high = block[16 + i % 32] >> i / 32 & 1;
  return scaled_above_minimum(block, i, nibble(block + 48, i, 32) + 16 * high);
}

inline float q6_k(Bytes block, int i) {
  const int high = block[128 + i / 128 * 32 + i % 32] >> 2 * (i / 32 % 4) & 3;
  const float scale = times(half_at(block + 208), signed_byte(block[192 + i / 16]));
  return times(scale, nibble(block, i, 64) + 16 * high - 32);
}

struct BlockFormat {
  clgemm::Quant quant;
  int weights;
  int bytes;
  float (*weight)(Bytes block, int i);
  /// Where the block's halves start.
  int scales_at;
  /// Values for d and dmin that give random codes weights of about unit size. 0 if there is none.
  std::array<float, 2> unit_scales;

  float weight_at(Bytes blocks, clgemm::Index index) const {
    return weight(blocks + index / weights * bytes, static_cast<int>(index % weights));
  }
};

inline constexpr std::array<BlockFormat, 7> formats = {{
    {clgemm::Quant::q4_0, 32, 18, q4_0, 0, {0x1p-3F}},
    {clgemm::Quant::q5_0, 32, 22, q5_0, 0, {0x1p-4F}},
    {clgemm::Quant::q8_0, 32, 34, q8_0, 0, {0x1p-7F}},
    {clgemm::Quant::q4_k, 256, 144, q4_k, 0, {0x1p-9F, 0x1p-6F}},
    {clgemm::Quant::q5_k, 256, 176, q5_k, 0, {0x1p-10F, 0x1p-6F}},
    {clgemm::Quant::q6_k, 256, 210, q6_k, 208, {0x1p-11F}},
    {clgemm::Quant::mxfp4, 32, 17, mxfp4, 0, {}},
}};

inline const BlockFormat& format_of(clgemm::Quant quant) {
  for (const BlockFormat& format : formats) {
    if (format.quant == quant) return format;
  }
  throw std::logic_error("the host lacks a format of blocks");
}

/// Replaces a block's scales, as random bytes could make them huge or NaN.
inline void set_scales(const BlockFormat& format, std::uint8_t* block, std::mt19937_64& random) {
  if (format.quant == clgemm::Quant::mxfp4) block[0] = random() % 2 == 0 ? 124 : 125;
  const float sign = random() % 2 == 0 ? 1 : -1;  // shared, so that the minimums centre the weights
  std::uint8_t* field = block + format.scales_at;
  for (const float unit : format.unit_scales) {
    if (unit == 0) return;
    const float size = static_cast<float>(1024 + random() % 1024) / 2048;
    const std::uint16_t bits = clgemm::half(sign * size * unit).bits();
    *field++ = static_cast<std::uint8_t>(bits);
    *field++ = static_cast<std::uint8_t>(bits >> 8);
  }
}

}  // namespace gguf

/// The weights of all the whole blocks, bit for bit as Python's `gguf` package gives them.
inline std::vector<float> dequantize(clgemm::Quant quant, const std::vector<std::uint8_t>& bytes) {
  const gguf::BlockFormat& format = gguf::format_of(quant);
  const auto count = static_cast<clgemm::Index>(bytes.size()) / format.bytes * format.weights;
  std::vector<float> weights;
  weights.reserve(static_cast<std::size_t>(count));
  for (clgemm::Index i = 0; i < count; ++i) weights.push_back(format.weight_at(bytes.data(), i));
  return weights;
}

/// Random codes and scales. `weights` must be whole blocks. No weight's magnitude is above 2.
inline std::vector<std::uint8_t> random_blocks(clgemm::Quant quant, clgemm::Index weights,
                                               unsigned seed) {
  const gguf::BlockFormat& format = gguf::format_of(quant);
  const auto block_bytes = static_cast<std::size_t>(format.bytes);
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(weights / format.weights) * block_bytes);
  std::mt19937_64 random(seed);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
  }
  for (std::size_t at = 0; at < bytes.size(); at += block_bytes)
    gguf::set_scales(format, &bytes[at], random);
  return bytes;
}

}  // namespace cli

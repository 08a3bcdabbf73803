#pragma once

#include "../core/precision.hpp"
#include "gemm_direct.hpp"
#include "gemm_reshaped.hpp"

namespace clgemm {
namespace detail {

/// A CPU's register tile: `vectors` vectors of rows by `columns` real numbers.
constexpr params::GemmReshaped cpu_tile(int vector_bits, const Format& format, int vectors,
                                        int columns) {
  params::GemmReshaped p;
  p.block_m = vectors * vector_bits / 8 / format.accumulator_bytes();
  p.block_n = static_cast<int>(ceil_div(columns, format.parts));
  p.block_k = 1;
  p.transpose_a = true;
  p.group_m = p.group_n = 1;
  p.unroll_k = 4;
  return p;
}

/// The tile fills the 16 vector registers, or the 32 that come with 512 bits. A work-item's block
/// of A fills about half of the second cache of such processors.
constexpr params::GemmReshaped cpu_preset(int vector_bits, const Format& format) {
  const bool wide = vector_bits == 512;
  params::GemmReshaped p =
      wide ? cpu_tile(vector_bits, format, 4, 6) : cpu_tile(vector_bits, format, 3, 4);
  p.cache_k = format.accumulator_bytes() == 4 ? 384 : 256;
  p.cache_m =
      (wide ? 384 : 192) * 1024 / (p.cache_k * format.accumulator_bytes()) / p.block_m * p.block_m;
  p.cache_n = 264;
  return p;
}

/// A GPU's tile, given for float. Wider elements get a smaller one, in about as many registers.
constexpr params::GemmDirect gpu_tile(const Format& format, int tile_m, int tile_n, int tile_k,
                                      int group_m, int group_n, int group_k) {
  for (int bytes = 4; bytes < format.accumulator_bytes(); bytes *= 2) {
    (tile_m / group_m >= tile_n / group_n ? tile_m : tile_n) /= 2;
    if (tile_k > 8 && tile_k > 2 * group_k) tile_k /= 2;
  }
  params::GemmDirect p;
  p.tile_m = tile_m;
  p.tile_n = tile_n;
  p.tile_k = p.unroll_k = tile_k;
  p.group_m = group_m;
  p.group_n = group_n;
  p.group_k = group_k;
  p.vector_a = p.vector_b = p.pad_a = 16 / format.accumulator_bytes();
  p.pad_b = tile_n > p.vector_b ? p.vector_b : 0;
  return p;
}

/// A mobile GPU's tile, also given for float. Both operands are packed as they are, in blocks that
/// are deep enough to fill loads of 16 bytes. A work-item's block lies beside its neighbours'.
constexpr params::GemmReshaped mobile_tile(const Format& format, int block_m, int block_n,
                                           int group_m, int group_n, bool image_b) {
  // The kernel sums a complex product in four parts.
  for (int bytes = 4; bytes < format.accumulator_bytes() * format.parts; bytes *= 2)
    (block_m > block_n ? block_m : block_n) /= 2;
  params::GemmReshaped p;
  p.block_m = block_m;
  p.block_n = block_n;
  p.block_k = format.accumulator_bytes() / format.bytes();
  p.group_m = p.panels_a = group_m;
  p.group_n = p.panels_b = group_n;
  p.interleave_a = p.interleave_b = !format.is_narrow();
  p.dot_product = p.transpose_b = format.is_integer();
  p.transpose_a = !format.is_integer();
  p.unroll_k = format.is_narrow() ? 1 : 2;
  p.widen = false;
  p.image_b = image_b;
  return p;
}

template <class T, int VectorBits>
struct CpuPreset : params::GemmReshaped {
  constexpr CpuPreset() : GemmReshaped(cpu_preset(VectorBits, arithmetic_of<T>.input)) {}
};

template <class T, int... TileAndGroup>
struct GpuPreset : params::GemmDirect {
  constexpr GpuPreset() : GemmDirect(gpu_tile(arithmetic_of<T>.input, TileAndGroup...)) {}
};

template <class T, auto... Settings>
struct MobilePreset : params::GemmReshaped {
  constexpr MobilePreset() : GemmReshaped(mobile_tile(arithmetic_of<T>.input, Settings...)) {}
};

}  // namespace detail

// What `Auto` starts from, for users to derive from too.
namespace params {

/// For CPUs, by the width of their vectors.
template <class T>
struct GemmCpu128 : detail::CpuPreset<T, 128> {};
template <class T>
struct GemmCpu256 : detail::CpuPreset<T, 256> {};
template <class T>
struct GemmCpu512 : detail::CpuPreset<T, 512> {};

/// For large products on GPUs that give a work-item 255 registers, as NVIDIA's do.
template <class T>
struct GemmGpuLarge : detail::GpuPreset<T, 128, 128, 8, 8, 16, 1> {};
/// For large products on GPUs of unknown vendors, and middling ones on NVIDIA's.
template <class T>
struct GemmGpuMedium : detail::GpuPreset<T, 128, 64, 16, 16, 8, 1> {};
/// For a tall C of about 16 columns.
template <class T>
struct GemmGpuSkinny : detail::GpuPreset<T, 32, 16, 64, 8, 2, 8> {};

// These follow from others' measurements and their GPUs' known limits, and have not run on those.

/// 8 x 4 accumulators stay under the 128 registers that let two waves share a SIMD.
template <class T>
struct GemmAmd : detail::GpuPreset<T, 128, 64, 16, 16, 16, 1> {};
/// 8 x 8 accumulators, as CLBlast's tuner found for the Radeon RX 5700, 6500 XT and 6900 XT.
template <class T>
struct GemmRdna : detail::GpuPreset<T, 128, 64, 16, 16, 8, 1> {};
/// 4 x 8 accumulators, as it found for the Arc A750. They fit the 4 KB of a sub-group of 8.
template <class T>
struct GemmIntel : detail::GpuPreset<T, 64, 64, 16, 16, 8, 1> {
  constexpr GemmIntel() { this->sub_group = 8; }
};
/// 4 x 16 accumulators, for Intel's GPUs whose sub-groups have at least 16 work-items and 8 KB.
template <class T>
struct GemmIntelXe2 : detail::GpuPreset<T, 64, 128, 8, 16, 8, 1> {
  constexpr GemmIntelXe2() { this->sub_group = 16; }
};
/// 4 x 4 accumulators, as a core holds fewer work-items once each has more than 52 registers.
template <class T>
struct GemmApple : detail::GpuPreset<T, 64, 64, 16, 16, 16, 1> {};
/// 8 x 8 accumulators, in the 128 registers that leave a compute unit 16 warps to hide latency.
template <class T>
struct GemmNvidiaSmall : detail::GpuPreset<T, 128, 128, 8, 16, 16, 1> {};
/// 4 x 8 accumulators, as in Arm Compute Library's large products on the G78. With one block's
/// inputs they take 44 of a work-item's 64 registers.
template <class T>
struct GemmMali : detail::MobilePreset<T, 4, 8, 8, 8, false> {};
/// 4 x 8 accumulators in a work-group of 16 x 8, which CLBlast's tuner found best on most Adrenos.
/// As in ggml, the wider block is read through an image.
template <class T>
struct GemmAdreno : detail::MobilePreset<T, 4, 8, 16, 8, true> {};

/// For other GPUs without local memory of their own.
struct GemmMobile : GemmReshaped {
  constexpr GemmMobile() {
    panels_a = panels_b = 4;
    interleave_a = interleave_b = transpose_b = true;
  }
};

/// Runs anywhere: a work-group of one, no local memory and no scratch.
struct GemmMinimal : GemmReshaped {
  constexpr GemmMinimal() {
    block_k = group_m = group_n = 1;
    reshape_a = reshape_b = false;
  }
};

}  // namespace params
}  // namespace clgemm

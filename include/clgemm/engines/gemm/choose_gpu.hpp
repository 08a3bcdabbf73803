#pragma once

#include <array>

#include "../../params/gemm_presets.hpp"
#include "architecture.hpp"
#include "gpu_model.hpp"
#include "hopper_tiles.hpp"
#include "problem.hpp"
#include "ranking.hpp"

namespace clgemm::detail {

/// The tiles that `Auto` chooses among, for a C that is no wider than tall. The last is for
/// batches alone: it takes many members for its few items to fill a device.
template <class T>
inline constexpr std::array<params::GemmDirect, 13> gpu_tiles = {
    params::GemmGpuSkinny<T>(),
    GpuPreset<T, 32, 4, 256, 8, 1, 32>(),
    GpuPreset<T, 64, 32, 32, 8, 4, 4>(),
    GpuPreset<T, 32, 8, 128, 8, 1, 32>(),
    GpuPreset<T, 16, 16, 128, 4, 4, 16>(),
    GpuPreset<T, 32, 32, 64, 4, 4, 8>(),
    GpuPreset<T, 64, 16, 64, 16, 2, 8>(),
    GpuPreset<T, 128, 4, 32, 32, 1, 8>(),
    GpuPreset<T, 128, 16, 16, 32, 4, 1>(),
    GpuPreset<T, 64, 64, 8, 8, 8, 1>(),
    params::GemmGpuMedium<T>(),
    params::GemmGpuLarge<T>(),
    GpuPreset<T, 32, 32, 16, 8, 4, 1>()};

/// Tiles depend only on the size of the sums.
inline const auto& gpu_tiles_for(const Format& format) {
  if (format.sum_bytes() == 4) return gpu_tiles<float>;
  return format.sum_bytes() == 8 ? gpu_tiles<double> : gpu_tiles<std::complex<double>>;
}

/// The tile for a wide C. Those that are not narrow serve both ways as they are.
constexpr params::GemmDirect for_wide_c(const params::GemmDirect& tall) {
  params::GemmDirect wide = tall;
  if (tall.tile_n > 32 || tall.tile_m <= tall.tile_n) return wide;
  wide.tile_m = tall.tile_n;
  wide.tile_n = tall.tile_m;
  wide.group_m = tall.group_n;
  wide.group_n = tall.group_m;
  wide.pad_a = tall.pad_b;
  wide.pad_b = tall.pad_a;
  return wide;
}

/// Whether C has tiles enough to keep the device busy, with little waste at its edges.
inline bool is_large_for(const params::GemmDirect& p, const DeviceFacts& device,
                         const GemmProblem& problem) {
  return problem.m() >= 4 * Index{p.tile_m} && problem.n() >= 4 * Index{p.tile_n} &&
         problem.tiles(p.tile_m, p.tile_n) * problem.count() >= 4 * gpu_cores(device);
}

inline void offer_direct_tiles(Ranking& ranking, const DeviceFacts& device,
                               const GemmProblem& problem) {
  const Format& format = problem.format();
  const GpuModel model(device, problem);
  Index most_sums = device.nvidia_capability > 0 ? 128 : 64;  // floats in an item's registers
  const auto preset = architecture_preset(device, format);
  const params::GemmDirect* own = preset ? preset->direct() : nullptr;
  if (own != nullptr && ranking.offer(*own, model)) {
    // The model knows only Hopper's limits, so it may not overrule a preset on its own ground.
    if (is_large_for(*own, device, problem)) return;
    most_sums = device.maker == GpuMaker::nvidia ? 64 : 32;
  }
  for (const params::GemmDirect& tile : gpu_tiles_for(format)) {
    if (problem.count() == 1 && &tile == &gpu_tiles_for(format).back()) break;
    const params::GemmDirect tall = deepened_tile(tile, device, problem);
    params::GemmDirect p = problem.m() < problem.n() ? for_wide_c(tall) : tall;
    if (local_elements(p) * format.sum_bytes() > device.local_bytes && p.tile_k >= 32)
      p.tile_k = p.unroll_k = p.tile_k / 2;
    if (Index{p.tile_m} * p.tile_n * format.sum_bytes() <= 4 * most_sums * p.group_m * p.group_n)
      ranking.offer(p, model);
  }
}

}  // namespace clgemm::detail

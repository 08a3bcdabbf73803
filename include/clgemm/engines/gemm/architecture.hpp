#pragma once

#include <optional>

#include "../../core/outlined.hpp"
#include "../../params/gemm_presets.hpp"
#include "choice.hpp"

namespace clgemm::detail {

/// The parts of a GPU that each run whole work-groups. Intel counts units of 8 lanes as compute
/// units, of which up to 16 share their local memory.
inline Index gpu_cores(const DeviceFacts& device) {
  return device.maker == GpuMaker::intel ? ceil_div(device.compute_units, 16)
                                         : device.compute_units;
}

/// Adreno has local memory, but its preset relies on the caches, and so needs no barriers.
inline bool uses_gpu_tiles(const DeviceFacts& device) {
  return !device.is_cpu && device.has_local_memory && device.maker != GpuMaker::arm &&
         device.maker != GpuMaker::qualcomm;
}

/// The preset for this GPU's architecture, which may be too large for the device. There is none for
/// CPUs, for unknown makers, or for Hopper and NVIDIA's other large cards.
CLGEMM_DETAIL_RARE inline std::optional<GemmChoice> architecture_preset(const DeviceFacts& device,
                                                                        const Format& format) {
  const GpuMaker maker = device.maker;
  const bool is_large_nvidia =
      maker == GpuMaker::nvidia && (device.nvidia_capability == 90 || device.compute_units >= 80);
  if (maker == GpuMaker::other || is_large_nvidia) return {};

  if (maker == GpuMaker::arm || maker == GpuMaker::qualcomm) {
    params::GemmReshaped p = params::GemmMali<float>();
    if (maker == GpuMaker::qualcomm) p = params::GemmAdreno<float>();
    return GemmChoice{mobile_tile(format, p.block_m, p.block_n, p.group_m, p.group_n)};
  }
  params::GemmDirect p = params::GemmNvidiaSmall<float>();
  if (maker == GpuMaker::amd) p = params::GemmAmd<float>();
  if (maker == GpuMaker::intel) p = params::GemmIntel<float>();
  if (maker == GpuMaker::apple) p = params::GemmApple<float>();
  return GemmChoice{
      gpu_tile(format, p.tile_m, p.tile_n, p.tile_k, p.group_m, p.group_n, p.group_k)};
}

}  // namespace clgemm::detail

#pragma once

#include <algorithm>
#include <cmath>

#include "../../params/gemm_direct.hpp"
#include "architecture.hpp"
#include "problem.hpp"
#include "ranking.hpp"

namespace clgemm::detail {

/// Estimates the direct kernel's time, in cycles. The constants were fitted to timings of some 30
/// tiles on 175 shapes on an H200. Other GPUs differ in scale, but only the ranking matters.
class GpuModel {
 public:
  GpuModel(const DeviceFacts& device, const GemmProblem& problem)
      : problem_(problem),
        units_(static_cast<float>(gpu_cores(device))),
        m_(static_cast<float>(problem.m())),
        n_(static_cast<float>(problem.n())),
        k_(static_cast<float>(problem.k())),
        words_(static_cast<float>(problem.format().sum_bytes()) / 4),
        cycles_per_product_(words_ * static_cast<float>(problem.format().parts) / lanes),
        memory_cycles_(
            static_cast<float>(problem.a.bytes() + problem.b.bytes() + problem.c.bytes()) /
            (units_ * bytes_per_cycle)) {}

  float cycles(const params::GemmDirect& p, Index slice_count) const {
    const auto slices = static_cast<float>(slice_count);
    const auto items = static_cast<float>(group_items(p));
    const auto results = static_cast<float>(p.tile_m * p.tile_n);
    const auto loads = static_cast<float>((p.tile_m + p.tile_n) * p.tile_k);
    const auto depth = static_cast<float>(p.tile_k);

    // A compute unit runs its work-groups in waves of as many as its registers hold. A full wave is
    // bound by arithmetic, and a thin one by the latency of each step.
    const float steps = whole(k_ / (slices * depth));
    const float step = results * depth * cycles_per_product_ + loads * words_ * cycles_per_load;
    const float lone_step = load_latency + 0.45F * step * (std::max)(1.F, lanes / items);
    const float ending = results * static_cast<float>(p.group_k) * words_ * cycles_per_result;
    const auto wave = [&](float groups) {
      return steps * std::sqrt(groups * groups * step * step + lone_step * lone_step) +
             groups * ending + wave_start;
    };
    const auto tiles = static_cast<float>(problem_.tiles(p.tile_m, p.tile_n));
    const float layers = slices * static_cast<float>(problem_.count());
    const float groups = whole(tiles * layers / units_);
    const float resident = resident_groups(p);
    const float full_waves = whole(groups / resident) - 1;
    const float compute = full_waves * wave(resident) + wave(groups - full_waves * resident);

    const float kernel = kernel_start + overlapped(compute, memory_cycles_);
    if (slice_count == 1) return (std::max)(enqueue_cycles(1), kernel);
    return (std::max)(enqueue_cycles(2),
                      kernel + combine_start + layers * m_ * n_ * words_ * cycles_per_sum / units_);
  }

  /// The registers for an item that leave room for as many work-groups as `cycles` counts on.
  Index item_registers(const params::GemmDirect& p) const {
    const float warps = whole(static_cast<float>(group_items(p)) / 32);
    const float per_scheduler = whole((std::max)(1.F, resident_groups(p)) * warps / 4);
    return smaller(255, static_cast<Index>(registers / 128 / per_scheduler) / 8 * 8);
  }

 private:
  // Of one compute unit.
  static constexpr float lanes = 128;
  static constexpr float registers = 65536;
  static constexpr float bytes_per_cycle = 15.8F;

  static constexpr float cycles_per_load = 0.103F;
  static constexpr float cycles_per_result = 0.066F;
  static constexpr float cycles_per_sum = 0.38F;
  static constexpr float load_latency = 410;
  static constexpr float wave_start = 1670;
  static constexpr float kernel_start = 8300;
  static constexpr float combine_start = 7250;

  static float whole(float count) { return std::ceil(count); }

  float resident_groups(const params::GemmDirect& p) const {
    const auto items = static_cast<float>(group_items(p));
    const auto loads = static_cast<float>((p.tile_m + p.tile_n) * p.tile_k);
    const int work_m = p.tile_m / p.group_m;
    const int work_n = p.tile_n / p.group_n;
    const auto elements = static_cast<float>(work_m * work_n + 2 * (work_m + work_n));
    const float per_item = (std::min)(255.F, (elements + loads / items) * words_ + 48);
    return std::floor(registers / (items * per_item));
  }

  const GemmProblem& problem_;
  float units_;
  float m_;
  float n_;
  float k_;
  float words_;
  float cycles_per_product_;
  float memory_cycles_;
};

}  // namespace clgemm::detail

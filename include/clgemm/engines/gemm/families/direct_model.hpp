#pragma once

// The cost model of the kernels that stage tiles through registers and two buffers of local memory.

#include <algorithm>
#include <cmath>

#include "../../../params/gemm_direct.hpp"
#include "../ranking.hpp"

namespace clgemm::detail {

/// Estimates the direct kernel's time, in cycles. The constants were fitted to timings of 15
/// tiles on 170 shapes on an H200. Other GPUs differ in scale, but only the ranking matters.
class DirectModel {
 public:
  /// It also serves kernels whose tile_k counts words of narrow numbers, and which multiply such a
  /// word `speed_up` times as fast as a float.
  CLGEMM_DETAIL_RARE DirectModel(const DeviceInfo& device, const GemmShape& shape,
                                 bool in_words = false, float speed_up = 1)
      : shape_(shape),
        k_(static_cast<float>(in_words ? ceil_div(shape.format().bytes_for(shape.k()), 4)
                                       : shape.k())),
        cores_(static_cast<float>(gpu_cores(device))),
        words_(static_cast<float>(shape.format().accumulator_bytes()) / 4),
        cycles_per_product_(words_ * static_cast<float>(shape.format().parts) /
                            (products_per_cycle * speed_up)),
        cycles_per_read_(words_ * cycles_per_read / speed_up),
        memory_cycles_(static_cast<float>(shape.bytes()) / (cores_ * bytes_per_cycle)) {}

  CLGEMM_DETAIL_RARE float cycles(const params::GemmDirect& p, Index split_k) const {
    const auto splits = static_cast<float>(split_k);
    const auto items = static_cast<float>(group_size(p));
    const auto results = static_cast<float>(p.tile_m * p.tile_n);
    const auto loads = static_cast<float>((p.tile_m + p.tile_n) * p.tile_k);
    const auto depth = static_cast<float>(p.tile_k);

    // A compute unit runs its work-groups in waves of as many as its registers hold. A full wave is
    // bound by arithmetic, and a thin one by the latency of each step.
    const float steps = std::ceil(k_ / (splits * depth));
    // A work-item with few sums waits for local memory rather than for arithmetic.
    const auto reads = static_cast<float>(p.tile_m * p.group_n + p.tile_n * p.group_m);
    const float lines = cache_lines(p.tile_m, p.tile_k, shape_.a_is_k_fast()) +
                        cache_lines(p.tile_n, p.tile_k, shape_.b_is_k_fast());
    const float gathered = shape_.a.is_gathered_singly() ? static_cast<float>(p.tile_m) * depth : 0;
    const float step = depth * (std::max)(results * cycles_per_product_, reads * cycles_per_read_) +
                       (loads * words_ + gathered) * cycles_per_load + lines * cycles_per_line;
    const float lone_step = load_latency + 0.84F * step * (std::max)(1.F, lanes / items);
    const float ending = results * words_ *
                         (cycles_per_result +
                          (p.group_k > 1 ? static_cast<float>(p.group_k) * cycles_per_slice : 0));
    const auto wave = [&](float groups) {
      return steps * std::sqrt(groups * groups * step * step + lone_step * lone_step) +
             groups * ending + wave_start;
    };

    const auto tiles = static_cast<float>(shape_.tiles(p.tile_m, p.tile_n));
    const float outputs = splits * static_cast<float>(shape_.count);
    const float groups = std::ceil(tiles * outputs / cores_);
    const float resident = resident_groups(p);
    const float full_waves = std::ceil(groups / resident) - 1;
    const float compute = full_waves * wave(resident) + wave(groups - full_waves * resident);
    const float kernel = kernel_start + overlapped(compute, memory_cycles_);
    if (split_k == 1) return (std::max)(enqueue_cycles(1), kernel);

    const float sums = outputs * static_cast<float>(shape_.m()) * static_cast<float>(shape_.n());
    return (std::max)(enqueue_cycles(2),
                      kernel + reduction_start + sums * words_ * cycles_per_sum / cores_);
  }

  /// The registers for a work-item that leave room for as many work-groups as `cycles` counts on.
  Index item_registers(const params::GemmDirect& p) const {
    const float warps = std::ceil(static_cast<float>(group_size(p)) / 32);
    const float per_scheduler = std::ceil((std::max)(1.F, resident_groups(p)) * warps / 4);
    return smaller(255, static_cast<Index>(registers / 128 / per_scheduler) / 8 * 8);
  }

 private:
  // Of one compute unit.
  static constexpr float lanes = 128;
  static constexpr float registers = 65536;
  static constexpr float products_per_cycle = 152;  // of a nominal clock, which the card exceeds
  static constexpr float bytes_per_cycle = 14.3F;
  static constexpr float cycles_per_read = 0.021F;
  static constexpr float cycles_per_load = 0.077F;
  static constexpr float cycles_per_line = 0.285F;
  static constexpr float cycles_per_result = 0.17F;
  static constexpr float cycles_per_slice = 0.12F;
  static constexpr float cycles_per_sum = 0.21F;
  static constexpr float load_latency = 390;
  static constexpr float wave_start = 1840;
  static constexpr float kernel_start = 5070;
  static constexpr float reduction_start = 8200;

  /// Those of 128 bytes that one step's tile touches.
  float cache_lines(Index extent, Index depth, bool k_fast) const {
    return static_cast<float>(k_fast ? extent : depth) *
           std::ceil(static_cast<float>(k_fast ? depth : extent) * words_ / 32);
  }

  float resident_groups(const params::GemmDirect& p) const {
    const auto items = static_cast<float>(group_size(p));
    const auto loads = static_cast<float>((p.tile_m + p.tile_n) * p.tile_k);
    const int work_m = p.tile_m / p.group_m;
    const int work_n = p.tile_n / p.group_n;
    const auto elements = static_cast<float>(work_m * work_n + 2 * (work_m + work_n));
    const float per_item = (std::min)(255.F, (elements + loads / items) * words_ + 48);
    return std::floor(registers / (items * per_item));
  }

  const GemmShape& shape_;
  float k_;
  float cores_;
  float words_;
  float cycles_per_product_;
  float cycles_per_read_;
  float memory_cycles_;
};

}  // namespace clgemm::detail

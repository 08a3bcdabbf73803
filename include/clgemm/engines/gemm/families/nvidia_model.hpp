#pragma once

// The cost model of the kernels for NVIDIA's matrix units.

#include <algorithm>

#include "../ranking.hpp"
#include "../stream_k.hpp"
#include "repacker.hpp"

namespace clgemm::detail {

/// Two warps with large blocks fill half a compute unit, so two such work-groups act as one.
inline bool runs_in_pairs(const params::GemmMatrixUnits& p) {
  return group_size(p) == 64 && p.tile_m * p.tile_n == 128 * 64;
}

/// Estimates the time of either kernel, in cycles. The constants were fitted to timings of 32 tiles
/// on 180 shapes in half on an H200, and other precisions are scaled by their size.
class MatrixUnitsModel {
 public:
  MatrixUnitsModel(const DeviceInfo& device, const GemmShape& shape)
      : shape_(shape), cores_(device.compute_units) {}

  std::optional<StreamK> stream_k(const params::GemmMatrixUnits& p) const {
    if (!p.stream_k || !allows_stream_k(shape_.arithmetic()) || shape_.has_k_range() ||
        runs_in_pairs(p))
      return std::nullopt;
    return StreamK::of(shape_.tiles(p.tile_m, p.tile_n) * shape_.count, shape_.k(), p.tile_k,
                       cores_);
  }

  float cycles(params::GemmMatrixUnits p, Index splits) const {
    const std::optional<StreamK> streamed = stream_k(p);
    if (runs_in_pairs(p)) p.tile_n *= 2;
    const Arithmetic x = shape_.arithmetic();
    const Repacker a(p, shape_, Role::a);
    const Repacker b(p, shape_, Role::b);
    const float lines = cache_lines(p, a.loaded(), p.tile_m) + cache_lines(p, b.loaded(), p.tile_n);
    const float products = real(Index{p.tile_m} * p.tile_n * p.tile_k) * product_cost(p);
    const float steps = real(ceil_div(shape_.k(), splits * p.tile_k));
    const Index tiles = shape_.tiles(p.tile_m, p.tile_n) * splits * shape_.count;
    const float groups = real(ceil_div(tiles, cores_));
    // Stream-K shortens the last wave.
    const float waves =
        streamed ? groups - 1 + real(streamed->depth) / real(p.tile_k) / steps : groups;
    const float results = real(smaller(shape_.m(), p.tile_m) * smaller(shape_.n(), p.tile_n));
    const float stored =
        results * real(splits > 1 ? x.input.accumulator_bytes() : x.output.bytes());
    const float filled = real((p.stages - 1) * stage_bytes(p, x)) / 128;  // before the first step
    const float gathered =
        gathered_singly(shape_.a, p.tile_m, p) + gathered_singly(shape_.b, p.tile_n, p);

    // With mma.sync the warps that multiply also load, so the two add up.
    const float kernel =
        p.wgmma ? waves * steps * (std::max)({products, 1.24F * lines, wgmma_latency}) +
                      groups * (0.062F * stored + tile_start)
                : (std::min)(waves, 1.F) * steps *
                          overlapped(
                              (std::max)(waves, 1.F) * (products + 0.9F * lines + 0.18F * gathered),
                              gathered > 0 ? gather_latency : mma_latency) +
                      groups * (0.057F * stored + 3.3F * filled);
    const float memory = (std::max)(shared(tiles) * steps * lines * cycles_per_cached_line,
                                    shared(shape_.bytes()) / bytes_per_cycle);
    float total = (p.wgmma ? wgmma_start : mma_start) + overlapped(kernel, memory);
    if (streamed)
      total += fix_up_start +
               results * (0.1F * real(streamed->splits) + 0.19F * real(streamed->turns - 1));

    int launches = pieces(x) > 1 ? 2 : 1;
    const auto add_launch = [&](Index moved_bytes, float rate) {
      total += launch_start + shared(moved_bytes) / rate;
      ++launches;
    };
    for (const Repacker* copier : {&a, &b}) {
      const OperandShape copied = copier->loaded();
      if (!copier->copies()) continue;
      add_launch(copied.bytes() + copier->bytes(copied.rows, copied.cols) * copied.matrices, 11);
      // However few lines there are to split, each has only one work-group.
      if (pieces(x) > 1) total += real(shape_.k()) * (copied.row_major ? 0.5F : 2);
    }
    if (splits > 1)
      add_launch(splits * shape_.count * shape_.m() * shape_.n() * x.input.accumulator_bytes(), 13);
    return (std::max)(total, enqueue_cycles(launches) + (p.wgmma || streamed ? scratch_cycles : 0));
  }

 private:
  // Of one compute unit.
  static constexpr float bytes_per_cycle = 16;
  static constexpr float cycles_per_cached_line = 2.3F;
  static constexpr float mma_start = 8200;
  static constexpr float mma_latency = 290;
  static constexpr float gather_latency = 2300;
  static constexpr float wgmma_start = 10200;
  static constexpr float wgmma_latency = 235;
  static constexpr float tile_start = 880;
  static constexpr float fix_up_start = 2260;
  static constexpr float launch_start = 8000;
  static constexpr float scratch_cycles = 2000;

  static float real(Index count) { return static_cast<float>(count); }
  float shared(Index count) const { return real(count) / real(cores_); }

  /// The lines of the cache that one step's tile touches. Unless its own lines start where those
  /// do, most of them lie across two.
  static float cache_lines(const params::GemmMatrixUnits& p, const OperandShape& x, Index extent) {
    const bool is_cut = p.wgmma && !x.row_major && extent % 64 != 0;
    const Index alignment =
        is_cut && x.rows > extent ? smaller(x.ld_alignment, 64) : x.ld_alignment;
    const Index bytes = x.format.bytes_for((is_cut ? extent + 32 : extent) * p.tile_k);
    if (p.wgmma && x.is_gathered()) return real(bytes) / 128 * 1.5F;  // by work-items, not by TMA
    return real(bytes) / 128 * (2 - real(alignment) / 128) * (x.alignment < 16 ? 2.F : 1.F);
  }

  /// The elements of a step that pass through registers, as narrow patches do unless in vectors.
  static float gathered_singly(const OperandShape& x, Index extent,
                               const params::GemmMatrixUnits& p) {
    return x.is_gathered_singly() && x.format.is_narrow() ? real(extent * p.tile_k) : 0;
  }

  float product_cost(const params::GemmMatrixUnits& p) const {
    const Arithmetic x = shape_.arithmetic();
    if (x.input.is_double()) return real(Index{x.input.parts} * x.input.parts) / 122;
    // Relative to half. Pieces take three products.
    const float cost = pieces(x) > 1 ? 3 : real(x.input.bytes()) / 2;
    if (p.wgmma) return cost / 2070;
    // mma.sync must round its own tf32, and a tile that is one instruction deep has a barrier at
    // every step.
    return cost / 1370 * (x.math == MathMode::tf32 ? 1.5F : 1.F) *
           (p.tile_k == step_depth(x) ? 1.1F : 1.F);
  }

  const GemmShape& shape_;
  Index cores_;
};

}  // namespace clgemm::detail

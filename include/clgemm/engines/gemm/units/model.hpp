#pragma once

#include <algorithm>

#include "../problem.hpp"
#include "../ranking.hpp"
#include "loop.hpp"

namespace clgemm::detail {

/// Two warps with large blocks fill half a compute unit, so two such work-groups act as one.
inline bool runs_in_pairs(const params::GemmMatrixUnits& p) {
  return group_items(p) == 64 && p.tile_m * p.tile_n == 128 * 64;
}

/// Estimates the time of a loop on matrix units, in cycles. The constants were fitted to timings of
/// 16 tiles on 213 shapes in half on an H200, and other precisions are scaled by their size.
class UnitsModel {
 public:
  UnitsModel(const DeviceFacts& device, const GemmProblem& problem)
      : problem_(problem), units_(device.compute_units) {}

  float cycles(params::GemmMatrixUnits p, Index slices) const {
    if (runs_in_pairs(p)) p.tile_n *= 2;
    const UnitsLoop loop = UnitsLoop::of(p, problem_, slices > 1);
    const Index m = problem_.m();
    const Index n = problem_.n();
    const Index k = problem_.k();
    const Index layers = slices * problem_.count();
    const Index groups = ceil_div(problem_.tiles(p.tile_m, p.tile_n) * layers, units_);
    const float group = real(ceil_div(k, slices * p.tile_k)) * step_cycles(loop) +
                        real(Index{p.tile_m} * p.tile_n) * (p.wgmma ? 0.064F : 0.128F);
    const Index bytes = problem_.a.bytes() + problem_.b.bytes() + problem_.c.bytes();
    float total = (p.wgmma ? wgmma_start : mma_start) +
                  overlapped(real(groups) * group, shared(bytes) / bytes_per_cycle);

    int launches = 1;
    const auto add_launch = [&](Index moved_bytes) {
      if (moved_bytes == 0) return;
      total += launch_start + shared(moved_bytes) / copied_bytes_per_cycle;
      ++launches;
    };
    add_launch(loop.a.is_needed()
                   ? problem_.a.bytes() + loop.a.bytes(m, k) * problem_.a.members.period
                   : 0);
    add_launch(loop.b.is_needed()
                   ? problem_.b.bytes() + loop.b.bytes(n, k) * problem_.b.members.period
                   : 0);
    add_launch(slices > 1 ? layers * m * n * problem_.format().sum_bytes() : 0);
    return (std::max)(total, enqueue_cycles(launches) + (p.wgmma ? scratch_cycles : 0));
  }

 private:
  // Of one compute unit.
  static constexpr float bytes_per_cycle = 19.8F;
  static constexpr float copied_bytes_per_cycle = 11;
  static constexpr float cached_bytes_per_cycle = 62;

  static constexpr float mma_start = 8300;
  static constexpr float wgmma_start = 10000;
  static constexpr float launch_start = 6000;
  static constexpr float scratch_cycles = 3000;

  static float real(Index count) { return static_cast<float>(count); }
  float shared(Index count) const { return real(count) / real(units_); }

  static float step_cycles(const UnitsLoop& loop) {
    const params::GemmMatrixUnits& p = loop.p;
    const Arithmetic& x = loop.arithmetic;
    const float products = real(Index{p.tile_m} * p.tile_n * p.tile_k);
    const bool copies_singly = !loop.a.aligned() || !loop.b.aligned();
    const float loading =
        real(stage_bytes(p, x)) / cached_bytes_per_cycle * (copies_singly ? 2.F : 1.F);
    if (x.input.is_double()) {
      return overlapped(products * real(Index{x.input.parts} * x.input.parts) / 122, loading) +
             loading / 5;
    }
    // Relative to half. Pieces take six products.
    const float cost = pieces(x) > 1 ? 6 : real(x.input.bytes()) / 2;
    if (p.wgmma) return overlapped(products * cost / 2048, loading);
    // With mma.sync the warps that multiply also load, so the two add up. A tile that is one
    // instruction deep has a barrier at every step.
    return (products * cost / 1620 + loading) * (p.tile_k * x.input.bytes() == 32 ? 1.1F : 1.F);
  }

  const GemmProblem& problem_;
  Index units_;
};

}  // namespace clgemm::detail

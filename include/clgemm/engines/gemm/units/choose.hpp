#pragma once

#include <array>
#include <utility>

#include "../../../params/gemm_matrix_units.hpp"
#include "../problem.hpp"
#include "../ranking.hpp"
#include "loop.hpp"
#include "model.hpp"

namespace clgemm::detail {

/// A tile of the `mma.sync` loop for any precision, and a C that is no wider than tall.
struct MmaTile {
  int m, n, k_bytes, most_stages, warps_m, warps_n, warps_k;
};

inline constexpr std::array<MmaTile, 7> mma_tiles = {{{32, 16, 256, 4, 1, 1, 4},
                                                      {32, 32, 256, 6, 1, 1, 4},
                                                      {64, 16, 256, 4, 2, 1, 4},
                                                      {64, 32, 256, 4, 2, 1, 4},
                                                      {64, 64, 128, 4, 2, 2, 1},
                                                      {128, 64, 64, 4, 2, 2, 1},
                                                      {128, 128, 64, 3, 2, 2, 1}}};

/// Half of the last, for where three whole stages of that do not fit in local memory.
inline constexpr MmaTile two_warp_tile = {128, 64, 64, 3, 2, 1, 1};

/// Takes the place of the last for doubles, whose sums need twice the warps.
inline constexpr MmaTile large_double_tile = {128, 128, 128, 4, 4, 2, 1};

/// For batches alone: it takes many members for its one warp to fill a device.
inline constexpr MmaTile member_tile = {32, 32, 64, 2, 1, 1, 1};

inline constexpr std::array<std::array<int, 2>, 6> wgmma_tiles = {
    {{256, 128}, {192, 128}, {128, 128}, {64, 128}, {128, 64}, {64, 64}}};

/// As many stages as fit, and at least three, for which tile_k may have to shrink.
inline params::GemmMatrixUnits mma_params(const MmaTile& tile, const Arithmetic& x,
                                          Index local_bytes, bool wide) {
  params::GemmMatrixUnits p{
      tile.m,       tile.n,      tile.k_bytes / x.input.bytes(), 0, false, tile.warps_m,
      tile.warps_n, tile.warps_k};
  if (wide && tile.n <= 32) {
    std::swap(p.tile_m, p.tile_n);
    std::swap(p.warps_m, p.warps_n);
  }
  Index most_stages = tile.most_stages;
  while (3 * stage_bytes(p, x) > local_bytes && p.tile_k > 1) {
    most_stages *= 2;
    p.tile_k /= 2;
    p.warps_k = (p.warps_k + 1) / 2;
  }
  p.stages = static_cast<int>(smaller(most_stages, local_bytes / stage_bytes(p, x)));
  return p;
}

inline params::GemmMatrixUnits wgmma_params(int tile_m, int tile_n, const Arithmetic& x,
                                            Index local_limit) {
  params::GemmMatrixUnits p = resolved({tile_m, tile_n, 0, 8}, x, true);
  while (local_bytes(p, x) > local_limit && p.stages > 2) --p.stages;
  return p;
}

using UnitsTiles = Few<params::GemmMatrixUnits, mma_tiles.size() + wgmma_tiles.size() + 1>;

/// Every tile that `Auto` may take on this device.
inline UnitsTiles units_tiles(const DeviceFacts& device, const Arithmetic& x, bool wide,
                              bool is_batch = false) {
  // GeForce cards have f64 instructions too, but no faster than their plain arithmetic.
  const bool has_fast_doubles =
      device.nvidia_capability % 10 == 0 && device.nvidia_capability <= 100;
  if (device.matrix_units == MatrixUnits::none || (x.input.is_double() && !has_fast_doubles))
    return {};

  UnitsTiles tiles;
  const auto add = [&](const params::GemmMatrixUnits& p) {
    if (Schema<params::GemmMatrixUnits>::broken_rule(p, x) == nullptr) tiles.add() = p;
  };
  // Without wgmma, Hopper gets the very tiles that other cards do.
  const bool is_hopper = device.matrix_units == MatrixUnits::wgmma;
  const Index local_limit =
      smaller(device.local_bytes, is_hopper ? largest_index : nvidia_local_bytes);
  for (const MmaTile& tile : mma_tiles) add(mma_params(tile, x, local_limit, wide));
  if (is_batch) add(mma_params(member_tile, x, local_limit, false));
  if (x.input.is_double()) {
    add(mma_params(large_double_tile, x, local_limit, wide));
  } else if (is_hopper) {
    for (const auto& [tile_m, tile_n] : wgmma_tiles)
      add(wgmma_params(tile_m, tile_n, x, local_limit));
  } else {
    add(mma_params(two_warp_tile, x, local_limit, wide));
  }
  return tiles;
}

inline void offer_units_tiles(Ranking& ranking, const DeviceFacts& device,
                              const GemmProblem& problem, bool with_scratch) {
  const Arithmetic x = problem.arithmetic();
  if (problem.k() < least_units_depth(x)) return;
  // wgmma's narrowest tile would be mostly empty, and mma.sync keeps up with memory.
  const bool is_skinny = smaller(problem.m(), problem.n()) <= 32;
  const bool suits_wgmma = !is_skinny && !problem.has_patches();

  const UnitsModel model(device, problem);
  for (const params::GemmMatrixUnits& p :
       units_tiles(device, x, problem.m() < problem.n(), problem.count() > 1)) {
    if (runs_in_pairs(p) && problem.has_patches()) continue;  // each half would gather them
    const UnitsLoop loop = UnitsLoop::of(p, problem, false);
    const bool needs_scratch = p.wgmma || loop.a.is_needed() || loop.b.is_needed();
    if ((with_scratch || !needs_scratch) && (!p.wgmma || suits_wgmma)) ranking.offer(p, model);
  }
}

}  // namespace clgemm::detail

#pragma once

// How `Auto` multiplies a quantized A where it lies, and the programs that do so.

#include <optional>

#include "../../kernels/quantized/mma.hpp"
#include "../../kernels/quantized/wgmma.hpp"
#include "../gemm/args.hpp"
#include "../gemm/ranking.hpp"
#include "weights.hpp"

namespace clgemm::detail {

/// The columns of B in an entry, on average.
inline Index columns_of(const GemmProblem& p) {
  return p.features.is_ragged() ? ceil_div(p.n(), p.count()) : p.n();
}

/// See kernels/quantized/product.hpp.
struct FusedTile {
  Index m, n, sliced_k, group_size;
  Index work_m;
  Index width = 4;  // of a slice
  /// These two are for matrix units.
  Index stages = 0;
  Capabilities needs{};

  bool is_wgmma() const { return needs.has(Capability::wgmma); }

  Index local_bytes(const GemmProblem& p) const {
    const Index sums = 4 * (m + 4) * n * (sliced_k | 1);
    if (needs.empty()) return sums;
    const Index chunk = 256 * sliced_k;
    const Index of_a = m * 16 * (ceil_div(p.a.format.bytes_for(chunk) + 15, 16) | 1);
    if (is_wgmma()) return larger(sums, 2 * of_a + stages * n * 128) + 1024;
    const Index line = 2 * chunk + 32;
    const bool splits = !p.b.format.is_16_bit();
    return larger(sums, stages * of_a + n * line * (splits ? 2 * stages + 3 : stages));
  }

  bool fits(const DeviceInfo& device, const GemmProblem& p) const {
    return group_size <= device.max_group_size && local_bytes(p) <= device.local_bytes;
  }

  Index count(const GemmProblem& p) const {
    return ceil_div(p.m(), m) * ceil_div(columns_of(p), n) * p.count();
  }
};

/// Of the widths that are expected to be equally fast, the widest.
inline std::optional<FusedTile> wgmma_tile(const DeviceInfo& device, const GemmProblem& p) {
  std::optional<FusedTile> best;
  const auto time = [&](const FusedTile& x) {
    return ceil_div(x.count(p), device.compute_units) * larger(x.n, 160);
  };
  for (const Index n : {256, 128}) {
    const FusedTile tile{128, n, 1, 256, 16, 4, 4, Capability::wgmma};
    if (tile.fits(device, p) && (!best || time(tile) < time(*best))) best = tile;
  }
  return best;
}

/// With few columns, small tiles keep the most loads in flight. With more, tall ones share B.
inline std::optional<FusedTile> mma_tile(const DeviceInfo& device, const GemmProblem& p,
                                         bool is_hopper) {
  const Index pieces = p.b.format.is_16_bit() ? 1 : 4;
  const Index columns = columns_of(p) * pieces;
  const Index n = columns_of(p) == 1 ? 1 : (columns <= 8 ? 8 : columns <= 16 ? 16 : 32) / pieces;
  // Two work-groups must fit a compute unit.
  const Index most_bytes =
      smaller(device.local_bytes, is_hopper ? hopper_local_bytes / 2 : nvidia_local_bytes);
  const auto shrunk = [&](FusedTile tile) -> std::optional<FusedTile> {
    for (; tile.local_bytes(p) > most_bytes && tile.sliced_k > 1; tile.sliced_k /= 2)
      tile.group_size /= 2;
    if (tile.local_bytes(p) > most_bytes) tile.n = ceil_div(tile.n, 2);
    if (tile.local_bytes(p) > most_bytes || !tile.fits(device, p)) return std::nullopt;
    return tile;
  };

  const Index units = device.compute_units;
  const FusedTile tall{64, n, 2, 128, 32, 4, 2, Capability::mma};
  if (const auto tile = shrunk(tall); tile && columns > 8 && tall.count(p) >= units) return tile;
  const FusedTile low{16, n, 4, 128, 16, 4, 2, Capability::mma};
  // The pieces of floats take room from the other work-groups of a compute unit.
  if (pieces > 1 && low.count(p) >= 4 * units)
    return shrunk({16, n, 2, 64, 16, 4, 2, Capability::mma});
  return shrunk(low);
}

inline FusedTile portable_tile(const DeviceInfo& device, const GemmProblem& p) {
  const Index items = natural_group(device, smaller(128, device.local_bytes / 256));
  const Index n = columns_of(p) == 1 ? 1 : 4;
  if (!p.a.row_major) return {32, 1, items, items, 32, 16};
  if (device.is_cpu) return {32, n, 1, 1, has_narrow_vectors(device) ? (n == 1 ? 2 : 1) : 4, 16};
  const Index sliced_k = smaller(items, 32);
  return {items / sliced_k * 4, n, sliced_k, items, 4, n == 1 ? 8 : 4};
}

struct FusedChoice {
  FusedTile tile;
  /// Whether it is faster than dequantizing into scratch, which pays for many columns.
  bool is_best;
};

/// `scratch_bytes` is what can be had.
inline FusedChoice choose_fused(const DeviceInfo& device, const GemmProblem& p,
                                Index scratch_bytes) {
  const Index columns = columns_of(p);
  if (device.capabilities.has(Capability::mma) && p.a.row_major && !p.b.row_major &&
      p.b.alignment() == 16 && p.k() < longest_quantized_side / 4) {
    const Capabilities allowed = device.capabilities & allowed_capabilities();
    const bool is_hopper = allowed.has(Capability::wgmma);
    const bool is_narrow = p.b.format.is_16_bit();
    if (is_hopper && is_narrow && columns > 32 && divides(64, p.k())) {
      const auto tile = wgmma_tile(device, p);
      // A ragged batch has up to twice the work-groups, each with its tensor map.
      if (tile && 2 * tile->count(p) * 128 <= scratch_bytes) return {*tile, columns <= 1024};
    }
    const auto tile = allowed.has(Capability::mma) ? mma_tile(device, p, is_hopper) : std::nullopt;
    // Hopper's units outrun plain floats even with three pieces.
    if (tile) return {*tile, columns <= (!is_narrow && is_hopper ? 1024 : 96)};
  }
  const bool decodes_quickly = device.is_cpu && p.a.format.row().block_elements == 32;
  return {portable_tile(device, p), columns <= (!p.a.row_major ? 2 : decodes_quickly ? 48 : 24)};
}

inline Recipe fused_recipe(const FusedTile& tile, const DeviceInfo& device, const GemmProblem& p) {
  Recipe recipe = tile.is_wgmma() ? Recipe("gemm_quantized_wgmma", kernels::gemm_quantized_wgmma)
                  : tile.needs.empty() ? Recipe("gemm_quantized", kernels::gemm_quantized)
                                       : Recipe("gemm_quantized_mma", kernels::gemm_quantized_mma);
  require_small_sub_groups(recipe, device)
      .define("group_size", tile.group_size)
      .define("tile_m", tile.m)
      .define("tile_n", tile.n)
      .define("sliced_k", tile.sliced_k)
      .define("work_m", tile.work_m);
  if (tile.needs.empty()) {
    recipe.define("k_fast_a", p.a.row_major).define("k_fast_b", !p.b.row_major);
  } else {
    recipe.define("stages", tile.stages)
        .define("blocks_are_local", true)
        .define("aligned_chunks", chunks_are_aligned(p.a, 256 * tile.sliced_k));
  }
  if (tile.is_wgmma())
    recipe.define("tile_k", 64).define("most_rows", tile.n).define("in_pairs", true);
  define_loader(recipe, device, p.a, p.b.transposed(), tile.width, p.b.format, p.c.format);
  define_features(recipe, GemmShape::of(p), p.expression);
  return recipe;
}

}  // namespace clgemm::detail

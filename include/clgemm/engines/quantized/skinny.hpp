#pragma once

// A quantized A times a B of few columns, in one launch that reads the blocks where they lie.

#include "../../kernels/quantized/mma.hpp"
#include "../gemm/args.hpp"
#include "../gemm/ranking.hpp"
#include "../planner.hpp"
#include "weights.hpp"

namespace clgemm::detail {

/// The columns of B in an entry, on average.
inline Index columns_of(const GemmProblem& p) {
  return p.features.is_ragged() ? ceil_div(p.n(), p.count()) : p.n();
}

/// See kernels/quantized/product.hpp.
struct SkinnyTile {
  Index m, n, sliced_k, group_size;
  Index work_m = 0;
  Index width = 4;   // of a slice
  Index stages = 0;  // of the kernel for `mma.sync`, and else 0
  Index unroll_k = 1;

  Index local_bytes(const Format& weights) const {
    return 4 * m * n * (sliced_k | 1) + sliced_k * stages * m * (weights.bytes_for(256) + 48);
  }
};

inline bool suits_mma(const DeviceInfo& device, const GemmProblem& p) {
  return (device.capabilities & allowed_capabilities()).has(Capability::mma) && p.a.row_major &&
         !p.b.row_major && p.b.format.is_16_bit() && p.b.alignment() >= 8;
}

inline SkinnyTile skinny_tile(const DeviceInfo& device, const GemmProblem& p) {
  const Index n = columns_of(p);
  if (suits_mma(device, p)) {
    SkinnyTile tile{n <= 8 ? 16 : 32, n <= 8 ? 8 : n <= 16 ? 16 : 32, 4, 128, 0, 4, 2};
    if (tile.local_bytes(p.a.format) > nvidia_local_bytes) tile.stages = 1;
    if (tile.group_size <= device.max_group_size &&
        tile.local_bytes(p.a.format) <= device.local_bytes)
      return tile;
  }
  const Index items = natural_group(device, smaller(128, device.local_bytes / 256));
  if (!p.a.row_major) return {32, 1, items, items, 32, 16};
  if (device.is_cpu) {
    const Index work_m = has_narrow_vectors(device) ? (n == 1 ? 2 : 1) : 4;
    return {32, n == 1 ? 1 : 4, 1, 1, work_m, 16};
  }
  const Index sliced_k = smaller(items, 64);
  return {items / sliced_k * 4, n == 1 ? 1 : 4, sliced_k, items, 4, n == 1 ? 8 : 4};
}

class SkinnyPlan final : public Plan {
 public:
  SkinnyPlan(const Planner& planner, const GemmProblem& p)
      : problem_(p),
        tile_(skinny_tile(planner.device(), p)),
        most_items_(planner.device().max_grid_items) {
    const DeviceInfo& device = planner.device();
    // A CPU's thread takes all the columns while it has the rows in its cache. Elsewhere, each has
    // work-groups for twice a ragged entry's average.
    const Index at_once =
        smaller(columns_of(p) * (p.features.is_ragged() ? 2 : 1), smaller(p.n(), most_columns));
    tiles_n_ = device.is_cpu ? 1 : ceil_div(at_once, tile_.n);
    const Index steps = p.a.row_major ? p.k() / 2 / tile_.width : p.k();
    check_item_terms(device,
                     ceil_div(at_once, tiles_n_ * tile_.n) * ceil_div(steps, tile_.sliced_k));

    const bool on_units = tile_.stages > 0;
    Recipe recipe = on_units ? Recipe("gemm_quantized_mma", kernels::gemm_quantized_mma)
                             : Recipe("gemm_quantized", kernels::gemm_quantized);
    require_small_sub_groups(recipe, device)
        .define("group_size", tile_.group_size)
        .define("tile_m", tile_.m)
        .define("tile_n", tile_.n)
        .define("sliced_k", tile_.sliced_k);
    if (on_units) {
      recipe.define("stages", tile_.stages)
          .define("blocks_are_local", true)
          .define("aligned_chunks", chunks_are_aligned(p.a, 256));
    } else {
      recipe.define("work_m", tile_.work_m)
          .define("unroll_k", tile_.unroll_k)
          .define("k_fast_a", p.a.row_major)
          .define("k_fast_b", !p.b.row_major);
    }
    define_loader(recipe, device, p.a, p.b.transposed(), tile_.width, p.b.format, p.c.format);
    define_features(recipe, GemmShape::of(p), p.expression);
    kernel_ = planner.kernel(recipe, p.b.format, tile_.group_size, tile_.local_bytes(p.a.format));
  }

  void launch(Chain& chain, const Scratch& /*scratch*/, bool is_last) const override {
    const GemmProblem& p = problem_;
    const Index most_groups = most_items_ / tile_.group_size / tiles_n_;
    const Index rows =
        smaller(p.m(), smaller(most_rows, power_of_two_within(most_groups) * tile_.m));
    const Index entries = clamped(most_groups / ceil_div(rows, tile_.m), 1, Index{1} << 15);
    for (Index first = 0; first < p.count(); first += entries) {
      const GemmProblem part = p.entries(first, smaller(entries, p.count() - first));
      for (Index col = 0; col < p.n(); col += most_columns) {
        for (Index row = 0; row < p.m(); row += rows) {
          launch_block(chain,
                       part.block({row, col, smaller(rows, p.m() - row),
                                   smaller(most_columns, p.n() - col)}),
                       is_last && first + entries >= p.count() && col + most_columns >= p.n() &&
                           row + rows >= p.m());
        }
      }
    }
  }

 private:
  /// In one launch, whose results the kernels count in 32 bits.
  static constexpr Index most_rows = Index{1} << 18;
  static constexpr Index most_columns = Index{1} << 12;

  void launch_block(Chain& chain, const GemmProblem& block, bool is_last) const {
    GemmArgs args = gemm_args(block);
    args.tiles = static_cast<cl_int>(tiles_n_);
    chain.launch(
        *kernel_,
        {{ceil_div(block.m(), tile_.m) * tiles_n_, block.count(), 1}, {tile_.group_size, 1, 1}},
        with_result({block.a.buffer, block.a.base_bytes, block.b.buffer}, block, args), is_last);
  }

  GemmProblem problem_;
  SkinnyTile tile_;
  Index most_items_;
  Index tiles_n_ = 1;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail

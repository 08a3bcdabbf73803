#pragma once

#include <numeric>

#include "../../../core/outlined.hpp"
#include "../../../kernels/gemm/nvidia/mma.hpp"
#include "../../../kernels/gemm/nvidia/wgmma.hpp"
#include "../../../runtime/device.hpp"
#include "../../natural.hpp"
#include "../problem.hpp"
#include "repacking.hpp"

namespace clgemm::detail {

/// Scratch for the three tensor maps of each work-group.
inline Index tensor_map_bytes(const params::GemmMatrixUnits& p, const DeviceFacts& device) {
  return p.wgmma ? Index{3} * 128 * device.compute_units : 0;
}

inline Grid units_grid(const params::GemmMatrixUnits& p, const DeviceFacts& device, Index tiles,
                       Index slices) {
  Grid grid{{tiles, slices, 1}, {group_items(p), 1, 1}};
  if (p.wgmma) grid.groups = {smaller(tiles * slices, device.compute_units), 1, 1};
  return grid;
}

/// One kernel on the matrix units: all that its program depends on.
struct UnitsLoop {
  params::GemmMatrixUnits p;
  Arithmetic arithmetic;
  Repacker a;
  Repacker b;
  Format output;
  /// Whether the copy engine writes C, which it does in whole units of 16 bytes.
  bool copies_out;
  GemmHooks hooks;

  /// With `into_scratch`, its output is slices of sums rather than C.
  static UnitsLoop of(const params::GemmMatrixUnits& p, const GemmProblem& problem,
                      bool into_scratch) {
    const Arithmetic arithmetic = problem.arithmetic();
    const Operand& c = problem.c;
    const Repacker a(p, arithmetic, problem.a);
    const Repacker b(p, arithmetic, problem.b.transposed());
    const bool is_even = !c.triangle && !c.planes && !c.members.is_listed() && c.format.bytes() > 1;
    return {p,
            arithmetic,
            a,
            b,
            into_scratch ? problem.format().sum() : c.format,
            !into_scratch && is_even && c.aligned_to(16) && c.rows * c.format.bytes() % 16 == 0,
            problem.hooks().of_main_loop(a.is_needed(), b.is_needed(), into_scratch)};
  }

  /// The same loop with no hook but the mask, whose results a trial can foretell.
  UnitsLoop for_trial() const {
    GemmHooks mask;
    mask.is_masked = hooks.is_masked;
    return {p,
            arithmetic,
            a.for_trial(),
            b.for_trial(),
            arithmetic.input.is_integer() ? arithmetic.input.sum() : output,
            copies_out,
            mask};
  }

  CLGEMM_DETAIL_RARE Recipe recipe(const DeviceFacts& device) const {
    Recipe recipe = p.wgmma ? wgmma_recipe() : mma_recipe(device);
    recipe.define_fields(p)
        .define("group_size", group_items(p))
        .define("local_bytes", local_bytes(p, arithmetic))
        .define("k_fast_a", a.k_fast())
        .define("k_fast_b", b.k_fast());
    return hooks.define(recipe, piece_format(arithmetic), output);
  }

 private:
  Recipe wgmma_recipe() const {
    return hooks.recipe("gemm_wgmma", kernels::gemm_wgmma)
        .define("pieces", pieces(arithmetic))
        .define("tma_store", copies_out)
        .define("blocks_m", p.tile_m / 8)
        .define("blocks_n", p.tile_n / consumers(p) / 64)
        .define("block_stride_n", 64);
  }

  Recipe mma_recipe(const DeviceFacts& device) const {
    const auto vector = [&](const Repacker& x) {
      if (x.is_gathered_singly()) return 4;
      return x.aligned() ? 16 / arithmetic.input.bytes() : 1;
    };
    const bool loads_singly = a.is_gathered_singly() || b.is_gathered_singly();
    const auto across = [&](const Repacker& x, int extent) {
      return std::gcd(group_items(p), (x.k_fast() ? p.tile_k : extent) / vector(x));
    };
    return hooks.recipe("gemm_mma", kernels::gemm_mma)
        .define("capability", device.nvidia_capability)
        .define_registers(loads_singly ? registers_for_loads(device, group_items(p), 255) : 0)
        .define("aligned_a", a.aligned())
        .define("aligned_b", b.aligned())
        .define("vector_a", vector(a))
        .define("vector_b", vector(b))
        .define("across_a", across(a, p.tile_m))
        .define("across_b", across(b, p.tile_n))
        .define("blocks_m", p.tile_m / p.warps_m / 8)
        .define("blocks_n", p.tile_n / p.warps_n / 16)
        .define("block_stride_n", 16);
  }
};

}  // namespace clgemm::detail

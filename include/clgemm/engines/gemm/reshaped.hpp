#pragma once

#include "../../core/outlined.hpp"
#include "../../kernels/gemm/reshaped.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/device.hpp"
#include "packing.hpp"
#include "problem.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_RARE inline Recipe reshaped_recipe(const params::GemmReshaped& p,
                                                 const GemmProblem& problem, const GemmHooks& hooks,
                                                 const Format& output) {
  // What packing hides is left out of the defines, so that more calls share a program.
  const bool reads_sums = p.reshape_a && p.reshape_b && !problem.has_packed();
  const Format input = reads_sums ? problem.format().sum() : problem.format();
  Recipe recipe = hooks.recipe("gemm_reshaped", kernels::gemm_reshaped);
  if (problem.has_patches()) recipe.add(kernels::staged_patches);
  recipe.define_fields(p)
      .define("components", lanes_for(p.block_m, input))
      .define("tiles_per_item_m", item_tiles_m(p))
      .define("tiles_per_item_n", item_tiles_n(p))
      .define("k_fast_a", !p.reshape_a && problem.a_is_k_fast())
      .define("k_fast_b", !p.reshape_b && problem.b_is_k_fast())
      .define("mirrored_a", !p.reshape_a && problem.a.triangle)
      .define("mirrored_b", !p.reshape_b && problem.b.triangle);
  return hooks.define(recipe, input, output);
}

/// The items share the register tiles evenly. Where cache blocks would leave compute units idle in
/// the last round, they are made smaller. Each slice of each member is a layer.
inline Grid reshaped_grid(const params::GemmReshaped& p, const DeviceFacts& device, Index m,
                          Index n, Index layers) {
  const Index tiles_m = ceil_div(m, p.block_m);
  const Index tiles_n = ceil_div(n, p.block_n);
  Index groups_m = ceil_div(tiles_m, item_tiles_m(p) * p.group_m);
  Index groups_n = ceil_div(tiles_n, item_tiles_n(p) * p.group_n);
  for (;;) {
    const Index groups = groups_m * groups_n * layers;
    if (round_up(groups, device.compute_units) - groups <= groups / 32) break;
    const bool can_cut_m = (groups_m + 1) * p.group_m <= tiles_m;
    const bool can_cut_n = (groups_n + 1) * p.group_n <= tiles_n;
    if (!can_cut_m && !can_cut_n) break;
    const bool m_is_longer = m * groups_n > n * groups_m;
    ++(can_cut_m && (m_is_longer || !can_cut_n) ? groups_m : groups_n);
  }
  return {{groups_m, groups_n, layers}, {p.group_m, p.group_n, 1}};
}

}  // namespace clgemm::detail

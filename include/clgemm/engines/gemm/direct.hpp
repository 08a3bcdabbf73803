#pragma once

#include <numeric>

#include "../../core/outlined.hpp"
#include "../../kernels/gemm/direct.hpp"
#include "../../params/gemm_direct.hpp"
#include "../../runtime/chain.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// How many items lie side by side along a tile's adjacent elements.
inline Index loaders_across(const params::GemmDirect& p, int loaders, int extent, int vector,
                            bool k_fast) {
  if (loaders == 0) return std::gcd(group_items(p), (k_fast ? p.tile_k : extent) / vector);
  return k_fast ? group_items(p) / loaders : loaders;
}

inline bool allows_vector_loads(const Operand& operand, int vector) {
  return operand.aligned_to(smaller(16, Index{vector} * operand.format.bytes()));
}

CLGEMM_DETAIL_RARE inline Recipe direct_recipe(const params::GemmDirect& p,
                                               const GemmProblem& problem, const GemmHooks& hooks,
                                               const Format& output, Index registers) {
  const bool k_fast_a = problem.a_is_k_fast();
  const bool k_fast_b = problem.b_is_k_fast();
  Recipe recipe = hooks.recipe("gemm_direct", kernels::gemm_direct);
  recipe.define_fields(p)
      .define_registers(registers)
      .define("group_size", group_items(p))
      .define("local_elements", local_elements(p))
      .define("k_fast_a", k_fast_a)
      .define("k_fast_b", k_fast_b)
      .define("aligned_a", allows_vector_loads(problem.a, p.vector_a))
      .define("aligned_b", allows_vector_loads(problem.b, p.vector_b))
      .define("across_a", loaders_across(p, p.loaders_a, p.tile_m, p.vector_a, k_fast_a))
      .define("across_b", loaders_across(p, p.loaders_b, p.tile_n, p.vector_b, k_fast_b));
  return hooks.define(recipe, problem.format(), output);
}

inline Grid direct_grid(const params::GemmDirect& p, Index tiles, Index slices) {
  return {{tiles, slices, 1}, {group_items(p), 1, 1}};
}

}  // namespace clgemm::detail

#pragma once

#include "../../core/outlined.hpp"
#include "../planning.hpp"
#include "combine.hpp"
#include "direct.hpp"
#include "packing.hpp"
#include "plan.hpp"
#include "reshaped.hpp"
#include "sizes.hpp"
#include "units/loop.hpp"

namespace clgemm::detail {

/// The program of a plan's main loop, unless that is on matrix units.
CLGEMM_DETAIL_RARE inline Recipe portable_recipe(const GemmPlan& plan) {
  const bool is_direct = plan.choice.direct() != nullptr;
  const Format output = plan.gathers_sums() ? plan.problem.format().sum() : plan.problem.c.format;
  const GemmHooks hooks = plan.problem.hooks().of_main_loop(
      !is_direct && plan.packs_a(), !is_direct && plan.packs_b(), plan.gathers_sums());
  return is_direct
             ? direct_recipe(*plan.choice.direct(), plan.problem, hooks, output, plan.registers)
             : reshaped_recipe(*plan.choice.reshaped(), plan.problem, hooks, output);
}

/// A plan with all its kernels built, so that nothing but the driver can fail once it starts. It
/// serves any problem of the same sizes, layouts and alignment as the plan's.
class GemmExecution {
 public:
  GemmExecution() = default;

  CLGEMM_DETAIL_RARE GemmExecution(Planning& planning, const DeviceFacts& device,
                                   const GemmPlan& plan)
      : device_(device), plan_(plan), scratch_(plan.scratch()) {
    if (plan.problem.k() > 0) prepare_product(planning);
    if (plan.problem.k() == 0 || plan.gathers_sums()) {
      combine_ = &build(planning, combiner(plan.problem));
    }
  }

  /// The device's limit on work-groups, unless a kernel's own is too low for what was planned.
  Index group_limit() const { return group_limit_; }

  const GemmPlan& plan() const { return plan_; }

  /// Null if the product only scales C.
  const Kernel* main_kernel() const { return multiply_; }

  void launch(Chain& chain, cl_mem scratch, const GemmProblem& given, bool is_last) const {
    // Cutting a problem into passes of the whole would add a tenth to the time of a small call.
    if (is_one_launch()) return launch_pass(chain, scratch, given, is_last);
    const GemmProblem whole = plan_.choice.transposed ? given.transposed() : given;
    for (Index first = 0; first < whole.count(); first += plan_.pass_count) {
      const Index count = smaller(plan_.pass_count, whole.count() - first);
      launch_members(chain, scratch, whole.members(first, count),
                     is_last && first + count == whole.count());
    }
  }

 private:
  bool is_one_launch() const {
    const GemmProblem& p = plan_.problem;
    return pack_a_ == nullptr && pack_b_ == nullptr && combine_ == nullptr &&
           !plan_.choice.transposed && !p.c.triangle && plan_.pass_m == p.m() &&
           plan_.pass_n == p.n() && plan_.pass_k == p.k() && plan_.pass_count == p.count();
  }

  void launch_members(Chain& chain, cl_mem scratch, const GemmProblem& whole, bool is_last) const {
    for (Index col = 0; col < whole.n(); col += plan_.pass_n) {
      for (Index row = 0; row < whole.m(); row += plan_.pass_m) {
        const Index m = smaller(plan_.pass_m, whole.m() - row);
        const Index n = smaller(plan_.pass_n, whole.n() - col);
        launch_block(chain, scratch, whole.block({row, col, m, n}),
                     is_last && row + m == whole.m() && col + n == whole.n());
      }
    }
  }

  Combiner combiner(const GemmProblem& block) const { return {device_, block, plan_.slices()}; }

  // These take a p x k operand: A as it is, or B transposed.

  Packer packer(bool is_a, const Operand& source) const {
    const auto& p = *plan_.choice.reshaped();
    return {device_, is_a ? layout_of_a(p) : layout_of_b(p), source, source.format.sum()};
  }

  Repacker repacker(const Operand& source) const {
    return {*plan_.choice.units(), plan_.problem.arithmetic(), source};
  }

  /// Null if the main loop reads the operand where it lies.
  CLGEMM_DETAIL_OUTLINED Kernel* build_packing(Planning& planning, bool is_a,
                                               const Operand& source) {
    if (plan_.choice.reshaped() != nullptr) {
      return (is_a ? plan_.packs_a() : plan_.packs_b()) ? &build(planning, packer(is_a, source))
                                                        : nullptr;
    }
    const bool repacks = plan_.choice.units() != nullptr && repacker(source).is_needed();
    return repacks ? &build(planning, repacker(source)) : nullptr;
  }

  CLGEMM_DETAIL_OUTLINED Operand packed(Chain& chain, cl_mem scratch, bool is_a,
                                        const Operand& source, const GemmProblem& block) const {
    Kernel* kernel = is_a ? pack_a_ : pack_b_;
    if (kernel == nullptr) return source;
    const CopyPlace place{scratch, is_a ? scratch_.a : scratch_.b, block.count(),
                          block.extras.table()};
    return chain.fill_scratch([&] {
      return plan_.choice.units() != nullptr
                 ? repacker(source).launch(chain, *kernel, source, place)
                 : packer(is_a, source).launch(chain, *kernel, source, place);
    });
  }

  void prepare_product(Planning& planning) {
    multiply_ =
        plan_.choice.units() != nullptr
            ? &plan_.problem.units->trusted_kernel(planning.target().state(), plan_.units_loop())
            : &build(planning, portable_recipe(plan_), plan_.choice.group_items());
    pack_a_ = build_packing(planning, true, plan_.problem.a);
    pack_b_ = build_packing(planning, false, plan_.problem.b.transposed());
  }

  template <class Launcher>
  Kernel& build(Planning& planning, const Launcher& launcher) {
    return build(planning, launcher.recipe(), launcher.group_items());
  }

  CLGEMM_DETAIL_RARE Kernel& build(Planning& planning, const Recipe& recipe, Index group_items) {
    Kernel& kernel = planning.build(recipe);
    group_limit_ = smaller(group_limit_, kernel.group_limit(device_, group_items));
    return kernel;
  }

  /// One block of C, over all of k.
  void launch_block(Chain& chain, cl_mem scratch, const GemmProblem& block, bool is_last) const {
    if (block.tiles(block.m(), block.n()) == 0) return;
    GemmProblem pass = block;
    if (combine_ != nullptr) {
      pass.alpha = 1;
      pass.beta = 0;
      pass.c = {
          {block.m(), block.n(), block.m()}, scratch, block.format().sum(), {}, block.c.triangle};
      pass.c.triangle.sign = 1;  // a diagonal turns real only after alpha has multiplied it
      pass.c.members = {true, block.count(), plan_.slices() * block.m() * block.n(), block.count()};
      pass.extras.epilogue = {};
      pass.extras.has_listed_factors = false;
    }
    for (Index depth = 0; depth < block.k(); depth += plan_.pass_k) {
      const Index k = smaller(plan_.pass_k, block.k() - depth);
      pass.a = packed(chain, scratch, true, block.a.block(0, depth, block.m(), k), block);
      pass.b =
          packed(chain, scratch, false, block.b.block(depth, 0, k, block.n()).transposed(), block)
              .transposed();
      if (combine_ != nullptr) {
        chain.fill_scratch([&] { launch_pass(chain, scratch, pass, false); });
      } else {
        launch_pass(chain, scratch, pass, is_last && depth + k == block.k());
      }
      pass.beta = 1;
    }
    if (combine_ != nullptr) combiner(block).launch(chain, *combine_, scratch, is_last);
  }

  void launch_pass(Chain& chain, cl_mem scratch, const GemmProblem& pass, bool is_last) const {
    const GemmChoice& choice = plan_.choice;
    const Index depth = plan_.slice_depth();
    const Index slices = ceil_div(pass.k(), depth);
    const Index tiles = main_tiles(choice, pass);
    const Grid grid = main_grid(choice, device_, pass, tiles, slices);
    GemmArgs sizes = sizes_of(pass, depth, tiles, scratch_.maps);
    Arguments arguments = main_arguments(pass, sizes);
    if (choice.units() != nullptr && choice.units()->wgmma) arguments.add() = scratch;
    chain.launch(*multiply_, grid, arguments, is_last);
  }

  DeviceFacts device_;
  GemmPlan plan_;
  GemmPlan::Scratch scratch_{};
  Kernel* pack_a_ = nullptr;
  Kernel* pack_b_ = nullptr;
  Kernel* multiply_ = nullptr;
  Kernel* combine_ = nullptr;
  Index group_limit_ = device_.max_group_items;
};

}  // namespace clgemm::detail

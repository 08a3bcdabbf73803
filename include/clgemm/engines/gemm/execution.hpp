#pragma once

#include <optional>

#include "../../runtime/target.hpp"
#include "combine.hpp"
#include "direct.hpp"
#include "packing.hpp"
#include "plan.hpp"
#include "reshaped.hpp"

namespace clgemm::detail {

/// The program of a plan's main loop.
inline Recipe main_recipe(const GemmPlan& plan) {
  const Format output = plan.gathers_sums() ? plan.problem.format().sum() : plan.problem.c.format;
  return plan.choice.direct() != nullptr
             ? direct_recipe(*plan.choice.direct(), plan.problem, output)
             : reshaped_recipe(*plan.choice.reshaped(), plan.problem, output);
}

/// A plan with all its kernels built, so that nothing but the driver can fail once it starts.
class GemmExecution {
 public:
  GemmExecution(const Target& target, const DeviceFacts& device, const GemmPlan& plan)
      : device_(device), plan_(plan) {
    const GemmProblem& problem = plan.problem;
    if (plan.packs_a()) {
      pack_a_ = step(target, Packer(device, layout_of_a(*plan.choice.reshaped()), problem.a));
    }
    if (plan.packs_b()) {
      pack_b_ = step(target,
                     Packer(device, layout_of_b(*plan.choice.reshaped()), problem.b.transposed()));
    }
    if (problem.k() > 0) multiply_ = &build(target, main_recipe(plan), plan.choice.group_items());
    if (problem.k() == 0 || plan.gathers_sums()) {
      combine_ = step(target, Combiner(device, problem.c.format, plan.slices()));
    }
  }

  /// The device's limit on work-groups, unless a kernel's own is too low for what was planned.
  Index group_limit() const { return group_limit_; }

  void launch(Chain& chain, cl_mem scratch, bool is_last) const {
    const GemmProblem& whole = plan_.problem;
    for (Index col = 0; col < whole.n(); col += plan_.pass_n) {
      for (Index row = 0; row < whole.m(); row += plan_.pass_m) {
        const Index m = smaller(plan_.pass_m, whole.m() - row);
        const Index n = smaller(plan_.pass_n, whole.n() - col);
        launch_block(chain, scratch, whole.block(row, col, m, n),
                     is_last && row + m == whole.m() && col + n == whole.n());
      }
    }
  }

 private:
  template <class Launcher>
  struct Step {
    Launcher launcher;
    Kernel* kernel;
  };

  template <class Launcher>
  Step<Launcher> step(const Target& target, const Launcher& launcher) {
    return {launcher, &build(target, launcher.recipe(), launcher.group_items())};
  }

  Kernel& build(const Target& target, const Recipe& recipe, Index group_items) {
    Kernel& kernel = target.kernel(recipe);
    const Index limit = kernel.max_group_items();
    // NVIDIA's driver answers 256 for every kernel, but compiles each to fit its work-group.
    if (limit < group_items && device_.nvidia_capability == 0) {
      group_limit_ = smaller(group_limit_, limit);
    }
    return kernel;
  }

  /// One block of C, over all of k.
  void launch_block(Chain& chain, cl_mem scratch, const GemmProblem& block, bool is_last) const {
    GemmProblem pass = block;
    if (combine_) {
      pass.alpha = 1;
      pass.beta = 0;
      pass.c = {{block.m(), block.n(), block.m()}, scratch, block.format().sum(), {}};
    }
    for (Index depth = 0; depth < block.k(); depth += plan_.pass_k) {
      const Index k = smaller(plan_.pass_k, block.k() - depth);
      pass.a = block.a.block(0, depth, block.m(), k);
      pass.b = block.b.block(depth, 0, k, block.n());
      launch_pass(chain, scratch, pass, is_last && !combine_ && depth + k == block.k());
      pass.beta = 1;
    }
    if (combine_) {
      combine_->launcher.launch(chain, *combine_->kernel, block.alpha, scratch, block.beta, block.c,
                                is_last);
    }
  }

  void launch_pass(Chain& chain, cl_mem scratch, const GemmProblem& pass, bool is_last) const {
    const Operand a = packed(chain, pack_a_, pass.a, scratch, plan_.packed_a_offset());
    const Operand b = packed(chain, pack_b_, pass.b.transposed(), scratch, plan_.packed_b_offset());
    const Operand& c = pass.c;
    const Index slices = ceil_div(pass.k(), plan_.slice_depth());
    const Grid grid =
        plan_.choice.direct() != nullptr
            ? direct_grid(*plan_.choice.direct(), pass.m(), pass.n(), slices)
            : reshaped_grid(*plan_.choice.reshaped(), device_, pass.m(), pass.n(), slices);
    // clang-format off
    chain.launch(*multiply_, grid,
                 {static_cast<int>(pass.m()), static_cast<int>(pass.n()),
                  static_cast<int>(pass.k()), static_cast<int>(plan_.slice_depth()),
                  a.buffer, a.offset, a.ld, a.conjugated ? -1 : 1,
                  b.buffer, b.offset, b.ld, b.conjugated ? -1 : 1,
                  c.buffer, c.offset, c.row_stride(), c.col_stride(), pass.m() * pass.n(),
                  {pass.alpha, c.format}, {pass.beta, c.format}},
                 is_last);
    // clang-format on
  }

  static Operand packed(Chain& chain, const std::optional<Step<Packer>>& pack,
                        const Operand& source, cl_mem scratch, Index offset) {
    return pack ? pack->launcher.launch(chain, *pack->kernel, source, scratch, offset) : source;
  }

  const DeviceFacts& device_;
  GemmPlan plan_;
  std::optional<Step<Packer>> pack_a_;
  std::optional<Step<Packer>> pack_b_;
  Kernel* multiply_ = nullptr;
  std::optional<Step<Combiner>> combine_;
  Index group_limit_ = device_.max_group_items;
};

}  // namespace clgemm::detail

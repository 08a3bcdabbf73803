#pragma once

#include <optional>

#include "../../runtime/target.hpp"
#include "combine.hpp"
#include "direct.hpp"
#include "packing.hpp"
#include "plan.hpp"
#include "reshaped.hpp"
#include "sizes.hpp"
#include "units/examination.hpp"
#include "units/loop.hpp"

namespace clgemm::detail {

/// The program of a plan's main loop.
inline Recipe main_recipe(const DeviceFacts& device, const GemmPlan& plan) {
  if (plan.choice.units() != nullptr) return plan.units_loop().recipe(device);
  const Format output = plan.gathers_sums() ? plan.problem.format().sum() : plan.problem.c.format;
  return plan.choice.direct() != nullptr
             ? direct_recipe(*plan.choice.direct(), plan.problem, output)
             : reshaped_recipe(*plan.choice.reshaped(), plan.problem, output);
}

/// A plan with all its kernels built, so that nothing but the driver can fail once it starts. It
/// serves any problem of the same sizes, layouts and alignment as the plan's.
class GemmExecution {
 public:
  GemmExecution(const Target& target, const DeviceFacts& device, const GemmPlan& plan)
      : device_(device), plan_(plan), scratch_(plan.scratch()) {
    if (plan.problem.k() > 0) prepare_product(target);
    if (plan.problem.k() == 0 || plan.gathers_sums()) {
      combine_ = step(target, Combiner(device, plan.problem.c.format, plan.slices()));
    }
  }

  /// The device's limit on work-groups, unless a kernel's own is too low for what was planned.
  Index group_limit() const { return group_limit_; }

  const GemmPlan& plan() const { return plan_; }

  void launch(Chain& chain, cl_mem scratch, const GemmProblem& given, bool is_last) const {
    const GemmProblem whole = plan_.choice.transposed ? given.transposed() : given;
    for (Index col = 0; col < whole.n(); col += plan_.pass_n) {
      for (Index row = 0; row < whole.m(); row += plan_.pass_m) {
        const Index m = smaller(plan_.pass_m, whole.m() - row);
        const Index n = smaller(plan_.pass_n, whole.n() - col);
        launch_block(chain, scratch, whole.block({row, col, m, n}),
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

  /// What happens to a p x k operand before the main loop: at most one of these.
  struct Packing {
    std::optional<Step<Packer>> pack;
    std::optional<Step<Repacker>> repack;

    Operand launch(Chain& chain, const Operand& source, cl_mem scratch, Index start) const {
      if (pack) return pack->launcher.launch(chain, *pack->kernel, source, scratch, start);
      if (repack) return repack->launcher.launch(chain, *repack->kernel, source, scratch, start);
      return source;
    }
  };

  void prepare_product(const Target& target) {
    multiply_ = &build(target, main_recipe(device_, plan_), plan_.choice.group_items());
    if (const auto* p = plan_.choice.reshaped()) {
      if (p->reshape_a) a_.pack = step(target, Packer(device_, layout_of_a(*p), plan_.problem.a));
      if (p->reshape_b)
        b_.pack = step(target, Packer(device_, layout_of_b(*p), plan_.problem.b.transposed()));
    } else if (plan_.choice.units() != nullptr) {
      const UnitsLoop loop = plan_.units_loop();
      multiply_->examine_once([&] { Examination(target.state(), loop).run(*multiply_); });
      if (loop.a.is_needed()) a_.repack = step(target, loop.a);
      if (loop.b.is_needed()) b_.repack = step(target, loop.b);
    }
  }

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
      pass.a = a_.launch(chain, block.a.block(0, depth, block.m(), k), scratch, scratch_.a);
      pass.b =
          b_.launch(chain, block.b.block(depth, 0, k, block.n()).transposed(), scratch, scratch_.b)
              .transposed();
      launch_pass(chain, scratch, pass, is_last && !combine_ && depth + k == block.k());
      pass.beta = 1;
    }
    if (combine_) {
      combine_->launcher.launch(chain, *combine_->kernel, scratch, block, is_last);
    }
  }

  void launch_pass(Chain& chain, cl_mem scratch, const GemmProblem& pass, bool is_last) const {
    const GemmChoice& choice = plan_.choice;
    const Index depth = plan_.slice_depth();
    const Index slices = ceil_div(pass.k(), depth);
    const Sizes sizes = sizes_of(pass, depth, scratch_.maps);
    Arguments arguments = main_arguments(pass, sizes);
    Grid grid{};
    if (const auto* direct = choice.direct()) {
      grid = direct_grid(*direct, pass.m(), pass.n(), slices);
    } else if (const auto* reshaped = choice.reshaped()) {
      grid = reshaped_grid(*reshaped, device_, pass.m(), pass.n(), slices);
    } else {
      grid = units_grid(*choice.units(), device_, pass.m(), pass.n(), slices);
      if (choice.units()->wgmma) arguments.add({scratch});
    }
    chain.launch(*multiply_, grid, arguments, is_last);
  }

  DeviceFacts device_;
  GemmPlan plan_;
  GemmPlan::Scratch scratch_;
  Packing a_;
  Packing b_;
  Kernel* multiply_ = nullptr;
  std::optional<Step<Combiner>> combine_;
  Index group_limit_ = device_.max_group_items;
};

}  // namespace clgemm::detail

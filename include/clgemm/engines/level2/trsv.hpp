#pragma once

#include <memory>

#include "../../kernels/level2/trsv.hpp"
#include "gemv.hpp"

namespace clgemm::detail {

/// A triangular solve, block by block. The whole device multiplies a block's rows by the unknowns
/// found so far, and one work-group substitutes within it. A narrow band is all one block, and so
/// is any triangle without scratch.
class TrsvPlan final : public Plan {
  using Params = params::Trsv;

 public:
  TrsvPlan(const Planner& planner, const GemvProblem& problem) : problem_(problem) {
    if (problem.a.empty()) return;
    const DeviceInfo& device = planner.device();
    args_ = gemv_args(problem);
    params_ = planner.custom() != nullptr ? planner.custom()->as<Params>() : choose(device);
    request_diagonal(planner);

    block_ = round_up(larger(params_.group_size, device.is_cpu ? 128 : 256), window_grain);
    const Index room = planner.usual_scratch() / (block_ * problem.a.format.accumulator_bytes());
    // In one block, each work-item sees all the unknowns, and takes its share of the equations.
    const Index terms =
        advanced(args_.count, args_.count / params_.group_size, longest_row(args_.a));
    if ((diagonals_of(args_.a) <= block_ && terms <= device.max_item_terms) || room == 0) {
      check_item_terms(device, terms);
      block_ = args_.count;
      return;
    }
    const GemvArgs panel = narrowed(problem, args_, 0, block_, 0, args_.count);
    gemv_ = {device, problem, panel, choose_gemv(planner, problem, panel)};
    gemv_.limit_sums(smaller(room, 32));  // one work-item adds them up
    gemv_.request(planner, problem);
  }

  Index scratch_bytes() const override {
    return block_ < args_.count ? block_ * gemv_.sums() * problem_.a.format.accumulator_bytes() : 0;
  }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    const bool from_the_end = (problem_.goes_down() ? args_.a.above : args_.a.below) > 0;
    const Index blocks = ceil_div(args_.count, block_);
    const auto args_for = [&](Index turn) {
      const Index first = (from_the_end ? blocks - 1 - turn : turn) * block_;
      const Index count = smaller(block_, args_.count - first);
      return from_the_end ? narrowed(problem_, args_, first, count, first + count, args_.count)
                          : narrowed(problem_, args_, first, count, 0, first);
    };
    // Try this kernel before x changes, so that the call can start again if the driver refuses it.
    if (blocks > 1 && !gemv_.has_run()) {
      GemvArgs probe = args_for(1);
      gemv_.launch(chain, problem_, probe, scratch.buffer, {false});
    }
    for (Index turn = 0; turn < blocks; ++turn) {
      GemvArgs args = args_for(turn);
      if (turn > 0) gemv_.launch(chain, problem_, args, scratch.buffer, {false});
      launch_gemv(chain, *diagonal_, 1, params_.group_size, problem_, args, scratch.buffer,
                  {is_last && turn == blocks - 1});
    }
  }

 private:
  Index local_bytes(const params::Trsv& p) const {
    return Index{p.step} * (p.group_size + 10) * problem_.a.format.accumulator_bytes();
  }

  params::Trsv choose(const DeviceInfo& device) const {
    const int step_bytes = device.has_few_registers() ? 32 : 64;  // longer steps would spill
    params::Trsv p{natural_group(device, 512), step_bytes / problem_.a.format.accumulator_bytes()};
    while (p.group_size > 1 && local_bytes(p) > device.local_bytes) p.group_size /= 2;
    p.step = static_cast<int>(smaller(p.step, p.group_size));
    return p;
  }

  void request_diagonal(const Planner& planner) {
    const Format& format = problem_.a.format;
    Recipe recipe("trsv_diagonal", kernels::trsv_diagonal);
    recipe.define_fields(params_)
        .define("vector_width", 1)
        .define("across", problem_.goes_across())
        .define("banded", problem_.a.scheme == Scheme::band);
    require_small_sub_groups(recipe, planner.device());
    define_accessor(recipe, planner.device(), {}, problem_.a, format);
    diagonal_ = planner.kernel(recipe, format, params_.group_size, local_bytes(params_));
  }

  GemvProblem problem_;
  GemvArgs args_{};
  params::Trsv params_;
  Index block_ = 1;
  GemvKernel gemv_;
  Kernel* diagonal_ = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const TrsvProblem& problem) {
  return make_plan<TrsvPlan>(planner, problem);
}

}  // namespace clgemm::detail

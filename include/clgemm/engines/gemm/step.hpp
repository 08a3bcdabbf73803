#pragma once

#include <memory>

#include "../../core/outlined.hpp"
#include "../../runtime/log.hpp"
#include "../planning.hpp"
#include "planner.hpp"
#include "preparation.hpp"
#include "problem.hpp"
#include "units/units.hpp"

namespace clgemm::detail {

/// One product: the whole plan of `Gemm`, and a step in those of the other level 3 routines.
class GemmStep {
 public:
  using Problem = GemmProblem;
  using Params = GemmChoice;

  GemmStep() = default;

  CLGEMM_DETAIL_OUTLINED GemmStep(Planning& planning, const GemmProblem& problem,
                                  const GemmChoice* given)
      : planning_(given == nullptr ? &planning : nullptr), problem_(folded(problem)) {
    const CustomGemm custom = given != nullptr ? CustomGemm(*given) : std::nullopt;
    if (planning.purpose() == Planning::Purpose::source) {
      planning.offer_source(main_recipe(planning, custom));
      return;
    }
    auto planner = GemmPlanner::of(planning.target(), problem_, custom, planning.scratch_limit,
                                   planning.fallback());
    const bool keeps_c =
        problem_.k() == 0 && problem_.beta == 1.0 && !problem_.extras.shapes_results();
    if (problem_.c.empty() || problem_.count() == 0 || keeps_c) return;
    if (planning.purpose() == Planning::Purpose::scratch) {
      planner.consult(planning, problem_);
      for (const Region& region : planner.regions(problem_))
        scratch_bytes_ = larger(scratch_bytes_, planner.plan(problem_, region).scratch_bytes());
      return;
    }
    prepared_ = prepare(planning, planner, problem_);
    scratch_bytes_ = prepared_->scratch_bytes;
    if (!logging()) return;
    for (const auto& part : prepared_->parts)
      log_line({"gemm ", part.execution.plan().description()});
  }

  bool has_work() const { return prepared_ != nullptr; }
  Index scratch_bytes() const { return scratch_bytes_; }

  void launch(Chain& chain, cl_mem scratch, bool is_last = true) const {
    if (has_work()) launch_parts(chain, scratch, problem_, is_last);
  }

  /// For the planned problem, but on operands that lie elsewhere with the same alignment.
  void launch(Chain& chain, cl_mem scratch, const GemmProblem& moved, bool is_last) const {
    if (has_work()) launch_parts(chain, scratch, folded(moved), is_last);
  }

 private:
  void launch_parts(Chain& chain, cl_mem scratch, const GemmProblem& problem, bool is_last) const {
    const auto& parts = prepared_->parts;
    if (parts.size() == 1)
      return launch_part(chain, scratch, parts.back().execution, problem, is_last);
    for (const auto& part : parts) {
      launch_part(chain, scratch, part.execution, problem.block(part.region),
                  is_last && &part == &parts.back());
    }
  }

  /// A call that has written some of its output cannot start again. So if a kernel is refused after
  /// that, the minimal one does its part, and later calls choose again.
  CLGEMM_DETAIL_OUTLINED void launch_part(Chain& chain, cl_mem scratch,
                                          const GemmExecution& execution, const GemmProblem& part,
                                          bool is_last) const {
    const Index writes = chain.writes();
    try {
      execution.launch(chain, scratch, part, is_last);
    } catch (const OpenClError& error) {
      if (planning_ == nullptr || writes == 0 || chain.writes() > writes || !chain.has_refused())
        throw;
      planning_->note_failure(*chain.take_refused(), error);
      const auto minimal = GemmPlanner::of(planning_->target(), part, {}, 0, Fallback::minimal);
      GemmExecution(*planning_, minimal.device, minimal.plan(part))
          .launch(chain, nullptr, part, is_last);
    }
  }

  /// Parameters for matrix units that the device lacks give Hopper's.
  CLGEMM_DETAIL_RARE Recipe main_recipe(Planning& planning, const CustomGemm& custom) const {
    DeviceFacts device = planning.target().facts();
    GemmChoice choice;
    if (custom && custom->units() != nullptr && device.matrix_units == MatrixUnits::none) {
      device.nvidia_capability = 90;
      choice = {resolved(*custom->units(), problem_.arithmetic(), true)};
    } else {
      auto planner = GemmPlanner::of(planning.target(), problem_, custom, largest_index);
      planner.consult(planning, problem_);
      choice = planner.custom ? *planner.custom : planner.plan(problem_).choice;
    }
    const GemmPlan plan = plan_passes(device, problem_, choice, largest_index);
    if (choice.units() == nullptr) return portable_recipe(plan);
    return (plan.units_loop().*problem_.units->recipe)(device);
  }

  Planning* planning_ = nullptr;  // null for the user's own parameters
  GemmProblem problem_{};
  std::shared_ptr<const PreparedGemm> prepared_;
  Index scratch_bytes_ = 0;
};

}  // namespace clgemm::detail

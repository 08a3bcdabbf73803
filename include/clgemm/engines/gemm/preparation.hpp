#pragma once

#include <memory>

#include "../../core/outlined.hpp"
#include "../../runtime/log.hpp"
#include "../../runtime/target.hpp"
#include "execution.hpp"
#include "planner.hpp"

namespace clgemm::detail {

/// A whole product, ready to launch.
struct PreparedGemm {
  struct Part {
    Region region;
    GemmExecution execution;
  };

  Few<Part, most_regions> parts;
  Index scratch_bytes = 0;
  const TuningTable::Row* entry = nullptr;  // that it follows
};

/// After a kernel on the matrix units has failed, `Auto` takes the next loop down. It stays there
/// unless the failure was a passing lack of memory.
inline void step_down(const Target& target, GemmPlanner& planner, const GemmPlan& failed,
                      const Error& error) {
  // Hopper's larger local memory goes with wgmma.
  const bool was_wgmma =
      failed.choice.units()->wgmma ||
      (planner.device.matrix_units == MatrixUnits::wgmma &&
       failed.choice.local_bytes(failed.problem.arithmetic()) > nvidia_local_bytes);
  planner.device.matrix_units = was_wgmma ? MatrixUnits::mma : MatrixUnits::none;
  if (!is_out_of_memory(opencl_status(error)))
    target.state().trust_only(planner.device.matrix_units);
  if (logging())
    log_line({"gemm goes on without ", was_wgmma ? "wgmma" : "matrix units", ": ", error.what()});
}

/// Two things show only on trying: a fault of the matrix units, and a kernel's own limit on its
/// work-group. Either lowers that limit and returns null.
CLGEMM_DETAIL_RARE inline std::shared_ptr<PreparedGemm> try_to_prepare(Planning& planning,
                                                                       GemmPlanner& planner,
                                                                       const GemmProblem& problem) {
  auto prepared = std::make_shared<PreparedGemm>();
  for (const Region& region : planner.regions(problem)) {
    const GemmPlan plan = planner.plan(problem, region);
    try {
      prepared->parts.add() = {region, {planning, planner.device, plan}};
    } catch (const Error& error) {
      if (planner.given_for(region) != nullptr || plan.choice.units() == nullptr) throw;
      step_down(planning.target(), planner, plan, error);
      return nullptr;
    }
    const GemmExecution& execution = prepared->parts.back().execution;
    if (execution.main_kernel() != nullptr) planning.check_usable(*execution.main_kernel());
    const Index group_limit = execution.group_limit();
    planning.check_group_limit(group_limit);
    if (group_limit < planner.device.max_group_items) {
      planner.device.max_group_items = group_limit;
      return nullptr;
    }
    prepared->scratch_bytes = larger(prepared->scratch_bytes, plan.scratch_bytes());
  }
  return prepared;
}

inline std::shared_ptr<const PreparedGemm> prepare(Planning& planning, GemmPlanner& planner,
                                                   const GemmProblem& problem) {
  Memo& plans = planning.target().state().plans();
  auto recalled = planner.custom ? nullptr : plans.recall<PreparedGemm>(planner.key(problem));
  if (recalled && recalled->entry == nullptr) return recalled;
  if (recalled && planning.is_tuned() && !recalled->entry->given_up) {
    planning.adopt(*recalled->entry);
    return recalled;
  }

  const TuningTable::Row* entry = planner.consult(planning, problem);
  std::shared_ptr<PreparedGemm> prepared;
  while (!prepared) prepared = try_to_prepare(planning, planner, problem);
  prepared->entry = entry;
  // A plan without the file's entries is not what the next call should get.
  if (!planning.is_tuned()) return prepared;
  if (!planner.custom) plans.remember(planner.key(problem), prepared);
  return prepared;
}

}  // namespace clgemm::detail

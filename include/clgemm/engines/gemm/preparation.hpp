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

  void launch(Chain& chain, cl_mem scratch, const GemmProblem& problem, bool is_last) const {
    if (parts.size() == 1) return parts.back().execution.launch(chain, scratch, problem, is_last);
    for (const Part& part : parts) {
      part.execution.launch(chain, scratch, problem.block(part.region),
                            is_last && &part == &parts.back());
    }
  }
};

/// After a kernel on the matrix units has failed, `Auto` takes the next loop down. It stays there
/// unless the failure was a passing lack of memory. CL_OUT_OF_RESOURCES does not count as that: it
/// is also how NVIDIA reports a faulty kernel.
inline void step_down(const Target& target, GemmPlanner& planner, const GemmPlan& failed,
                      const Error& error) {
  const bool was_wgmma = failed.choice.units()->wgmma;
  planner.device.matrix_units = was_wgmma ? MatrixUnits::mma : MatrixUnits::none;
  const auto* cause = dynamic_cast<const OpenClError*>(&error);
  if (cause == nullptr || (cause->status() != CL_MEM_OBJECT_ALLOCATION_FAILURE &&
                           cause->status() != CL_OUT_OF_HOST_MEMORY)) {
    target.state().trust_only(planner.device.matrix_units);
  }
  if (logging())
    log_line({"gemm goes on without ", was_wgmma ? "wgmma" : "matrix units", ": ", error.what()});
}

/// Two things show only on trying: a fault of the matrix units, and a kernel's own limit on its
/// work-group. Either lowers that limit and returns null.
CLGEMM_DETAIL_RARE inline std::shared_ptr<PreparedGemm> try_to_prepare(const Target& target,
                                                                       GemmPlanner& planner,
                                                                       const GemmProblem& problem) {
  auto prepared = std::make_shared<PreparedGemm>();
  for (const Region& region : planner.regions(problem)) {
    const GemmPlan plan = planner.plan(problem, region);
    try {
      prepared->parts.add() = {region, {target, planner.device, plan}};
    } catch (const Error& error) {
      if (planner.given_for(region) != nullptr || plan.choice.units() == nullptr) throw;
      step_down(target, planner, plan, error);
      return nullptr;
    }
    const Index group_limit = prepared->parts.back().execution.group_limit();
    if (group_limit < 1) fail<DeviceError>({"the device lacks the resources to run the kernel"});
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
  while (!prepared) prepared = try_to_prepare(planning.target(), planner, problem);
  prepared->entry = entry;
  // A plan without the file's entries is not what the next call should get.
  if (!planning.is_tuned()) return prepared;
  if (!planner.custom) plans.remember(planner.key(problem), prepared);
  return prepared;
}

}  // namespace clgemm::detail

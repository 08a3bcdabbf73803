#pragma once

#include <string>
#include <utility>

#include "../../runtime/log.hpp"
#include "../../runtime/target.hpp"
#include "planner.hpp"
#include "preparation.hpp"
#include "problem.hpp"
#include "units/units.hpp"

namespace clgemm::detail {

/// If the scratch cannot be had, it lowers that limit and returns false, with nothing enqueued.
inline bool try_gemm(const Target& target, GemmPlanner& planner, const GemmProblem& problem,
                     Chain& chain) {
  const auto prepared = prepare(target, planner, problem);
  if (logging()) {
    for (const auto& part : prepared->parts)
      log_line({"gemm ", part.execution.plan().description()});
  }
  const auto launch = [&](cl_mem scratch) { prepared->launch(chain, scratch, problem); };
  if (prepared->scratch_bytes == 0) {
    launch(nullptr);
  } else if (!target.scratch().lend(prepared->scratch_bytes, chain, launch)) {
    planner.scratch_limit = prepared->scratch_bytes / 4;
    return false;
  }
  return true;
}

inline cl::Event gemm(const Target& target, GemmProblem problem, const CustomGemm& custom,
                      const Events& after) {
  check_problem(problem, target);
  problem = folded(problem);
  Chain chain = target.chain(after);
  auto planner = GemmPlanner::of(target, problem, custom, target.scratch().most_bytes());
  if (!problem.c.empty() && (problem.k() > 0 || problem.beta != 1.0)) {
    while (!try_gemm(target, planner, problem, chain)) {
    }
  }
  return std::move(chain.finish());
}

inline Index gemm_scratch_bytes(const Target& target, GemmProblem problem,
                                const CustomGemm& custom) {
  check_problem(problem, target);
  if (problem.c.empty()) return 0;
  const auto planner = GemmPlanner::of(target, problem, custom, largest_index);
  Index bytes = 0;
  problem = folded(problem);
  for (const Region& region : planner.regions(problem)) {
    bytes = larger(bytes, planner.plan(problem.block(region)).scratch_bytes());
  }
  return bytes;
}

/// The main loop's source for large, aligned, column-major operands. Parameters for matrix units
/// that the device lacks give Hopper's.
inline std::string gemm_source(const Target& target, const Arithmetic& arithmetic,
                               const UnitsEntry* units, const CustomGemm& custom) {
  constexpr Index size = 4096;
  const Operand input{{size, size, size}, nullptr, arithmetic.input, {}};
  const Operand output{{size, size, size}, nullptr, arithmetic.output, {}};
  const GemmProblem problem{1, input, input, 0, output, arithmetic.products, units};
  DeviceFacts device = target.facts();
  GemmChoice choice;
  if (custom && custom->units() != nullptr && device.matrix_units == MatrixUnits::none) {
    device.nvidia_capability = 90;
    choice = {resolved(*custom->units(), arithmetic, true)};
  } else {
    const auto planner = GemmPlanner::of(target, problem, custom, largest_index);
    choice = planner.custom ? *planner.custom : choose_gemm(planner.device, problem, true);
  }
  const GemmPlan plan = plan_passes(device, problem, choice, largest_index);
  return (choice.units() != nullptr ? plan.units_loop().recipe(device) : portable_recipe(plan))
      .source();
}

}  // namespace clgemm::detail

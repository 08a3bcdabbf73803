#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../../runtime/log.hpp"
#include "../../runtime/target.hpp"
#include "choose.hpp"
#include "execution.hpp"
#include "plan.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// The user's own parameters, or none for `params::Auto`.
using CustomGemm = std::optional<GemmChoice>;

inline Index usable_scratch(const DeviceFacts& device, Index offered) {
  return smaller(smaller(offered, most_scratch_bytes), device.max_buffer_bytes);
}

inline GemmPlan plan_gemm(const DeviceFacts& device, const GemmProblem& problem,
                          const CustomGemm& custom, Index scratch_limit) {
  if (custom) custom->check_fits(device, problem.format());
  GemmPlan plan =
      plan_passes(problem, custom ? *custom : choose_gemm(device, problem, true), scratch_limit);
  if (plan.scratch_bytes() > scratch_limit && !custom) {
    plan = plan_passes(problem, choose_gemm(device, problem, false), scratch_limit);
  }
  if (plan.scratch_bytes() > scratch_limit) {
    fail<DeviceError>({"these parameters need at least ", plan.scratch_bytes(),
                       " bytes of scratch, but only ", scratch_limit, " can be had"});
  }
  return plan;
}

inline std::vector<GemmProblem> parts_of(const DeviceFacts& device, const GemmProblem& problem,
                                         const CustomGemm& custom) {
  return custom ? std::vector<GemmProblem>{problem} : peel_fringes(device, problem);
}

/// Two things show only on trying: a kernel's own limit on its work-group, and a lack of scratch.
/// Either lowers that limit and returns false, with nothing enqueued.
inline bool try_gemm(const Target& target, const GemmProblem& problem, const CustomGemm& custom,
                     Chain& chain, DeviceFacts& device, Index& scratch_limit) {
  std::vector<GemmExecution> executions;
  Index scratch_bytes = 0;
  for (const GemmProblem& part : parts_of(device, problem, custom)) {
    const GemmPlan plan = plan_gemm(device, part, custom, scratch_limit);
    if (logging()) log_line({"gemm ", plan.description()});
    const Index group_limit = executions.emplace_back(target, device, plan).group_limit();
    if (group_limit < 1) fail<DeviceError>({"the device lacks the resources to run the kernel"});
    if (group_limit < device.max_group_items) {
      device.max_group_items = group_limit;
      return false;
    }
    scratch_bytes = larger(scratch_bytes, plan.scratch_bytes());
  }

  const auto launch = [&](cl_mem scratch) {
    for (const auto& execution : executions)
      execution.launch(chain, scratch, &execution == &executions.back());
  };
  if (scratch_bytes == 0) {
    launch(nullptr);
  } else if (!target.scratch().lend(scratch_bytes, chain, launch)) {
    scratch_limit = scratch_bytes / 4;
    return false;
  }
  return true;
}

inline cl::Event gemm(const Target& target, GemmProblem problem, const CustomGemm& custom,
                      const Events& after) {
  check_problem(problem, target);
  problem = folded(problem);
  Chain chain = target.chain(after);
  if (!problem.c.empty() && (problem.k() > 0 || problem.beta != 1.0)) {
    DeviceFacts device = target.facts();
    Index scratch_limit = usable_scratch(device, target.scratch().most_bytes());
    while (!try_gemm(target, problem, custom, chain, device, scratch_limit)) {
    }
  }
  return std::move(chain.finish());
}

inline Index gemm_scratch_bytes(const Target& target, GemmProblem problem,
                                const CustomGemm& custom) {
  check_problem(problem, target);
  if (problem.c.empty()) return 0;
  const DeviceFacts& device = target.facts();
  Index bytes = 0;
  for (const GemmProblem& part : parts_of(device, folded(problem), custom)) {
    bytes = larger(
        bytes,
        plan_gemm(device, part, custom, usable_scratch(device, largest_index)).scratch_bytes());
  }
  return bytes;
}

/// The main loop's source for large, aligned, column-major operands.
inline std::string gemm_source(const Target& target, const Format& format,
                               const CustomGemm& custom) {
  constexpr Index size = 4096;
  const Operand square{{size, size, size}, nullptr, format, {}};
  const GemmProblem problem{1, square, square, 0, square};
  const GemmChoice choice = custom ? *custom : choose_gemm(target.facts(), problem, true);
  return main_recipe(plan_passes(problem, choice, largest_index)).source();
}

}  // namespace clgemm::detail

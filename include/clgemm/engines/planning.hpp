#pragma once

// How the engines run. Each is a `Plan` class with:
// - the types `Problem`, which can `check(target)` itself, and `Params`;
// - a constructor from a `Planning`, the problem, and the user's parameters or null for `Auto`;
// - `scratch_bytes()` and `launch(chain, scratch)`.

#include <string>
#include <utility>

#include "../core/outlined.hpp"
#include "../runtime/log.hpp"
#include "../runtime/target.hpp"

namespace clgemm::detail {

/// The limits that a plan keeps to, and the source of its kernels.
class Planning {
 public:
  /// To run the plan, to size its scratch, or to see its main kernel.
  enum class Purpose { run, scratch, source };

  Planning(const Target& target, Purpose purpose)
      : device(target.facts()),
        scratch_limit(device.max_buffer_bytes),
        target_(target),
        purpose_(purpose) {
    if (purpose == Purpose::run)
      scratch_limit = smaller(scratch_limit, target.scratch().most_bytes());
  }

  DeviceFacts device;
  Index scratch_limit;

  const Target& target() const { return target_; }
  Purpose purpose() const { return purpose_; }

  /// The first that a plan offers is its main kernel.
  void offer_source(const Recipe& recipe) {
    if (purpose_ == Purpose::source && source_.empty()) source_ = recipe.source();
  }

  /// What a plan takes at most, unless the user's own parameters cannot do with that.
  Index usual_scratch() const { return smaller(scratch_limit, most_scratch_bytes); }

  /// Null unless the plan is to run.
  CLGEMM_DETAIL_OUTLINED Kernel* kernel(const Recipe& recipe, const Format& format,
                                        Index group_items, Index local_bytes = 0) {
    DeviceFacts limits = target_.facts();
    check_fits(limits, group_items, local_bytes, format.name);
    offer_source(recipe);
    if (purpose_ != Purpose::run) return nullptr;
    if (logging()) log_line({recipe.description()});
    Kernel& built = target_.kernel(recipe);
    limits.max_group_items = built.group_limit(limits, group_items);
    // Only the user's own parameters pass over a lowered limit, and only their own kernel binds
    // them.
    if (group_items > device.max_group_items)
      check_fits(limits, group_items, local_bytes, format.name);
    group_limit_ = smaller(group_limit_, limits.max_group_items);
    return &built;
  }

  /// A kernel's own limit on its work-group shows only once it is built. If one was too low, this
  /// adopts it and returns true.
  bool lowers_group_limit() {
    if (group_limit_ < 1) fail<DeviceError>({"the device lacks the resources to run the kernel"});
    return std::exchange(device.max_group_items, group_limit_) > group_limit_;
  }

  const std::string& source() const { return source_; }

 private:
  const Target& target_;
  Purpose purpose_;
  Index group_limit_ = device.max_group_items;
  std::string source_;
};

template <class Plan>
cl::Event execute(const Target& target, typename Plan::Problem problem,
                  const typename Plan::Params* custom, const Events& after) {
  problem.check(target);
  Chain chain = target.chain(after);
  Planning planning(target, Planning::Purpose::run);
  for (bool launched = false; !launched;) {
    const Plan plan(planning, problem, custom);
    if (planning.lowers_group_limit()) continue;
    const auto launch = [&](cl_mem scratch) { plan.launch(chain, scratch); };
    if (plan.scratch_bytes() == 0) launch(nullptr);
    launched =
        plan.scratch_bytes() == 0 || target.scratch().lend(plan.scratch_bytes(), chain, launch);
    planning.scratch_limit = plan.scratch_bytes() / 4;
  }
  return std::move(chain.finish());
}

template <class Plan>
Index planned_scratch_bytes(const Target& target, typename Plan::Problem problem,
                            const typename Plan::Params* custom) {
  problem.check(target);
  Planning planning(target, Planning::Purpose::scratch);
  return Plan(planning, problem, custom).scratch_bytes();
}

/// The problem's operands need no buffers.
template <class Plan>
std::string planned_source(const Target& target, const typename Plan::Problem& problem,
                           const typename Plan::Params* custom) {
  Planning planning(target, Planning::Purpose::source);
  [[maybe_unused]] const Plan plan(planning, problem, custom);
  return planning.source();
}

}  // namespace clgemm::detail

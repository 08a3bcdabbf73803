#pragma once

// How the engines run. Each is a `Plan` class with:
// - the types `Problem`, which can `check(target)` itself, and `Params`;
// - a constructor from a `Planning`, the problem, and the user's parameters or null for `Auto`;
// - `scratch_bytes()` and `launch(chain, scratch)`.

#include <optional>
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

  Planning(const Target& target, Purpose purpose) : target_(target), purpose_(purpose) { start(); }

  DeviceFacts device;
  Index scratch_limit = 0;

  const Target& target() const { return target_; }
  Purpose purpose() const { return purpose_; }

  /// Whether the tuning file's entries count. They do until a plan that took one has failed.
  bool is_tuned() const { return !has_retreated_; }

  /// The tuning file's entry for a call, or null.
  const TuningTable::Row* entry_for(const CallShape& call) const {
    const TuningTable& table = target_.state().tuning();
    return is_tuned() && !table.rows(call.kind.routine).empty() ? table.find(call) : nullptr;
  }

  /// Says that the plan follows this entry.
  CLGEMM_DETAIL_OUTLINED void adopt(const TuningTable::Row& entry) {
    entry_ = &entry;
    if (logging() && purpose_ == Purpose::run && entry.line > 0)
      log_line({"tuned by ", target_.state().tuning().path(), ", line ", entry.line});
  }

  /// The user's own parameters, or else the tuning file's if the call is like the tuner's own.
  template <class Params>
  std::optional<Params> given(const Params* custom, const CallShape& call, bool is_tunable = true) {
    if (custom != nullptr) return *custom;
    const TuningTable::Row* entry = is_tunable ? entry_for(call) : nullptr;
    if (entry == nullptr) return std::nullopt;
    adopt(*entry);
    return entry->setting.as<Params>();
  }

  /// Returns what `attempt` does. No entry of the file may stop a program: if one was adopted and
  /// `can_repeat`, a failed attempt is made again without, and if that works the entry is to blame.
  template <class Attempt, class CanRepeat>
  auto survive_tuning(Attempt attempt, CanRepeat can_repeat) {
    for (;;) {
      try {
        auto result = attempt();
        if (has_retreated_) target_.state().tuning().give_up(*entry_, failure_);
        return result;
      } catch (const Error& error) {
        if (!can_repeat() || !retreat(error)) throw;
      }
    }
  }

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
  void start() {
    device = target_.facts();
    device.matrix_units = target_.state().trusted_units();
    scratch_limit = device.max_buffer_bytes;
    if (purpose_ == Purpose::run)
      scratch_limit = smaller(scratch_limit, target_.scratch().most_bytes());
    group_limit_ = device.max_group_items;
  }

  CLGEMM_DETAIL_RARE bool retreat(const Error& error) {
    if (entry_ == nullptr || entry_->line == 0 || has_retreated_) return false;
    has_retreated_ = true;
    failure_ = error.what();
    source_.clear();
    start();
    return true;
  }

  const Target& target_;
  Purpose purpose_;
  Index group_limit_ = 0;
  std::string source_;
  const TuningTable::Row* entry_ = nullptr;  // the last that was adopted
  bool has_retreated_ = false;
  std::string failure_;
};

template <class Plan>
cl::Event execute(const Target& target, typename Plan::Problem problem,
                  const typename Plan::Params* custom, const Events& after) {
  problem.check(target);
  Chain chain = target.chain(after);
  Planning planning(target, Planning::Purpose::run);
  const auto plan_and_launch = [&] {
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
  };
  return planning.survive_tuning(plan_and_launch, [&] { return !chain.started(); });
}

/// The problem's operands need no buffers.
template <class Plan>
Index scratch_bytes_unchecked(const Target& target, const typename Plan::Problem& problem,
                              const typename Plan::Params* custom) {
  Planning planning(target, Planning::Purpose::scratch);
  return planning.survive_tuning([&] { return Plan(planning, problem, custom).scratch_bytes(); },
                                 [] { return true; });
}

template <class Plan>
Index planned_scratch_bytes(const Target& target, typename Plan::Problem problem,
                            const typename Plan::Params* custom) {
  problem.check(target);
  return scratch_bytes_unchecked<Plan>(target, problem, custom);
}

/// The problem's operands need no buffers.
template <class Plan>
std::string planned_source(const Target& target, const typename Plan::Problem& problem,
                           const typename Plan::Params* custom) {
  Planning planning(target, Planning::Purpose::source);
  planning.survive_tuning([&] { return Plan(planning, problem, custom).scratch_bytes(); },
                          [] { return true; });
  return planning.source();
}

}  // namespace clgemm::detail

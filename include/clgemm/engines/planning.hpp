#pragma once

// How the engines run. Each is a `Plan` class with:
// - the types `Problem`, which can `check(target)` itself, and `Params`;
// - a constructor from a `Planning`, the problem, and the user's parameters or null for `Auto`;
// - `scratch_bytes()` and `launch(chain, scratch)`.

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "../core/few.hpp"
#include "../core/outlined.hpp"
#include "../runtime/log.hpp"
#include "../runtime/target.hpp"
#include "fallback.hpp"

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
  Fallback fallback() const { return fallback_; }

  /// Whether the tuning file's entries count. They do until a plan that took one has failed.
  bool is_tuned() const { return !has_retreated_; }

  /// The tuning file's entry for a call, or null.
  const TuningTable::Row* entry_for(const CallShape& call) const {
    const TuningTable& table = target_.state().tuning();
    if (!is_tuned() || fallback_ != Fallback::none) return nullptr;
    return table.rows(call.kind.routine).empty() ? nullptr : table.find(call);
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

  /// Returns what `attempt` does. No entry of the file may stop a program: if one was adopted, a
  /// failed attempt is made again without.
  template <class Attempt>
  auto survive_tuning(Attempt attempt) {
    for (;;) {
      try {
        auto result = attempt();
        assign_blame();
        return result;
      } catch (const Error& error) {
        if (!retreat_from_tuning(error)) throw;
      }
    }
  }

  /// From now on a kernel that fails leads to the next of `Auto`'s candidates.
  void allow_fallback() { may_fall_back_ = true; }

  /// Lowers the limits after an attempt has failed. Returns false if there is nothing left to try.
  /// `refused` is the kernel that could not be launched, if that was the cause.
  CLGEMM_DETAIL_RARE bool retreat(const Error& error, Kernel* refused, Index scratch_bytes) {
    const cl_int status = opencl_status(error);
    // Some drivers allocate only when a kernel first uses a buffer.
    if (refused != nullptr && scratch_bytes > 0 &&
        (is_out_of_memory(status) ||
         (status == CL_OUT_OF_RESOURCES && (refused->has_run() || !may_fall_back_)))) {
      scratch_limit = scratch_bytes / 4;
      return true;
    }
    if (refused != nullptr) note_failure(*refused, error);
    if (retreat_from_tuning(error)) return true;

    const bool is_trial = entry_ != nullptr && entry_->line == 0;
    if (!may_fall_back_ || is_trial || !has_failed_kernel_ || fallback_ == Fallback::minimal)
      return false;
    fallback_ = static_cast<Fallback>(static_cast<int>(fallback_) + 1);
    start();
    return true;
  }

  CLGEMM_DETAIL_RARE void note_failure(Kernel& kernel, const Error& error) {
    has_failed_kernel_ = true;
    if (logging()) log_line({"a kernel has failed: ", error.what()});
    const bool may_pass = kernel.has_run() || is_out_of_memory(opencl_status(error));
    if (!may_pass && failed_.size() < most_failed) failed_.add() = &kernel;
  }

  /// Once an attempt has worked, what failed before it is to blame, and later calls pass over it.
  void assign_blame() {
    if (has_retreated_) target_.state().tuning().give_up(*entry_, failure_);
    if (failed_.size() == 0) return;
    for (Kernel* kernel : failed_) kernel->mark_unusable();
    target_.state().plans().forget_all();
  }

  /// Throws if the kernel is known to fail, unless nothing else is left.
  void check_usable(const Kernel& kernel) {
    bool is_unusable = kernel.is_unusable();
    for (const Kernel* failed : failed_) is_unusable = is_unusable || failed == &kernel;
    if (!is_unusable || !may_fall_back_ || fallback_ == Fallback::minimal) return;
    has_failed_kernel_ = true;
    fail<DeviceError>({"the kernel has failed before"});
  }

  CLGEMM_DETAIL_OUTLINED Kernel& build(const Recipe& recipe) {
    Kernel& kernel = target_.state().find(recipe);
    check_usable(kernel);
    try {
      return target_.state().build(kernel, recipe);
    } catch (const OpenClError& error) {
      note_failure(kernel, error);
      throw;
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
    check_fits(limits, group_items, local_bytes, format.name());
    offer_source(recipe);
    if (purpose_ != Purpose::run) return nullptr;
    if (logging()) log_line({recipe.description()});
    Kernel& built = build(recipe);
    limits.max_group_items = built.group_limit(limits, group_items);
    // Only the user's own parameters pass over a lowered limit, and only their own kernel binds
    // them.
    if (group_items > device.max_group_items)
      check_fits(limits, group_items, local_bytes, format.name());
    group_limit_ = smaller(group_limit_, limits.max_group_items);
    return &built;
  }

  /// A kernel's own limit on its work-group shows only once it is built. If one was too low, this
  /// adopts it and returns true.
  bool lowers_group_limit() {
    check_group_limit(group_limit_);
    return std::exchange(device.max_group_items, group_limit_) > group_limit_;
  }

  void check_group_limit(Index limit) {
    if (limit >= 1) return;
    has_failed_kernel_ = true;
    fail<DeviceError>({"the device lacks the resources to run the kernel"});
  }

  const std::string& source() const { return source_; }

 private:
  static constexpr std::size_t most_failed = 16;

  void start() {
    device = target_.facts();
    device.matrix_units = target_.state().trusted_units();
    if (fallback_ != Fallback::none) device = lessened(device, fallback_);
    scratch_limit = fallback_ < Fallback::no_scratch ? device.max_buffer_bytes : 0;
    if (purpose_ == Purpose::run)
      scratch_limit = smaller(scratch_limit, target_.scratch().most_bytes());
    group_limit_ = device.max_group_items;
  }

  CLGEMM_DETAIL_RARE bool retreat_from_tuning(const Error& error) {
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

  bool may_fall_back_ = false;
  bool has_failed_kernel_ = false;
  Fallback fallback_ = Fallback::none;
  Few<Kernel*, most_failed> failed_;
};

template <class Plan>
cl::Event execute(const Target& target, typename Plan::Problem problem,
                  const typename Plan::Params* custom, const Events& after) {
  problem.check(target);
  Chain chain = target.chain(after);
  Planning planning(target, Planning::Purpose::run);
  if (custom == nullptr) planning.allow_fallback();
  for (bool launched = false; !launched;) {
    Index scratch_bytes = 0;
    try {
      const Plan plan(planning, problem, custom);
      if (planning.lowers_group_limit()) continue;
      scratch_bytes = plan.scratch_bytes();
      const auto launch = [&](cl_mem scratch) { plan.launch(chain, scratch); };
      if (scratch_bytes == 0) launch(nullptr);
      launched = scratch_bytes == 0 || target.scratch().lend(scratch_bytes, chain, launch);
      planning.scratch_limit = scratch_bytes / 4;
    } catch (const Error& error) {
      if (chain.writes() > 0 || !planning.retreat(error, chain.take_refused(), scratch_bytes))
        throw;
    }
  }
  planning.assign_blame();
  target.end_call(chain.finish());
  return std::move(chain.finish());
}

/// The problem's operands need no buffers.
template <class Plan>
Index scratch_bytes_unchecked(const Target& target, const typename Plan::Problem& problem,
                              const typename Plan::Params* custom) {
  Planning planning(target, Planning::Purpose::scratch);
  return planning.survive_tuning([&] { return Plan(planning, problem, custom).scratch_bytes(); });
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
  planning.survive_tuning([&] { return Plan(planning, problem, custom).scratch_bytes(); });
  return planning.source();
}

}  // namespace clgemm::detail

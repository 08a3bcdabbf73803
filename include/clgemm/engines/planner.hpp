#pragma once

// What an engine implements, and what it plans with. For each of the structs in problems.hpp, an
// engine has two functions:
//
//   void check(const Handle&, Problem&);
//   std::unique_ptr<Plan> plan(const Planner&, const Problem&);  // null if there is nothing to do
//
// `plan`, and the larger plans, are templates only so that files which never call them skip them.

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "../runtime/handle.hpp"
#include "limits.hpp"
#include "problems.hpp"

namespace clgemm::detail {

/// A call's scratch memory. Plans use it from the start, and sequences reserve from the end.
struct Scratch {
  cl_mem buffer = nullptr;
  Index bytes = 0;
  // These are there if the plan has asked for them.
  cl_mem image = nullptr;
  cl_mem counters = nullptr;

  /// The operand with its buffer and its true offset, if a sequence has reserved it.
  CLGEMM_DETAIL_OUTLINED Operand located(Operand x) const {
    if (!x.is_reserved()) return x;
    x.buffer = buffer;
    x.offset += (bytes - std::exchange(x.reserved_at, 0)) / x.format.bytes();
    return x;
  }
};

/// The launches that solve one problem. Making a plan asks nothing of the driver.
class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  virtual Index scratch_bytes() const { return 0; }
  /// What it has chosen, if the routine can be tuned.
  virtual ParamValues params() const { return {}; }
  /// With `is_last`, nothing follows it in the call, so its last kernel must give an event.
  virtual void launch(Chain& chain, const Scratch& scratch, bool is_last) const = 0;
};

/// `std::make_unique` would compile a `std::unique_ptr` of each kind in every user's file.
template <class Kind, class... Arguments>
std::unique_ptr<Plan> make_plan(const Arguments&... arguments) {
  return std::unique_ptr<Plan>(new Kind(arguments...));
}

/// A kernel that a plan launches, and how to build it.
struct KernelSpec {
  Recipe recipe;
  Index group_size = 1;
  Builder builder = build_from_source;
  Reliance relies_on{};
  /// The user's own code has no fallback.
  bool is_users_code = false;
  /// Runs after the build until it has once passed, and throws if the kernel is wrong.
  std::function<void(const DeviceState&, Kernel&)> self_test{};
  /// Its place in the program cache.
  Kernel* kernel = nullptr;

  void build(const DeviceState& state) const {
    state.build(*kernel, recipe, builder);
    if (self_test) kernel->test_once([&] { self_test(state, *kernel); });
  }
};

/// Lines of the log that tell of one choice, and that choice without the call's sizes.
struct LoggedChoice {
  std::string lines;
  std::string choice;
};

/// What a plan has asked for, and how it came about.
struct Requests {
  std::list<std::shared_ptr<const KernelSpec>> kernels;
  /// The kernel that `source()` shows, unless that is the first.
  std::shared_ptr<const KernelSpec> main;
  /// The last entry of the tuning file that the plan follows.
  const TuningTable::Row* entry = nullptr;
  /// Why the device cannot run the user's parameters. Their source can be shown all the same.
  std::string obstacle;
  ScratchNeeds scratch_needs;
  std::list<LoggedChoice> log;
  /// The line that comes before the next choice in the log.
  std::string tuned_by;

  /// Adds the requests of a cached plan.
  CLGEMM_DETAIL_OUTLINED void add(const Requests& other) {
    for (const auto& spec : other.kernels) {
      bool is_new = true;
      for (const auto& known : kernels) is_new = is_new && known->kernel != spec->kernel;
      if (is_new) kernels.push_back(spec);
    }
    if (!main) main = other.main;
    scratch_needs.add(other.scratch_needs);
    if (obstacle.empty()) obstacle = other.obstacle;
  }
};

/// Follows the plans of `warm_up_to`, and builds their kernels for them. In a survey, a product's
/// plan has every candidate in place of the best.
class Survey {
 public:
  /// Whether the plan must wait, as some of its kernels have yet to be built.
  virtual bool postpones(const Requests& requests) = 0;
  /// Throws again what that kernel's build threw, if anything.
  virtual void rethrow_failure(const Kernel& kernel) const = 0;

  /// In place of the device's, which are for real calls.
  PlanCache& plans() { return plans_; }

 protected:
  ~Survey() = default;

 private:
  PlanCache plans_;
};

/// Tells a plan what it may use, and collects its requests.
class Planner {
 public:
  Planner(const Handle& handle, const ParamValues* custom, const Limits& limits, Requests& requests,
          Survey* survey = nullptr)
      : handle_(&handle),
        custom_(custom),
        limits_(limits),
        device_(limited(handle.device_info(), limits)),
        requests_(&requests),
        survey_(survey) {}

  const Handle& handle() const { return *handle_; }
  const Limits& limits() const { return limits_; }
  /// Within the limits.
  const DeviceInfo& device() const { return device_; }
  /// The user's own parameters, or null for `Auto`.
  const ParamValues* custom() const { return custom_; }
  Requests& requests() const { return *requests_; }
  /// Null but in `warm_up_to`.
  Survey* survey() const { return survey_; }
  bool logs() const { return survey_ == nullptr && logging(); }

  /// What a plan takes at most, unless the user's own parameters cannot do with that.
  Index usual_scratch() const { return smaller(limits_.scratch_bytes, most_scratch_bytes); }
  /// The bytes at the end of scratch that the sequences around this plan hold.
  Index reserved_bytes() const { return reserved_bytes_; }

  /// For plans that may use `bytes` of scratch, once `reserved` more bytes are set aside.
  Planner with_scratch(Index bytes, Index reserved = 0) const {
    Planner inner = *this;
    inner.limits_.scratch_bytes = bytes;
    inner.reserved_bytes_ += reserved;
    return inner;
  }

  /// For steps that the user's own parameters do not describe.
  Planner with_auto() const {
    Planner inner = *this;
    inner.custom_ = nullptr;
    return inner;
  }

  /// The tuning file's entry for a call, or null.
  const TuningTable::Row* entry_for(const CallShape& call) const {
    const TuningTable& table = handle_->state().tuning();
    return limits_.tuning_file && !table.rows(call.kind.routine).empty() ? table.find(call)
                                                                         : nullptr;
  }

  CLGEMM_DETAIL_OUTLINED void follow(const TuningTable::Row& entry) const {
    requests_->entry = &entry;
    if (logs() && entry.line > 0)
      requests_->tuned_by =
          log_text({"tuned by ", handle_->state().tuning().path(), ", line ", entry.line});
  }

  /// The user's own parameters, or else the tuning file's if the call `is_tunable`.
  template <class Params>
  std::optional<Params> given(const CallShape& call, bool is_tunable = true) const {
    if (custom_ != nullptr && custom_->is<Params>()) return custom_->as<Params>();
    const TuningTable::Row* entry = is_tunable ? entry_for(call) : nullptr;
    if (entry == nullptr) return std::nullopt;
    follow(*entry);
    return entry->values.as<Params>();
  }

  /// Asks for a kernel, which is built before the plan is launched.
  CLGEMM_DETAIL_OUTLINED Kernel* kernel(const KernelSpec& given) const {
    auto spec = std::make_shared<KernelSpec>(given);
    Kernel* const place = spec->kernel = &handle_->state().find(spec->recipe);
    requests_->kernels.push_back(std::move(spec));
    return place;
  }

  /// The same, once the device is found to have room for it.
  CLGEMM_DETAIL_OUTLINED Kernel* kernel(const Recipe& recipe, const Format& format,
                                        Index group_size, Index local_bytes = 0) const {
    check_fits(handle_->device_info(), group_size, local_bytes, format.name());
    if (logs()) log({recipe.description()}, {recipe.description()});
    return kernel({recipe, group_size});
  }

  /// Logs a line, if the plan is the one that runs.
  CLGEMM_DETAIL_RARE void log(Pieces message, Pieces choice) const {
    const std::string tuned_by = std::exchange(requests_->tuned_by, {});
    requests_->log.push_back({tuned_by + log_text(message), tuned_by + text(choice)});
  }

 private:
  const Handle* handle_;
  const ParamValues* custom_;
  Limits limits_;
  DeviceInfo device_;
  Requests* requests_;
  Survey* survey_;
  Index reserved_bytes_ = 0;
};

}  // namespace clgemm::detail

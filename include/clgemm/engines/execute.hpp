#pragma once

// The loop that every call goes through: choose and plan, build, launch.

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "planner.hpp"

namespace clgemm::detail {

/// One call. If an attempt fails before it has written any output, the next has lower limits.
class Execution {
 public:
  /// With no chain it only plans, as if the library's own scratch were at hand.
  Execution(const Handle& handle, const ParamValues* custom, Chain* chain,
            const Limits& limits = {}, Survey* survey = nullptr)
      : handle_(handle), custom_(custom), chain_(chain), survey_(survey), first_limits_(limits) {
    first_limits_.lower_to(
        {largest_index, largest_index,
         smaller(handle.device_info().max_buffer_bytes,
                 chain != nullptr ? handle.scratch().most_bytes() : largest_index),
         handle.state().trusted_capabilities(), true, true, true, custom == nullptr});
    limits_ = first_limits_;
  }

  template <class Problem>
  void run(const Problem& problem, bool is_last = true) {
    const Index writes = chain_ != nullptr ? chain_->writes() : 0;
    for (bool is_done = false; !is_done;) {
      try {
        plan_ = plan(Planner(handle_, custom_, limits_, requests_.emplace(), survey_), problem);
        if (survey_ != nullptr && survey_->postpones(*requests_)) return;
        scratch_bytes_ = plan_ ? plan_->scratch_bytes() : 0;
        is_done = chain_ == nullptr || (build() && (!plan_ || launch(*plan_, is_last)));
      } catch (const Error& error) {
        if ((chain_ != nullptr && chain_->writes() > writes) || !lower_limits(error)) throw;
        log_retry({error.what()});
      }
    }
    if (failed_entry_ != nullptr || failed_kernels_.size() > 0) blame();
  }

  /// Logs a failure, and remembers the kernel unless the failure may be transient.
  CLGEMM_DETAIL_RARE void note_failure(Kernel& kernel, const Error& error) {
    if (logging()) log({"a kernel has failed: ", error.what()});
    const bool is_transient = kernel.has_run() || is_out_of_memory(opencl_status(error));
    if (!is_transient && failed_kernels_.size() < most_failures) failed_kernels_.add() = &kernel;
  }

  // These describe the last plan.
  void check_possible() const {
    if (!requests_->obstacle.empty()) fail<DeviceError>({requests_->obstacle});
  }
  Index scratch_bytes() const { return scratch_bytes_; }
  ParamValues params() const { return plan_->params(); }
  const KernelSpec& main_kernel() const {
    return requests_->main ? *requests_->main : *requests_->kernels.front();
  }

 private:
  static constexpr std::size_t most_failures = 16;

  /// A kernel's own limit on its work-group shows only once it is built. If one is too low, this
  /// lowers the call's limit and returns false.
  bool build() {
    check_possible();
    const Index allowed = smaller(limits_.group_size, handle_.device_info().max_group_size);
    Index group_size = allowed;
    for (const auto& spec : requests_->kernels) {
      building_ = spec.get();
      build(*spec);
      DeviceInfo device = handle_.device_info();
      device.max_group_size = spec->kernel->group_limit(device, spec->group_size);
      if (device.max_group_size < 1)
        fail<DeviceError>({"the device lacks the resources to run the kernel"});
      building_ = nullptr;
      // Custom and tuned parameters ignore a lowered limit, but must fit their own kernel's.
      if (spec->group_size > allowed) check_fits(device, spec->group_size, 0, "");
      if (device.max_group_size < group_size) {
        group_size = device.max_group_size;
        log_retry({spec->recipe.kernel(), " allows work-groups of only ", group_size});
      }
    }
    if (group_size < allowed) limits_.group_size = group_size;
    return group_size == allowed;
  }

  void build(const KernelSpec& spec) {
    if (is_known_to_fail(*spec.kernel)) fail<DeviceError>({"the kernel has failed before"});
    if (survey_ != nullptr) survey_->rethrow_failure(*spec.kernel);
    spec.build(handle_.state());
  }

  /// With no fallback left, a kernel that has failed is tried again.
  bool is_known_to_fail(const Kernel& kernel) const {
    bool has_failed = kernel.is_unusable();
    for (const Kernel* failed : failed_kernels_) has_failed = has_failed || failed == &kernel;
    return has_failed && limits_.can_fall_back;
  }

  /// If there is no scratch of that size, this lowers the limit and returns false. It also returns
  /// false if there is no image, and the next plan then asks for none.
  bool launch(const Plan& plan, bool is_last) {
    if (survey_ != nullptr && !awaits_dry_run()) return true;  // and takes no scratch
    for (const LoggedChoice& x : requests_->log) print(x.lines, x.choice);
    const auto on = [&](cl_mem buffer, cl_mem image, cl_mem counters) {
      plan.launch(*chain_, {buffer, scratch_bytes_, image, counters}, is_last);
    };
    ScratchPool& pool = handle_.scratch();
    const ScratchNeeds needs = requests_->scratch_needs;
    if (scratch_bytes_ == 0) on(nullptr, nullptr, nullptr);
    if (scratch_bytes_ == 0 || pool.lend(scratch_bytes_, needs, *chain_, on)) return true;
    if (needs.image && !pool.makes_images()) {
      log_retry({"the driver makes no image of scratch"});
    } else {
      log_retry({"there is no room for ", scratch_bytes_, " bytes of scratch"});
      limits_.scratch_bytes = scratch_bytes_ / 4;
    }
    return false;
  }

  CLGEMM_DETAIL_RARE bool awaits_dry_run() const {
    bool awaits = false;
    for (const auto& spec : requests_->kernels) awaits = awaits || spec->kernel->awaits_dry_run();
    return awaits;
  }

  CLGEMM_DETAIL_RARE void print(const std::string& lines, const std::string& subject) const {
    if (handle_.state().log_history().is_new(subject) || (logs_every_call() && survey_ == nullptr))
      std::fputs(lines.c_str(), stderr);
  }

  CLGEMM_DETAIL_RARE void log(Pieces message) const { print(log_text(message), text(message)); }

  CLGEMM_DETAIL_RARE void log_retry(Pieces reason) const {
    if (!logging()) return;
    const std::string lines = text(reason);
    log({"plans again: ", lines.substr(0, lines.find('\n'))});
  }

  /// What failed is to blame only once something else has worked. Later calls pass over it.
  CLGEMM_DETAIL_RARE void blame() const {
    if (failed_entry_ != nullptr) handle_.state().tuning().give_up(*failed_entry_, entry_failure_);
    for (Kernel* kernel : failed_kernels_) kernel->mark_unusable();
  }

  /// Returns false if there is nothing left to try.
  CLGEMM_DETAIL_RARE bool lower_limits(const Error& error) {
    const KernelSpec* const unbuilt = std::exchange(building_, nullptr);
    Kernel* const refused = chain_ != nullptr ? chain_->take_refused() : nullptr;
    if (unbuilt != nullptr && unbuilt->is_users_code) return false;
    if (refused != nullptr && scratch_bytes_ > 0 && may_lack_memory(*refused, error)) {
      limits_.scratch_bytes = scratch_bytes_ / 4;
      return true;
    }
    if (refused != nullptr) note_failure(*refused, error);
    if (unbuilt != nullptr && !is_known_to_fail(*unbuilt->kernel)) {
      // Dropping a capability that is gone already would repeat the same attempt for ever.
      if (!(unbuilt->relies_on.capabilities & limits_.capabilities).empty())
        return do_without(unbuilt->relies_on, error);
      if (opencl_status(error) != CL_SUCCESS) note_failure(*unbuilt->kernel, error);
    }
    if (requests_->entry != nullptr) return do_without_tuning(error);
    if ((unbuilt == nullptr && refused == nullptr) || !limits_.can_fall_back) return false;
    limits_.lower_to(fallbacks.at(fallbacks_taken_++));
    return true;
  }

  /// Some drivers allocate only when a kernel first uses a buffer.
  bool may_lack_memory(const Kernel& refused, const Error& error) const {
    const cl_int status = opencl_status(error);
    return is_out_of_memory(status) ||
           (status == CL_OUT_OF_RESOURCES && (refused.has_run() || custom_ != nullptr));
  }

  /// Drops the failed capabilities. So do later calls, unless memory was merely short.
  bool do_without(const Reliance& failed, const Error& error) {
    if (logging()) log({"gemm goes on without ", failed.name, ": ", error.what()});
    if (!is_out_of_memory(opencl_status(error))) handle_.state().distrust(failed.capabilities);
    first_limits_.capabilities = limits_.capabilities =
        limits_.capabilities.without(failed.capabilities);
    return true;
  }

  /// Starts again without the tuning file, as no entry may stop a program. A tuner's candidate has
  /// no fallback.
  bool do_without_tuning(const Error& error) {
    if (requests_->entry->line == 0) return false;
    failed_entry_ = requests_->entry;
    entry_failure_ = error.what();
    limits_ = first_limits_;
    limits_.tuning_file = false;
    return true;
  }

  const Handle& handle_;
  const ParamValues* custom_;
  Chain* chain_;
  Survey* survey_;
  Limits first_limits_;
  Limits limits_;
  std::size_t fallbacks_taken_ = 0;

  // Of the present attempt.
  std::optional<Requests> requests_;
  std::unique_ptr<Plan> plan_;
  Index scratch_bytes_ = 0;
  const KernelSpec* building_ = nullptr;

  const TuningTable::Row* failed_entry_ = nullptr;
  std::string entry_failure_;
  StaticVector<Kernel*, most_failures> failed_kernels_;
};

/// Launches a problem that has been checked.
template <class Problem>
cl::Event launch_checked(const Call& call, const Problem& problem) {
  Chain chain = call.handle.chain(call.after);
  Execution(call.handle, call.custom, &chain).run(problem);
  call.handle.end_call(chain.finish());
  return std::move(chain.finish());
}

/// The problem's operands need no buffers.
template <class Problem>
Execution planned(const Call& call, const Problem& problem) {
  Execution execution(call.handle, call.custom, nullptr);
  execution.run(problem);
  return execution;
}

}  // namespace clgemm::detail

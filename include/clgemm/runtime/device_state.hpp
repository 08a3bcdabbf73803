#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "device.hpp"
#include "fork.hpp"
#include "kernel.hpp"
#include "memo.hpp"
#include "pocl.hpp"
#include "recipe.hpp"
#include "rusticl.hpp"
#include "scratch.hpp"
#include "tuning_table.hpp"

namespace clgemm::detail {

/// What the library keeps for one device of one context. It retains both, so that a recycled handle
/// cannot be taken for them.
class DeviceState {
 public:
  CLGEMM_DETAIL_RARE DeviceState(cl_context context, cl_device_id device)
      : context_(context, true),
        device_(device, true),
        facts_(checked_facts(context, device)),
        on_pocl_(is_pocl(device)),
        on_rusticl_(is_rusticl(device)),
        driver_version_(driver_major_version(device)),
        scratch_(context, facts_) {
    const std::string path = tuning_path();
    if (!path.empty()) tuning_.load(path, title_of(device), !environment("CLGEMM_TUNING").empty());
  }

  cl_context context() const { return context_(); }
  cl_device_id device() const { return device_(); }
  const DeviceFacts& facts() const { return facts_; }
  bool on_pocl() const { return on_pocl_; }
  bool on_rusticl() const { return on_rusticl_; }
  int driver_version() const { return driver_version_; }
  ScratchPool& scratch() { return scratch_; }
  Memo& plans() { return plans_; }
  const TuningTable& tuning() const { return tuning_; }

  /// Replaces the file's entries with this one, or with none. For a tuner, in its own context.
  void tune_to(const TuningEntry* candidate) {
    uses_disk_ = false;  // candidates would push out the programs that are in use
    plans_.forget_all();
    tuning_.clear();
    if (candidate != nullptr) tuning_.add(*candidate, 0);
  }

  /// The best loop on matrix units that has not failed here.
  MatrixUnits trusted_units() const { return trusted_units_; }
  void trust_only(MatrixUnits units) {
    MatrixUnits before = trusted_units_;
    while (units < before && !trusted_units_.compare_exchange_weak(before, units)) {
    }
  }

  /// The program cache's place for a kernel, which may not be built yet.
  Kernel& find(const Recipe& recipe) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return kernels_[recipe.key()];
  }

  /// A build holds up only the threads that want the same kernel.
  Kernel& build(Kernel& found, const Recipe& recipe, Builder builder = build_from_source) const {
    found.build_once(context(), device(), recipe, builder, uses_disk_);
    return found;
  }

  Kernel& kernel(const Recipe& recipe, Builder builder = build_from_source) {
    return build(find(recipe), recipe, builder);
  }

  /// For a state that no call is using.
  Index programs() const {
    Index count = 0;
    for (const auto& entry : kernels_) count += entry.second.is_built() ? 1 : 0;
    return count;
  }

 private:
  static DeviceFacts checked_facts(cl_context context, cl_device_id device) {
    check_driver_runs(context, device);
    const std::string defect = defect_of(device);
    if (!defect.empty())
      fail<DeviceError>(
          {info<std::string>(device, CL_DEVICE_NAME), " cannot run clgemm: ", defect});
    return facts_of(device);
  }

  cl::Context context_;
  cl::Device device_;
  DeviceFacts facts_;
  bool on_pocl_;
  bool on_rusticl_;
  int driver_version_;
  ScratchPool scratch_;
  std::atomic<MatrixUnits> trusted_units_{facts_.matrix_units};
  std::mutex mutex_;
  std::map<Recipe::Key, Kernel> kernels_;
  Memo plans_;
  TuningTable tuning_;
  bool uses_disk_ = true;
};

}  // namespace clgemm::detail

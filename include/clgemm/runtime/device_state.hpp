#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "../core/index.hpp"
#include "device.hpp"
#include "drivers.hpp"
#include "fork.hpp"
#include "kernel.hpp"
#include "log.hpp"
#include "recipe.hpp"
#include "scratch.hpp"
#include "tuning_table.hpp"

namespace clgemm::detail {

/// Remembers recent plans. Each key has a set of slots, where a new plan replaces the oldest. A key
/// is compared as bytes, so no field of it can be forgotten.
class PlanCache {
 public:
  template <class Plan>
  std::shared_ptr<const Plan> find(const typename Plan::Key& key) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const Slot* const set = set_for(bytes_of(key));
    for (std::size_t i = 0; i < ways; ++i) {
      if (set[i].key == bytes_of(key)) return std::static_pointer_cast<const Plan>(set[i].plan);
    }
    return nullptr;
  }

  template <class Key>
  void insert(const Key& key, std::shared_ptr<const void> plan) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Slot* const set = set_for(bytes_of(key));
    for (std::size_t i = ways - 1; i > 0; --i) set[i] = std::move(set[i - 1]);
    set[0] = {std::string(bytes_of(key)), std::move(plan)};
  }

  void clear() {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (Slot& slot : slots_) slot = {};
  }

 private:
  struct Slot {
    std::string key;
    std::shared_ptr<const void> plan;
  };

  template <class Key>
  static std::string_view bytes_of(const Key& key) {
    static_assert(std::has_unique_object_representations_v<Key>, "a key must have no padding");
    return {reinterpret_cast<const char*>(&key), sizeof key};
  }

  // A factorisation alone can have hundreds of shapes.
  static constexpr std::size_t sets = 256;
  static constexpr std::size_t ways = 4;

  Slot* set_for(std::string_view key) {
    return &slots_[std::hash<std::string_view>()(key) % sets * ways];
  }

  std::mutex mutex_;
  std::vector<Slot> slots_ = std::vector<Slot>(sets * ways);
};

/// What the library keeps for one device of one context. It retains both, so that a recycled handle
/// cannot be taken for them.
class DeviceState {
 public:
  CLGEMM_DETAIL_RARE DeviceState(cl_context context, cl_device_id device)
      : context_(context, true),
        device_(device, true),
        info_(checked_info(context, device)),
        on_pocl_(is_pocl(device)),
        on_rusticl_(is_rusticl(device)),
        driver_version_(driver_major_version(device)),
        scratch_(context, info_),
        tables_(context, info_, CL_MEM_READ_ONLY, Index{4} << 10) {
    const std::string path = tuning_path();
    if (!path.empty()) tuning_.load(path, title_of(device), !environment("CLGEMM_TUNING").empty());
  }

  cl_context context() const { return context_(); }
  cl_device_id device() const { return device_(); }
  const DeviceInfo& device_info() const { return info_; }
  bool on_pocl() const { return on_pocl_; }
  bool on_rusticl() const { return on_rusticl_; }
  int driver_version() const { return driver_version_; }
  ScratchPool& scratch() { return scratch_; }
  /// For the lists of batches.
  ScratchPool& tables() { return tables_; }
  PlanCache& plans() { return plans_; }
  LogHistory& log_history() { return log_history_; }
  const TuningTable& tuning() const { return tuning_; }

  /// Replaces the file's entries with this one, or with none. For a tuner, in its own context.
  void tune_to(const TuningEntry* candidate) {
    uses_disk_ = false;  // candidates would push out the programs that are in use
    plans_.clear();
    tuning_.clear();
    if (candidate != nullptr) tuning_.add(*candidate, 0);
  }

  /// Those that have not failed here.
  Capabilities trusted_capabilities() const { return trusted_; }
  void distrust(Capabilities failed) {
    Capabilities before = trusted_;
    while (!trusted_.compare_exchange_weak(before, before.without(failed))) {
    }
  }

  /// The program cache's place for a kernel, which may not be built yet.
  Kernel& find(const Recipe& recipe) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return kernels_[recipe.key()];
  }

  /// A build holds up only the threads that want the same kernel.
  void build(Kernel& found, const Recipe& recipe, Builder builder) const {
    found.build_once(context(), device(), recipe, builder, uses_disk_);
  }

  Kernel& kernel(const Recipe& recipe, Builder builder = build_from_source) {
    Kernel& found = find(recipe);
    build(found, recipe, builder);
    return found;
  }

  /// For a state that no call is using.
  Index programs() const {
    Index count = 0;
    for (const auto& entry : kernels_) count += entry.second.is_built() ? 1 : 0;
    return count;
  }

 private:
  static DeviceInfo checked_info(cl_context context, cl_device_id device) {
    check_driver_runs(context, device);
    const std::string defect = defect_of(device);
    if (!defect.empty())
      fail<DeviceError>(
          {info<std::string>(device, CL_DEVICE_NAME), " cannot run clgemm: ", defect});
    return info_of(device);
  }

  cl::Context context_;
  cl::Device device_;
  DeviceInfo info_;
  bool on_pocl_;
  bool on_rusticl_;
  int driver_version_;
  ScratchPool scratch_;
  ScratchPool tables_;
  std::atomic<Capabilities> trusted_{info_.capabilities};
  std::mutex mutex_;
  std::map<Recipe::Key, Kernel> kernels_;
  PlanCache plans_;
  LogHistory log_history_;
  TuningTable tuning_;
  bool uses_disk_ = true;
};

}  // namespace clgemm::detail

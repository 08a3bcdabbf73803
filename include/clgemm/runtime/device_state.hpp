#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "device.hpp"
#include "kernel.hpp"
#include "memo.hpp"
#include "recipe.hpp"
#include "scratch.hpp"
#include "tuning/table.hpp"

namespace clgemm {
namespace detail {

/// What the library keeps for one device of one context. It retains both, so that a recycled handle
/// cannot be taken for them.
class DeviceState {
 public:
  CLGEMM_DETAIL_RARE DeviceState(cl_context context, cl_device_id device)
      : context_(context, true),
        device_(device, true),
        facts_(facts_of(device)),
        scratch_(context) {
    const std::string path = tuning_path();
    if (!path.empty()) tuning_.load(path, title_of(device), !environment("CLGEMM_TUNING").empty());
  }

  cl_context context() const { return context_(); }
  cl_device_id device() const { return device_(); }
  const DeviceFacts& facts() const { return facts_; }
  ScratchPool& scratch() { return scratch_; }
  Memo& plans() { return plans_; }
  const TuningTable& tuning() const { return tuning_; }

  /// Replaces the file's entries with this one, or with none. For a tuner, in its own context.
  void tune_to(const TuningEntry* candidate) {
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

  /// The program cache. A build holds up only the threads that want the same kernel.
  Kernel& kernel(const Recipe& recipe, Builder build = build_from_source) {
    std::unique_lock<std::mutex> lock(mutex_);
    Kernel& found = kernels_[recipe.key()];
    lock.unlock();
    found.build_once(context(), device(), recipe, build);
    return found;
  }

 private:
  cl::Context context_;
  cl::Device device_;
  DeviceFacts facts_;
  ScratchPool scratch_;
  std::atomic<MatrixUnits> trusted_units_{facts_.matrix_units};
  std::mutex mutex_;
  std::map<Recipe::Key, Kernel> kernels_;
  Memo plans_;
  TuningTable tuning_;
};

/// Lets a new routine object find the state that earlier ones left.
class Registry {
 public:
  /// Of each device's states that no routine object holds, only the latest few are kept.
  static constexpr int most_idle = 4;

  static Registry& instance() {
    static Registry& registry = *new Registry;  // never destroyed: the driver may be gone by then
    return registry;
  }

  std::shared_ptr<DeviceState> find(cl_context context, cl_device_id device) {
    States dropped;  // released after the lock, as a driver may take its time
    const std::lock_guard<std::mutex> lock(mutex_);
    for (auto state = states_.begin(); state != states_.end(); ++state) {
      if ((*state)->context() == context && (*state)->device() == device) {
        states_.splice(states_.begin(), states_, state);
        return *state;
      }
    }
    int idle = 1;  // the new one soon may be
    dropped = take_if([&](const std::shared_ptr<DeviceState>& state) {
      return state->device() == device && state.use_count() == 1 && ++idle > most_idle;
    });
    return states_.emplace_front(std::make_shared<DeviceState>(context, device));
  }

  void release(cl_context context) {
    States dropped;
    const std::lock_guard<std::mutex> lock(mutex_);
    dropped = take_if([&](const auto& state) { return state->context() == context; });
  }

  void release_all() {
    States dropped;
    const std::lock_guard<std::mutex> lock(mutex_);
    dropped.swap(states_);
  }

 private:
  using States = std::list<std::shared_ptr<DeviceState>>;

  template <class Predicate>
  States take_if(Predicate predicate) {
    States taken;
    for (auto next = states_.begin(); next != states_.end();) {
      const auto state = next++;
      if (predicate(*state)) taken.splice(taken.end(), states_, state);
    }
    return taken;
  }

  std::mutex mutex_;
  States states_;  // the most recently found first
};

}  // namespace detail

/// Drops the programs and scratch memory kept for a context. Calls in flight finish, and routine
/// objects that still exist keep theirs until they are destroyed.
inline void release(cl_context context) { detail::Registry::instance().release(context); }
inline void release(const cl::Context& context) { release(context()); }

}  // namespace clgemm

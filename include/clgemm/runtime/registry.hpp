#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "device_state.hpp"

namespace clgemm {
namespace detail {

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

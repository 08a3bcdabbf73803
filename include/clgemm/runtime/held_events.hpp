#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <mutex>
#include <utility>

#include "../core/opencl.hpp"
#include "../core/outlined.hpp"

namespace clgemm::detail {

/// When an event fails, PoCL before 7 uses the events that wait for it after releasing them. So the
/// library holds each of its events until it is complete, and those that failed for longer.
/// On Rusticl it holds them to wait for them at exit.
class HeldEvents {
 public:
  static HeldEvents& instance() {
    static HeldEvents& held = *new HeldEvents;  // never destroyed: the driver may be gone by then
    return held;
  }

  CLGEMM_DETAIL_OUTLINED void add(const cl::Event& event) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (events_.size() >= next_sweep_) sweep(nullptr);
    events_.push_back(event);
  }

  /// Drops the complete events, and that context's failed ones.
  void release(cl_context context = nullptr) {
    const std::lock_guard<std::mutex> lock(mutex_);
    sweep(context);
  }

  std::list<cl::Event> take_pending() {
    const std::lock_guard<std::mutex> lock(mutex_);
    sweep(nullptr);
    return std::exchange(events_, {});
  }

 private:
  static constexpr std::size_t least_sweep = 32;
  static constexpr std::size_t most_failed = 1024;

  CLGEMM_DETAIL_OUTLINED void sweep(cl_context released) {
    std::size_t failed = 0;
    for (auto event = events_.end(); event != events_.begin();) {
      cl_int status = CL_QUEUED;
      cl_context context = nullptr;
      clGetEventInfo((*--event)(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                     nullptr);
      if (status < 0)
        clGetEventInfo((*event)(), CL_EVENT_CONTEXT, sizeof(cl_context), &context, nullptr);
      if (status == CL_COMPLETE || (status < 0 && (context == released || ++failed > most_failed)))
        event = events_.erase(event);
    }
    next_sweep_ = (std::max)(least_sweep, 2 * events_.size());
  }

  std::mutex mutex_;
  std::list<cl::Event> events_;
  std::size_t next_sweep_ = least_sweep;
};

}  // namespace clgemm::detail

#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "api.hpp"
#include "buffer.hpp"
#include "device_state.hpp"
#include "drivers.hpp"

namespace clgemm::detail {

/// Lets a new routine object find the state that earlier ones left.
class Registry {
 public:
  static Registry& instance() {
    static Registry& registry = *new Registry;  // never destroyed: the driver may be gone by then
    return registry;
  }

  std::shared_ptr<DeviceState> find(const cl::CommandQueue& queue) {
    auto* const context = info<cl_context>(queue(), CL_QUEUE_CONTEXT);
    auto* const device = info<cl_device_id>(queue(), CL_QUEUE_DEVICE);
    Entries dropped;  // released after the lock, as a driver may take its time
    cl::CommandQueue replaced;
    const std::lock_guard<std::mutex> lock(mutex_);
    auto entry = entries_.begin();
    while (entry != entries_.end() &&
           (entry->state->context() != context || entry->state->device() != device))
      ++entry;
    if (entry != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, entry);
    } else {
      entries_.push_front({std::make_shared<DeviceState>(context, device)});
      dropped = take_stale(device);
    }
    Entry& found = entries_.front();
    if (references_to(context) == 1) replaced = std::exchange(found.queue, queue);
    return found.state;
  }

  void release(cl_context context) {
    if (fork_watch.has_lost_driver) return;
    HeldEvents::instance().release(context);
    Entries dropped;
    const std::lock_guard<std::mutex> lock(mutex_);
    dropped = take_if([&](const Entry& entry) { return entry.state->context() == context; });
  }

  void release_all() {
    if (fork_watch.has_lost_driver) return;
    HeldEvents::instance().release();
    Entries dropped;
    const std::lock_guard<std::mutex> lock(mutex_);
    dropped.swap(entries_);
  }

 private:
  /// Of a device's states that no routine object holds, the latest few are kept, and more if the
  /// program still has their contexts.
  static constexpr int most_recent = 4;
  static constexpr int most_live = 64;

  struct Entry {
    std::shared_ptr<DeviceState> state;
    cl::CommandQueue queue{};  // where the program holds that, but not the context
  };
  using Entries = std::list<Entry>;

  static Index references_to(cl_context context) {
    return info<cl_uint>(context, CL_CONTEXT_REFERENCE_COUNT);
  }

  CLGEMM_DETAIL_RARE Entries take_stale(cl_device_id device) {
    HeldEvents::instance().release();
    int idle = 0;
    return take_if([&](const Entry& entry) {
      if (entry.state->device() != device || entry.state.use_count() > 1) return false;
      if (idle < most_recent || (idle < most_live && is_live(entry))) {
        ++idle;
        return false;
      }
      return true;
    });
  }

  /// Whether more than this entry refers to its context or queue. Drivers differ in whether the
  /// objects of a context count as references to it, which a new buffer shows.
  CLGEMM_DETAIL_RARE static bool is_live(const Entry& entry) {
    DeviceState& state = *entry.state;
    state.scratch().clear();
    state.tables().clear();
    if (entry.queue() != nullptr && info<cl_uint>(entry.queue(), CL_QUEUE_REFERENCE_COUNT) > 1)
      return true;
    const Index before = references_to(state.context());
    char byte = 0;
    const cl::Buffer probe = make_buffer(state.context(), CL_MEM_COPY_HOST_PTR, 1, &byte);
    return before > 1 + (references_to(state.context()) > before ? state.programs() : 0);
  }

  template <class Predicate>
  Entries take_if(Predicate predicate) {
    Entries taken;
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (predicate(*entry)) taken.splice(taken.end(), entries_, entry);
    }
    return taken;
  }

  std::mutex mutex_;
  Entries entries_;  // the most recently found first
};

template <class T>
void Runtime<T>::release(cl_context context) {
  Registry::instance().release(context);
}

}  // namespace clgemm::detail

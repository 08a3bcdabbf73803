#pragma once

// Faults of PoCL and of Mesa's Rusticl that would crash a correct program.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../core/outlined.hpp"
#include "argument.hpp"
#include "buffer.hpp"
#include "device.hpp"
#include "fork.hpp"
#include "queue.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// When an event fails, PoCL before 7 uses the events that wait for it after releasing them. So the
/// library holds each of its events until it is complete, and those that failed for longer.
/// On Rusticl it holds them to wait for them at exit. On any driver it holds a write's event with
/// the host's memory that the write has yet to read.
class HeldEvents {
 public:
  struct Held {
    cl::Event event;
    std::vector<Index> words;
  };

  static HeldEvents& instance() {
    static HeldEvents& held = *new HeldEvents;  // never destroyed: the driver may be gone by then
    return held;
  }

  CLGEMM_DETAIL_OUTLINED void add(const cl::Event& event, std::vector<Index> words = {}) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (events_.size() >= next_sweep_ || words.size() > many_words) sweep(nullptr);
    events_.push_back({event, std::move(words)});
  }

  /// Drops the complete events, and that context's failed ones.
  void release(cl_context context = nullptr) {
    const std::lock_guard<std::mutex> lock(mutex_);
    sweep(context);
  }

  std::list<Held> take_pending() {
    const std::lock_guard<std::mutex> lock(mutex_);
    sweep(nullptr);
    return std::exchange(events_, {});
  }

 private:
  static constexpr std::size_t least_sweep = 32;
  static constexpr std::size_t most_failed = 1024;
  static constexpr std::size_t many_words = 4096;

  CLGEMM_DETAIL_OUTLINED void sweep(cl_context released) {
    std::size_t failed = 0;
    for (auto event = events_.end(); event != events_.begin();) {
      cl_int status = CL_QUEUED;
      cl_context context = nullptr;
      clGetEventInfo((--event)->event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                     nullptr);
      if (status < 0)
        clGetEventInfo(event->event(), CL_EVENT_CONTEXT, sizeof(cl_context), &context, nullptr);
      if (status == CL_COMPLETE || (status < 0 && (context == released || ++failed > most_failed)))
        event = events_.erase(event);
    }
    next_sweep_ = (std::max)(least_sweep, 2 * events_.size());
  }

  std::mutex mutex_;
  std::list<Held> events_;
  std::size_t next_sweep_ = least_sweep;
};

// ---- PoCL ----

inline bool is_pocl(cl_device_id device) {
  return platform_name(device) == "Portable Computing Language";
}

inline bool is_pocl_cache_off() {
  const char* setting = std::getenv("POCL_KERNEL_CACHE");
  return setting != nullptr && *setting != '1';
}

/// On a CPU, PoCL compiles a kernel's machine code at its first launch, on a thread of its own,
/// which crashes if the process meanwhile exits. So each kernel first has a dry run: a launch of
/// its first work-groups on dummy buffers.
CLGEMM_DETAIL_RARE inline bool needs_dry_runs(cl_device_id device) {
  return is_pocl(device) &&
         (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

/// PoCL has separate code for grids of this many work-items along an axis, or more.
inline constexpr Index pocl_wide_grid = 65535;

/// Before version 6, PoCL's threaded driver loads a kernel again for each grid that is wider than
/// any before, and aborts if another launch of that kernel is then running.
CLGEMM_DETAIL_RARE inline bool needs_widest_grid_first(cl_device_id device) {
  const auto name = info<std::string>(device, CL_DEVICE_NAME);
  return driver_major_version(device) < 6 &&
         (begins_with(name.c_str(), "pthread") ||
          (begins_with(name.c_str(), "cpu-") && !begins_with(name.c_str(), "cpu-minimal")));
}

/// The work-groups of a grid wider than any real one. Those versions run only the first, as they
/// multiply the counts in a size_t, where (1 + x) * (1 - x) is 1.
constexpr std::array<Index, 3> pocl_widest_groups() {
  constexpr Index x = Index{1} << (4 * sizeof(std::size_t));
  return {1, 1 + x, 1 - x};
}

/// A launch's arguments with zeros in place of the caller's buffers. Those that are read-only get a
/// part that no kernel writes, as a `BatchTable` decides addresses. Pages that the launch does not
/// write take no memory.
class DummyArguments {
 public:
  static constexpr cl_mem_flags flags = CL_MEM_USE_HOST_PTR | CL_MEM_HOST_NO_ACCESS;

  CLGEMM_DETAIL_RARE DummyArguments(cl_context context, const Arguments& real) : arguments_(real) {
    constexpr std::size_t alignment = 128;
    std::array<std::size_t, 2> bytes = {alignment, alignment};
    for (const Argument& x : real) {
      if (x.buffer() == nullptr) continue;
      std::size_t& most = bytes[part_for(x.buffer())];
      most = (std::max)(most, info<std::size_t>(x.buffer(), CL_MEM_SIZE));
    }
    std::size_t room = bytes[0] + bytes[1] + 2 * alignment;
    zeros_.reset(std::calloc(room, 1));
    void* start = zeros_.get();
    for (std::size_t part = 0; part < 2 && start != nullptr; ++part) {
      buffers_[part]() = clCreateBuffer(context, flags, bytes[part],
                                        std::align(alignment, bytes[part], start, room), nullptr);
      start = static_cast<char*>(start) + bytes[part];
      room -= bytes[part];
    }
    for (Argument& x : arguments_) {
      if (x.buffer() != nullptr && get() != nullptr) x = dummy_for(x.buffer(), context);
    }
  }

  /// Null if there was no room.
  const Arguments* get() const {
    return buffers_[0]() != nullptr && buffers_[1]() != nullptr ? &arguments_ : nullptr;
  }

  /// Gives up the memory to a launch that has yet to run.
  void abandon() { [[maybe_unused]] const void* const in_use = zeros_.release(); }

 private:
  static std::size_t part_for(cl_mem real) {
    return (info<cl_mem_flags>(real, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0 ? 1 : 0;
  }

  cl_mem dummy_for(cl_mem real, cl_context context) {
    cl::Buffer& dummy = buffers_[part_for(real)];
    if (info<cl_mem_object_type>(real, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER) return dummy();
    image_ = image_over(context, dummy(), info<std::size_t>(real, CL_MEM_SIZE) / pixel_bytes);
    if (image_() == nullptr) dummy = {};
    return image_();
  }

  std::unique_ptr<void, void (*)(void*)> zeros_{nullptr, std::free};
  std::array<cl::Buffer, 2> buffers_;
  cl::Buffer image_;
  Arguments arguments_;
};

// ---- Rusticl ----

inline const std::thread::id main_thread = std::this_thread::get_id();

/// Rusticl compiles as it launches, on a thread that crashes if the compiler's static objects are
/// meanwhile destroyed. The main thread's own objects are destroyed before those.
struct ExitWait {
  CLGEMM_DETAIL_RARE ~ExitWait() {
    constexpr int patience_seconds = 10;
    if (fork_watch.has_lost_driver) return;
    for (const HeldEvents::Held& held : HeldEvents::instance().take_pending()) {
      if (!ends_within(patience_seconds, held.event)) return;
    }
  }
};

CLGEMM_DETAIL_RARE inline void follow_call_on_rusticl(cl_command_queue queue, int mesa_version,
                                                      const cl::Event& done) {
  if (std::this_thread::get_id() == main_thread) {
    thread_local const ExitWait exit_wait;
    HeldEvents::instance().add(done);
  }
  // Mesa 22's clFinish waits only if a command has been enqueued since the last flush.
  if (mesa_version < 24)
    check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr), "clEnqueueMarkerWithWaitList");
}

}  // namespace clgemm::detail

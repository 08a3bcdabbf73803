#pragma once

// A forked child lacks the driver's threads, so OpenCL hangs there if its parent had started it.

#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#endif

#include <atomic>
#include <cstddef>

#include "../core/outlined.hpp"
#include "queue.hpp"
#include "status.hpp"

namespace clgemm::detail {

struct ForkWatch {
  std::atomic<bool> has_used_opencl{false};
  std::atomic<bool> is_unproven{false};  // a child whose parent may have started OpenCL itself
  std::atomic<bool> has_lost_driver{false};
};

inline ForkWatch fork_watch;

inline void note_fork() {
  fork_watch.is_unproven = true;
  fork_watch.has_lost_driver = fork_watch.has_used_opencl.load();
}

#if __has_include(<pthread.h>) && !defined(_WIN32)
inline const int fork_handler = pthread_atfork(nullptr, nullptr, note_fork);
#endif

[[noreturn]] CLGEMM_DETAIL_RARE inline void fail_after_fork() {
  fail<DeviceError>(
      {"OpenCL cannot run in a process that was forked after it started: fork before the first "
       "OpenCL call, or start a new program"});
}

/// Comes before any lock, which a thread of the parent may have held.
inline void check_not_forked() {
  if (fork_watch.has_lost_driver) fail_after_fork();
}

CLGEMM_DETAIL_RARE inline void enqueue_idle_kernel(cl_context context, cl_device_id device,
                                                   cl_command_queue queue) {
  const char* source = "kernel void idle() {}";
  const cl::Program program(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
  check(clBuildProgram(program(), 1, &device, "", nullptr, nullptr), "clBuildProgram");
  const cl::Kernel kernel(clCreateKernel(program(), "idle", nullptr));
  const std::size_t one = 1;
  check(clEnqueueNDRangeKernel(queue, kernel(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

/// In a child, only trying shows whether the parent had started the driver.
CLGEMM_DETAIL_RARE inline void check_driver_runs(cl_context context, cl_device_id device) {
  if (fork_watch.is_unproven) {
    constexpr int patience_seconds = 5;
    try {
      const cl::CommandQueue queue = make_queue(cl::Context(context, true), device);
      // Rusticl starts a thread for each queue, so only a kernel misses the parent's.
      if (is_rusticl(device)) enqueue_idle_kernel(context, device, queue());
      cl::Event marker;
      check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker()),
            "clEnqueueMarkerWithWaitList");
      if (!ends_within(patience_seconds, marker)) fail_after_fork();
    } catch (const OpenClError&) {
      fail_after_fork();
    }
    fork_watch.is_unproven = false;
  }
  fork_watch.has_used_opencl = true;
}

}  // namespace clgemm::detail

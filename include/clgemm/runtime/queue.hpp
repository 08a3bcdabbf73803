#pragma once

#include <chrono>
#include <cstddef>
#include <thread>

#include "../core/outlined.hpp"
#include "status.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_RARE inline cl::Context make_context(cl_device_id device) {
  cl_int status = CL_SUCCESS;
  cl::Context context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  return context;
}

/// A new in-order queue.
CLGEMM_DETAIL_RARE inline cl::CommandQueue make_queue(const cl::Context& context,
                                                      cl_device_id device) {
  // Which function makes a queue depends on the OpenCL version, and the bindings know how to tell.
#ifdef CL_HPP_ENABLE_EXCEPTIONS
  try {
    return {context, cl::Device(device, true)};
  } catch (const cl::Error& error) {
    fail_with(error.err(), "clCreateCommandQueue");
  }
#else
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, cl::Device(device, true), 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
#endif
}

inline void wait_for(const cl::Event& event) {
  check(clWaitForEvents(1, &event()), "clWaitForEvents");
}

// These two also wait for their events: in Rusticl 22.3 a blocking transfer returns early if
// another thread flushes the queue.

inline void read_buffer(cl_command_queue queue, cl_mem buffer, std::size_t offset,
                        std::size_t bytes, void* to, cl_event after = nullptr) {
  cl::Event done;
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, bytes, to, after != nullptr ? 1 : 0,
                            after != nullptr ? &after : nullptr, &done()),
        "clEnqueueReadBuffer");
  wait_for(done);
}

inline cl::Event write_buffer(cl_command_queue queue, cl_mem buffer, std::size_t offset,
                              std::size_t bytes, const void* from) {
  cl::Event done;
  check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, bytes, from, 0, nullptr, &done()),
        "clEnqueueWriteBuffer");
  wait_for(done);
  return done;
}

/// Waits for an event that the driver may never get to. It cannot throw, as the command may be
/// using the caller's memory.
CLGEMM_DETAIL_RARE inline bool ends_within(int seconds, const cl::Event& event) {
  cl_command_queue queue = nullptr;
  clGetEventInfo(event(), CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, nullptr);
  clFlush(queue);
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  for (cl_int status = CL_QUEUED; std::chrono::steady_clock::now() < end;) {
    if (clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                       nullptr) != CL_SUCCESS)
      return false;
    if (status <= CL_COMPLETE) return true;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return false;
}

}  // namespace clgemm::detail

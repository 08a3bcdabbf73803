#pragma once

#include "status.hpp"

namespace clgemm::detail {

/// A new in-order queue.
inline cl::CommandQueue make_queue(const cl::Context& context, cl_device_id device) {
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

}  // namespace clgemm::detail

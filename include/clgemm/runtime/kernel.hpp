#pragma once

#include <array>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "argument.hpp"
#include "device.hpp"
#include "log.hpp"
#include "program.hpp"
#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

struct Grid {
  std::array<Index, 3> groups;
  std::array<Index, 3> group_size;
};

/// A built kernel, which any thread may enqueue.
class Kernel {
 public:
  /// Builds unless that is done. Threads that ask meanwhile wait; after a failure the next tries.
  void build_once(cl_context context, cl_device_id device, const Recipe& recipe, Builder build) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (kernel_() != nullptr) return;

    const auto start = std::chrono::steady_clock::now();
    const cl::Program program = build(context, device, recipe);
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel(clCreateKernel(program(), recipe.kernel(), &status));
    check(status, "clCreateKernel");
    max_group_items_ = static_cast<Index>(
        query<std::size_t>("clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo, kernel(), device,
                           cl_uint{CL_KERNEL_WORK_GROUP_SIZE}));
    kernel_ = std::move(kernel);

    if (logging()) {
      const auto time = std::chrono::steady_clock::now() - start;
      log_line({"built in ", time / std::chrono::milliseconds(1), " ms: ", recipe.description()});
    }
  }

  /// Calls `examine`, which may enqueue this kernel, until it has once returned without throwing.
  template <class Examine>
  void examine_once(Examine examine) {
    const std::lock_guard<std::mutex> lock(examining_);
    if (!trusted_) examine();
    trusted_ = true;
  }

  /// The device's limit on work-groups, unless this kernel's own is too low for `items`. NVIDIA's
  /// driver answers 256 for every kernel, but compiles each to fit its work-group.
  Index group_limit(const DeviceFacts& device, Index items) const {
    const bool binds = max_group_items_ < items && device.nvidia_capability == 0;
    return binds ? max_group_items_ : device.max_group_items;
  }

  /// Arguments belong to the kernel object, so setting them and enqueueing is one locked step.
  void enqueue(cl_command_queue queue, const Grid& grid, const Arguments& arguments,
               const std::vector<cl_event>& after, cl_event* done) {
    std::array<std::size_t, 3> global{};
    std::array<std::size_t, 3> local{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      local[axis] = static_cast<std::size_t>(grid.group_size[axis]);
      global[axis] = static_cast<std::size_t>(grid.groups[axis]) * local[axis];
    }

    const std::lock_guard<std::mutex> lock(mutex_);
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      check(clSetKernelArg(kernel_(), index++, argument.size(), argument.data()), "clSetKernelArg");
    }
    check(clEnqueueNDRangeKernel(queue, kernel_(), 3, nullptr, global.data(), local.data(),
                                 static_cast<cl_uint>(after.size()),
                                 after.empty() ? nullptr : after.data(), done),
          "clEnqueueNDRangeKernel");
  }

 private:
  std::mutex mutex_;
  cl::Kernel kernel_;

  Index max_group_items_ = 0;
  std::mutex examining_;
  bool trusted_ = false;
};

}  // namespace clgemm::detail

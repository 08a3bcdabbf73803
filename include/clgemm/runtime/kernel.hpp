#pragma once

#include <array>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "argument.hpp"
#include "log.hpp"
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
  void build_once(cl_context context, cl_device_id device, const Recipe& recipe) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (kernel_() != nullptr) return;

    const auto start = std::chrono::steady_clock::now();
    const cl::Program program = build_program(context, device, recipe);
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

  /// The kernel's own limit, which can lie below the device's.
  Index max_group_items() const { return max_group_items_; }

  /// Arguments belong to the kernel object, so setting them and enqueueing is one locked step.
  void enqueue(cl_command_queue queue, const Grid& grid, Arguments arguments,
               const std::vector<cl_event>& after, cl_event* done) {
    std::array<std::size_t, 3> global{};
    std::array<std::size_t, 3> local{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      local[axis] = static_cast<std::size_t>(grid.group_size[axis]);
      global[axis] = static_cast<std::size_t>(grid.groups[axis]) * local[axis];
    }

    const std::lock_guard<std::mutex> lock(mutex_);
    set(arguments);
    check(clEnqueueNDRangeKernel(queue, kernel_(), 3, nullptr, global.data(), local.data(),
                                 static_cast<cl_uint>(after.size()),
                                 after.empty() ? nullptr : after.data(), done),
          "clEnqueueNDRangeKernel");
  }

 private:
  /// The kernel object keeps its arguments, and each one set costs time.
  void set(Arguments arguments) {
    arguments_.resize(arguments.size());
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      if (!argument.repeats(arguments_[index])) {
        arguments_[index] = {};
        check(clSetKernelArg(kernel_(), index, argument.size(), argument.data()), "clSetKernelArg");
        arguments_[index] = argument;
      }
      ++index;
    }
  }

  static cl::Program build_program(cl_context context, cl_device_id device, const Recipe& recipe) {
    const std::string source = recipe.source();
    const char* characters = source.c_str();
    cl_int status = CL_SUCCESS;
    cl::Program program(clCreateProgramWithSource(context, 1, &characters, nullptr, &status));
    check(status, "clCreateProgramWithSource");

    // Some drivers print their compiler's warnings to the user's terminal.
    status = clBuildProgram(program(), 1, &device, "-w", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      const auto build_log = query<std::string>("clGetProgramBuildInfo", clGetProgramBuildInfo,
                                                program(), device, cl_uint{CL_PROGRAM_BUILD_LOG});
      throw BuildError(text({"could not build ", recipe.description(), "\n", build_log}), status);
    }
    check(status, "clBuildProgram");
    return program;
  }

  std::mutex mutex_;
  cl::Kernel kernel_;
  std::vector<Argument> arguments_;
  Index max_group_items_ = 0;
};

}  // namespace clgemm::detail

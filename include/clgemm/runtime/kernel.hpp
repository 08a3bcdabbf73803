#pragma once

#include <array>
#include <chrono>
#include <cstring>
#include <initializer_list>
#include <mutex>
#include <string>
#include <vector>

#include "../core/precision.hpp"
#include "log.hpp"
#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// One kernel argument, copied.
class Argument {
 public:
  Argument(int number) { hold(cl_int{number}); }
  Argument(Index number) { hold(cl_long{number}); }
  Argument(cl_mem buffer) { hold(buffer); }

  /// A scalar as the kernels' `value` type.
  Argument(AnyScalar scalar, const Format& format) {
    if (format.is_double()) {
      hold(scalar);
    } else {
      hold(std::complex<float>(scalar));
    }
    size_ = static_cast<std::size_t>(format.sum_bytes());
  }

  std::size_t size() const { return size_; }
  const void* data() const { return bytes_.data(); }

 private:
  template <class T>
  void hold(T value) {
    size_ = sizeof(T);
    std::memcpy(bytes_.data(), &value, size_);
  }

  alignas(16) std::array<unsigned char, 16> bytes_{};
  std::size_t size_ = 0;
};

using Arguments = std::initializer_list<Argument>;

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
  Index max_group_items_ = 0;
};

}  // namespace clgemm::detail

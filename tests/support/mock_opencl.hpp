#pragma once

// A mock of OpenCL. It defines the loader's functions, and passes the calls on to the real ones.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace test {

/// What the mock counts, and how it misbehaves, in all threads.
struct MockOpenCl {
  static inline MockOpenCl* active = nullptr;

  template <class T>
  void answer(cl_device_info name, T value) {
    device_answers[name] = {reinterpret_cast<const char*>(&value), sizeof value};
  }
  void answer(cl_device_info name, const char* words) {
    device_answers[name] = std::string(words) + '\0';
  }

  std::atomic<int> builds{0};
  std::atomic<int> failed_builds{0};
  std::atomic<std::size_t> binary_places{0};  // in the last request for a program's binaries
  std::atomic<int> sources{0};                // programs made from source
  std::atomic<int> launches{0};               // but for dry runs
  std::atomic<int> dry_runs{0};
  std::atomic<std::size_t> largest_group{0};
  std::atomic<std::size_t> largest_grid{0};  // in work-items
  /// Scratch is any buffer that kernels may write, made without host memory to copy.
  std::atomic<std::size_t> scratch_bytes{0};
  cl_mem_flags dry_run_flags = 0;  // of the buffer that comes just before a dry run

  bool hides_devices = false;
  bool only_counts = false;  // builds and launches, and compiles and runs nothing
  bool refuses_scratch = false;
  bool pretends_to_share = false;  // it copies the host memory that it is told to use
  std::size_t buffer_limit = SIZE_MAX;
  std::size_t reported_buffer_bytes = 0;  // of every buffer, or 0 for the truth
  cl_int next_launch_status = CL_SUCCESS;
  std::size_t kernel_group_limit = 0;  // 0 for the driver's own
  std::size_t slow_group = 0;          // launches take 50 ms more in groups of so many items
  std::string prefix;                  // of each source
  std::string added_source;
  /// It is told each call's function, and fails the call with any status but `CL_SUCCESS`.
  std::function<cl_int(const std::string& function)> on_call;
  std::function<void(std::string& source)> on_source;
  /// These are asked of each program's source, and the first may look at its options too.
  std::function<bool(const std::string& source, const std::string& options)> fails_to_build;
  std::function<bool(const std::string& source)> refuses_launch;
  /// If set, it is every program's binary, and a program made from a binary has `loaded_source`.
  std::string binary;
  std::string loaded_source;
  std::string loaded_binary;  // the last that was given then
  /// By a kernel's name, the source that takes the place of its programs.
  std::map<std::string, std::string> replaced_kernels;
  std::map<cl_device_info, std::string> device_answers;  // as bytes
};

/// While one exists, it counts its thread's OpenCL calls and references, and fails a range of
/// calls. A source is compiled only once meanwhile, so that a cold start can be repeated quickly.
struct FaultInjector {
  FaultInjector();
  FaultInjector(const FaultInjector&) = delete;
  FaultInjector& operator=(const FaultInjector&) = delete;
  ~FaultInjector();

  /// Every call counts but those that retain and release, whose failure the bindings ignore.
  long calls = 0;
  long first_to_fail = 0;
  long last_to_fail = 0;
  cl_int failure = CL_OUT_OF_RESOURCES;
  std::string failed_function;
  int launches = 0;
  /// References taken less those given back, for each object where that is not zero.
  std::map<const void*, int> references;

  std::map<std::pair<cl_context, std::string>, cl_program> programs;
  std::set<cl_program> built;
};

}  // namespace test

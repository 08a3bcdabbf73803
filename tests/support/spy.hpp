#pragma once

#include <atomic>
#include <clgemm/clgemm.hpp>
#include <functional>
#include <map>
#include <string>

namespace test {

/// While one exists, it counts some of this program's OpenCL calls and can make them misbehave. The
/// shared queue's cache is dropped before and after, so that each spy sees a cold start.
/// It turns the disk cache off, which must not keep a program that it has tampered with.
struct Spy {
  Spy();
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy();

  /// Makes the device describe itself so, except that it claims nothing that it lacks.
  void disguise_as(const clgemm::detail::DeviceFacts& device);

  /// Makes the device pass for a Hopper GPU. Only on a real one can its matrix kernels be built.
  void disguise_as_hopper();

  /// The same for an NVIDIA GPU of any compute capability, with these extensions too.
  void disguise_as_nvidia(const std::string& name, const std::string& extensions = "");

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
  std::atomic<std::size_t> largest_group{0};
  std::atomic<std::size_t> largest_grid{0};  // in work-items
  /// Scratch is any buffer made without host memory to copy.
  std::atomic<std::size_t> scratch_bytes{0};

  bool hides_devices = false;
  bool refuses_scratch = false;
  cl_int next_launch_status = CL_SUCCESS;
  std::size_t kernel_group_limit = 0;  // 0 for the driver's own
  std::string prefix;                  // of each source
  std::string added_source;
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

 private:
  clgemm::detail::CacheFolder folder_before_ = clgemm::detail::DiskCache::instance().folder();
};

}  // namespace test

#pragma once

#include <clgemm/clgemm.hpp>
#include <clgemm/runtime/handle.hpp>
#include <string>

#include "mock_opencl.hpp"

namespace test {

/// While one exists, it is the active mock. The shared queue's cache is dropped before and after,
/// so that each sees a cold start. It turns the disk cache off, which must not keep a tampered
/// program.
struct MockDriver : MockOpenCl {
  MockDriver();
  MockDriver(const MockDriver&) = delete;
  MockDriver& operator=(const MockDriver&) = delete;
  ~MockDriver();

  /// Makes the device describe itself so, except that it claims nothing that it lacks.
  void disguise_as(const clgemm::detail::DeviceInfo& device);

  /// Makes the device pass for a Hopper GPU. Only on a real one can its matrix kernels be built.
  void disguise_as_hopper();

  /// The same for an NVIDIA GPU of any compute capability, with these extensions too.
  void disguise_as_nvidia(const std::string& name, const std::string& extensions = "");

 private:
  clgemm::detail::CacheFolder folder_before_ = clgemm::detail::DiskCache::instance().folder();
};

}  // namespace test

#pragma once

// Lists the devices, and picks the default one.

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "api.hpp"
#include "device.hpp"
#include "fork.hpp"
#include "log.hpp"
#include "queue.hpp"
#include "status.hpp"

namespace clgemm::detail {

struct ListedDevice {
  cl_device_id id = nullptr;
  std::string name;
  std::string platform;
  cl_device_type type = 0;
  bool shares_host_memory = false;
  std::string defect{};  // see `defect_of`
  // Once asked for. Intel's runtime forgets a context that only a queue holds.
  cl::Context default_context{};
  cl::CommandQueue default_queue{};

  CLGEMM_DETAIL_RARE std::string title() const { return text({name, " (", platform, ")"}); }
};

/// Every device of every platform. A platform that has none, or a broken driver, is passed over.
CLGEMM_DETAIL_RARE inline std::vector<ListedDevice> list_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

  std::vector<ListedDevice> devices;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> ids(count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr) != CL_SUCCESS)
      continue;
    for (cl_device_id id : ids) {
      cl_bool is_unified = CL_FALSE;  // OpenCL 2.0 deprecates the question, so it may fail
      clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, nullptr);
      try {
        devices.push_back({id, info<std::string>(id, CL_DEVICE_NAME),
                           info<std::string>(platform, CL_PLATFORM_NAME),
                           info<cl_device_type>(id, CL_DEVICE_TYPE), is_unified != CL_FALSE,
                           defect_of(id)});
      } catch (const OpenClError& error) {
        log_line({"a device is passed over: ", error.what()});
      }
    }
  }
  return devices;
}

inline int preference(const ListedDevice& device) {
  if (!device.defect.empty()) return -1;
  if ((device.type & CL_DEVICE_TYPE_GPU) == 0) return 0;
  return device.shares_host_memory ? 1 : 2;
}

/// The index of the device that `wanted` names; see `default_queue`.
CLGEMM_DETAIL_RARE inline std::size_t choose_device(const std::vector<ListedDevice>& devices,
                                                    std::string_view wanted) {
  if (devices.empty()) {
    fail<DeviceError>({"no OpenCL device was found: install a GPU's driver, or PoCL for the CPU"});
  }
  // A longer number, such as 4090, is part of a name.
  const bool is_index = !wanted.empty() && wanted.size() <= 2 &&
                        wanted.find_first_not_of("0123456789") == std::string_view::npos;
  const std::string part = in_capitals(wanted);

  std::size_t best = devices.size();
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const ListedDevice& device = devices[index];
    const std::string title = device.title();
    const bool matches =
        is_index ? std::stoul(part) == index : in_capitals(title).find(part) != std::string::npos;
    if (matches && (best == devices.size() || preference(device) > preference(devices[best]))) {
      best = index;
    }
    listing += text({"\n  ", index, ": ", title, device.defect.empty() ? "" : ": ", device.defect});
  }
  if (best == devices.size()) {
    fail<DeviceError>({"CLGEMM_DEVICE is \"", wanted, "\", which matches none of:", listing});
  }
  if (!devices[best].defect.empty()) {
    fail<DeviceError>({"no OpenCL device", wanted.empty() ? "" : " that CLGEMM_DEVICE names",
                       " can run clgemm:", listing});
  }
  return best;
}

template <class T>
cl_command_queue Runtime<T>::default_queue() {
  struct Queues {
    std::mutex mutex;
    std::vector<ListedDevice> devices;
  };
  static Queues& queues = *new Queues;  // never destroyed: the driver may be gone by then

  check_not_forked();
  fork_watch.has_used_opencl = true;
  const std::lock_guard<std::mutex> lock(queues.mutex);
  // Listed once: while a process exits, NVIDIA's driver hides its devices though its queues work.
  if (queues.devices.empty()) queues.devices = list_devices();
  auto& devices = queues.devices;
  auto& device = devices[choose_device(devices, environment("CLGEMM_DEVICE"))];
  cl::CommandQueue& queue = device.default_queue;
  if (queue() == nullptr) {
    device.default_context = make_context(device.id);
    queue = make_queue(device.default_context, device.id);
    if (logging()) log_line({"the default queue is on ", device.name});
  }
  return queue();
}

}  // namespace clgemm::detail

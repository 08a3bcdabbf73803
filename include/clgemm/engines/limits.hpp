#pragma once

#include <array>

#include "../runtime/device.hpp"

namespace clgemm::detail {

/// What a plan may use of a device. A call starts with no limit, and each failure lowers one.
struct Limits {
  Index group_size = largest_index;
  Index local_bytes = largest_index;
  Index scratch_bytes = largest_index;
  Capabilities capabilities = all_capabilities;
  /// Whether kernels may keep tiles in local memory.
  bool tiles = true;
  /// Whether they may have a CPU's wide vectors, or NVIDIA's build options.
  bool specialised = true;
  bool tuning_file = true;
  /// Whether a kernel that fails leads to lower limits.
  bool can_fall_back = true;

  /// Keeps the lower of each limit.
  constexpr void lower_to(const Limits& x) {
    group_size = smaller(group_size, x.group_size);
    local_bytes = smaller(local_bytes, x.local_bytes);
    scratch_bytes = smaller(scratch_bytes, x.scratch_bytes);
    capabilities = capabilities & x.capabilities;
    tiles = tiles && x.tiles;
    specialised = specialised && x.specialised;
    tuning_file = tuning_file && x.tuning_file;
    can_fall_back = can_fall_back && x.can_fall_back;
  }
};

/// After a kernel has failed to build or to launch, `Auto` takes the next of these.
// clang-format off
inline constexpr std::array<Limits, 5> fallbacks = {{
    // group  local     scratch        capabilities     tiles  specialised  tuning file
    {  256,   32 << 10, largest_index, Capability::mma, true,  true,        false},
    {  64,    16 << 10, largest_index, {},              true,  true,        false},
    {  64,    16 << 10, largest_index, {},              false, true,        false},
    {  64,    16 << 10, 0,             {},              false, true,        false},
    {  1,     4 << 10,  0,             {},              false, false,       false, false}}};
// clang-format on

/// The device as a plan sees it.
inline DeviceInfo limited(DeviceInfo device, const Limits& limits) {
  device.max_group_size = smaller(device.max_group_size, limits.group_size);
  device.local_bytes = smaller(device.local_bytes, limits.local_bytes);
  device.capabilities = device.capabilities & limits.capabilities;
  if (!limits.tiles) device.has_local_memory = false;
  if (!limits.specialised) device.is_cpu = device.has_nvidia_options = false;
  return device;
}

}  // namespace clgemm::detail

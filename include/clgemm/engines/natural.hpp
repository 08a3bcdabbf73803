#pragma once

// What suits a device, for kernels that are bound by memory.

#include "../core/precision.hpp"
#include "../runtime/device.hpp"

namespace clgemm::detail {

/// A CPU's run fills a vector register. A GPU's has the 16 bytes of its widest load.
inline int natural_width(const DeviceFacts& device, const Format& format) {
  const Index width =
      device.is_cpu ? device.vector_bits / 8 / format.sum_bytes() : 16 / format.bytes();
  return static_cast<int>(power_of_two_within(smaller(width, 16 / format.parts)));
}

/// What a CPU's work-group takes of an operand, to make up for the cost of starting it.
inline constexpr Index cpu_chunk_bytes = Index{256} << 10;

/// A CPU's thread does best with one item and no barriers.
inline int natural_group(const DeviceFacts& device, Index on_gpu = 256) {
  return static_cast<int>(
      device.is_cpu ? 1 : power_of_two_within(smaller(on_gpu, device.max_group_items)));
}

inline bool has_narrow_vectors(const DeviceFacts& device) {
  return device.is_cpu && device.vector_bits < 512;
}

inline bool takes_register_limit(const DeviceFacts& device) {
  return device.has_nvidia_options && device.nvidia_capability >= 70;
}

/// Left alone, NVIDIA's compiler saves registers by putting off loads, which halves the speed.
inline Index registers_for_loads(const DeviceFacts& device, Index group_items, Index wanted) {
  return takes_register_limit(device) ? smaller(wanted, 65536 / round_up(group_items, 128) / 8 * 8)
                                      : 0;
}

}  // namespace clgemm::detail

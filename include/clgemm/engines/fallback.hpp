#pragma once

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "../runtime/device.hpp"

namespace clgemm::detail {

/// After a kernel has failed to build or to launch, `Auto` chooses again as if for a lesser device.
/// Each step keeps the limits of those before it.
enum class Fallback { none, smaller, no_matrix_units, no_tiles, no_scratch, minimal };

CLGEMM_DETAIL_RARE inline DeviceFacts lessened(DeviceFacts device, Fallback step) {
  const auto limit = [&](Index group_items, Index local_bytes, MatrixUnits units) {
    device.max_group_items = smaller(device.max_group_items, group_items);
    device.local_bytes = smaller(device.local_bytes, local_bytes);
    if (units < device.matrix_units) device.matrix_units = units;
  };
  if (step >= Fallback::smaller) limit(256, 32 << 10, MatrixUnits::mma);
  if (step >= Fallback::no_matrix_units) limit(64, 16 << 10, MatrixUnits::none);
  if (step >= Fallback::no_tiles) device.has_local_memory = false;
  if (step >= Fallback::minimal) {
    limit(1, 4 << 10, MatrixUnits::none);
    device.is_cpu = false;  // whose kernels have the widest vectors
    device.has_nvidia_options = false;
  }
  return device;
}

}  // namespace clgemm::detail

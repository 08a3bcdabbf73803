#pragma once

// Vector widths and work-groups for the kernels that are bound by memory.

#include "../core/outlined.hpp"
#include "../core/precision.hpp"
#include "../kernels/common/vector.hpp"
#include "../runtime/device.hpp"
#include "../runtime/recipe.hpp"

namespace clgemm::detail {

/// The elements in a vector: a CPU's whole register, or the 16 bytes of a GPU's widest load.
inline int natural_width(const DeviceInfo& device, const Format& format) {
  const Index width =
      device.is_cpu ? device.vector_bits / 8 / format.accumulator_bytes() : 16 / format.bytes();
  return static_cast<int>(power_of_two_within(smaller(width, 16 / format.parts)));
}

/// What a CPU's work-group takes of an operand, to make up for the cost of starting it.
inline constexpr Index cpu_chunk_bytes = Index{256} << 10;

/// A CPU's thread does best with one work-item and no barriers.
inline int natural_group(const DeviceInfo& device, Index on_gpu = 256) {
  return static_cast<int>(
      device.is_cpu ? 1 : power_of_two_within(smaller(on_gpu, device.max_group_size)));
}

/// Whether that many work-items can add up within sub-groups, which they do in pairs.
inline bool can_shuffle(const DeviceInfo& device, Index work_items) {
  return device.capabilities.has(Capability::sub_groups) && divides(2, work_items);
}

inline bool has_narrow_vectors(const DeviceInfo& device) {
  return device.is_cpu && device.vector_bits < 512;
}

inline bool takes_register_limit(const DeviceInfo& device) {
  return device.has_nvidia_options && device.nvidia_capability >= 70;
}

/// Left alone, NVIDIA's compiler saves registers by putting off loads, which halves the speed.
inline Index registers_for_loads(const DeviceInfo& device, Index group_size, Index wanted) {
  return takes_register_limit(device) ? smaller(wanted, 65536 / round_up(group_size, 128) / 8 * 8)
                                      : 0;
}

/// Where its sub-groups have 16 or 32 work-items, Intel's compiler may take 32 even if that spills.
inline Recipe& require_small_sub_groups(Recipe& recipe, const DeviceInfo& device) {
  const bool may_spill = device.vendor == Vendor::intel && device.least_sub_group == 16;
  return may_spill && device.can_require_sub_group(16) ? recipe.define("sub_group", 16) : recipe;
}

/// How a kernel's work-items load and store vectors; see kernels/common/vector.hpp.
struct VectorLoads {
  Index width = 1;
  /// The work-items that lie side by side along a vector or a column.
  Index span = 1;
  /// Whether every vector load can start at a multiple of its size.
  bool aligned = false;

  Index stripe() const { return width * span; }

  /// Defines what the prelude and `vector_io` need, but for the parameters' own fields.
  CLGEMM_DETAIL_OUTLINED Recipe& define(Recipe& recipe, const DeviceInfo& device,
                                        const Format& input, const Format& output) const {
    // A CPU gains nothing from knowing of alignment, and is spared a second program.
    const bool as_aligned = aligned && !(device.is_cpu && span == 1);
    return recipe.define("components", width * input.parts)
        .define("spread", as_aligned ? 1 : span)
        .define("aligned", as_aligned)
        .define("on_cpu", device.is_cpu)
        .define("fused", device.fuses(input))
        .define_formats(input, output);
  }
};

/// The whole work-group, or else the largest power of 4 that divides it and is at most `wanted`.
/// Each span is another program.
inline Index span_within(Index wanted, Index group_size) {
  if (wanted >= group_size && is_power_of_two(group_size)) return group_size;
  Index span = 1;
  while (span * 4 <= wanted && divides(span * 4, group_size)) span *= 4;
  return span;
}

}  // namespace clgemm::detail

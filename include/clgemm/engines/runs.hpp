#pragma once

#include "../core/outlined.hpp"
#include "../kernels/common/vector.hpp"
#include "../runtime/device.hpp"
#include "../runtime/recipe.hpp"

namespace clgemm::detail {

/// How a kernel's items move runs of elements; see kernels/common/vector.hpp.
struct Runs {
  Index width = 1;
  /// The items that lie side by side along a vector or a column.
  Index span = 1;
  /// Whether every run can start at a multiple of its size.
  bool aligned = false;

  Index stripe() const { return width * span; }

  /// Defines what the prelude and `vector_io` need, but for the parameters' own fields.
  CLGEMM_DETAIL_OUTLINED Recipe& define(Recipe& recipe, const DeviceFacts& device,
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
inline Index span_within(Index wanted, Index group_items) {
  if (wanted >= group_items && is_power_of_two(group_items)) return group_items;
  Index span = 1;
  while (span * 4 <= wanted && divides(span * 4, group_items)) span *= 4;
  return span;
}

}  // namespace clgemm::detail

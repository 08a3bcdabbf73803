#pragma once

// What the level 2 kernels share; see kernels/level2/accessor.hpp.

#include "../../kernels/level2/accessor.hpp"
#include "../operands.hpp"
#include "../vectors.hpp"

namespace clgemm::detail {

inline Index rows_of(const Accessor& a) { return a.bottom - a.top; }
inline Index cols_of(const Accessor& a) { return a.right - a.left; }
inline Index diagonals_of(const Accessor& a) { return a.below + a.above + 1; }
inline Index longest_column(const Accessor& a) { return clamped(diagonals_of(a), 1, rows_of(a)); }
inline Index longest_row(const Accessor& a) { return clamped(diagonals_of(a), 1, cols_of(a)); }

/// For `count` results, before they are cut into tiles.
inline GemvArgs gemv_args(const Accessor& a, Stride x, Stride y, Index count = 0) {
  return {a, x, y, 0, count, 0, 1, 0, 0, Diagonal::none};
}

/// Windows start at multiples of this many rows, which keeps vector loads of every width aligned.
inline constexpr Index window_grain = 16;

/// The columns that a work-item takes at a time, as many as its registers hold. AMD's and Intel's
/// compilers spill beyond 64 elements, and sooner unless A is a rectangle of aligned vectors.
inline int natural_columns(const DeviceInfo& device, const StructuredOperand& a,
                           Index offset_bits = 0) {
  const int most = a.format.accumulator_bytes() > 8 ? 4 : 8;
  if (device.is_cpu || device.vendor == Vendor::nvidia) return most;
  const int width = natural_width(device, a.format);
  const bool is_plain = a.is_rectangle() && a.aligned_to(Index{width} * a.format.bytes()) &&
                        divides(width, offset_bits);
  if (is_plain) return static_cast<int>(smaller(most, 64 / width));
  return a.format.accumulator_bytes() > 4 ? 4 : 32 / width;
}

/// Whether a CPU should take one column at a time. Its prefetcher follows one stream in each page,
/// so several columns that share pages defeat it, unless the matrix is in the cache anyway. Intel's
/// measured faster with several all the same.
inline bool prefers_one_column(const DeviceInfo& device, const StructuredOperand& a) {
  const Index column_bytes = a.line_length() * a.format.bytes();
  return device.is_cpu && !device.is_intel_cpu && a.scheme == Scheme::dense && 128 < column_bytes &&
         column_bytes <= 4096 && a.lines() * column_bytes > Index{8} << 20;
}

/// Defines what the accessor needs, and all that comes before it.
inline Recipe& define_accessor(Recipe& recipe, const DeviceInfo& device, const VectorLoads& loads,
                               const StructuredOperand& a, const Format& output) {
  // The margin is for sums of positions.
  recipe.define("wide_positions", larger(a.rows, a.cols) > Index{1} << 29)
      .define("packed", a.scheme == Scheme::packed);
  return loads.define(recipe, device, a.format, output);
}

/// Defines what `accessor_tiles` needs, and all that comes before it.
inline Recipe& define_tiles(Recipe& recipe, const DeviceInfo& device, const VectorLoads& loads,
                            const StructuredOperand& a, const Format& output, Index group_size) {
  const bool has_whole_vectors = !loads.aligned || divides(loads.width, a.line_length());
  // A CPU gains nothing from leaving out the code for remainders, and is spared a second program.
  recipe.define("span", loads.span)
      .define("has_remainder",
              !a.is_rectangle() || !has_whole_vectors || (device.is_cpu && loads.span == 1));
  require_small_sub_groups(recipe, device)
      .define_registers(registers_for_loads(device, group_size, 128));
  return define_accessor(recipe, device, loads, a, output);
}

}  // namespace clgemm::detail

#pragma once

#include "../../kernels/level2/accessor.hpp"
#include "../../runtime/argument.hpp"
#include "../../runtime/vector_operand.hpp"
#include "../natural.hpp"
#include "../runs.hpp"
#include "matrix_operand.hpp"

namespace clgemm::detail {

/// For `count` results, as yet uncut.
inline GemvArgs gemv_args(const Accessor& a, Stride x, Stride y, Index count = 0) {
  return {a, x, y, 0, count, 0, 1, 0, 0, Diagonal::none};
}

/// Windows start at multiples of this many rows, which keeps every width of run aligned.
inline constexpr Index window_grain = 16;

/// The columns that an item takes at a time, as many as its registers hold.
inline int natural_columns(const Format& format) { return format.sum_bytes() > 8 ? 4 : 8; }

/// Whether a CPU should take one column at a time. Its prefetcher follows one stream in each page,
/// so several columns that share pages defeat it, unless the matrix is in the cache anyway. Intel's
/// measured faster with several all the same.
inline bool prefers_one_column(const DeviceFacts& device, const MatrixOperand& a) {
  const Index column_bytes = a.line_length() * a.format.bytes();
  return device.is_cpu && !device.is_intel_cpu && a.scheme == Scheme::dense && 128 < column_bytes &&
         column_bytes <= 4096 && a.lines() * column_bytes > Index{8} << 20;
}

/// Defines what the accessor needs, and all that comes before it.
inline Recipe& define_accessor(Recipe& recipe, const DeviceFacts& device, const Runs& runs,
                               const MatrixOperand& a, const Format& output) {
  // The margin is for sums of positions.
  recipe.define("wide_positions", larger(a.rows, a.cols) > Index{1} << 29)
      .define("packed", a.scheme == Scheme::packed);
  return runs.define(recipe, device, a.format, output);
}

/// Defines what `accessor_tiles` needs, and all that comes before it.
inline Recipe& define_tiles(Recipe& recipe, const DeviceFacts& device, const Runs& runs,
                            const MatrixOperand& a, const Format& output, Index group_items) {
  const bool has_whole_runs = !runs.aligned || divides(runs.width, a.line_length());
  // A CPU gains nothing from leaving the fringes out, and is spared a second program.
  recipe.define("span", runs.span)
      .define("has_remainder",
              !a.is_rectangle() || !has_whole_runs || (device.is_cpu && runs.span == 1));
  recipe.define_registers(registers_for_loads(device, group_items, 128));
  return define_accessor(recipe, device, runs, a, output);
}

}  // namespace clgemm::detail

#pragma once

// How a matrix-vector product is cut into tiles, and what `params::Auto` means for it. "Columns"
// are the stored lines of adjacent elements.

#include "../../params/level2.hpp"
#include "../planner.hpp"
#include "accessor.hpp"

namespace clgemm::detail {

struct GemvTiling {
  Index span = 1;     // work-items along a column
  Index stripes = 1;  // of rows, for which a work-group has accumulators
  Index extent = 1;   // results in a tile
  Index splits = 1;   // of each tile's terms
};

inline Index local_bytes(const GemvProblem& problem, const params::Gemv& p,
                         const GemvTiling& tiling) {
  if (p.general) return 0;
  const Index bunch = p.group_size / tiling.span * p.work_per_item;
  const Index row_accumulators =
      problem.goes_down() ? tiling.stripes * p.group_size * p.vector_width : 0;
  const Index dots = problem.goes_across() && tiling.span > 1 ? bunch * (tiling.span + 1) : 0;
  return (row_accumulators + dots) * problem.a.format.accumulator_bytes();
}

/// Enough work-groups to even out the load, unless each would then read too little. The entries of
/// a batch share them.
inline Index groups_wanted(const DeviceInfo& device, const GemvProblem& problem,
                           const Accessor& a) {
  const Index elements = smaller(longest_column(a) * cols_of(a), longest_row(a) * rows_of(a));
  const Index least_bytes = device.is_cpu ? 256 << 10 : 32 << 10;
  return clamped(elements * problem.a.format.bytes() / least_bytes, 1,
                 ceil_div(Index{32} * device.compute_units, problem.batch.count));
}

/// Dot products are added up across the span, so there each work-item should load two vectors. Sums
/// of rows are added up across splits, so there a narrower span, which makes more tiles, can be
/// cheaper.
inline Index span_wanted(const GemvProblem& problem, const Accessor& a, Index loads, Index groups) {
  const Index for_dots = larger(loads / 2, smaller(loads, 16));
  if (problem.goes_across()) return problem.goes_down() ? smaller(for_dots, 64) : for_dots;
  if (larger(rows_of(a), cols_of(a)) <= 2048)  // then one split suffices
    return problem.batch.is_batch ? clamped(loads / groups, 4, 64) : 4;
  return smaller(2 * loads, loads >= 2 * groups ? 64 : 16);
}

/// A CPU reads long stretches of each column. A GPU needs tall tiles only for a symmetric matrix,
/// where each tile adds up its dot products and leaves them in scratch.
inline Index stripes_wanted(const DeviceInfo& device, const GemvProblem& problem,
                            const params::Gemv& p, const Accessor& a, Index span) {
  if (!device.is_cpu && !problem.goes_across()) return 1;
  const Index size = problem.a.format.accumulator_bytes();
  const Index stripe_bytes = size * p.group_size * p.vector_width;
  Index stripes =
      (device.is_cpu ? 32 << 10 : larger(Index{64} * p.group_size, 8 << 10)) / stripe_bytes;
  if (problem.goes_across()) {
    const Index most_crossed = larger(most_scratch_bytes / 2 / (size * cols_of(a)), 1);
    stripes = larger(stripes, ceil_div(longest_column(a), most_crossed * span * p.vector_width));
  }
  return clamped(stripes, 1, device.local_bytes / 2 / stripe_bytes);
}

/// About the vector loads of one work-item, in all splits together.
inline Index item_terms(const GemvProblem& problem, const Accessor& a, const params::Gemv& p,
                        const GemvTiling& tiling) {
  if (p.general)
    return larger(problem.goes_down() ? longest_row(a) : 0,
                  problem.goes_across() ? longest_column(a) : 0);
  const Index length =
      problem.goes_down() ? smaller(longest_row(a) + tiling.extent, cols_of(a)) : longest_column(a);
  return ceil_div(advanced(0, length, tiling.extent), Index{p.group_size} * p.vector_width);
}

inline GemvTiling tile_gemv(const DeviceInfo& device, const GemvProblem& problem,
                            const GemvArgs& args, const params::Gemv& p) {
  if (p.general) return {1, 1, p.group_size, 1};
  const Accessor& a = args.a;
  const Index groups = groups_wanted(device, problem, a);
  const Index loads = ceil_div(longest_column(a), p.vector_width);
  GemvTiling tiling{span_within(span_wanted(problem, a, loads, groups), p.group_size)};
  const Index stripe = tiling.span * p.vector_width;
  const Index bunch = p.group_size / tiling.span * p.work_per_item;

  Index most_splits = 1;
  if (problem.goes_down()) {
    tiling.stripes = stripes_wanted(device, problem, p, a, tiling.span);
    const Index tiles = ceil_div(args.count, tiling.stripes * stripe);
    tiling.extent = round_up(ceil_div(args.count, tiles), stripe);
    most_splits = smaller(longest_row(a) + tiling.extent, cols_of(a)) / larger(bunch, 32);
  } else {
    tiling.extent = round_up(device.is_cpu ? ceil_div(args.count, groups) : 1, bunch);
    most_splits = longest_column(a) / stripe;
  }
  // Splits need a second launch, which takes a GPU as long as several steps.
  if (device.is_cpu || most_splits > 8 || problem.in_place()) {
    tiling.splits = clamped(groups / ceil_div(args.count, tiling.extent), 1, most_splits);
  }
  tiling.splits =
      larger(tiling.splits, ceil_div(item_terms(problem, a, p, tiling), device.max_item_terms));
  return tiling;
}

// ---- Auto ----

/// On a CPU too, the driver's loop over work-items suits this kernel.
inline params::Gemv general_gemv(const DeviceInfo& device) {
  const Index items = smaller(device.is_cpu ? 64 : 256, device.max_group_size);
  return {static_cast<int>(items), device.is_cpu ? 2 : 8, 1, true};
}

/// Where a result has few terms, a tile's vectors would be mostly empty.
inline bool suits_general(const DeviceInfo& device, const GemvProblem& problem,
                          const GemvArgs& args) {
  const Index terms = problem.goes_down() ? longest_row(args.a) : longest_column(args.a);
  // Down dense columns, only a batch's small entries gain: many of them share a work-group.
  const bool shares = problem.batch.is_batch && (!device.is_cpu || args.count <= 4);
  if (problem.a.scheme != Scheme::band && problem.goes_down() && !shares) return false;
  if (device.is_cpu) return terms <= 8;
  // Going down its loads coalesce, but it needs many rows to fill the device.
  const Index rows = args.count * problem.batch.count;
  const bool coalesces = !problem.goes_across() && rows >= Index{256} * device.compute_units;
  return terms <= (coalesces ? 256 : 32);
}

inline params::Gemv choose_gemv(const Planner& planner, const GemvProblem& problem,
                                const GemvArgs& args) {
  const DeviceInfo& device = planner.device();
  if (!planner.limits().tiles || suits_general(device, problem, args)) return general_gemv(device);

  const Format& format = problem.a.format;
  Index items = 128;
  if (problem.goes_across() && longest_column(args.a) >= 2048) {
    items = 256;
  } else if (problem.a.is_symmetric()) {
    items = 64;  // each slice of a work-group has its own accumulators, so few make a taller tile
  }
  params::Gemv p{natural_group(device, items),
                 natural_columns(device, problem.a, problem.batch.offset_bits),
                 natural_width(device, format)};
  p.sub_groups = !device.is_cpu;
  // The more columns at a time, the longer a band's remainders, which a CPU takes slowly.
  if (device.is_cpu && problem.a.scheme == Scheme::band && longest_column(args.a) < 256)
    p.work_per_item = 2;
  if (!problem.goes_down() && prefers_one_column(device, problem.a)) p.work_per_item = 1;
  while (p.group_size > 1 && local_bytes(problem, p, {2}) > device.local_bytes / 2)
    p.group_size /= 2;
  return p;
}

}  // namespace clgemm::detail

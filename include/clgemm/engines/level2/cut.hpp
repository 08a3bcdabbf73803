#pragma once

// How a product's work is cut into work-groups, for any parameters.

#include "../../params/gemv.hpp"
#include "product_problem.hpp"

namespace clgemm::detail {

struct ProductCut {
  Index span = 1;     // items along a column
  Index stripes = 1;  // of rows, for whose sums a work-group has room
  Index extent = 1;   // results in a tile
  Index slices = 1;   // of each tile's terms
};

inline Index local_bytes(const ProductProblem& problem, const params::Gemv& p,
                         const ProductCut& cut) {
  if (p.general) return 0;
  const Index bunch = p.group_size / cut.span * p.work_per_item;
  const Index row_sums = problem.goes_down() ? cut.stripes * p.group_size * p.vector_width : 0;
  const Index dots = problem.goes_across() && cut.span > 1 ? bunch * (cut.span + 1) : 0;
  return (row_sums + dots) * problem.a.format.sum_bytes();
}

/// Enough work-groups to even out the load, unless each would then read too little. The members
/// of a batch share them.
inline Index groups_wanted(const DeviceFacts& device, const ProductProblem& problem,
                           const Accessor& a) {
  const Index elements = smaller(longest_column(a) * cols_of(a), longest_row(a) * rows_of(a));
  const Index least_bytes = device.is_cpu ? 256 << 10 : 32 << 10;
  return clamped(elements * problem.a.format.bytes() / least_bytes, 1,
                 ceil_div(Index{32} * device.compute_units, problem.repetition.count));
}

/// Dot products are added up across the span, so there each item should have two runs. Sums of rows
/// are added up across slices, so there a narrower span, which makes more tiles, can be cheaper.
inline Index span_wanted(const ProductProblem& problem, const Accessor& a, Index runs,
                         Index groups) {
  const Index for_dots = larger(runs / 2, smaller(runs, 16));
  if (problem.goes_across()) return problem.goes_down() ? smaller(for_dots, 64) : for_dots;
  if (larger(rows_of(a), cols_of(a)) <= 2048)  // then one slice suffices
    return problem.repetition.is_batch ? clamped(runs / groups, 4, 64) : 4;
  return smaller(2 * runs, runs >= 2 * groups ? 64 : 16);
}

/// A CPU reads long stretches of each column. A GPU needs tall tiles only for a mirrored matrix,
/// where each tile adds up its dot products and leaves them in scratch.
inline Index stripes_wanted(const DeviceFacts& device, const ProductProblem& problem,
                            const params::Gemv& p, const Accessor& a, Index span) {
  if (!device.is_cpu && !problem.goes_across()) return 1;
  const Index size = problem.a.format.sum_bytes();
  const Index stripe_bytes = size * p.group_size * p.vector_width;
  Index stripes =
      (device.is_cpu ? 32 << 10 : larger(Index{64} * p.group_size, 8 << 10)) / stripe_bytes;
  if (problem.goes_across()) {
    const Index most_crossed = larger(most_scratch_bytes / 2 / (size * cols_of(a)), 1);
    stripes = larger(stripes, ceil_div(longest_column(a), most_crossed * span * p.vector_width));
  }
  return clamped(stripes, 1, device.local_bytes / 2 / stripe_bytes);
}

/// About the runs that a work-item takes, in all slices together.
inline Index item_terms(const ProductProblem& problem, const Accessor& a, const params::Gemv& p,
                        const ProductCut& cut) {
  if (p.general)
    return larger(problem.goes_down() ? longest_row(a) : 0,
                  problem.goes_across() ? longest_column(a) : 0);
  const Index length =
      problem.goes_down() ? smaller(longest_row(a) + cut.extent, cols_of(a)) : longest_column(a);
  return ceil_div(advanced(0, length, cut.extent), Index{p.group_size} * p.vector_width);
}

inline ProductCut cut_product(const DeviceFacts& device, const ProductProblem& problem,
                              const GemvArgs& job, const params::Gemv& p) {
  if (p.general) return {1, 1, p.group_size, 1};
  const Accessor& a = job.a;
  const Index groups = groups_wanted(device, problem, a);
  const Index runs = ceil_div(longest_column(a), p.vector_width);
  ProductCut cut{span_within(span_wanted(problem, a, runs, groups), p.group_size)};
  const Index stripe = cut.span * p.vector_width;
  const Index bunch = p.group_size / cut.span * p.work_per_item;

  Index most_slices = 1;
  if (problem.goes_down()) {
    cut.stripes = stripes_wanted(device, problem, p, a, cut.span);
    const Index tiles = ceil_div(job.count, cut.stripes * stripe);
    cut.extent = round_up(ceil_div(job.count, tiles), stripe);
    most_slices = smaller(longest_row(a) + cut.extent, cols_of(a)) / larger(bunch, 32);
  } else {
    cut.extent = round_up(device.is_cpu ? ceil_div(job.count, groups) : 1, bunch);
    most_slices = longest_column(a) / stripe;
  }
  // Slices need a second launch, which takes a GPU as long as several steps.
  if (device.is_cpu || most_slices > 8 || problem.in_place()) {
    cut.slices = clamped(groups / ceil_div(job.count, cut.extent), 1, most_slices);
  }
  cut.slices = larger(cut.slices, ceil_div(item_terms(problem, a, p, cut), device.max_item_terms));
  return cut;
}

}  // namespace clgemm::detail

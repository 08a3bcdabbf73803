#pragma once

// What `params::Auto` means for the products, and how their work is cut for any parameters.

#include "../../params/gemv.hpp"
#include "product_problem.hpp"

namespace clgemm::detail {

struct ProductCut {
  Index span = 1;     // items along a column
  Index stripes = 1;  // of rows, for which a work-group has room
  Index extent = 1;   // results in a tile
  Index slices = 1;   // of each tile's terms
};

inline Index local_bytes(const ProductProblem& problem, const params::Gemv& p,
                         const ProductCut& cut) {
  if (p.general) return 0;
  const Index row_sums = problem.goes_down() ? cut.stripes * p.group_size * p.vector_width : 0;
  const Index dots = problem.goes_across() && cut.span > 1
                         ? p.group_size / cut.span * p.work_per_item * (cut.span + 1)
                         : 0;
  return (row_sums + dots) * problem.a.format.sum_bytes();
}

inline params::Gemv general_product(const DeviceFacts& device) {
  return {static_cast<int>(smaller(device.is_cpu ? 64 : 256, device.max_group_items)),
          device.is_cpu ? 2 : 8, 1, true};
}

inline params::Gemv choose_product(const DeviceFacts& device, const ProductProblem& problem,
                                   const Job& job) {
  const Index terms = smaller(job.a.diagonals(), problem.goes_down() ? job.a.cols() : job.a.rows());
  // Going down a band, the general kernel's loads coalesce; but it needs many rows to fill a GPU.
  const bool suits_band = !device.is_cpu && problem.a.scheme == Scheme::band &&
                          !problem.goes_across() && terms <= 256 &&
                          job.count >= Index{256} * device.compute_units;
  if (terms <= (device.is_cpu                                              ? 8
                : problem.a.scheme == Scheme::band || !problem.goes_down() ? 32
                                                                           : 4) ||
      suits_band)
    return general_product(device);

  const Format& format = problem.a.format;
  const Index column = smaller(job.a.diagonals(), job.a.rows());
  const bool is_long = column >= 2048;
  const Index items = problem.goes_across() && is_long ? 256 : problem.a.is_mirrored() ? 64 : 128;
  params::Gemv p{natural_group(device, items), format.sum_bytes() > 8 ? 4 : 8,
                 natural_width(device, format)};
  while (p.group_size > 1 && local_bytes(problem, p, {2}) > device.local_bytes / 2)
    p.group_size /= 2;
  return p;
}

/// The largest power of 4 that divides the work-group and is at most `wanted`, or the whole group.
/// Each span is another program.
inline Index span_within(Index wanted, Index group_items) {
  if (wanted >= group_items && is_power_of_two(group_items)) return group_items;
  Index span = 1;
  while (span * 4 <= wanted && divides(span * 4, group_items)) span *= 4;
  return span;
}

inline ProductCut cut_product(const DeviceFacts& device, const ProductProblem& problem,
                              const Job& job, const params::Gemv& p) {
  const Stored& a = job.a;
  const Index column = clamped(a.diagonals(), 1, a.rows());
  const Index row = clamped(a.diagonals(), 1, a.cols());
  const Index runs = ceil_div(column, p.vector_width);
  const Index size = problem.a.format.sum_bytes();
  const Index bytes = smaller(column * a.cols(), row * a.rows()) * problem.a.format.bytes();
  const Index groups = clamped(bytes >> (device.is_cpu ? 18 : 15), 1,
                               Index{device.is_cpu ? 8 : 32} * device.compute_units);

  ProductCut cut;
  Index wanted = problem.goes_across() ? larger(runs / 2, smaller(runs, 16)) : 2 * runs;
  if (problem.goes_down())
    wanted = smaller(wanted, problem.goes_across() || runs * 32 >= groups * 64 ? 64 : 16);
  cut.span = span_within(wanted, p.group_size);
  const Index stripe = cut.span * p.vector_width;
  const Index bunch = p.group_size / cut.span * p.work_per_item;

  Index most_slices = 1;
  if (problem.goes_down()) {
    const Index room = smaller(device.is_cpu ? 32 << 10 : larger(Index{64} * p.group_size, 8 << 10),
                               device.local_bytes / 2);
    cut.stripes = device.is_cpu || problem.goes_across()
                      ? larger(room / (size * p.group_size * p.vector_width), 1)
                      : 1;
    const Index tiles = ceil_div(job.count, cut.stripes * stripe);
    cut.extent = round_up(ceil_div(job.count, tiles), stripe);
    most_slices = smaller(row + cut.extent, a.cols()) / larger(bunch, 32);
  } else {
    cut.extent = round_up(device.is_cpu ? ceil_div(job.count, groups) : 1, bunch);
    most_slices = column / stripe;
  }
  if (most_slices <= 4 && !problem.in_place()) most_slices = 1;
  cut.slices = clamped(groups / ceil_div(job.count, cut.extent), 1, most_slices);
  return cut;
}

}  // namespace clgemm::detail

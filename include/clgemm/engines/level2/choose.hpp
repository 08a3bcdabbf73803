#pragma once

// What `params::Auto` means for the products. "Columns" are the stored lines of adjacent elements.

#include "../../params/gemv.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "cut.hpp"
#include "product_problem.hpp"

namespace clgemm::detail {

/// On a CPU too, the driver's loop over a work-group's items suits this kernel.
inline params::Gemv general_product(const DeviceFacts& device) {
  const Index items = smaller(device.is_cpu ? 64 : 256, device.max_group_items);
  return {static_cast<int>(items), device.is_cpu ? 2 : 8, 1, true};
}

/// Where a result has few terms, a tile's runs would be mostly empty.
inline bool suits_general(const DeviceFacts& device, const ProductProblem& problem,
                          const GemvArgs& job) {
  const Index terms = problem.goes_down() ? longest_row(job.a) : longest_column(job.a);
  // Down dense columns, only a batch's small members gain: many of them share a work-group.
  const bool shares = problem.repetition.is_batch && (!device.is_cpu || job.count <= 4);
  if (problem.a.scheme != Scheme::band && problem.goes_down() && !shares) return false;
  if (device.is_cpu) return terms <= 8;
  // Going down its loads coalesce, but it needs many rows to fill the device.
  const Index rows = job.count * problem.repetition.count;
  const bool coalesces = !problem.goes_across() && rows >= Index{256} * device.compute_units;
  return terms <= (coalesces ? 256 : 32);
}

inline params::Gemv choose_product(const Planning& planning, const ProductProblem& problem,
                                   const GemvArgs& job) {
  const DeviceFacts& device = planning.device;
  if (planning.fallback() >= Fallback::no_tiles || suits_general(device, problem, job))
    return general_product(device);

  const Format& format = problem.a.format;
  Index items = 128;
  if (problem.goes_across() && longest_column(job.a) >= 2048) {
    items = 256;
  } else if (problem.a.is_mirrored()) {
    items = 64;  // each layer has its own sums of the rows, so few layers make a taller tile
  }
  params::Gemv p{natural_group(device, items), natural_columns(format),
                 natural_width(device, format)};
  // The more columns at a time, the longer a band's fringes, which a CPU takes slowly.
  if (device.is_cpu && problem.a.scheme == Scheme::band && longest_column(job.a) < 256)
    p.work_per_item = 2;
  if (!problem.goes_down() && prefers_one_column(device, problem.a)) p.work_per_item = 1;
  while (p.group_size > 1 && local_bytes(problem, p, {2}) > device.local_bytes / 2)
    p.group_size /= 2;
  return p;
}

}  // namespace clgemm::detail

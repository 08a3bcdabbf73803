#pragma once

#include "../../core/outlined.hpp"
#include "../../params/gemm_presets.hpp"
#include "architecture.hpp"
#include "choice.hpp"
#include "fitting.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// The reshaped kernel for large products on a device that is no CPU.
CLGEMM_DETAIL_RARE inline params::GemmReshaped mobile_preset(const DeviceFacts& device,
                                                             const Format& format) {
  const auto own = architecture_preset(device, format);
  if (own && own->reshaped() != nullptr && own->fits(device, {format, format, Products::plain}))
    return *own->reshaped();
  return params::GemmMobile();
}

/// Enough slices of a long k to give each core about 1024 items.
inline Index mobile_slices(const DeviceFacts& device, const GemmProblem& problem,
                           const params::GemmReshaped& p) {
  const Index items =
      ceil_div(problem.m(), p.block_m) * ceil_div(problem.n(), p.block_n) * problem.count();
  return larger(1, smaller(1024 * gpu_cores(device) / larger(items, 1), problem.k() / 256));
}

CLGEMM_DETAIL_RARE inline GemmChoice choose_mobile(const DeviceFacts& device,
                                                   const GemmProblem& problem, bool with_scratch) {
  params::GemmReshaped p = mobile_preset(device, problem.format());
  p.reshape_a = with_scratch && problem.n() > 16;
  p.reshape_b = with_scratch && problem.m() > 16;
  if (!p.reshape_a || !p.reshape_b) {  // lines along k are then read in runs
    p.block_k = 4;
    p.unroll_k = 1;
  }
  // A GPU with tiles comes here only for operands that those cannot read.
  if (uses_gpu_tiles(device)) return fitted({p}, problem, 8, 8);

  // Most of a square work-group would lie outside a narrow C, so it turns along the long side.
  if (problem.n() <= 16 && problem.m() > 64) {
    p.group_m *= p.group_n / 2;
    p.group_n = 2;
  } else if (problem.m() <= 16 && problem.n() > 64 &&
             p.group_n * p.group_m / 2 <= device.max_group_height) {
    p.group_n *= p.group_m / 2;
    p.group_m = 2;
  }
  return fitted({p, with_scratch ? mobile_slices(device, problem, p) : 1}, problem, 8, 8);
}

}  // namespace clgemm::detail

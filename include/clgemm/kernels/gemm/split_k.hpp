#pragma once

#include "epilogue.hpp"

namespace clgemm::detail::kernels {

/// Split-K's reduction: adds the partial sums, always in the same order. With none it is C = beta *
/// C. Needs GROUP_SIZE; SHARE, the results of a work-item; and SLICES, whether work-items may
/// share them.
inline constexpr Source gemm_split_k_reduce({&gemm_result},
                                            {"kernels/gemm/split_k.hpp", __LINE__, R"CL(
// A GPU loads so many splits at once, as each wait for memory adds to the time of a small product.
#define BUNCH (SLICES ? 32 / (int)sizeof(value) : 1)

// Each split is a tight column-major m x n matrix. So many `slices` of the work-group share them.
KERNEL_OF(GROUP_SIZE)
void gemm_split_k_reduce(global const value* restrict partials, int splits, int slices,
                         RESULT_PARAMETERS) {
  if (!SLICES) slices = 1;
  const int count = args.m * args.n;
  const int width = GROUP_SIZE / slices, slice = (uint)get_local_id(0) / width;
  const int first = get_group_id(0) * SHARE * width + (uint)get_local_id(0) % width;
  const int entry = BATCHED ? get_group_id(1) : 0;
  partials += (long)entry * splits * count;

  value sums[SHARE];
  UNROLLED(i, SHARE) sums[i] = 0;
  ROLLED for (int split = slice; split < splits; split += BUNCH * slices) {
    value loaded[BUNCH][SHARE];
    UNROLLED(j, BUNCH) UNROLLED(i, SHARE) {
      const int next = split + j * slices, index = first + i * width;
      loaded[j][i] = next < splits ? partials[next * count + min(index, count - 1)] : 0;
    }
    UNROLLED(j, BUNCH) UNROLLED(i, SHARE) sums[i] += loaded[j][i];
  }
#if SLICES
  local value shared[SHARE][GROUP_SIZE];
  UNROLLED(i, SHARE) shared[i][get_local_id(0)] = sums[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice > 0) return;
  for (int other = 1; other < slices; ++other)
    UNROLLED(i, SHARE) sums[i] += shared[i][get_local_id(0) + other * width];
#endif

  const Result result = RESULT_OF(entry, 0);
  UNROLLED(i, SHARE) {
    const uint index = first + i * width;
    const int row = index % args.m, col = index / args.m;
    if (index >= (uint)count || is_outside(&result, (int2)(row, col), 1)) continue;
    global output* at = result_at(&result, row, col);
    value x = splits > 0 ? scaled(&result, sums[i]) : 0;
    if (!is_zero(result.beta)) {
      const value old = old_share(&result, row, col, at);
      x = splits > 0 ? x + old : old;
    }
    store_result(&result, row, col, at, finished(&result, row, col, x));
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

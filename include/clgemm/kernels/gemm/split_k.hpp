#pragma once

#include "epilogue.hpp"

namespace clgemm::detail::kernels {

/// Split-K's reduction: adds the partial sums, always in the same order. With none it is C = beta *
/// C. Needs SLICED_K, the work-items that share one result, and GROUP_SIZE, a multiple of it.
inline constexpr Source gemm_split_k_reduce({&gemm_result},
                                            {"kernels/gemm/split_k.hpp", __LINE__, R"CL(
#define RESULTS (GROUP_SIZE / SLICED_K)

// Each split is a tight column-major m x n matrix. `args.k` counts the splits of a batch entry.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void gemm_split_k_reduce(global const value* restrict partials, RESULT_PARAMETERS) {
  const int m = args.m, n = args.n, splits = args.k;
  const int slice = get_local_id(0) / RESULTS, place = get_local_id(0) % RESULTS;
  const int index = get_group_id(0) * RESULTS + place, count = m * n;
  const int entry = BATCHED ? get_group_id(1) : 0;
  const Result result = RESULT_OF(entry, 0);
  const bool is_wanted = index < count && !is_outside(&result, (int2)(index % m, index / m), 1);

  value sum = 0;
  if (is_wanted) {
    OVERLAP_LOADS(4)
    for (int split = slice; split < splits; split += SLICED_K)
      sum += partials[(entry * splits + split) * count + index];
  }
#if SLICED_K > 1
  local value slices[SLICED_K][RESULTS];
  slices[slice][place] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice == 0) UNROLLED(other, SLICED_K - 1) sum += slices[other + 1][place];
#endif

  if (slice == 0 && is_wanted) {
    const int row = index % m, col = index / m;
    global output* at = result_at(&result, row, col);
    if (splits > 0) {
      finish(&result, row, col, sum);
    } else {
      if (!is_zero(result.beta)) sum = old_share(&result, row, col, at);
      store_result(&result, row, col, at, finished(&result, row, col, sum));
    }
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

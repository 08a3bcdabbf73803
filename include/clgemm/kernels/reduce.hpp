#pragma once

namespace clgemm::detail::kernels {

/// Reduces one or two vectors, always in the same order. Several work-groups leave a total each,
/// which a second launch of one work-group merges. Follows one of the kinds of reduction. Needs
/// VECTORS and WORK_PER_ITEM.
inline constexpr const char* reduce = R"CL(
#define STRIPE (GROUP_SIZE * VECTOR_WIDTH)
#define ROUND (STRIPE * WORK_PER_ITEM)

// A work-group takes `chunk` elements, unless there are `totals` to merge.
typedef struct {
  Stride strides[2];
  long count, chunk, totals;
  Stride result;
} Job;

INLINE Total scan(global const input* x, global const input* y, Job job) {
  global const input* const vectors[2] = {x, y};
  long start = get_group_id(0) * job.chunk;
  const long end = MIN(start + job.chunk, job.count);
  const int own = RUN_START((int)get_local_id(0));

  bool in_runs = true;
  UNROLLED(v, VECTORS) {
    if (ALIGNED) job.strides[v].step = 1;
    in_runs &= SPREAD > 1 || job.strides[v].step == 1;
  }
#define AT(v, i) ELEMENT(vectors[v], job.strides[v], i), job.strides[v].step
#define SIGNED(runs, v) signed_lanes(runs[v], job.strides[v].sign)

  Running running = nothing_yet();
  for (; in_runs && start + ROUND <= end; start += ROUND) {
    lanes runs[WORK_PER_ITEM][VECTORS];
    UNROLLED(w, WORK_PER_ITEM) {
      UNROLLED(v, VECTORS) runs[w][v] = load_run(AT(v, start + own + w * STRIPE), true);
    }
    UNROLLED(w, WORK_PER_ITEM) {
      running = absorb(running, SIGNED(runs[w], 0), SIGNED(runs[w], VECTORS - 1),
                       start + own + w * STRIPE, WHOLE_RUN);
    }
  }

  for (long i = start + own; i < end; i += STRIPE) {
    const Part part = PART_OF_RUN(i, i, end);
    lanes runs[VECTORS];
    UNROLLED(v, VECTORS) runs[v] = load_part(AT(v, i), part);
    running = absorb(running, SIGNED(runs, 0), SIGNED(runs, VECTORS - 1), i, part);
  }
  return total_of(running);
}

GROUP_KERNEL void KERNEL(global const input* x, global const input* y, global Total* totals,
                         global answer* result, Job job, value base) {
  const int item = get_local_id(0);
  Total total = total_of(nothing_yet());
  if (job.totals == 0) total = scan(x, y, job);
  UNROLL_BY(4)
  for (int i = item; i < job.totals; i += GROUP_SIZE) total = merge(total, totals[i]);

#if GROUP_SIZE > 1
  local Total shared[GROUP_SIZE];
  shared[item] = total;
  for (int rest = GROUP_SIZE; rest > 1;) {
    const int merged = rest / 2;
    rest -= merged;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < merged) shared[item] = merge(shared[item], shared[item + rest]);
  }
  if (item == 0) total = shared[0];
#endif

  if (item == 0 && get_num_groups(0) > 1) {
    totals[get_group_id(0)] = total;
  } else if (item == 0) {
    conclude(result, job.result, total, base,
             job.count > 0 ? ELEMENT(x, job.strides[0], 0) : 0);
  }
}
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

namespace clgemm::detail::kernels {

/// Reduces one or two vectors, always in the same order. Several work-groups leave a total each,
/// which a second launch of one work-group merges. Follows one of the kinds of reduction.
inline constexpr const char* reduce = R"CL(
// The vectors are swept, unless there are `totals` to merge.
typedef struct {
  Sweep sweep;
  Stride result;
  long totals;
} Job;

INLINE Running absorb_runs(Running running, const lanes* runs, Sweep sweep, long start, Part part) {
  lanes operands[2] = {(lanes)0, (lanes)0};
  EACH_VECTOR(v, USED) operands[v] = signed_lanes(runs[v], sweep.strides[v].sign);
  return absorb(running, operands[0], operands[1], start, part);
}

INLINE Total scan(global const input* x, global const input* y, Sweep sweep) {
  global const input* const vectors[2] = {x, y};
  const Share share = share_of(sweep, get_group_id(0), get_local_id(0));
  Running running = nothing_yet();
  long i = share.first;

  ROLLED for (; i < share.rounds_end; i += ROUND) {
    lanes runs[WORK_PER_ITEM][2];
    UNROLLED(w, WORK_PER_ITEM) {
      EACH_VECTOR(v, USED) runs[w][v] = stream_run(RUN_AT(vectors, sweep, v, i + w * STRIPE), true);
    }
    UNROLLED(w, WORK_PER_ITEM) {
      running = absorb_runs(running, &runs[w][0], sweep, i + w * STRIPE, WHOLE_RUN);
      if ((w + 1) % FEW_RUNS == 0 || w == WORK_PER_ITEM - 1) running = settle(running);
    }
  }

  ROLLED for (uint w = 1; i < share.end; i += STRIPE, ++w) {
    const Part part = PART_OF_RUN(i, i, share.end);
    lanes runs[2];
    EACH_VECTOR(v, USED) runs[v] = load_part(RUN_AT(vectors, sweep, v, i), part);
    running = absorb_runs(running, runs, sweep, i, part);
    if (w % FEW_RUNS == 0) running = settle(running);
  }
  return total_of(settle(running));
}

GROUP_KERNEL void KERNEL(global const input* x, global const input* y, global Total* totals,
                         global answer* result, Job job, value base) {
  const int item = get_local_id(0);
  Total total = total_of(nothing_yet());
  if (job.totals == 0) total = scan(x, y, job.sweep);
  OVERLAP_LOADS(4)
  for (int i = item; i < job.totals; i += GROUP_SIZE) total = merge(total, totals[i]);

#if GROUP_SIZE > 1
  local Total shared[GROUP_SIZE];
  shared[item] = total;
  for (int rest = GROUP_SIZE; rest > 1;) {
    const int merged = rest / 2;
    rest -= merged;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < merged) shared[item] = total = merge(total, shared[item + rest]);
  }
#endif

  if (item == 0 && get_num_groups(0) > 1) {
    totals[get_group_id(0)] = total;
  } else if (item == 0) {
    conclude(result, job.result, total, base,
             job.sweep.count > 0 ? ELEMENT(x, job.sweep.strides[0], 0) : 0);
  }
}
)CL";

}  // namespace clgemm::detail::kernels

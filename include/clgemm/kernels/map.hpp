#pragma once

namespace clgemm::detail::kernels {

/// Runs EXPRESSION, a statement on the lanes x, y and z and the scalars a to d, on all elements of
/// up to three vectors. READS and WRITES have a bit for each vector. Also needs WORK_PER_ITEM.
inline constexpr const char* map = R"CL(
#define STRIPE (GROUP_SIZE * VECTOR_WIDTH)
#define ROUND (STRIPE * WORK_PER_ITEM)

// A work-group takes `chunk` elements. The vectors in `skipped` are not read, and count as zero.
typedef struct {
  Stride strides[3];
  long count, chunk, skipped;
} Job;

#define HAS(set, v) ((set) >> (v) & 1)
#define EACH_VECTOR(v, set) UNROLLED(v, 3) if (HAS(set, v))

INLINE void evaluate(lanes* runs, Job job, value a, value b, value c, value d) {
  EACH_VECTOR(v, READS) runs[v] = signed_lanes(runs[v], job.strides[v].sign);
  lanes x = runs[0], y = runs[1], z = runs[2];
  EXPRESSION;
  runs[0] = x, runs[1] = y, runs[2] = z;
  EACH_VECTOR(v, WRITES) runs[v] = signed_lanes(runs[v], job.strides[v].sign);
}

GROUP_KERNEL void KERNEL(global input* x, global input* y, global input* z, Job job, value a,
                         value b, value c, value d) {
  global input* const vectors[3] = {x, y, z};
  long start = get_group_id(0) * job.chunk;
  const long end = MIN(start + job.chunk, job.count);
  const int own = RUN_START((int)get_local_id(0));

  bool in_runs = true;
  EACH_VECTOR(v, READS | WRITES) {
    if (ALIGNED) job.strides[v].step = 1;
    in_runs &= SPREAD > 1 || job.strides[v].step == 1;
  }
#define AT(v, i) ELEMENT(vectors[v], job.strides[v], i), job.strides[v].step

  for (; in_runs && start + ROUND <= end; start += ROUND) {
    lanes runs[WORK_PER_ITEM][3];
    UNROLLED(w, WORK_PER_ITEM) {
      UNROLLED(v, 3) runs[w][v] = 0;
      EACH_VECTOR(v, READS) runs[w][v] = load_run(AT(v, start + own + w * STRIPE), !HAS(job.skipped, v));
    }
    UNROLLED(w, WORK_PER_ITEM) {
      evaluate(&runs[w][0], job, a, b, c, d);
      EACH_VECTOR(v, WRITES) store_run(AT(v, start + own + w * STRIPE), runs[w][v]);
    }
  }

  for (long i = start + own; i < end; i += STRIPE) {
    const Part part = PART_OF_RUN(i, i, end);
    lanes runs[3] = {(lanes)0, (lanes)0, (lanes)0};
    EACH_VECTOR(v, READS & ~job.skipped) runs[v] = load_part(AT(v, i), part);
    evaluate(runs, job, a, b, c, d);
    EACH_VECTOR(v, WRITES) store_part(AT(v, i), part, runs[v]);
  }
}
)CL";

}  // namespace clgemm::detail::kernels

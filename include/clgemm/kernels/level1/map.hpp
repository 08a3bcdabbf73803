#pragma once

#include "../common/batch.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

/// The vectors in `skipped` are not read, and count as zero.
CLGEMM_DETAIL_SHARED_STRUCT(MapArgs, (Sweep), {
  Sweep sweep;
  cl_long skipped, chunks;
});

namespace kernels {

/// Runs EXPRESSION, a statement on the lanes x, y and z and the scalars a to d, on all elements of
/// up to three vectors. READS and WRITES have a bit for each vector. A batch varies x, y and a,
/// and leaves out the members whose a is zero.
inline constexpr Source map({&sweep, &vector_batch, &source_of<MapArgs>},
                            {"kernels/level1/map.hpp", __LINE__, R"CL(
INLINE void evaluate(lanes* runs, Sweep sweep, value a, value b, value c, value d) {
  EACH_VECTOR(v, READS) runs[v] = signed_vector(runs[v], sweep.strides[v].sign);
  lanes x = runs[0], y = runs[1], z = runs[2];
  EXPRESSION;
  runs[0] = x, runs[1] = y, runs[2] = z;
  EACH_VECTOR(v, WRITES) runs[v] = signed_vector(runs[v], sweep.strides[v].sign);
}

GROUP_KERNEL void KERNEL(global input* x, global input* y, global input* z, MapArgs job, value a,
                         value b, value c, value d AND_BATCH) {
#if BATCHED
  const uint chunks = job.chunks, group = get_global_id(0) / SPAN;
  const uint member = MEMBER_WITH(group, chunks), chunk = group - member * chunks;
  a = member_scalar(a, table, batch.alphas, member);
  if (chunk >= chunks || is_zero(a)) return;
  x += OFFSET_OF(0, member) * PARTS;
  y += OFFSET_OF(1, member) * PARTS;
  const Share share = share_of(job.sweep, chunk, get_local_id(0) % SPAN);
#else
  const Share share = share_of(job.sweep, get_group_id(0), get_local_id(0));
#endif
  global input* const vectors[3] = {x, y, z};
  long i = share.first;

  ROLLED for (; i < share.rounds_end; i += ROUND) {
    lanes runs[WORK_PER_ITEM][3];
    UNROLLED(w, WORK_PER_ITEM) {
      UNROLLED(v, 3) runs[w][v] = 0;
      EACH_VECTOR(v, READS) {
        runs[w][v] =
            stream_run(RUN_AT(vectors, job.sweep, v, i + w * STRIPE), !HAS(job.skipped, v));
      }
    }
    UNROLLED(w, WORK_PER_ITEM) {
      evaluate(&runs[w][0], job.sweep, a, b, c, d);
      EACH_VECTOR(v, WRITES) store_run(RUN_AT(vectors, job.sweep, v, i + w * STRIPE), runs[w][v]);
    }
  }

  ROLLED for (; i < share.end; i += STRIPE) {
    const Part part = PART_OF_RUN(i, i, share.end);
    lanes runs[3] = {(lanes)0, (lanes)0, (lanes)0};
    EACH_VECTOR(v, READS & ~job.skipped) {
      runs[v] = load_part(RUN_AT(vectors, job.sweep, v, i), part);
    }
    evaluate(runs, job.sweep, a, b, c, d);
    EACH_VECTOR(v, WRITES) store_part(RUN_AT(vectors, job.sweep, v, i), part, runs[v]);
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

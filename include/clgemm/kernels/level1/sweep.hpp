#pragma once

#include "../common/vector.hpp"

namespace clgemm::detail {

/// Up to three vectors of `count` elements, of which each work-group takes `chunk`.
CLGEMM_DETAIL_SHARED_STRUCT(Sweep, (Stride), {
  Stride strides[3];  // NOLINT(modernize-avoid-c-arrays)
  cl_long count, chunk;
});

namespace kernels {

/// How the work-groups of level 1 pass over up to three vectors: each takes `chunk` elements, in
/// whole rounds as far as it can. USED has a bit for each vector. Also needs WORK_PER_ITEM.
/// For the short members of a batch, each SPAN items act as a group of their own.
inline constexpr Source sweep({&vector_io, &source_of<Sweep>},
                              {"kernels/level1/sweep.hpp", __LINE__, R"CL(
#ifndef SPAN
#define SPAN GROUP_SIZE
#endif
#define STRIPE (SPAN * VECTOR_WIDTH)
#define ROUND (STRIPE * WORK_PER_ITEM)

#define HAS(set, v) ((set) >> (v) & 1)
#define EACH_VECTOR(v, set) UNROLLED(v, 3) if (HAS(set, v))

// An item's first element, where its group's whole rounds end, and where the group's chunk ends.
typedef struct {
  long first, rounds_end, end;
} Share;

INLINE Share share_of(Sweep sweep, size_t group, int item) {
  bool in_runs = true;
  EACH_VECTOR(v, USED) in_runs &= SPREAD > 1 || sweep.strides[v].step == 1;
  const long start = group * sweep.chunk;
  const ulong length = MIN(sweep.chunk, sweep.count - start);
  const long rounds = in_runs ? length / ROUND : 0;
  return (Share){start + RUN_START(item), start + rounds * ROUND, start + length};
}

// A CPU's own prefetching stops at the end of each page.
INLINE lanes stream_run(global const input* from, long step, bool wanted) {
  if (wanted) PREFETCH(from, 2048, 3);
  return load_run(from, step, wanted);
}

// The address and step of a run, for `load_run` and its kin.
#define STEP_OF(sweep, v) (ALIGNED ? 1 : (sweep).strides[v].step)
#define RUN_AT(vectors, sweep, v, i) \
  (vectors)[v] + ((sweep).strides[v].first + (i) * STEP_OF(sweep, v)) * PARTS, STEP_OF(sweep, v)
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

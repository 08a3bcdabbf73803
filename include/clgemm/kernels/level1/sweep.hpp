#pragma once

#include "../common/vector.hpp"

namespace clgemm::detail {

/// Up to three operands of `count` elements, of which each work-group takes `chunk`.
CLGEMM_DETAIL_SHARED_STRUCT(Sweep, (Stride), {
  Stride strides[3];  // NOLINT(modernize-avoid-c-arrays)
  cl_long count, chunk;
});

namespace kernels {

/// How the work-groups of level 1 pass over their operands: each takes `chunk` elements, in whole
/// rounds as far as it can. USED has a bit for each operand. Also needs WORK_PER_ITEM. For the
/// short entries of a batch, each SPAN work-items act as a group of their own.
inline constexpr Source sweep({&vector_io, &source_of<Sweep>},
                              {"kernels/level1/sweep.hpp", __LINE__, R"CL(
#ifndef SPAN
#define SPAN GROUP_SIZE
#endif
#define STRIPE (SPAN * VECTOR_WIDTH)
#define ROUND (STRIPE * WORK_PER_ITEM)

#define HAS(set, v) ((set) >> (v) & 1)
#define EACH_OPERAND(v, set) UNROLLED(v, 3) if (HAS(set, v))

// A work-item's first element, where its group's whole rounds end, and where the group's chunk
// ends.
typedef struct {
  long first, rounds_end, end;
} Share;

INLINE Share share_of(Sweep sweep, size_t group, int local_id) {
  bool is_vectorised = true;
  EACH_OPERAND(v, USED) is_vectorised &= SPREAD > 1 || sweep.strides[v].step == 1;
  const long start = group * sweep.chunk;
  const ulong length = MIN(sweep.chunk, sweep.count - start);
  const long rounds = is_vectorised ? length / ROUND : 0;
  return (Share){start + VECTOR_START(local_id), start + rounds * ROUND, start + length};
}

// A CPU's own prefetching stops at the end of each page.
INLINE realn stream_vector(global const input* from, long step, bool wanted) {
  if (wanted) PREFETCH(from, 2048, 3);
  return load_vector(from, step, wanted);
}

// The first two arguments of `load_vector` and the like. Each kernel defines BUFFER, as Rusticl
// would keep an array of pointers in memory.
#define STEP_OF(sweep, v) (ALIGNED ? 1 : (sweep).strides[v].step)
#define VECTOR_AT(sweep, v, i) \
  BUFFER(v) + ((sweep).strides[v].first + (i) * STEP_OF(sweep, v)) * PARTS, STEP_OF(sweep, v)
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

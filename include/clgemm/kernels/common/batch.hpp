#pragma once

#include "../../core/opencl.hpp"
#include "../../core/source.hpp"

namespace clgemm::detail {

/// Where an operand's batch entries lie: `stride` apart, or as the table has them from `list` on,
/// unless that is -1. Each place serves `repeat` entries, and the places start again after
/// `period`. A launch starts at entry `first`. With `indices` other than -1, the table's ints from
/// there on choose the entries, up to `last_choice`.
CLGEMM_DETAIL_SHARED_STRUCT(BatchOffsets, (), {
  cl_long stride, list, indices;
  cl_uint first, period, repeat;
  cl_int last_choice;
});

/// The `count` entries of a launch of level 1 or 2. `alphas` and `betas` are indices in the table.
CLGEMM_DETAIL_SHARED_STRUCT(BatchArgs, (BatchOffsets), {
  BatchOffsets operands[3];  // NOLINT(modernize-avoid-c-arrays)
  cl_long alphas, betas, count;
});

namespace kernels {

/// Finds a batch entry's operands and scalars. All lists lie in one table, at an index or else -1.
inline constexpr Source batch({&source_of<BatchOffsets>},
                              {"kernels/common/batch.hpp", __LINE__, R"CL(
INLINE int listed_int(global const long* table, long place) {
  return ((global const int*)table)[place];
}

// In elements, from the operand's own offset.
INLINE long batch_offset(BatchOffsets x, global const long* table, uint entry) {
  entry += x.first;
  if (x.indices >= 0) entry = clamp(listed_int(table, x.indices + entry), 0, x.last_choice);
  if (x.repeat > 1) entry /= x.repeat;
  const uint place = entry % x.period;
  return x.list < 0 ? place * x.stride : table[x.list + place];
}

// A listed scalar takes 16 bytes, whatever its type.
INLINE value batch_scalar(value shared, global const long* table, long list, uint entry) {
  return list < 0 ? shared : *(global const value*)(table + list + 2L * entry);
}
)CL"});

/// Lets a kernel of level 1 or 2 serve a batch.
inline constexpr Source vector_batch({&batch, &source_of<BatchArgs>},
                                     {"kernels/common/batch.hpp", __LINE__, R"CL(
#if BATCHED
#define AND_BATCH , global const long* table, BatchArgs batch

// Each entry has `share` consecutive work-groups or work-items. Those left over go to the last.
#define ENTRY_WITH(index, share) min((uint)((index) / (share)), (uint)batch.count - 1)
#define OFFSET_OF(operand, entry) batch_offset(batch.operands[operand], table, entry)
#else
#define AND_BATCH
#endif
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

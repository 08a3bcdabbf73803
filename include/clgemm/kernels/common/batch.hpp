#pragma once

#include "../../core/opencl.hpp"
#include "../../core/source.hpp"

namespace clgemm::detail {

/// Where an operand's batch entries lie: `stride` apart, or as the table has them from `list` on,
/// unless that is -1. A launch starts at entry `first`, and the offsets repeat after `period`.
CLGEMM_DETAIL_SHARED_STRUCT(BatchOffsets, (), {
  cl_long stride, list;
  cl_uint first, period;
});

/// The `count` entries of a launch of level 1 or 2. `alphas` and `betas` are indices in the table.
CLGEMM_DETAIL_SHARED_STRUCT(BatchArgs, (BatchOffsets), {
  BatchOffsets operands[3];  // NOLINT(modernize-avoid-c-arrays)
  cl_long alphas, betas, count;
});

namespace kernels {

/// Finds member z of a launch. Lists lie in one table; a place in it of -1 means no list.
inline constexpr Source batch({&source_of<BatchOffsets>},
                              {"kernels/common/batch.hpp", __LINE__, R"CL(
// In elements, from the operand's own offset.
INLINE long member_offset(BatchOffsets x, global const long* table, uint z) {
  const uint place = (x.first + z) % x.period;
  return x.list < 0 ? place * x.stride : table[x.list + place];
}

// A listed scalar takes 16 bytes, whatever its type.
INLINE value member_scalar(value shared, global const long* table, long list, uint z) {
  return list < 0 ? shared : *(global const value*)(table + list + 2L * z);
}
)CL"});

/// The hook with which a kernel of level 1 or 2 serves a batch.
inline constexpr Source vector_batch({&batch, &source_of<BatchArgs>},
                                     {"kernels/common/batch.hpp", __LINE__, R"CL(
#if BATCHED
#define AND_BATCH , global const long* table, BatchArgs batch

// Each member has `share` of the launch's groups or items in turn. Those left over go to the last.
#define MEMBER_WITH(index, share) min((uint)((index) / (share)), (uint)batch.count - 1)
#define OFFSET_OF(operand, z) member_offset(batch.operands[operand], table, z)
#else
#define AND_BATCH
#endif
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

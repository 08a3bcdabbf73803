#pragma once

namespace clgemm::detail::kernels {

/// The hook with which a kernel of level 1 or 2 serves a batch. If BATCHED, it follows `members`.
inline constexpr const char* vector_batch = R"CL(
#if BATCHED
// The `count` members of a launch. `alphas` and `betas` are places in the table.
typedef struct {
  Members operands[3];
  long alphas, betas, count;
} Batch;

#define AND_BATCH , global const long* table, Batch batch

// Each member has `share` of the launch's groups or items in turn. Those left over go to the last.
#define MEMBER_WITH(index, share) min((uint)((index) / (share)), (uint)batch.count - 1)
#define OFFSET_OF(operand, z) member_offset(batch.operands[operand], table, z)
#else
#define AND_BATCH
#endif
)CL";

}  // namespace clgemm::detail::kernels

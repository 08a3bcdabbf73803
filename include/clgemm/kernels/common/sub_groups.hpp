#pragma once

#include "../../core/source.hpp"

namespace clgemm::detail::kernels {

/// Exchanges among the work-items of a sub-group, if there are SUB_GROUPS and the compiler has
/// shuffles for them. That defines SHUFFLE_XOR. Sums are built from it, because
/// `sub_group_reduce_add` promises no order and keeps no compensation.
inline constexpr Source sub_groups({}, {"kernels/common/sub_groups.hpp", __LINE__, R"CL(
#if SUB_GROUPS && defined(__AMDGCN__)  // whose driver lists no extension for shuffles
#define OVERLOADED INLINE __attribute__((overloadable))
OVERLOADED uint shuffle_xor(uint x, uint mask) {
  return __builtin_amdgcn_ds_bpermute((get_sub_group_local_id() ^ mask) * 4, x);
}
OVERLOADED float shuffle_xor(float x, uint mask) { return as_float(shuffle_xor(as_uint(x), mask)); }
OVERLOADED long shuffle_xor(long x, uint mask) {
  return as_long((uint2)(shuffle_xor(as_uint2(x).x, mask), shuffle_xor(as_uint2(x).y, mask)));
}
OVERLOADED double shuffle_xor(double x, uint mask) {
  return as_double(shuffle_xor(as_long(x), mask));
}
#define SHUFFLE_XOR shuffle_xor
#elif SUB_GROUPS && defined(cl_khr_subgroup_shuffle)
#define SHUFFLE_XOR sub_group_shuffle_xor
#elif SUB_GROUPS && defined(cl_intel_subgroups)
#define SHUFFLE_XOR intel_sub_group_shuffle_xor
#endif

#ifdef SHUFFLE_XOR
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Takes the place of the local id, which need not run through each sub-group in turn. Only the last
// sub-group can be smaller than the others, so this leaves no gaps, and `min` only tells the
// compiler its range. Ask for it as a kernel starts: within a branch, it crashes llvmpipe.
#define LOCAL_ID \
  min(get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id(), GROUP_SIZE - 1u)

// Work-items exchange within clusters of consecutive ids. The size of those is a power of two that
// divides both `count` and the size of a sub-group, so each is whole and lies in one sub-group.
// AMD's instruction may reach no further than 32.
#define CLUSTER_ROUNDS 5
INLINE uint cluster_within(uint count) {
  return POWER_OF_TWO_IN(count | get_max_sub_group_size() | 1 << CLUSTER_ROUNDS);
}

#ifdef POCL_DEVICE_ADDRESS_BITS  // which miscompiles a barrier that depends on a sub-group's size
#define BARRIER_IF(is_needed) barrier(CLK_LOCAL_MEM_FENCE)
#else
#define BARRIER_IF(is_needed) if (is_needed) barrier(CLK_LOCAL_MEM_FENCE)
#endif

#if PARTS == 2
INLINE value shuffled_value(value x, uint mask) {
  return (value)(SHUFFLE_XOR(x.x, mask), SHUFFLE_XOR(x.y, mask));
}
#else
#define shuffled_value SHUFFLE_XOR
#endif
#else
#define LOCAL_ID get_local_id(0)
#endif
)CL"});

}  // namespace clgemm::detail::kernels

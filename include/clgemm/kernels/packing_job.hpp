#pragma once

namespace clgemm::detail::kernels {

/// The arguments of the kernels that copy an operand of `extent` along p and `depth` along k. With
/// BATCH, a launch's second dimension counts the members. With HAS_PLANES, its lines lie in planes.
inline constexpr const char* packing_job = R"CL(
typedef struct {
  long source_offset, ld, copy_offset, pitch, copy_stride;
  Members members;
  Planes planes;
  int extent, depth, sign;
  Triangle triangle;
} Packing;

#define PACKING_PARAMETERS(type)                                                \
  global const input* restrict source, global type* restrict copy, Packing job, \
  global const long* restrict table
#define SOURCE_START \
  (job.source_offset + (BATCH ? member_offset(job.members, table, get_group_id(1)) : 0))
#define COPY_START (job.copy_offset + (BATCH ? get_group_id(1) * job.copy_stride : 0))
)CL";

}  // namespace clgemm::detail::kernels

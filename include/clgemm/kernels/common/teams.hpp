#pragma once

#include "batch.hpp"
#include "vector.hpp"

namespace clgemm::detail {

/// A matrix, or a batch of them. A vector is one column. `sign` is that of the imaginary parts.
CLGEMM_DETAIL_SHARED_STRUCT(StridedMatrix, (BatchOffsets), {
  cl_long first, row_stride, col_stride, sign;
  BatchOffsets batch;
});

/// Each of `count` entries has `parts` teams.
CLGEMM_DETAIL_SHARED_STRUCT(TeamArgs, (StridedMatrix), {
  StridedMatrix operands[4];  // NOLINT(modernize-avoid-c-arrays)
  cl_long first_group, parts, count;
});

namespace kernels {

/// For kernels in which a team of SPAN work-items takes a part of a matrix, or of a batch's entry.
/// Small teams share a work-group. ADJACENT promises that each `Block` has a row stride of 1.
inline constexpr Source teams({&vector_io, &batch, &source_of<TeamArgs>},
                              {"kernels/common/teams.hpp", __LINE__, R"CL(
#define AND_TEAMS global const long* table, TeamArgs teams

// CPUs' compilers must not reason about the id. PoCL can crash if it sees one test of it on both
// sides of a conditional barrier, and Intel's if a team is narrower than its vectors.
#if defined(POCL_DEVICE_ADDRESS_BITS) || defined(cl_intel_vec_len_hint)
#define get_local_id volatile_local_id
#endif

#define TEAMS (GROUP_SIZE / SPAN)
#define TEAM (TEAMS == 1 ? 0 : (int)(get_local_id(0) / SPAN))
#define ITEM (SPAN == 1 ? 0 : (int)(get_local_id(0) % SPAN))

#if SPAN == 1
#define TEAM_BARRIER(fence)
#else
#define TEAM_BARRIER(fence) barrier(fence)
#endif

// For steps with barriers. PoCL would compile each combination of those that it might skip.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define UNROLLED_UP_TO(i, most, count) ROLLED for (int i = 0; i < (count); ++i)
#else
#define UNROLLED_UP_TO(i, most, count) UNROLLED(i, most) if (i < (count))
#endif

// For a kernel's body. PoCL 7 can run a lone work-item's loops twice, if it finds them in a kernel.
#if GROUP_SIZE == 1
#define BODY OUTLINED
#define ADDRESS_OF(x) (&(x) + get_local_id(0))  // it crashes if such a body knows a local address
#else
#define BODY INLINE
#define ADDRESS_OF(x) (&(x))
#endif

// A team that is left over must reach the barriers, but touch no memory.
typedef struct {
  int entry, part, is_spare;
} Team;

INLINE Team team_of(TeamArgs teams) {
  const ulong index = (teams.first_group + get_group_id(0)) * TEAMS + TEAM;
  const ulong entry = index / (uint)teams.parts;
  const int is_spare = TEAMS > 1 && entry >= (ulong)teams.count;
  return (Team){is_spare ? 0 : entry, index - entry * teams.parts, is_spare};
}

#define START_OF(operand)       \
  (teams.operands[operand].first + batch_offset(teams.operands[operand].batch, table, team.entry))

typedef struct {
  global input* first;
  long row_stride, col_stride;
} Block;

#define BLOCK_OF(buffer, operand)                                                    \
  ((Block){buffer + START_OF(operand) * PARTS, teams.operands[operand].row_stride, \
           teams.operands[operand].col_stride})
#define ROW_STRIDE(x) (ADJACENT ? 1 : (x).row_stride)

INLINE global input* place_in(Block x, int row, int col) {
  return x.first + (row * ROW_STRIDE(x) + col * x.col_stride) * PARTS;
}

INLINE Block block_from(Block x, int row, int col) {
  return (Block){place_in(x, row, col), x.row_stride, x.col_stride};
}

#if PARTS == 2
INLINE value from_real(real x) { return (value)(x, 0); }
INLINE real real_of(value x) { return x.x; }
#else
INLINE value from_real(real x) { return x; }
INLINE real real_of(value x) { return x; }
#endif
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

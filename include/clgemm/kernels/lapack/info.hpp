#pragma once

#include "../common/teams.hpp"

namespace clgemm::detail::kernels {

/// Keeps a matrix's first failed column, counted from 1. `failed` counts so from `first_column`,
/// or is 0. The launch that takes column 0 starts afresh.
inline constexpr Source info({&teams}, {"kernels/lapack/info.hpp", __LINE__, R"CL(
INLINE void report(global int* info, int first_column, int failed) {
  if (first_column == 0 || *info == 0) *info = failed > 0 ? first_column + failed : 0;
}
)CL"});

/// For matrices without elements.
inline constexpr Source clear_info({&teams}, {"kernels/lapack/info.hpp", __LINE__, R"CL(
GROUP_KERNEL void clear_info(global int* info, AND_TEAMS) {
  const Team team = team_of(teams);
  info[START_OF(0)] = 0;
}
)CL"});

}  // namespace clgemm::detail::kernels

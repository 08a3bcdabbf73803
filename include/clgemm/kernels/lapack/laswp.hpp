#pragma once

#include "../common/teams.hpp"

namespace clgemm::detail {

/// `count` pivots for a block of `rows` x `cols`, whose first row they call `origin`.
CLGEMM_DETAIL_SHARED_STRUCT(LaswpArgs, (),
                            { cl_int rows, cols, count, origin, direction, unused; });

namespace kernels {

/// Exchanges rows in up to STRIP columns. One after another, each exchange would wait for memory.
/// So a team takes SPAN of them at once: a work-item traces where its two rows come from.
inline constexpr Source row_swaps({&teams, &source_of<LaswpArgs>},
                                  {"kernels/lapack/laswp.hpp", __LINE__, R"CL(
// `others` has room for SPAN. A pivot that is out of range exchanges nothing.
INLINE void swap_rows(Block b, int cols, global const int* pivots, long step, LaswpArgs args,
                      local int* others) {
  ROLLED for (int done = 0; done < args.count; done += SPAN) {
    const int count = min(SPAN, args.count - done);
    const int first = args.direction > 0 ? done : args.count - 1 - done;
    const int own = first + ITEM * args.direction;
    const uint pivot = ITEM < count ? pivots[own * step] - (uint)args.origin : -1;
    const int other = pivot < (uint)args.rows ? pivot : own;
#if SPAN == 1
    const int2 from = (int2)(other, own);
    const bool moves_other = other != own;
#else
    others[ITEM] = other;
    barrier(CLK_LOCAL_MEM_FENCE);
    int2 from = (int2)(own, other);
    bool moves_other = (uint)((other - first) * args.direction) >= (uint)count;
    UNROLL_BY(4) for (int turn = count - 1; turn >= 0; --turn) {
      const int x = first + turn * args.direction, y = others[turn];
      from.x = from.x == x ? y : from.x == y ? x : from.x;
      from.y = from.y == x ? y : from.y == y ? x : from.y;
      moves_other &= turn <= ITEM || y != other;
    }
#endif
    const int own_cols = ITEM < count && from.x != own ? cols : 0;
    const int other_cols = ITEM < count && moves_other ? cols : 0;
    value x[STRIP], y[STRIP];
    UNROLLED(c, STRIP) {
      x[c] = load_input_if(c < own_cols, place_in(b, from.x, c));
      y[c] = load_input_if(c < other_cols, place_in(b, from.y, c));
    }
    TEAM_BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    UNROLLED(c, STRIP) {
      if (c < own_cols) store_output(place_in(b, own, c), x[c]);
      if (c < other_cols) store_output(place_in(b, other, c), y[c]);
    }
    TEAM_BARRIER(CLK_GLOBAL_MEM_FENCE);
  }
}
)CL"});

/// A team takes STRIP columns. It is one work-item, or a whole work-group.
inline constexpr Source laswp({&row_swaps}, {"kernels/lapack/laswp.hpp", __LINE__, R"CL(
GROUP_KERNEL void laswp(global input* b, global const int* pivots, AND_TEAMS, LaswpArgs args) {
  local int others[SPAN];
  const Team team = team_of(teams);
  const int col = team.part * STRIP;
  if (team.is_spare) return;
  swap_rows(block_from(BLOCK_OF(b, 0), 0, col), args.cols - col, pivots + START_OF(1),
            teams.operands[1].row_stride, args, others);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

#pragma once

#include "../common/divisor.hpp"
#include "../common/teams.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_SHARED_STRUCT(TrsmColumnsArgs, (), { cl_int order, is_upper, is_unit, unused; });

namespace kernels {

/// B = alpha * inverse(A) * B, for a batch of triangles of at most ORDER rows. A work-item holds
/// one column of one entry.
inline constexpr Source trsm_columns({&teams, &divisor, &source_of<TrsmColumnsArgs>},
                                     {"kernels/level3/trsm_columns.hpp", __LINE__, R"CL(
GROUP_KERNEL void trsm_columns(global input* bs, global input* as, AND_TEAMS, TrsmColumnsArgs args,
                               value alpha) {
  const Team team = team_of(teams);
  if (team.is_spare) return;
  // Reversing an upper triangle's rows and columns makes it a lower one.
  const int corner = args.is_upper ? args.order - 1 : 0, direction = args.is_upper ? -1 : 1;
  Block b = block_from(BLOCK_OF(bs, 0), corner, team.part);
  Block a = block_from(BLOCK_OF(as, 1), corner, corner);
  b.row_stride *= direction, a.row_stride *= direction, a.col_stride *= direction;
  const int sign = teams.operands[1].sign;

  value x[ORDER];
  UNROLLED(i, ORDER) x[i] = times(alpha, load_input_if(i < args.order, place_in(b, i, 0)));

  // The unknowns that remain move up, so that this loop needs no unrolling.
  ROLLED for (int j = 0; j < args.order; ++j) {
    const Block rest = block_from(a, j, j);
    value solved = x[0];
    if (!args.is_unit)
      solved = quotient(solved, divisor_of(signed_value(load_input(rest.first), sign)));
    UNROLLED(i, ORDER - 1) {
      const value below = load_input_if(j + i + 1 < args.order, place_in(rest, i + 1, 0));
      x[i] = add_term(x[i + 1], -solved, signed_value(below, sign));
    }
    store_output(place_in(b, j, 0), solved);
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

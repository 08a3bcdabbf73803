#pragma once

#include "info.hpp"

namespace clgemm::detail {

/// A lower trapezoid of `rows` x `cols`, which starts in column `origin` of the whole matrix.
CLGEMM_DETAIL_SHARED_STRUCT(PotrfArgs, (), { cl_int rows, cols, origin, unused; });

namespace kernels {

/// Cholesky's factor of a small square, by one work-item and in place.
inline constexpr Source potrf_diagonal({&info, &source_of<PotrfArgs>},
                                       {"kernels/lapack/potrf.hpp", __LINE__, R"CL(
INLINE value remainder_at(Block a, int row, int col) {
  value x = load_input(place_in(a, row, col));
  for (int k = 0; k < col; ++k) {
    const value left = load_input(place_in(a, row, k)), above = load_input(place_in(a, col, k));
    x = add_term(x, -left, signed_value(above, -1));
  }
  return x;
}

GROUP_KERNEL void potrf_diagonal(global input* as, global int* info, AND_TEAMS, PotrfArgs args) {
  const Team team = team_of(teams);
  const Block a = BLOCK_OF(as, 0);
  int failed = 0;
  for (int j = 0; j < args.cols; ++j) {
    const real square = real_of(remainder_at(a, j, j)), root = sqrt(square);
    if (!(square > 0) && failed == 0) failed = j + 1;
    store_output(place_in(a, j, j), from_real(root));
    for (int row = j + 1; row < args.cols; ++row)
      store_output(place_in(a, row, j), remainder_at(a, row, j) / root);
  }
  report(info + START_OF(1), args.origin, failed);
}
)CL"});

/// Cholesky's factor of up to PANEL columns, with a row in each work-item's registers. Every team
/// factorises the diagonal block for itself, along with its share of the rows below. So that block
/// must stay as it is until a last launch, on the whole square, takes all such blocks at once.
inline constexpr Source potrf_panel({&info, &source_of<PotrfArgs>},
                                    {"kernels/lapack/potrf.hpp", __LINE__, R"CL(
#define STAGE MIN(PANEL, 16)

GROUP_KERNEL void potrf_panel(global input* as, global int* info, AND_TEAMS, PotrfArgs args) {
  local value columns[TEAMS][2][PANEL] __attribute__((aligned(16)));
  const Team team = team_of(teams);
  const bool is_square = args.rows == args.cols, is_diagonal = ITEM < PANEL;
  const int corner = is_square ? team.part * PANEL : 0, order = min(PANEL, args.cols - corner);
  const int row = is_diagonal ? ITEM : team.part * (SPAN - PANEL) + ITEM - PANEL + order;
  const bool has_row = !team.is_spare && (is_diagonal ? row < order : !is_square && row < args.rows);
  const int length = has_row ? min(row + 1, order) : 0;
  const int stored = is_diagonal == is_square ? length : 0;
  const Block own = block_from(BLOCK_OF(as, 0), corner + row, corner);

  value x[PANEL];
  UNROLLED(c, PANEL) x[c] = load_input_if(c < length, place_in(own, 0, c));

  // The columns that remain move to the left, so that only a loop over stages needs unrolling.
  int failed = 0;
  real own_square = 0;
  if (is_diagonal) columns[TEAM][0][ITEM] = signed_value(x[0], -1);
  UNROLLED(stage, PANEL / STAGE) {
    ROLLED for (int j = stage * STAGE; j < MIN(order, (stage + 1) * STAGE); ++j) {
      barrier(CLK_LOCAL_MEM_FENCE);
      local const value* column = columns[TEAM][j % 2];
      const real square = real_of(column[0]), scale = rsqrt(square);
      const value l = scale * x[0], multiplier = -scale * l;
      UNROLLED(c, PANEL - 1) if (c + 1 < PANEL - stage * STAGE)
        x[c] = add_term(x[c + 1], multiplier, column[c + 1]);
      if (is_diagonal)
        columns[TEAM][1 - j % 2][(ITEM - j - 1) % (uint)PANEL] = signed_value(x[0], -1);
      if (!(square > 0) && failed == 0) failed = j + 1;
      if (j == row) own_square = square;
      if (j < stored && j != row) store_output(place_in(own, 0, j), l);
    }
  }
  if (row < stored) store_output(place_in(own, 0, row), from_real(sqrt(own_square)));

  // A block reports when it is first factorised, which for the last is in the last launch.
  if (ITEM == 0 && !team.is_spare && team.part == (is_square ? teams.parts - 1 : 0))
    report(info + START_OF(1), args.origin + corner, failed);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

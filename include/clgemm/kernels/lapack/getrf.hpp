#pragma once

#include "info.hpp"
#include "laswp.hpp"
#include "strip.hpp"

namespace clgemm::detail {

/// `swaps` describes the panel from the previous strip's diagonal down, and that strip's pivots.
/// Strip number `lead` is the next to be factorised.
CLGEMM_DETAIL_SHARED_STRUCT(GetrfArgs, (LaswpArgs), {
  LaswpArgs swaps;
  cl_int lead, unused;
});

CLGEMM_DETAIL_SHARED_STRUCT(GetrfSmallArgs, (), { cl_int rows, cols; });

namespace kernels {

/// One step of a panel's LU factorisation. Each team has a strip. If the kernel UPDATES, the team
/// first brings that up to date with the previous strip. Then the leading team factorises its own.
inline constexpr Source getrf_panel({&strip, &row_swaps, &info, &source_of<GetrfArgs>},
                                    {"kernels/lapack/getrf.hpp", __LINE__, R"CL(
DEFINE_QUOTIENT(vector_quotient, realn, scale_vector)

// Solves for `depth` rows of U, and leaves their negatives in `upper`.
INLINE void solve_top(Block own, int cols, Block previous, int depth, local value (*lower)[STRIP],
                      local value (*upper)[STRIP]) {
  for (int i = ITEM; i < STRIP * STRIP; i += SPAN) {
    const int row = i % STRIP, c = i / STRIP;
    lower[c][row] = load_input_if(c < row && row < depth, place_in(previous, row, c));
    upper[row][c] = load_input_if(c < cols && row < depth, place_in(own, row, c));
  }
  TEAM_BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  ROLLED for (int c = ITEM; c < cols; c += SPAN) {
    value x[STRIP];
    UNROLLED(k, STRIP) x[k] = upper[k][c];
    UNROLLED(k, STRIP) {
      UNROLLED(row, STRIP) if (row > k) x[row] = add_term(x[row], lower[k][row], -x[k]);
      if (k < depth) store_output(place_in(own, k, c), x[k]);
      upper[k][c] = -x[k];
    }
  }
  TEAM_BARRIER(CLK_LOCAL_MEM_FENCE);
}

// The columns of L that are taken together. Held rows leave room for few.
#define TERMS \
  (ROWS_PER_ITEM == 0 ? STRIP : ROWS_PER_ITEM > 8 ? 1 : POWER_OF_TWO_IN(STRIP | 4 / PARTS))

INLINE void update(Strip* x, Block previous, local const value (*upper)[STRIP]) {
  ROLLED for (int first = 0; first < STRIP; first += TERMS) EACH_ROW(r, x, 0) {
    realn l[TERMS];
    UNROLLED(k, TERMS) l[k] = fetch(x, previous, r, first + k);
    EACH_COLUMN(c, x, 0) {
      realn sum = get(x, r, c);
      UNROLLED(k, TERMS) sum = add_product(sum, l[k], repeated(upper[first + k][c]));
      set(x, r, c, sum);
    }
  }
}

// Takes column j, and returns its pivot. `rows` gets the two that change places, the pivot's first.
INLINE int eliminate(Strip* x, long j, local value (*rows)[STRIP], local Search* search) {
  real size;
  const int pivot = find_largest(x, j, j, &size, search);
  if (OWNS(pivot)) get_row(x, pivot, rows[0]);
  if (OWNS(j)) EACH_COLUMN(c, x, 0) rows[1][c] = get_top(x, j, c);
  TEAM_BARRIER(CLK_LOCAL_MEM_FENCE);
  if (OWNS(pivot)) set_row(x, pivot, rows[1]);
  if (OWNS(j)) EACH_COLUMN(c, x, 0) set_top(x, j, c, rows[0][c]);

  const Divisor divisor = divisor_of(is_zero(rows[0][j]) ? from_real(1) : rows[0][j]);
  EACH_ROW(r, x, j + 1) {
    const realn l = vector_quotient(get(x, r, j), divisor);
    set(x, r, j, l);
    EACH_COLUMN(c, x, j + 1) set(x, r, c, add_product(get(x, r, c), -l, repeated(rows[0][c])));
  }
  return pivot;
}

typedef struct {
  value rows[2][STRIP];
#if UPDATES
  value lower[STRIP][STRIP], upper[STRIP][STRIP];
  int others[SPAN];
#endif
  Search search;
} Shared;

BODY void take_strip(Block panel, int part, global int* pivots, long step, global int* info,
                     GetrfArgs args, local Shared* shared) {
  const Block own = block_from(panel, 0, part * STRIP);
  const int depth = args.swaps.count, first = args.swaps.origin + depth;
  const int cols = min(STRIP, args.swaps.cols - part * STRIP);
  Strip x;
  x.block = block_from(own, depth, 0);
  // The strips that are finished only exchange rows.
  x.rows = part < args.lead ? 0 : args.swaps.rows - depth;
  x.cols = part < args.lead ? 0 : cols;
#if UPDATES
  const Block previous = block_from(panel, 0, (args.lead - 1) * STRIP);
  swap_rows(own, part == args.lead - 1 ? 0 : cols, pivots, step, args.swaps, shared->others);
  load_strip(&x);
  solve_top(own, x.cols, previous, depth, shared->lower, shared->upper);
  if (depth == STRIP && x.rows > 0) update(&x, block_from(previous, depth, 0), shared->upper);
#else
  load_strip(&x);
#endif

  const int count = part == args.lead ? min(x.rows, x.cols) : 0;
  int failed = 0;
  EACH_STEP(j, count) {
    const int pivot = eliminate(&x, j, shared->rows, &shared->search);
    if (is_zero(shared->rows[0][j]) && failed == 0) failed = j + 1;
    if (ITEM == 0) pivots[(depth + j) * step] = first + pivot;
  }
  store_strip(&x);
  if (ITEM == 0 && count > 0) report(info, first, failed);
}

GROUP_KERNEL void getrf_panel(global input* a, global int* pivots, global int* info, AND_TEAMS,
                              GetrfArgs args) {
  local Shared shared __attribute__((aligned(16)));
  const Team team = team_of(teams);
  take_strip(BLOCK_OF(a, 0), team.part, pivots + START_OF(1), teams.operands[1].row_stride,
             info + START_OF(2), args, ADDRESS_OF(shared));
}
)CL"});

/// The LU factorisation of matrices of up to SPAN x SPAN, with a row in each work-item's registers.
/// Rows are not exchanged until they are stored: a work-item only notes which row its own has
/// become.
inline constexpr Source getrf_small({&teams, &divisor, &source_of<GetrfSmallArgs>},
                                    {"kernels/lapack/getrf.hpp", __LINE__, R"CL(
// The first row from j on that has the largest size. It has a barrier.
INLINE int find_pivot(long j, int row, real size, local real* sizes) {
#if HAS_REDUX && defined(__NV_CL_C_VERSION)  // local memory's bandwidth bounds the other way
  const int own = row >= j ? as_int(fmax(size, 0.f)) : -1;
  int largest, pivot;
  __asm__ volatile("redux.sync.max.s32 %0, %1, -1;" : "=r"(largest) : "r"(own));
  __asm__ volatile("redux.sync.min.s32 %0, %1, -1;"
                   : "=r"(pivot) : "r"(own == largest ? row : SPAN));
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  sizes[row] = size;
  barrier(CLK_LOCAL_MEM_FENCE);
  real largest = sizes[j];
  int pivot = j;
  UNROLLED(i, SPAN) if (i > j) {
    const real other = sizes[i];
    pivot = other > largest ? i : pivot;
    largest = other > largest ? other : largest;
  }
#endif
  return pivot;
}

GROUP_KERNEL void getrf_small(global input* as, global int* pivots, global int* info, AND_TEAMS,
                              GetrfSmallArgs args) {
  local real sizes[TEAMS][SPAN] __attribute__((aligned(16)));
  local value pivot_rows[TEAMS][SPAN] __attribute__((aligned(16)));
  local value* pivot_row = pivot_rows[TEAM];
  const Team team = team_of(teams);
  const Block a = BLOCK_OF(as, 0);
  const int length = ITEM < args.rows && !team.is_spare ? args.cols : 0;
  value x[SPAN];
  UNROLLED(c, SPAN) x[c] = load_input_if(c < length, place_in(a, ITEM, c));

  const int count = min(args.rows, args.cols);
  int row = ITEM, own_pivot = 0, failed = 0;
  UNROLLED_UP_TO(j, SPAN, count) {
    const int pivot = find_pivot(j, row, sum_of_parts(fabs(x[j])), sizes[TEAM]);
    if (ITEM == j) own_pivot = pivot;
    row = row == pivot ? j : row == j ? pivot : row;
    if (row == j) UNROLLED(c, SPAN) if (c >= j / 4 * 4) pivot_row[c] = x[c];
    barrier(CLK_LOCAL_MEM_FENCE);

    const bool is_singular = is_zero(pivot_row[j]);
    if (is_singular && failed == 0) failed = j + 1;
    if (row > j) {
      if (!is_singular) x[j] = quotient(x[j], divisor_of(pivot_row[j]));
      UNROLLED(c, SPAN) if (c > j) x[c] = add_term(x[c], -x[j], pivot_row[c]);
    }
  }

  UNROLLED(c, SPAN) if (c < length) store_output(place_in(a, row, c), x[c]);
  if (team.is_spare) return;
  if (ITEM < count) pivots[START_OF(1) + ITEM * teams.operands[1].row_stride] = own_pivot;
  if (ITEM == 0) info[START_OF(2)] = failed;
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

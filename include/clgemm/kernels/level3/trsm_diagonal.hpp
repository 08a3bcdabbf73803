#pragma once

#include "../common/divisor.hpp"
#include "../common/vector.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_SHARED_STRUCT(TrsmDiagonalArgs, (), {
  cl_long a_first, a_row_stride, a_col_stride, b_offset, ldb, spare_offset, spare_ld;
  cl_long columns, group_columns, outer_terms;
  cl_int order, is_reversed, is_unit, sign;
});

namespace kernels {

/// B = alpha * A * B, or if it SOLVES, B = alpha * inverse(A) * B, for a triangle of at most ORDER
/// rows. A work-group keeps that in local memory, and takes one strip of B's columns after another.
/// An item holds ROWS rows of VECTORS runs, and GROUP_M x GROUP_N items hold a part of the strip.
/// Also needs PITCH and ROW_MAJOR, which is B's order. The grid's second axis takes each diagonal
/// block of a larger triangle. One that COPIES also leaves B as it was in `spare`.
inline constexpr Source trsm_diagonal({&vector_io, &divisor, &source_of<TrsmDiagonalArgs>},
                                      {"kernels/level3/trsm_diagonal.hpp", __LINE__, R"CL(
// The diagonal block that starts at that row. Reversing an upper triangle's rows and columns makes
// it a lower one.
INLINE TrsmDiagonalArgs block_of(TrsmDiagonalArgs whole, int first) {
  TrsmDiagonalArgs job = whole;
  job.order = min(whole.order - first, ORDER);
  job.outer_terms += job.is_reversed ? whole.order - first - job.order : first;
  const long corner = first + (job.is_reversed ? job.order - 1 : 0);
  job.a_first += corner * (job.a_row_stride + job.a_col_stride);
  if (job.is_reversed) job.a_row_stride *= -1, job.a_col_stride *= -1;
  job.b_offset += first * (ROW_MAJOR ? job.ldb : 1);
  job.spare_offset += first * (ROW_MAJOR ? job.spare_ld : 1);
  return job;
}

#define STRIP (GROUP_N * VECTORS * VECTOR_WIDTH)
#define LAYER ((int)((uint)get_local_id(0) / GROUP_N % GROUP_M))
#define PLACE ((int)((uint)get_local_id(0) % GROUP_N))

// ---- The triangle, in column-major panels of ROWS rows that end with their diagonal block ----

#define PANEL_START(panel) (ROWS * ROWS * (panel) * ((panel) + 1) / 2)

// Places outside the triangle get an element of it, which no result depends on.
INLINE value element_of_a(global const input* a, TrsmDiagonalArgs job, int row, int col) {
  row = min(row, job.order - 1);
  const long at = job.a_first + row * job.a_row_stride + min(col, row) * job.a_col_stride;
  return signed_value(load_input(a + at * PARTS), job.sign);
}

// The loads of a batch overlap. A solve subtracts, so it gets the negatives.
#define BATCH (16 / PARTS)

INLINE void stage_panel(local value* to, global const input* a, TrsmDiagonalArgs job, int panel) {
  const uint count = (panel + 1) * ROWS * ROWS;
  ROLLED for (uint first = PLACE; first < count; first += BATCH * GROUP_N) {
    value x[BATCH];
    UNROLLED(k, BATCH) {
      const uint index = first + k * GROUP_N;
      x[k] = element_of_a(a, job, panel * ROWS + index % ROWS, index / ROWS);
    }
    UNROLLED(k, BATCH) if (first + k * GROUP_N < count)
      to[first + k * GROUP_N] = SOLVES ? -x[k] : x[k];
  }
}

// ---- The strip, by rows in the triangle's order ----

#define PLACE_IN(x, ld, i, col) (x + (ROW_MAJOR ? (i) * (ld) + (col) : (col) * (ld) + (i)) * PARTS)
#define IN_B(i, col) PLACE_IN(b, job.ldb, i, col)

// B's row for the strip's, and the other way round.
INLINE int other_row(TrsmDiagonalArgs job, int row) { return job.is_reversed ? job.order - 1 - row : row; }

INLINE lanes read_run(local const value* from) { return LOAD_LANES((local const real*)from); }
INLINE void write_run(local value* to, lanes x) { STORE_LANES((local real*)to, x); }

// A lone item moves the first rows of a whole strip in vectors, and returns their count.
INLINE int move_runs(local value* strip, global input* b, TrsmDiagonalArgs job, value alpha, bool inwards) {
  int row = 0;
#if ROW_MAJOR && VECTOR_WIDTH > 1
  for (; row < job.order; ++row) UNROLLED(run, VECTORS) {
    local value* place = strip + row * PITCH + run * VECTOR_WIDTH;
    global input* at = IN_B(other_row(job, row), run * VECTOR_WIDTH);
    if (inwards) write_run(place, scale_vector(alpha, load_run(at, 1, true)));
    if (inwards) PREFETCH(at, STRIP * PARTS * sizeof(input), 2);
    if (!inwards) store_run(at, 1, read_run(place));
  }
#elif PARTS == 1 && VECTOR_WIDTH >= 4
  ROLLED for (int col = 0; col < STRIP; col += COMPONENTS) {
    for (row = 0; row + COMPONENTS <= job.order; row += COMPONENTS) {
      const int first = min(other_row(job, row), other_row(job, row + COMPONENTS - 1));
      lanes square[COMPONENTS];
      UNROLLED(k, COMPONENTS) {
        if (inwards) square[k] = load_run(IN_B(first, col + k), 1, true);
        if (!inwards) square[k] = read_run(strip + other_row(job, first + k) * PITCH + col);
      }
      transpose(square);
      UNROLLED(k, COMPONENTS) {
        if (inwards) write_run(strip + other_row(job, first + k) * PITCH + col, alpha * square[k]);
        if (!inwards) store_run(IN_B(first, col + k), 1, square[k]);
      }
    }
  }
#endif
  return row;
}

// Neighbouring items take neighbouring elements of B, in the rows from `first` to before `end`.
#if ROW_MAJOR
#define EACH_IN_STRIP(row, col, first, end)                              \
  UNROLL_BY(8) for (int row = (first) + LAYER; row < end; row += GROUP_M) \
    for (int col = PLACE; col < STRIP; col += GROUP_N)
#else
#define EACH_IN_STRIP(row, col, first, end)          \
  for (int col = LAYER; col < STRIP; col += GROUP_M) \
    UNROLL_BY(4) for (int row = (first) + PLACE; row < end; row += GROUP_N)
#endif

// Past B's edges, the last elements are repeated.
INLINE void move_strip(local value* strip, global input* b, TrsmDiagonalArgs job, int width, value alpha,
                       bool inwards) {
  const int first = width == STRIP ? move_runs(strip, b, job, alpha, inwards) : 0;
  const int end = CEIL_DIV(job.order, ROWS) * ROWS;
  EACH_IN_STRIP(row, col, first, end) {
    global input* at = IN_B(other_row(job, min(row, job.order - 1)), min(col, width - 1));
    if (inwards) strip[row * PITCH + col] = times(alpha, load_input(at));
    if (!inwards && row < job.order && col < width) store_output(at, strip[row * PITCH + col]);
  }
}

#if IS_16_BIT(INPUT)
// B cannot hold the sum of the terms outside this block. It is in `sums`, or without scratch is
// found here. Each item has the same elements as in `move_strip`.
INLINE void add_outer_terms(local value* strip, global const input* a, global const input* b,
                            global const real* sums, TrsmDiagonalArgs job, int width, value factor) {
  if (job.outer_terms > 0 && job.spare_ld > 0) EACH_IN_STRIP(row, col, 0, job.order) {
    strip[row * PITCH + col] +=
        factor * *PLACE_IN(sums, job.spare_ld, other_row(job, row), min(col, width - 1));
  }
  if (job.outer_terms > 0 && job.spare_ld == 0) EACH_IN_STRIP(row, col, 0, job.order) {
    real sum = 0;
    ROLLED for (int term = col < width ? -job.outer_terms : 0; term < 0; ++term)
      sum += element_of_a(a, job, row, term) * load_input(IN_B(other_row(job, term), col));
    strip[row * PITCH + col] += factor * sum;
  }
}

#define ADD_OUTER_TERMS(factor)                                                           \
  add_outer_terms(strip, a, in_b,                                                         \
                  PLACE_IN((global const real*)spare + job.spare_offset, job.spare_ld, 0, col), \
                  job, width, factor)
#else
#define ADD_OUTER_TERMS(factor) (void)0
#endif

// The same inwards, and on into the copy. All loads come first, so that they overlap.
#define SHARE (CEIL_DIV(ORDER * STRIP, GROUP_SIZE))

INLINE int2 own_element(int turn) {
  const uint index = turn * GROUP_SIZE + get_local_id(0);
  return ROW_MAJOR ? (int2)(index / STRIP, index % STRIP) : (int2)(index % ORDER, index / ORDER);
}

INLINE void fetch_strip(value* held, global const input* b, TrsmDiagonalArgs job, int width) {
  UNROLLED(turn, SHARE) {
    const int2 at = min(own_element(turn), (int2)(job.order, width) - 1);
    held[turn] = load_input(IN_B(other_row(job, at.x), at.y));
  }
}

INLINE void place_strip(local value* strip, global input* copy, const value* held, TrsmDiagonalArgs job,
                        int width, value alpha) {
  UNROLLED(turn, SHARE) {
    const int2 at = own_element(turn);
    if (at.x < ORDER && at.y < STRIP) strip[at.x * PITCH + at.y] = times(alpha, held[turn]);
    if (at.x < job.order && at.y < width)
      store_output(PLACE_IN(copy, job.spare_ld, other_row(job, at.x), at.y), held[turn]);
  }
}

// ---- Arithmetic. `own` is the item's first column of the strip. ----

typedef lanes Sums[ROWS][VECTORS];

#define EACH_SUM(row, run) UNROLLED(row, ROWS) UNROLLED(run, VECTORS)
#define OWN_RUN(row, run) (own + (row) * PITCH + (run) * VECTOR_WIDTH)

INLINE lanes add_scaled(lanes sum, value factor, lanes x) {
#if PARTS == 2
  return MULTIPLY_ADD((lanes)factor.y, complex_lanes(-1, 1) * swap_parts(x),
                      MULTIPLY_ADD((lanes)factor.x, x, sum));
#else
  return MULTIPLY_ADD((lanes)factor, x, sum);
#endif
}

INLINE void add_columns(Sums sums, local const value* panel, local const value* own, int first,
                        int count) {
  UNROLL_BY(4) for (int col = first; col < first + count; ++col) {
    lanes x[VECTORS];
    UNROLLED(run, VECTORS) x[run] = read_run(OWN_RUN(col, run));
    EACH_SUM(row, run) sums[row][run] = add_scaled(sums[row][run], panel[col * ROWS + row], x[run]);
  }
}

#if SOLVES
DEFINE_QUOTIENT(quotient_of_lanes, lanes, scale_vector)

// Each layer in turn finishes its unknowns, and those below it take them out of their own.
INLINE void take_round(local const value* panels, local const Divisor* divisors, local value* own,
                       TrsmDiagonalArgs job, int round) {
  const int first = round * GROUP_M * ROWS, top = first + LAYER * ROWS;
  const bool has_rows = top < job.order;
  local const value* panel = panels + PANEL_START(top / ROWS);
  Sums sums;
  EACH_SUM(row, run) sums[row][run] = has_rows ? read_run(OWN_RUN(top + row, run)) : (lanes)0;
  if (has_rows) add_columns(sums, panel, own, 0, first);

  ROLLED for (int done = first; done < min(job.order, first + GROUP_M * ROWS); done += ROWS) {
    if (top == done) {
      EACH_SUM(col, run) {
        const lanes x = sums[col][run] = quotient_of_lanes(sums[col][run], divisors[top + col]);
        UNROLLED(row, ROWS) if (row > col)
          sums[row][run] = add_scaled(sums[row][run], panel[(top + col) * ROWS + row], x);
      }
      EACH_SUM(row, run) write_run(OWN_RUN(top + row, run), sums[row][run]);
    }
    MEET(CLK_LOCAL_MEM_FENCE);
    if (GROUP_M > 1 && has_rows && top > done) add_columns(sums, panel, own, done, ROWS);
  }
}
#else
INLINE void take_round(local const value* panels, local value* own, TrsmDiagonalArgs job, int round) {
  const int top = (round * GROUP_M + LAYER) * ROWS;
  local const value* panel = panels + PANEL_START(top / ROWS);
  Sums sums;
  if (top < job.order) {
    EACH_SUM(from_end, run) {
      const int col = ROWS - 1 - from_end;
      local const value* column = panel + (top + col) * ROWS;
      const lanes x = read_run(OWN_RUN(top + col, run));
      sums[col][run] = job.is_unit ? x : scale_vector(column[col], x);
      UNROLLED(row, ROWS) if (row > col)
        sums[row][run] = add_scaled(sums[row][run], column[row], x);
    }
    add_columns(sums, panel, own, 0, top);
  }
  MEET(CLK_LOCAL_MEM_FENCE);
  if (top < job.order) EACH_SUM(row, run) write_run(OWN_RUN(top + row, run), sums[row][run]);
}
#endif

GROUP_KERNEL void trsm_diagonal(global const input* a, global input* b, global input* spare,
                                 TrsmDiagonalArgs whole, value alpha) {
  const TrsmDiagonalArgs job = block_of(whole, get_group_id(1) * ORDER);
  local value panels[PANEL_START(ORDER / ROWS)] __attribute__((aligned(64)));
  local value strip[ORDER * PITCH] __attribute__((aligned(64)));
  const int rows = CEIL_DIV(job.order, ROWS) * ROWS, rounds = CEIL_DIV(rows, GROUP_M * ROWS);
  for (int panel = LAYER; panel < rows / ROWS; panel += GROUP_M)
    stage_panel(panels + PANEL_START(panel), a, job, panel);
#if SOLVES
  local Divisor divisors[ORDER];
  const real one[2] = {1, 0};
  for (int i = get_local_id(0); i < rows; i += GROUP_SIZE)
    divisors[i] = divisor_of(job.is_unit ? value_at(one) : element_of_a(a, job, i, i));
#endif

  local value* own = strip + PLACE * VECTORS * VECTOR_WIDTH;
  const long first = get_group_id(0) * job.group_columns;
  const long end = min(first + job.group_columns, job.columns);
  b += job.b_offset * PARTS;
#if COPIES
  value held[SHARE];
  fetch_strip(held, IN_B(0, first), job, min(end - first, (long)STRIP));
#endif
  for (long col = first; col < end; col += STRIP) {
    const int width = min(end - col, (long)STRIP);
    global input* in_b = IN_B(0, col);
#if COPIES
    // The next strip travels while this one is multiplied.
    place_strip(strip, PLACE_IN(spare + job.spare_offset * PARTS, job.spare_ld, 0, col), held, job,
                width, alpha);
    if (col + STRIP < end)
      fetch_strip(held, IN_B(0, col + STRIP), job, min(end - col - STRIP, (long)STRIP));
#else
    move_strip(strip, in_b, job, width, alpha, true);
    if (SOLVES) ADD_OUTER_TERMS(-1);
#endif
    MEET(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    // A product overwrites what only the rows below it need, so it starts at the bottom.
#if SOLVES
    for (int round = 0; round < rounds; ++round) take_round(panels, divisors, own, job, round);
#else
    for (int round = rounds - 1; round >= 0; --round) take_round(panels, own, job, round);
#endif
    MEET(CLK_LOCAL_MEM_FENCE);
    if (!SOLVES) ADD_OUTER_TERMS(alpha);
    move_strip(strip, in_b, job, width, alpha, false);
    MEET(CLK_LOCAL_MEM_FENCE);
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

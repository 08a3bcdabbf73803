#pragma once

namespace clgemm::detail::kernels {

/// B = alpha * A * B, or if it SOLVES, B = alpha * inverse(A) * B, for a triangle of at most ORDER
/// rows. A work-group keeps that in local memory, and takes one strip of B's columns after another.
/// An item holds ROWS rows of RUNS runs, and LAYERS x ACROSS items hold a part of the strip. Also
/// needs PITCH and ROW_MAJOR, which is B's order.
inline constexpr const char* diagonal_block = R"CL(
// An upper triangle comes with its rows and columns reversed, which makes it a lower one.
typedef struct {
  long a_first, a_row_stride, a_col_stride, b_offset, ldb, columns, group_columns;
  int order, is_reversed, is_unit, sign;
} Job;

#define STRIP (ACROSS * RUNS * VECTOR_WIDTH)
#define LAYER ((int)((uint)get_local_id(0) / ACROSS % LAYERS))
#define PLACE ((int)((uint)get_local_id(0) % ACROSS))

// ---- The triangle, in column-major panels of ROWS rows that end with their diagonal block ----

#define PANEL_START(panel) (ROWS * ROWS * (panel) * ((panel) + 1) / 2)

// Places outside the triangle get an element of it, which no result depends on.
INLINE value element_of_a(global const input* a, Job job, int row, int col) {
  row = min(row, job.order - 1);
  const long at = job.a_first + row * job.a_row_stride + min(col, row) * job.a_col_stride;
  return signed_value(load_input(a + at * PARTS), job.sign);
}

// A solve subtracts, so it gets the negatives.
INLINE void stage_panel(local value* to, global const input* a, Job job, int panel) {
  UNROLL_BY(8) for (int index = PLACE; index < (panel + 1) * ROWS * ROWS; index += ACROSS) {
    const value x = element_of_a(a, job, panel * ROWS + (uint)index % ROWS, (uint)index / ROWS);
    to[index] = SOLVES ? -x : x;
  }
}

// ---- The strip, by rows ----

#define ROW_OF_STRIP(i) (strip + (job.is_reversed ? job.order - 1 - (i) : (i)) * PITCH)
#define IN_B(i, col) (b + (ROW_MAJOR ? (i) * job.ldb + (col) : (col) * job.ldb + (i)) * PARTS)

INLINE lanes read_run(local const value* from) { return LOAD_LANES((local const real*)from); }
INLINE void write_run(local value* to, lanes x) { STORE_LANES((local real*)to, x); }

// A lone item moves the first rows of a whole strip in vectors, and returns their count.
INLINE int move_runs(local value* strip, global input* b, Job job, value alpha, bool inwards) {
  int i = 0;
#if ROW_MAJOR && VECTOR_WIDTH > 1
  for (; i < job.order; ++i) UNROLLED(run, RUNS) {
    local value* place = ROW_OF_STRIP(i) + run * VECTOR_WIDTH;
    global input* at = IN_B(i, run * VECTOR_WIDTH);
    if (inwards) write_run(place, times_lanes(alpha, load_run(at, 1, true)));
    if (inwards) PREFETCH(at, STRIP * PARTS * sizeof(input), 2);
    if (!inwards) store_run(at, 1, read_run(place));
  }
#elif PARTS == 1 && VECTOR_WIDTH >= 4
  ROLLED for (int col = 0; col < STRIP; col += LANES) {
    for (i = 0; i + LANES <= job.order; i += LANES) {
      lanes square[LANES];
      UNROLLED(k, LANES) square[k] = inwards ? load_run(IN_B(i, col + k), 1, true)
                                             : read_run(ROW_OF_STRIP(i + k) + col);
      transpose(square);
      UNROLLED(k, LANES) {
        if (inwards) write_run(ROW_OF_STRIP(i + k) + col, alpha * square[k]);
        if (!inwards) store_run(IN_B(i, col + k), 1, square[k]);
      }
    }
  }
#endif
  return i;
}

// Neighbouring items take neighbouring elements of B. Columns past `width` become zero.
INLINE void move_strip(local value* strip, global input* b, Job job, int width, value alpha,
                       bool inwards) {
  const int first = width == STRIP ? move_runs(strip, b, job, alpha, inwards) : 0;
  const int2 start = ROW_MAJOR ? (int2)(0, first) : (int2)(first, 0);
  const int2 end = ROW_MAJOR ? (int2)(STRIP, job.order) : (int2)(job.order, STRIP);
  for (int line = start.y + LAYER; line < end.y; line += LAYERS) {
    UNROLL_BY(4) for (int along = start.x + PLACE; along < end.x; along += ACROSS) {
      const int i = ROW_MAJOR ? line : along, col = ROW_MAJOR ? along : line;
      if (inwards) ROW_OF_STRIP(i)[col] = times(alpha, load_input_if(col < width, IN_B(i, col)));
      if (!inwards && col < width) store_output(IN_B(i, col), ROW_OF_STRIP(i)[col]);
    }
  }
}

// ---- Arithmetic. `own` is the item's first column of the strip. ----

typedef lanes Sums[ROWS][RUNS];

#define EACH_SUM(row, run) UNROLLED(row, ROWS) UNROLLED(run, RUNS)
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
    lanes x[RUNS];
    UNROLLED(run, RUNS) x[run] = read_run(OWN_RUN(col, run));
    EACH_SUM(row, run) sums[row][run] = add_scaled(sums[row][run], panel[col * ROWS + row], x[run]);
  }
}

#if SOLVES
DEFINE_QUOTIENT(quotient_of_lanes, lanes, times_lanes)

// Each layer in turn finishes its unknowns, and those below it take them out of their own.
INLINE void take_round(local const value* panels, local const Divisor* divisors, local value* own,
                       Job job, int round) {
  const int first = round * LAYERS * ROWS, top = first + LAYER * ROWS;
  const bool has_rows = top < job.order;
  local const value* panel = panels + PANEL_START(top / ROWS);
  Sums sums;
  EACH_SUM(row, run) sums[row][run] = has_rows ? read_run(OWN_RUN(top + row, run)) : (lanes)0;
  if (has_rows) add_columns(sums, panel, own, 0, first);

  ROLLED for (int done = first; done < min(job.order, first + LAYERS * ROWS); done += ROWS) {
    if (top == done) EACH_SUM(col, run) {
      lanes x = sums[col][run];
      if (!job.is_unit) x = quotient_of_lanes(x, divisors[top + col]);
      write_run(OWN_RUN(top + col, run), x);
      UNROLLED(row, ROWS) if (row > col)
        sums[row][run] = add_scaled(sums[row][run], panel[(top + col) * ROWS + row], x);
    }
    MEET(CLK_LOCAL_MEM_FENCE);
    if (LAYERS > 1 && has_rows && top > done) add_columns(sums, panel, own, done, ROWS);
  }
}
#else
INLINE void take_round(local const value* panels, local value* own, Job job, int round) {
  const int top = (round * LAYERS + LAYER) * ROWS;
  local const value* panel = panels + PANEL_START(top / ROWS);
  Sums sums;
  if (top < job.order) {
    EACH_SUM(from_end, run) {
      const int col = ROWS - 1 - from_end;
      local const value* column = panel + (top + col) * ROWS;
      const lanes x = read_run(OWN_RUN(top + col, run));
      sums[col][run] = job.is_unit ? x : times_lanes(column[col], x);
      UNROLLED(row, ROWS) if (row > col)
        sums[row][run] = add_scaled(sums[row][run], column[row], x);
    }
    add_columns(sums, panel, own, 0, top);
  }
  MEET(CLK_LOCAL_MEM_FENCE);
  if (top < job.order) EACH_SUM(row, run) write_run(OWN_RUN(top + row, run), sums[row][run]);
}
#endif

GROUP_KERNEL void diagonal_block(global const input* a, global input* b, Job job, value alpha) {
  local value panels[PANEL_START(ORDER / ROWS)] __attribute__((aligned(64)));
  local value strip[ORDER * PITCH] __attribute__((aligned(64)));
  const int rows = CEIL_DIV(job.order, ROWS) * ROWS, rounds = CEIL_DIV(rows, LAYERS * ROWS);
  for (int panel = LAYER; panel < rows / ROWS; panel += LAYERS)
    stage_panel(panels + PANEL_START(panel), a, job, panel);
#if SOLVES
  local Divisor divisors[ORDER];
  for (int i = get_local_id(0); i < rows; i += GROUP_SIZE)
    divisors[i] = divisor_of(element_of_a(a, job, i, i));
#endif

  local value* own = strip + PLACE * RUNS * VECTOR_WIDTH;
  const long first = get_group_id(0) * job.group_columns;
  for (long col = first; col < min(first + job.group_columns, job.columns); col += STRIP) {
    const int width = min(job.columns - col, (long)STRIP);
    global input* in_b = IN_B(0, col) + job.b_offset * PARTS;
    for (int i = job.order * PITCH + get_local_id(0); i < rows * PITCH; i += GROUP_SIZE)
      strip[i] = 0;
    move_strip(strip, in_b, job, width, alpha, true);
    MEET(CLK_LOCAL_MEM_FENCE);
    // A product overwrites what only the rows below it need, so it starts at the bottom.
#if SOLVES
    for (int round = 0; round < rounds; ++round) take_round(panels, divisors, own, job, round);
#else
    for (int round = rounds - 1; round >= 0; --round) take_round(panels, own, job, round);
#endif
    MEET(CLK_LOCAL_MEM_FENCE);
    move_strip(strip, in_b, job, width, alpha, false);
    MEET(CLK_LOCAL_MEM_FENCE);
  }
}
)CL";

}  // namespace clgemm::detail::kernels

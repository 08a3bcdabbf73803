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
/// A work-item holds ROWS rows of VECTORS vectors, and GROUP_M x GROUP_N work-items hold a part of
/// the strip. Also needs PITCH and ROW_MAJOR, which is B's order. The grid's second axis takes each
/// diagonal block of a larger triangle. One that COPIES also leaves B as it was in `spare`.
inline constexpr Source trsm_diagonal({&vector_io, &divisor, &source_of<TrsmDiagonalArgs>},
                                      {"kernels/level3/trsm_diagonal.hpp", __LINE__, R"CL(
// The diagonal block that starts at that row. Reversing an upper triangle's rows and columns makes
// it a lower one.
INLINE TrsmDiagonalArgs block_of(TrsmDiagonalArgs whole, int first) {
  TrsmDiagonalArgs args = whole;
  args.order = min(whole.order - first, ORDER);
  args.outer_terms += args.is_reversed ? whole.order - first - args.order : first;
  const long corner = first + (args.is_reversed ? args.order - 1 : 0);
  args.a_first += corner * (args.a_row_stride + args.a_col_stride);
  if (args.is_reversed) args.a_row_stride *= -1, args.a_col_stride *= -1;
  args.b_offset += first * (ROW_MAJOR ? args.ldb : 1);
  args.spare_offset += first * (ROW_MAJOR ? args.spare_ld : 1);
  return args;
}

#define STRIP (GROUP_N * VECTORS * VECTOR_WIDTH)
#define LOCAL_M ((int)((uint)get_local_id(0) / GROUP_N % GROUP_M))
#define LOCAL_N ((int)((uint)get_local_id(0) % GROUP_N))

// ---- The triangle, in column-major panels of ROWS rows that end with their diagonal block ----

#define PANEL_START(panel) (ROWS * ROWS * (panel) * ((panel) + 1) / 2)

// Places outside the triangle get an element of it, which no result depends on.
INLINE value element_of_a(global const input* a, TrsmDiagonalArgs args, int row, int col) {
  row = min(row, args.order - 1);
  const long at = args.a_first + row * args.a_row_stride + min(col, row) * args.a_col_stride;
  return signed_value(load_input(a + at * PARTS), args.sign);
}

// This many loads are in flight at once. A solve subtracts, so it gets the negatives.
#define OVERLAPPED (16 / PARTS)

INLINE void stage_panel(local value* to, global const input* a, TrsmDiagonalArgs args, int panel) {
  const uint count = (panel + 1) * ROWS * ROWS;
  ROLLED for (uint first = LOCAL_N; first < count; first += OVERLAPPED * GROUP_N) {
    value x[OVERLAPPED];
    UNROLLED(k, OVERLAPPED) {
      const uint index = first + k * GROUP_N;
      x[k] = element_of_a(a, args, panel * ROWS + index % ROWS, index / ROWS);
    }
    UNROLLED(k, OVERLAPPED) if (first + k * GROUP_N < count)
      to[first + k * GROUP_N] = SOLVES ? -x[k] : x[k];
  }
}

// ---- The strip, by rows in the triangle's order ----

#define PLACE_IN(x, ld, i, col) (x + (ROW_MAJOR ? (i) * (ld) + (col) : (col) * (ld) + (i)) * PARTS)
#define IN_B(i, col) PLACE_IN(b, args.ldb, i, col)

// B's row for the strip's, and the other way round.
INLINE int other_row(TrsmDiagonalArgs args, int row) {
  return args.is_reversed ? args.order - 1 - row : row;
}

INLINE realn read_vector(local const value* from) { return VLOAD((local const real*)from); }
INLINE void write_vector(local value* to, realn x) { VSTORE((local real*)to, x); }

// A lone work-item moves the first rows of a whole strip in vectors, and returns their count.
INLINE int move_vectors(local value* strip, global input* b, TrsmDiagonalArgs args, value alpha,
                        bool inwards) {
  int row = 0;
#if ROW_MAJOR && VECTOR_WIDTH > 1
  for (; row < args.order; ++row) UNROLLED(v, VECTORS) {
    local value* place = strip + row * PITCH + v * VECTOR_WIDTH;
    global input* at = IN_B(other_row(args, row), v * VECTOR_WIDTH);
    if (inwards) write_vector(place, scale_vector(alpha, load_vector(at, 1, true)));
    if (inwards) PREFETCH(at, STRIP * PARTS * sizeof(input), 2);
    if (!inwards) store_vector(at, 1, read_vector(place));
  }
#elif PARTS == 1 && VECTOR_WIDTH >= 4
  ROLLED for (int col = 0; col < STRIP; col += COMPONENTS) {
    for (row = 0; row + COMPONENTS <= args.order; row += COMPONENTS) {
      const int first = min(other_row(args, row), other_row(args, row + COMPONENTS - 1));
      realn square[COMPONENTS];
      UNROLLED(k, COMPONENTS) {
        if (inwards) square[k] = load_vector(IN_B(first, col + k), 1, true);
        if (!inwards) square[k] = read_vector(strip + other_row(args, first + k) * PITCH + col);
      }
      transpose(square);
      UNROLLED(k, COMPONENTS) {
        if (inwards)
          write_vector(strip + other_row(args, first + k) * PITCH + col, alpha * square[k]);
        if (!inwards) store_vector(IN_B(first, col + k), 1, square[k]);
      }
    }
  }
#endif
  return row;
}

// Neighbouring work-items take neighbouring elements of B, in the rows from `first` to before
// `end`.
#if ROW_MAJOR
#define EACH_IN_STRIP(row, col, first, end)                                 \
  UNROLL_BY(8) for (int row = (first) + LOCAL_M; row < end; row += GROUP_M) \
    for (int col = LOCAL_N; col < STRIP; col += GROUP_N)
#else
#define EACH_IN_STRIP(row, col, first, end)            \
  for (int col = LOCAL_M; col < STRIP; col += GROUP_M) \
    UNROLL_BY(4) for (int row = (first) + LOCAL_N; row < end; row += GROUP_N)
#endif

// Past B's edges, the last elements are repeated.
INLINE void move_strip(local value* strip, global input* b, TrsmDiagonalArgs args, int width,
                       value alpha, bool inwards) {
  const int first = width == STRIP ? move_vectors(strip, b, args, alpha, inwards) : 0;
  const int end = CEIL_DIV(args.order, ROWS) * ROWS;
  EACH_IN_STRIP(row, col, first, end) {
    global input* at = IN_B(other_row(args, min(row, args.order - 1)), min(col, width - 1));
    if (inwards) strip[row * PITCH + col] = times(alpha, load_input(at));
    if (!inwards && row < args.order && col < width) store_output(at, strip[row * PITCH + col]);
  }
}

#if INPUT_IS_16_BIT
// B cannot hold the sum of the terms outside this block. It is in `acc`, or without scratch is
// found here. Each work-item has the same elements as in `move_strip`.
INLINE void add_outer_terms(local value* strip, global const input* a, global const input* b,
                            global const real* acc, TrsmDiagonalArgs args, int width,
                            value scalar) {
  if (args.outer_terms > 0 && args.spare_ld > 0) EACH_IN_STRIP(row, col, 0, args.order) {
    strip[row * PITCH + col] +=
        scalar * *PLACE_IN(acc, args.spare_ld, other_row(args, row), min(col, width - 1));
  }
  if (args.outer_terms > 0 && args.spare_ld == 0) EACH_IN_STRIP(row, col, 0, args.order) {
    real sum = 0;
    ROLLED for (int term = col < width ? -args.outer_terms : 0; term < 0; ++term)
      sum += element_of_a(a, args, row, term) * load_input(IN_B(other_row(args, term), col));
    strip[row * PITCH + col] += scalar * sum;
  }
}

#define ADD_OUTER_TERMS(scalar)                                                                   \
  add_outer_terms(strip, a, in_b,                                                                 \
                  PLACE_IN((global const real*)spare + args.spare_offset, args.spare_ld, 0, col), \
                  args, width, scalar)
#else
#define ADD_OUTER_TERMS(scalar) (void)0
#endif

// The same inwards, and on into the copy. All loads come first, so that they overlap.
#define SHARE (CEIL_DIV(ORDER * STRIP, GROUP_SIZE))

INLINE int2 own_element(int turn) {
  const uint index = turn * GROUP_SIZE + get_local_id(0);
  return ROW_MAJOR ? (int2)(index / STRIP, index % STRIP) : (int2)(index % ORDER, index / ORDER);
}

INLINE void fetch_strip(value* held, global const input* b, TrsmDiagonalArgs args, int width) {
  UNROLLED(turn, SHARE) {
    const int2 at = min(own_element(turn), (int2)(args.order, width) - 1);
    held[turn] = load_input(IN_B(other_row(args, at.x), at.y));
  }
}

INLINE void place_strip(local value* strip, global input* copy, const value* held,
                        TrsmDiagonalArgs args, int width, value alpha) {
  UNROLLED(turn, SHARE) {
    const int2 at = own_element(turn);
    if (at.x < ORDER && at.y < STRIP) strip[at.x * PITCH + at.y] = times(alpha, held[turn]);
    if (at.x < args.order && at.y < width)
      store_output(PLACE_IN(copy, args.spare_ld, other_row(args, at.x), at.y), held[turn]);
  }
}

// ---- Arithmetic. `own` is the work-item's first column of the strip. ----

typedef realn Accumulators[ROWS][VECTORS];

#define EACH_ACC(row, v) UNROLLED(row, ROWS) UNROLLED(v, VECTORS)
#define OWN_VECTOR(row, v) (own + (row) * PITCH + (v) * VECTOR_WIDTH)

INLINE realn add_scaled(realn sum, value scalar, realn x) {
#if PARTS == 2
  return MULTIPLY_ADD((realn)scalar.y, complex_vector(-1, 1) * swap_parts(x),
                      MULTIPLY_ADD((realn)scalar.x, x, sum));
#else
  return MULTIPLY_ADD((realn)scalar, x, sum);
#endif
}

INLINE void add_columns(Accumulators acc, local const value* panel, local const value* own,
                        int first, int count) {
  UNROLL_BY(4) for (int col = first; col < first + count; ++col) {
    realn x[VECTORS];
    UNROLLED(v, VECTORS) x[v] = read_vector(OWN_VECTOR(col, v));
    EACH_ACC(row, v) acc[row][v] = add_scaled(acc[row][v], panel[col * ROWS + row], x[v]);
  }
}

#if SOLVES
DEFINE_QUOTIENT(vector_quotient, realn, scale_vector)

// Each row of work-items in turn finishes its unknowns, and those below take them out of their own.
INLINE void take_round(local const value* panels, local const Divisor* divisors, local value* own,
                       TrsmDiagonalArgs args, int round) {
  const int first = round * GROUP_M * ROWS, top = first + LOCAL_M * ROWS;
  const bool has_rows = top < args.order;
  local const value* panel = panels + PANEL_START(top / ROWS);
  Accumulators acc;
  EACH_ACC(row, v) acc[row][v] = has_rows ? read_vector(OWN_VECTOR(top + row, v)) : (realn)0;
  if (has_rows) add_columns(acc, panel, own, 0, first);

  ROLLED for (int done = first; done < min(args.order, first + GROUP_M * ROWS); done += ROWS) {
    if (top == done) {
      EACH_ACC(col, v) {
        const realn x = acc[col][v] = vector_quotient(acc[col][v], divisors[top + col]);
        UNROLLED(row, ROWS) if (row > col)
          acc[row][v] = add_scaled(acc[row][v], panel[(top + col) * ROWS + row], x);
      }
      EACH_ACC(row, v) write_vector(OWN_VECTOR(top + row, v), acc[row][v]);
    }
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
    if (GROUP_M > 1 && has_rows && top > done) add_columns(acc, panel, own, done, ROWS);
  }
}
#else
INLINE void take_round(local const value* panels, local value* own, TrsmDiagonalArgs args,
                       int round) {
  const int top = (round * GROUP_M + LOCAL_M) * ROWS;
  local const value* panel = panels + PANEL_START(top / ROWS);
  Accumulators acc;
  if (top < args.order) {
    EACH_ACC(row, v) {
      const realn x = read_vector(OWN_VECTOR(top + row, v));
      acc[row][v] = args.is_unit ? x : scale_vector(panel[(top + row) * ROWS + row], x);
    }
    UNROLLED(from_end, ROWS) UNROLLED(v, VECTORS) {
      const int col = ROWS - 1 - from_end;
      const realn x = read_vector(OWN_VECTOR(top + col, v));
      UNROLLED(row, ROWS) if (row > col)
        acc[row][v] = add_scaled(acc[row][v], panel[(top + col) * ROWS + row], x);
    }
    add_columns(acc, panel, own, 0, top);
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  if (top < args.order) EACH_ACC(row, v) write_vector(OWN_VECTOR(top + row, v), acc[row][v]);
}
#endif

GROUP_KERNEL void trsm_diagonal(global const input* a, global input* b, global input* spare,
                                TrsmDiagonalArgs whole, value alpha) {
  const TrsmDiagonalArgs args = block_of(whole, get_group_id(1) * ORDER);
  local value panels[PANEL_START(ORDER / ROWS)] __attribute__((aligned(64)));
  local value strip[ORDER * PITCH] __attribute__((aligned(64)));
  const int rows = CEIL_DIV(args.order, ROWS) * ROWS, rounds = CEIL_DIV(rows, GROUP_M * ROWS);
  for (int panel = LOCAL_M; panel < rows / ROWS; panel += GROUP_M)
    stage_panel(panels + PANEL_START(panel), a, args, panel);
#if SOLVES
  local Divisor divisors[ORDER];
  const real one[2] = {1, 0};
  for (int i = get_local_id(0); i < rows; i += GROUP_SIZE)
    divisors[i] = divisor_of(args.is_unit ? value_at(one) : element_of_a(a, args, i, i));
#endif

  local value* own = strip + LOCAL_N * VECTORS * VECTOR_WIDTH;
  const long first = get_group_id(0) * args.group_columns;
  const long end = min(first + args.group_columns, args.columns);
  b += args.b_offset * PARTS;
#if COPIES
  value held[SHARE];
  fetch_strip(held, IN_B(0, first), args, min(end - first, (long)STRIP));
#endif
  for (long col = first; col < end; col += STRIP) {
    const int width = min(end - col, (long)STRIP);
    global input* in_b = IN_B(0, col);
#if COPIES
    // The next strip travels while this one is multiplied.
    place_strip(strip, PLACE_IN(spare + args.spare_offset * PARTS, args.spare_ld, 0, col), held,
                args, width, alpha);
    if (col + STRIP < end)
      fetch_strip(held, IN_B(0, col + STRIP), args, min(end - col - STRIP, (long)STRIP));
#else
    move_strip(strip, in_b, args, width, alpha, true);
    if (SOLVES) ADD_OUTER_TERMS(-1);
#endif
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    // A product overwrites what only the rows below it need, so it starts at the bottom.
#if SOLVES
    for (int round = 0; round < rounds; ++round) take_round(panels, divisors, own, args, round);
#else
    for (int round = rounds - 1; round >= 0; --round) take_round(panels, own, args, round);
#endif
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
    if (!SOLVES) ADD_OUTER_TERMS(alpha);
    move_strip(strip, in_b, args, width, alpha, false);
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

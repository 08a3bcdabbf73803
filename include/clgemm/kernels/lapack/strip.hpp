#pragma once

#include "../common/divisor.hpp"
#include "../common/teams.hpp"

namespace clgemm::detail::kernels {

/// STRIP whole columns of a panel, which one work-group works on. Row i belongs to work-item i mod
/// SPAN. With ROWS_PER_ITEM they are held in registers, and with 0 they stay in global memory.
///
/// EACH_ROW passes over a work-item's rows, a `realn` at a time, and `get` and `set` reach them.
/// A `top` row, and the first of such a pass, is below SPAN if the strip is held.
inline constexpr Source strip({&teams, &divisor}, {"kernels/lapack/strip.hpp", __LINE__, R"CL(
#define OWNS(row) ((row) % (uint)SPAN == ITEM)

typedef struct {
  Block block;
  int rows, cols;
#if ROWS_PER_ITEM > 0
  value held[STRIP][ROWS_PER_ITEM];
#endif
} Strip;

#if ROWS_PER_ITEM > 0
// Places beyond the matrix hold zeros, and take part in the arithmetic. Indices of `held` are long
// all the way from their loops, or Mesa does not unroll those.
#define EACH_STEP(j, count) UNROLLED_UP_TO(j, STRIP, count)
#define EACH_COLUMN(c, strip, first) UNROLLED(c, STRIP) if (c >= (first))
#define EACH_ROW(r, strip, first) UNROLLED(r, ROWS_PER_ITEM) if (r > 0 || ITEM >= (first))
#define ROW(r) ((r) * SPAN + ITEM)

// From the same rows of another block.
INLINE value fetch(const Strip* x, Block from, int r, int c) {
  return load_input_if(ROW(r) < x->rows, place_in(from, ROW(r), c));
}

INLINE value get(const Strip* x, long r, long c) { return x->held[c][r]; }
INLINE void set(Strip* x, long r, long c, value to) { x->held[c][r] = to; }
INLINE value get_top(const Strip* x, int row, long c) { return x->held[c][0]; }
INLINE void set_top(Strip* x, int row, long c, value to) { x->held[c][0] = to; }

INLINE void load_strip(Strip* x) {
  UNROLLED(c, STRIP) EACH_ROW(r, x, 0)
    x->held[c][r] = load_input_if(c < x->cols && ROW(r) < x->rows, place_in(x->block, ROW(r), c));
}

INLINE void store_strip(const Strip* x) {
  UNROLLED(c, STRIP) EACH_ROW(r, x, 0) {
    if (c < x->cols && ROW(r) < x->rows) store_output(place_in(x->block, ROW(r), c), x->held[c][r]);
  }
}

INLINE void get_row(const Strip* x, int row, local value* to) {
  EACH_ROW(r, x, 0) if (ROW(r) == row) UNROLLED(c, STRIP) to[c] = x->held[c][r];
}

INLINE void set_row(Strip* x, int row, local const value* from) {
  EACH_ROW(r, x, 0) if (ROW(r) == row) UNROLLED(c, STRIP) x->held[c][r] = from[c];
}
#else
#define EACH_STEP(j, count) ROLLED for (int j = 0; j < (count); ++j)
#define EACH_COLUMN(c, strip, first) ROLLED for (int c = first; c < (strip)->cols; ++c)
#define FIRST_OWN(row) ((row) + (int)((uint)(ITEM - (row)) % SPAN))
#define EACH_ROW(r, strip, first) \
  ROLLED for (int r = FIRST_OWN(first); r < (strip)->rows; r += SPAN * VECTOR_WIDTH)
#define IS_WHOLE(strip, r) (VECTOR_WIDTH == 1 || SPREAD == 1 && (r) + VECTOR_WIDTH <= (strip)->rows)

INLINE realn fetch(const Strip* x, Block from, int r, int c) {
  global const input* at = place_in(from, r, c);
  if (IS_WHOLE(x, r)) return load_vector(at, 1, true);
  return load_part(at, ROW_STRIDE(from), PART_OF_VECTOR(r, r, x->rows));
}

INLINE realn get(const Strip* x, int r, int c) { return fetch(x, x->block, r, c); }

INLINE void set(Strip* x, int r, int c, realn to) {
  global input* at = place_in(x->block, r, c);
  if (IS_WHOLE(x, r))
    store_vector(at, 1, to);
  else
    store_part(at, ROW_STRIDE(x->block), PART_OF_VECTOR(r, r, x->rows), to);
}

INLINE value get_top(const Strip* x, int row, int c) {
  return load_input(place_in(x->block, row, c));
}
INLINE void set_top(Strip* x, int row, int c, value to) {
  store_output(place_in(x->block, row, c), to);
}

INLINE void load_strip(Strip* x) {}
INLINE void store_strip(const Strip* x) {}

INLINE void get_row(const Strip* x, int row, local value* to) {
  EACH_COLUMN(c, x, 0) to[c] = get_top(x, row, c);
}

INLINE void set_row(Strip* x, int row, local const value* from) {
  EACH_COLUMN(c, x, 0) set_top(x, row, c, from[c]);
}
#endif

// ---- The largest element of a column, by |re| + |im| ----

// A team combines its work-items' results in two stages, the first in so many lanes.
#define LANES MIN(SPAN, 16)

typedef struct {
  real sizes[SPAN + LANES];
  int rows[SPAN + LANES];
} Search;

INLINE void keep_larger(real* size, int* row, real other_size, int other_row) {
  if (other_size > *size || (other_size == *size && other_row < *row))
    *size = other_size, *row = other_row;
}

// Returns its row, or `top` if there are only zeros and NaN from there on. It has a barrier before
// it reads `search`, and needs another before the next call.
INLINE int find_largest(const Strip* x, int top, long c, real* largest, local Search* search) {
  real size = 0;
  int row = top;
#if ROWS_PER_ITEM > 0
  EACH_ROW(r, x, top) {
    const real own = sum_of_parts(fabs(get(x, r, c)));
    if (own > size) size = own, row = ROW(r);
  }
#else
  OVERLAP_LOADS(4) for (int i = FIRST_OWN(top); i < x->rows; i += SPAN) {
    const real own = sum_of_parts(fabs(get_top(x, i, c)));
    if (own > size) size = own, row = i;
  }
#endif

#if SPAN > 1
  search->sizes[ITEM] = size, search->rows[ITEM] = row;
  barrier(CLK_LOCAL_MEM_FENCE);
#if SPAN > LANES
  if (ITEM < LANES) {
    UNROLLED(i, SPAN / LANES)
      keep_larger(&size, &row, search->sizes[i * LANES + ITEM], search->rows[i * LANES + ITEM]);
    search->sizes[SPAN + ITEM] = size, search->rows[SPAN + ITEM] = row;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  const int first = SPAN > LANES ? SPAN : 0;
  UNROLLED(i, LANES) keep_larger(&size, &row, search->sizes[first + i], search->rows[first + i]);
#endif
  *largest = size;
  return row;
}
)CL"});

}  // namespace clgemm::detail::kernels

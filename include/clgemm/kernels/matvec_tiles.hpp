#pragma once

namespace clgemm::detail::kernels {

/// The vectorised product. It multiplies DOWN the columns (y = A x), ACROSS them (y = A' x), or for
/// a symmetric matrix both, from one load. Going DOWN, a tile has at most STRIPES stripes.
inline constexpr const char* matvec_tiles = R"CL(
// A column's running dot product. A GPU would spend a register on each lane, for no gain.
#if ON_CPU
typedef lanes Dot;
INLINE Dot add_to_dot(Dot sum, lanes a, lanes x) { return add_product(sum, a, x); }
INLINE value value_of_dot(Dot sum) { return sum_of_lanes(sum); }
#else
typedef value Dot;
INLINE Dot add_to_dot(Dot sum, lanes a, lanes x) {
  return sum + sum_of_lanes(add_product(0, a, x));
}
INLINE value value_of_dot(Dot sum) { return sum; }
#endif

// Zeros outside the part. The zeros loaded there have met factors, which may be infinite.
INLINE lanes only(Part part, lanes x) {
  real parts[LANES];
  STORE_LANES(parts, x);
  EACH_OF_RUN(k) {
    UNROLLED(i, PARTS) parts[k * PARTS + i] = holds(part, k) ? parts[k * PARTS + i] : 0;
  }
  return LOAD_LANES(parts);
}

// Where the sum of a tile's row lies among those of a layer, which keep each run together.
INLINE int slot_of(int row) {
  const int within = row % STRIPE;
  return SPREAD == 1 ? row : row - within + within % SPAN * VECTOR_WIDTH + within / SPAN;
}

// Multiplies a run of each column, adds to their dot products, and returns the terms of those rows.
INLINE lanes multiply_runs(PRODUCT_PARAMETERS, Stored a, Columns c, position row, bool whole,
                           const value* factors, Dot* dots) {
  lanes runs[WORK_PER_ITEM], terms = 0;
  load_runs(runs, matrix, a, c, row, whole);
  const lanes across = ACROSS ? run_of(x, job.x, c, row, whole) : (lanes)0;
  UNROLLED(w, WORK_PER_ITEM) {
    if (DOWN) terms = add_product(terms, signed_lanes(runs[w], a.sign), repeated(factors[w]));
    if (ACROSS) dots[w] = add_to_dot(dots[w], signed_lanes(runs[w], mirror_sign(job)), across);
  }
  return whole ? terms : only(part_at(c, row, whole), terms);
}

// An item adds to the sums of its own runs alone, and sets its share of each column's dot product.
INLINE void multiply_body(PRODUCT_PARAMETERS, Stored a, Columns c, int place, const value* factors,
                          local lanes* row_sums, value* shares) {
  Dot dots[WORK_PER_ITEM];
  UNROLLED(w, WORK_PER_ITEM) dots[w] = 0;
  const position top = a.top;
  const position start =
      c.body_top - (DOWN && c.body_top < c.body_bottom ? (c.body_top - top) % STRIPE : 0);
  EACH_RUN(row, c, start, place) {
    const lanes terms = is_whole(c, row)
                            ? multiply_runs(PRODUCT_ARGUMENTS, a, c, row, true, factors, dots)
                            : multiply_runs(PRODUCT_ARGUMENTS, a, c, row, false, factors, dots);
    if (DOWN) row_sums[(uint)(row - top) / STRIPE * SPAN + place] += terms;
  }
  UNROLLED(w, WORK_PER_ITEM) shares[w] = value_of_dot(dots[w]);
}

// Here an item adds to sums that others own.
INLINE void multiply_fringe(PRODUCT_PARAMETERS, Stored a, Columns c, int place,
                            const value* factors, local value* row_sums, value* dots) {
  ROLLED for (int index = place; index < fringe_rows(c); index += SPAN) {
    const position row = fringe_row(c, index);
    const Part part = columns_with(a, c, row);
    value elements[WORK_PER_ITEM], terms = 0;
    load_fringe(elements, matrix, a, c, row);
    const value across = ACROSS ? element_of(x, job.x, row) : (value)0;
    EACH_COLUMN_IN(w, part) {
      if (DOWN) terms = add_term(terms, signed_value(elements[w], a.sign), factors[w]);
      if (ACROSS) dots[w] = add_term(dots[w], signed_value(elements[w], mirror_sign(job)), across);
    }
    if (DOWN) row_sums[slot_of(row - a.top)] += terms;
  }
}

INLINE void deliver_dot(PRODUCT_PARAMETERS, Tile tile, position col, value sum) {
  if (col >= (position)tile.a.right) return;
  const position slice =
      DOWN ? (position)job.slices + tile.index - first_tile_crossed(job, col) : tile.slice;
  deliver(PRODUCT_ARGUMENTS, slice, col, sum);
}

// A layer's dots are added in up to two steps, the first of which leaves this many for a column.
#define FOLDED MIN(SPAN, 16)

GROUP_KERNEL void matvec_tiles(KERNEL_PARAMETERS) {
  position group = get_group_id(0);
  ENTER_MEMBER(group, job.tiles * job.slices, DOWN);
  const int item = get_local_id(0), place = item % SPAN, layer = item / SPAN;
  const Tile tile = DOWN ? tile_of_rows(job, group) : tile_of_columns(job, group);
  const Stored a = tile.a;
#if ACROSS && SPAN > 1
  local value shared_dots[BUNCH][SPAN + 1];
#endif
#if DOWN
  local lanes row_sums[LAYERS][STRIPES * SPAN];
  local lanes* const own_sums = row_sums[layer];
  const int height = a.bottom - a.top;
  for (int stripe = 0; stripe * STRIPE < height; ++stripe) own_sums[stripe * SPAN + place] = 0;
#else
  local lanes* const own_sums = 0;
#endif

  ROLLED for (position bunch = a.left; bunch < (position)a.right; bunch += BUNCH) {
    const Columns c = columns_at(a, a, bunch + layer * WORK_PER_ITEM);
    value factors[WORK_PER_ITEM], dots[WORK_PER_ITEM];
    if (DOWN) load_factors(factors, x, job.x, c);
    multiply_body(PRODUCT_ARGUMENTS, a, c, place, factors, own_sums, dots);
#if SPAN > 1 && (ACROSS || FRINGES)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    multiply_fringe(PRODUCT_ARGUMENTS, a, c, place, factors, (local value*)own_sums, dots);

#if SPAN == 1
    if (ACROSS) {
      UNROLLED(w, WORK_PER_ITEM) deliver_dot(PRODUCT_ARGUMENTS, tile, c.first + w, dots[w]);
    }
#elif !ACROSS && FRINGES
    barrier(CLK_LOCAL_MEM_FENCE);
#elif ACROSS
    UNROLLED(w, WORK_PER_ITEM) shared_dots[layer * WORK_PER_ITEM + w][place] = dots[w];
    barrier(CLK_LOCAL_MEM_FENCE);
#if SPAN > FOLDED
    for (int task = item; task < BUNCH * FOLDED; task += GROUP_SIZE) {
      local value* const own = &shared_dots[task / FOLDED][task % FOLDED];
      value sum = 0;
      UNROLLED(other, SPAN / FOLDED) sum += own[other * FOLDED];
      *own = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (int column = item; column < BUNCH; column += GROUP_SIZE) {
      value sum = 0;
      UNROLLED(other, FOLDED) sum += shared_dots[column][other];
      deliver_dot(PRODUCT_ARGUMENTS, tile, bunch + column, sum);
    }
#endif
  }

#if DOWN
  MEET(CLK_LOCAL_MEM_FENCE);
  for (int row = item; row < height; row += GROUP_SIZE) {
    value sum = 0;
    for (int other = 0; other < LAYERS; ++other) {
      sum += ((local value*)row_sums[other])[slot_of(row)];
    }
    deliver(PRODUCT_ARGUMENTS, tile.slice, a.top + row, sum);
  }
#endif
}
)CL";

}  // namespace clgemm::detail::kernels

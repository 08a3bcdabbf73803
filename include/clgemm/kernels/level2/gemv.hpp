#pragma once

#include "../common/batch.hpp"
#include "accessor.hpp"

namespace clgemm::detail::kernels {

/// Where a product's sums go, and which member of a batch they belong to.
inline constexpr Source gemv_result({&accessor, &vector_batch},
                                    {"kernels/level2/gemv.hpp", __LINE__, R"CL(
#if BATCHED
// An item changes a copy of the job: on PoCL, a group's items share a struct parameter.
#define KERNEL_PARAMETERS PARAMETERS_WITH(shared_job) AND_BATCH

// Turns a kernel's parameters into those of one member, and `index` into a place within its share.
// An alpha of zero leaves it no terms, so that it reads neither A nor x.
#define ENTER_MEMBER(index, share, down)                 \
  GemvArgs job = shared_job;                                  \
  const uint z = MEMBER_WITH(index, (position)(share));  \
  index -= z * (position)(share);                        \
  matrix += OFFSET_OF(0, z) * PARTS;                     \
  x += OFFSET_OF(1, z) * PARTS;                          \
  y += OFFSET_OF(2, z) * PARTS;                          \
  sums += z * job.to_scratch * job.splits * job.count;      \
  alpha = member_scalar(alpha, table, batch.alphas, z);  \
  beta = member_scalar(beta, table, batch.betas, z);     \
  if (is_zero(alpha) && (down)) job.a.right = 0;         \
  if (is_zero(alpha) && !(down)) job.a.bottom = 0
#else
#define KERNEL_PARAMETERS PRODUCT_PARAMETERS
#define ENTER_MEMBER(index, share, down)
#endif

// y = alpha * sum + beta * y. With a beta of zero, y is not read: it may hold NaN.
INLINE void finish(PRODUCT_PARAMETERS, position i, value sum) {
#if BATCHED
  if (is_zero(alpha) && is_zero(beta - real_part((value)1))) return;
#endif
  if (job.diagonal != DIAGONAL_NONE) {
    value term = element_of(x, job.x, i);
    if (job.diagonal != DIAGONAL_UNIT) {
      const value factor = stored_element(matrix, job.a, i, i);
      term = times(job.diagonal == DIAGONAL_HERMITIAN ? real_part(factor) : factor, term);
    }
    sum += term;
  }
  global output* const at = ELEMENT(y, job.y, i);
  value result = times(alpha, sum);
  if (!is_zero(beta)) result += times(beta, signed_value(load_output(at), job.y.sign));
  store_output(at, signed_value(result, job.y.sign));
}

INLINE void deliver(PRODUCT_PARAMETERS, position slice, position i, value sum) {
  if (job.to_scratch)
    sums[slice * job.count + (i - job.first)] = sum;
  else
    finish(PRODUCT_ARGUMENTS, i, sum);
}

// A symmetric product also leaves a sum for each tile that a column crosses, after the slices.
INLINE position first_tile_crossed(GemvArgs job, position col) {
  return (first_row(job.a, col) - (position)job.a.top) / (position)job.extent;
}

INLINE position tiles_crossed(GemvArgs job, position col) {
  const position last = end_row(job.a, col) - 1;
  const bool is_mirrored = job.diagonal == DIAGONAL_SYMMETRIC || job.diagonal == DIAGONAL_HERMITIAN;
  if (!is_mirrored || last < first_row(job.a, col)) return 0;
  return (last - (position)job.a.top) / (position)job.extent - first_tile_crossed(job, col) + 1;
}
)CL"});

/// The vectorised product. It multiplies DOWN the columns (y = A x), ACROSS them (y = A' x), or for
/// a symmetric matrix both, from one load. Going DOWN, a tile has at most STRIPES stripes.
inline constexpr Source gemv_tiles({&gemv_result, &accessor_tiles},
                                   {"kernels/level2/gemv.hpp", __LINE__, R"CL(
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
  real parts[COMPONENTS];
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
INLINE lanes multiply_runs(PRODUCT_PARAMETERS, Accessor a, Columns c, position row, bool whole,
                           const value* factors, Dot* dots) {
  lanes runs[WORK_PER_ITEM], terms = 0;
  load_runs(runs, matrix, a, c, row, whole);
  const lanes across = ACROSS ? run_of(x, job.x, c, row, whole) : (lanes)0;
  UNROLLED(w, WORK_PER_ITEM) {
    if (DOWN) terms = add_product(terms, signed_vector(runs[w], a.sign), repeated(factors[w]));
    if (ACROSS) dots[w] = add_to_dot(dots[w], signed_vector(runs[w], mirror_sign(job)), across);
  }
  return whole ? terms : only(part_at(c, row, whole), terms);
}

// An item adds to the sums of its own runs alone, and sets its share of each column's dot product.
INLINE void multiply_body(PRODUCT_PARAMETERS, Accessor a, Columns c, int place, const value* factors,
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
INLINE void multiply_fringe(PRODUCT_PARAMETERS, Accessor a, Columns c, int place,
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
      DOWN ? (position)job.splits + tile.index - first_tile_crossed(job, col) : tile.slice;
  deliver(PRODUCT_ARGUMENTS, slice, col, sum);
}

// A layer's dots are added in up to two steps, the first of which leaves this many for a column.
#define FOLDED MIN(SPAN, 16)

GROUP_KERNEL void gemv_tiles(KERNEL_PARAMETERS) {
  position group = get_group_id(0);
  ENTER_MEMBER(group, job.tiles * job.splits, DOWN);
  const int item = get_local_id(0), place = item % SPAN, layer = item / SPAN;
  const Tile tile = DOWN ? tile_of_rows(job, group) : tile_of_columns(job, group);
  const Accessor a = tile.a;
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
#if SPAN > 1 && (ACROSS || HAS_REMAINDER)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    multiply_fringe(PRODUCT_ARGUMENTS, a, c, place, factors, (local value*)own_sums, dots);

#if SPAN == 1
    if (ACROSS) {
      UNROLLED(w, WORK_PER_ITEM) deliver_dot(PRODUCT_ARGUMENTS, tile, c.first + w, dots[w]);
    }
#elif !ACROSS && HAS_REMAINDER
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
)CL"});

/// The general product: an item computes one result from that row's own range of columns. Needs
/// DOWN and ACROSS, as the vectorised one does. With IN_PLACE, one work-group overwrites x with a
/// triangle's product, in an order in which no later result needs what was overwritten.
inline constexpr Source gemv_general({&gemv_result}, {"kernels/level2/gemv.hpp", __LINE__, R"CL(
INLINE value sum_for(PRODUCT_PARAMETERS, position i) {
  Accessor a = job.a;
  value sum = 0;
#if DOWN
  // All rows of a band start at the same columns and wrap around, so that neighbours load together.
  const position first = first_col(a, i), end = end_col(a, i);
  const position width = MAX(a.below + a.above + 1, 1);
  position col = first + (width - first % width) % width;
  if (col >= end) col = first;
  OVERLAP_LOADS(WORK_PER_ITEM)
  for (position term = first; term < end; ++term) {
    sum = add_term(sum, stored_element(matrix, a, i, col), element_of(x, job.x, col));
    col = col + 1 < end ? col + 1 : first;
  }
#endif
#if ACROSS
  a.sign = mirror_sign(job);
  OVERLAP_LOADS(WORK_PER_ITEM)
  for (position row = first_row(a, i); row < end_row(a, i); ++row)
    sum = add_term(sum, stored_element(matrix, a, row, i), element_of(x, job.x, row));
#endif
  return sum;
}

GROUP_KERNEL void gemv_general(KERNEL_PARAMETERS) {
#if IN_PLACE
  const bool from_the_end = (DOWN ? job.a.below : job.a.above) > 0;
  for (position done = 0; done < job.count; done += GROUP_SIZE) {
    const position turn = done + get_local_id(0), i = from_the_end ? job.count - 1 - turn : turn;
    const value sum = turn < job.count ? sum_for(PRODUCT_ARGUMENTS, i) : (value)0;
    MEET(CLK_GLOBAL_MEM_FENCE);
    if (turn < job.count) finish(PRODUCT_ARGUMENTS, i, sum);
  }
#else
  position index = get_global_id(0);
  ENTER_MEMBER(index, job.count, DOWN);
  const position i = job.first + index;
  if (i < job.first + job.count) deliver(PRODUCT_ARGUMENTS, 0, i, sum_for(PRODUCT_ARGUMENTS, i));
#endif
}
)CL"});

/// Ends a product by adding the sums that were gathered, always in the same order. With none it is
/// y = beta * y. Needs SLICED_K, the items that share one result.
inline constexpr Source gemv_reduce({&gemv_result}, {"kernels/level2/gemv.hpp", __LINE__, R"CL(
#define RESULTS (GROUP_SIZE / SLICED_K)

GROUP_KERNEL void gemv_reduce(KERNEL_PARAMETERS) {
  const int layer = get_local_id(0) / RESULTS, place = get_local_id(0) % RESULTS;
  position index = get_group_id(0) * RESULTS + place;
  ENTER_MEMBER(index, job.count, true);

  value sum = 0;
  if (index < job.count) {
    const int slices = job.splits + tiles_crossed(job, job.first + index);
    OVERLAP_LOADS(8)
    for (int slice = layer; slice < slices; slice += SLICED_K) sum += sums[slice * job.count + index];
  }
#if SLICED_K > 1
  local value layers[SLICED_K][RESULTS];
  layers[layer][place] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (layer == 0) UNROLLED(other, SLICED_K - 1) sum += layers[other + 1][place];
#endif
  if (layer == 0 && index < job.count) finish(PRODUCT_ARGUMENTS, job.first + index, sum);
}
)CL"});

}  // namespace clgemm::detail::kernels

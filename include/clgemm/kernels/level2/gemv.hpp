#pragma once

#include "../common/batch.hpp"
#include "../common/sub_groups.hpp"
#include "accessor.hpp"

namespace clgemm::detail::kernels {

/// What gemv's kernels share: their parameters, the batch entry, and where their sums go.
inline constexpr Source gemv_result({&accessor, &vector_batch},
                                    {"kernels/level2/gemv.hpp", __LINE__, R"CL(
#define PARAMETERS_WITH(args)                                                     \
  global const input* a_buffer, global const input_b* x_buffer, global output* y, \
      global value* partials, GemvArgs args, value alpha, value beta
#define OPEN_INPUTS Cursor matrix = cursor_a(a_buffer), x = cursor_b(x_buffer)

#if BATCHED
// A work-item changes a copy of `args`: on PoCL, a group's work-items share a struct parameter.
#define KERNEL_PARAMETERS PARAMETERS_WITH(shared_args) AND_BATCH

// Turns a kernel's parameters into those of one batch entry, and `index` into one within its share.
// An alpha of zero leaves it no terms, so that it reads neither A nor x.
#define SELECT_ENTRY(index, share, down)                          \
  GemvArgs args = shared_args;                                    \
  const uint entry = ENTRY_WITH(index, (position)(share));        \
  index -= entry * (position)(share);                             \
  matrix = seek(matrix, OFFSET_OF(0, entry) * PARTS);             \
  x = seek(x, OFFSET_OF(1, entry) * PARTS);                       \
  y += OFFSET_OF(2, entry) * PARTS;                               \
  partials += entry * args.to_scratch * args.splits * args.count; \
  alpha = batch_scalar(alpha, table, batch.alphas, entry);        \
  beta = batch_scalar(beta, table, batch.betas, entry);           \
  if (is_zero(alpha) && (down)) args.a.right = 0;                 \
  if (is_zero(alpha) && !(down)) args.a.bottom = 0
#else
#define KERNEL_PARAMETERS PARAMETERS_WITH(args)
#define SELECT_ENTRY(index, share, down)
#endif

// y = alpha * sum + beta * y. With a beta of zero, y is not read: it may hold NaN.
INLINE void finish(GEMV_PARAMETERS, position i, value sum) {
#if BATCHED
  if (is_zero(alpha) && is_zero(beta - real_part((value)1))) return;
#endif
  if (args.diagonal != DIAGONAL_NONE) {
    value term = element_of(x, args.x, i);
    if (args.diagonal != DIAGONAL_UNIT) {
      const value scalar = stored_element(matrix, args.a, i, i);
      term = times(args.diagonal == DIAGONAL_HERMITIAN ? real_part(scalar) : scalar, term);
    }
    sum += term;
  }
  global output* const at = ELEMENT(y, args.y, i);
  value result = times(alpha, sum);
  if (!is_zero(beta)) result += times(beta, signed_value(load_output(at), args.y.sign));
  store_output(at, signed_value(result, args.y.sign));
}

INLINE void deliver(GEMV_PARAMETERS, position split, position i, value sum) {
  if (args.to_scratch)
    partials[split * args.count + (i - args.first)] = sum;
  else
    finish(GEMV_ARGUMENTS, i, sum);
}

// A symmetric product also leaves a sum for each tile that a column crosses, after the splits.
INLINE position first_tile_crossed(GemvArgs args, position col) {
  return (first_row(args.a, col) - (position)args.a.top) / (position)args.extent;
}

INLINE position tiles_crossed(GemvArgs args, position col) {
  const position last = end_row(args.a, col) - 1;
  const bool is_unmirrored = args.diagonal == DIAGONAL_NONE || args.diagonal == DIAGONAL_UNIT;
  if (is_unmirrored || last < first_row(args.a, col)) return 0;
  return (last - (position)args.a.top) / (position)args.extent - first_tile_crossed(args, col) + 1;
}
)CL"});

/// The vectorised product. It multiplies DOWN the columns (y = A x), ACROSS them (y = A' x), or for
/// a symmetric matrix both, from one load. Going DOWN, a tile has at most STRIPES stripes. Only
/// going ACROSS, with a SPAN above 1, can it have SUB_GROUPS.
inline constexpr Source gemv_tiles({&gemv_result, &accessor_tiles, &sub_groups},
                                   {"kernels/level2/gemv.hpp", __LINE__, R"CL(
// A column's running dot product. A GPU would spend a register on each component, for no gain.
#if ON_CPU
typedef realn Dot;
INLINE Dot add_to_dot(Dot sum, realn a, realn x) { return add_product(sum, a, x); }
INLINE value value_of_dot(Dot sum) { return sum_of_vector(sum); }
#else
typedef value Dot;
INLINE Dot add_to_dot(Dot sum, realn a, realn x) {
  return sum + sum_of_vector(add_product(0, a, x));
}
INLINE value value_of_dot(Dot sum) { return sum; }
#endif

// Zeros outside the part. The zeros loaded there were multiplied by x, which may be infinite.
INLINE realn only(Part part, realn x) {
  real parts[COMPONENTS];
  VSTORE(parts, x);
  EACH_IN_VECTOR(k) {
    UNROLLED(i, PARTS) parts[k * PARTS + i] = holds(part, k) ? parts[k * PARTS + i] : 0;
  }
  return VLOAD(parts);
}

// Where a row's accumulator lies among those of a team, which keep each vector together.
INLINE int slot_of(int row) {
  const int within = row % STRIPE;
  return SPREAD == 1 ? row : row - within + within % SPAN * VECTOR_WIDTH + within / SPAN;
}

// Multiplies a vector of each column, adds to their dot products, and returns the terms of those
// rows.
INLINE realn multiply_vectors(GEMV_PARAMETERS, Accessor a, Columns c, position row, bool whole,
                              const value* scalars, Dot* dots) {
  realn vectors[WORK_PER_ITEM], terms = 0;
  load_vectors(vectors, matrix, a, c, row, whole);
  const realn across = ACROSS ? vector_of(x, args.x, c, row, whole) : (realn)0;
  UNROLLED(w, WORK_PER_ITEM) {
    if (DOWN) terms = add_product(terms, signed_vector(vectors[w], a.sign), repeated(scalars[w]));
    if (ACROSS) dots[w] = add_to_dot(dots[w], signed_vector(vectors[w], mirror_sign(args)), across);
  }
  return whole ? terms : only(part_at(c, row, whole), terms);
}

// A work-item adds only to its own rows' accumulators, and sets its share of each dot product.
INLINE void multiply_body(GEMV_PARAMETERS, Accessor a, Columns c, int place, const value* scalars,
                          local realn* row_acc, value* shares) {
  Dot dots[WORK_PER_ITEM];
  UNROLLED(w, WORK_PER_ITEM) dots[w] = 0;
  const position top = a.top;
  const position start =
      c.body_top - (DOWN && c.body_top < c.body_bottom ? (c.body_top - top) % STRIPE : 0);
  EACH_VECTOR(row, c, start, place) {
    const realn terms = is_whole(c, row)
                            ? multiply_vectors(GEMV_ARGUMENTS, a, c, row, true, scalars, dots)
                            : multiply_vectors(GEMV_ARGUMENTS, a, c, row, false, scalars, dots);
    if (DOWN) row_acc[(uint)(row - top) / STRIPE * SPAN + place] += terms;
  }
  UNROLLED(w, WORK_PER_ITEM) shares[w] = value_of_dot(dots[w]);
}

// Here a work-item adds to accumulators that others own.
INLINE void multiply_remainder(GEMV_PARAMETERS, Accessor a, Columns c, int place,
                               const value* scalars, local value* row_acc, value* dots) {
  ROLLED for (int index = place; index < remainder_rows(c); index += SPAN) {
    const position row = remainder_row(c, index);
    const Part part = columns_with(a, c, row);
    value elements[WORK_PER_ITEM], terms = 0;
    load_remainder(elements, matrix, a, c, row);
    const value across = ACROSS ? element_of(x, args.x, row) : (value)0;
    EACH_COLUMN_IN(w, part) {
      if (DOWN) terms = add_term(terms, signed_value(elements[w], a.sign), scalars[w]);
      if (ACROSS) dots[w] = add_term(dots[w], signed_value(elements[w], mirror_sign(args)), across);
    }
    if (DOWN) row_acc[slot_of(row - a.top)] += terms;
  }
}

INLINE void deliver_dot(GEMV_PARAMETERS, Tile tile, position col, value sum) {
  if (col >= (position)tile.a.right) return;
  const position split =
      DOWN ? (position)args.splits + tile.index - first_tile_crossed(args, col) : tile.split;
  deliver(GEMV_ARGUMENTS, split, col, sum);
}

#ifdef SHUFFLE_XOR
// Adds up each dot over the cluster. In each round two work-items split their dots between them, so
// in the end one's dots[w] is that of column w * cluster + lane.
INLINE void add_in_cluster(value* dots, uint cluster, uint lane) {
  UNROLLED(round, CLUSTER_ROUNDS) {
    const uint mask = 1 << round, count = CEIL_DIV(WORK_PER_ITEM, mask);
    if (mask < SPAN) UNROLLED(w, CEIL_DIV(WORK_PER_ITEM, 2)) if (2 * w < count) {
      const value even = dots[2 * w];
      const value odd = 2 * w + 1 < count ? dots[MIN(2 * w + 1, WORK_PER_ITEM - 1)] : (value)0;
      const bool keeps_odd = lane & mask;
      // For PoCL a shuffle is a barrier, so there is one in the idle rounds too.
      const value other = shuffled_value(keeps_odd ? even : odd, mask % cluster);
      if (mask < cluster) dots[w] = (keeps_odd ? odd : even) + other;
    }
  }
}
#endif

// Without shuffles, a team's dots are added in up to two steps, the first of which leaves this
// many for a column.
#define FOLDED MIN(SPAN, 16)

GROUP_KERNEL void gemv_tiles(KERNEL_PARAMETERS) {
  OPEN_INPUTS;
  position group = get_group_id(0);
  SELECT_ENTRY(group, args.tiles * args.splits, DOWN);
  const int local_id = LOCAL_ID, place = local_id % SPAN, team = local_id / SPAN;
  const Tile tile = DOWN ? tile_of_rows(args, group) : tile_of_columns(args, group);
  const Accessor a = tile.a;
#if ACROSS && SPAN > 1
  local value shared_dots[BUNCH][SPAN + 1];
#endif
#if DOWN
  local realn row_acc[TEAMS][STRIPES * SPAN];
  local realn* const own_acc = row_acc[team];
  const int height = a.bottom - a.top;
  for (int stripe = 0; stripe * STRIPE < height; ++stripe) own_acc[stripe * SPAN + place] = 0;
#else
  local realn* const own_acc = 0;
#endif

  ROLLED for (position bunch = a.left; bunch < (position)a.right; bunch += BUNCH) {
    const Columns c = columns_at(a, a, bunch + team * WORK_PER_ITEM);
    value scalars[WORK_PER_ITEM], dots[WORK_PER_ITEM];
    if (DOWN) load_scalars(scalars, x, args.x, c);
    multiply_body(GEMV_ARGUMENTS, a, c, place, scalars, own_acc, dots);
#ifdef SHUFFLE_XOR
    // A team that is one cluster needs no local memory for its dots.
    const uint cluster = cluster_within(SPAN), lane = place % cluster;
    BARRIER_IF(DOWN || (cluster < SPAN && bunch > a.left));
#elif SPAN > 1 && (ACROSS || HAS_REMAINDER)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    multiply_remainder(GEMV_ARGUMENTS, a, c, place, scalars, (local value*)own_acc, dots);

#if SPAN == 1
    if (ACROSS) {
      UNROLLED(w, WORK_PER_ITEM) deliver_dot(GEMV_ARGUMENTS, tile, c.first + w, dots[w]);
    }
#elif !ACROSS && HAS_REMAINDER
    barrier(CLK_LOCAL_MEM_FENCE);
#elif defined(SHUFFLE_XOR)
    add_in_cluster(dots, cluster, lane);
    UNROLLED(w, WORK_PER_ITEM) {
      const uint column = w * cluster + lane;
      if (column < WORK_PER_ITEM && cluster == SPAN)
        deliver_dot(GEMV_ARGUMENTS, tile, c.first + column, dots[w]);
      else if (column < WORK_PER_ITEM)
        shared_dots[team * WORK_PER_ITEM + column][place / cluster] = dots[w];
    }
    BARRIER_IF(DOWN || cluster < SPAN);
    if (cluster < SPAN) for (int column = local_id; column < BUNCH; column += GROUP_SIZE) {
      value sum = 0;
      for (uint other = 0; other < SPAN / cluster; ++other) sum += shared_dots[column][other];
      deliver_dot(GEMV_ARGUMENTS, tile, bunch + column, sum);
    }
#elif ACROSS
    UNROLLED(w, WORK_PER_ITEM) shared_dots[team * WORK_PER_ITEM + w][place] = dots[w];
    barrier(CLK_LOCAL_MEM_FENCE);
#if SPAN > FOLDED
    for (int task = local_id; task < BUNCH * FOLDED; task += GROUP_SIZE) {
      local value* const own = &shared_dots[task / FOLDED][task % FOLDED];
      value sum = 0;
      UNROLLED(other, SPAN / FOLDED) sum += own[other * FOLDED];
      *own = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (int column = local_id; column < BUNCH; column += GROUP_SIZE) {
      value sum = 0;
      UNROLLED(other, FOLDED) sum += shared_dots[column][other];
      deliver_dot(GEMV_ARGUMENTS, tile, bunch + column, sum);
    }
#endif
  }

#if DOWN
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  for (int row = local_id; row < height; row += GROUP_SIZE) {
    value sum = 0;
    for (int other = 0; other < TEAMS; ++other) {
      sum += ((local value*)row_acc[other])[slot_of(row)];
    }
    deliver(GEMV_ARGUMENTS, tile.split, a.top + row, sum);
  }
#endif
}
)CL"});

/// The general product: a work-item computes one result from that row's own range of columns. Needs
/// DOWN and ACROSS, as the vectorised one does. With IN_PLACE, one work-group overwrites x with a
/// triangle's product, in an order in which no later result needs what was overwritten.
inline constexpr Source gemv_general({&gemv_result}, {"kernels/level2/gemv.hpp", __LINE__, R"CL(
INLINE value sum_for(GEMV_PARAMETERS, position i) {
  Accessor a = args.a;
  value sum = 0;
#if DOWN
  // All rows of a band start at the same columns and wrap around, so that neighbours load together.
  const position first = first_col(a, i), end = end_col(a, i);
  const position width = MAX(a.below + a.above + 1, 1);
  position col = first + (width - first % width) % width;
  if (col >= end) col = first;
  OVERLAP_LOADS(WORK_PER_ITEM)
  for (position term = first; term < end; ++term) {
    sum = add_term(sum, stored_element(matrix, a, i, col), element_of(x, args.x, col));
    col = col + 1 < end ? col + 1 : first;
  }
#endif
#if ACROSS
  a.sign = mirror_sign(args);
  OVERLAP_LOADS(WORK_PER_ITEM)
  for (position row = first_row(a, i); row < end_row(a, i); ++row)
    sum = add_term(sum, stored_element(matrix, a, row, i), element_of(x, args.x, row));
#endif
  return sum;
}

GROUP_KERNEL void gemv_general(KERNEL_PARAMETERS) {
  OPEN_INPUTS;
#if IN_PLACE
  const bool from_the_end = (DOWN ? args.a.below : args.a.above) > 0;
  for (position done = 0; done < args.count; done += GROUP_SIZE) {
    const position turn = done + get_local_id(0), i = from_the_end ? args.count - 1 - turn : turn;
    const value sum = turn < args.count ? sum_for(GEMV_ARGUMENTS, i) : (value)0;
    GROUP_BARRIER(CLK_GLOBAL_MEM_FENCE);
    if (turn < args.count) finish(GEMV_ARGUMENTS, i, sum);
  }
#else
  position index = get_global_id(0);
  SELECT_ENTRY(index, args.count, DOWN);
  const position i = args.first + index;
  if (i < args.first + args.count) deliver(GEMV_ARGUMENTS, 0, i, sum_for(GEMV_ARGUMENTS, i));
#endif
}
)CL"});

/// Adds the partial sums in scratch, always in the same order. With none it is y = beta * y. Needs
/// SLICED_K, the work-items that share one result.
inline constexpr Source gemv_reduce({&gemv_result}, {"kernels/level2/gemv.hpp", __LINE__, R"CL(
#define RESULTS (GROUP_SIZE / SLICED_K)

GROUP_KERNEL void gemv_reduce(KERNEL_PARAMETERS) {
  OPEN_INPUTS;
  const int slice = get_local_id(0) / RESULTS, place = get_local_id(0) % RESULTS;
  position index = get_group_id(0) * RESULTS + place;
  SELECT_ENTRY(index, args.count, true);

  value sum = 0;
  if (index < args.count) {
    const int splits = args.splits + tiles_crossed(args, args.first + index);
    OVERLAP_LOADS(8)
    for (int split = slice; split < splits; split += SLICED_K)
      sum += partials[split * args.count + index];
  }
#if SLICED_K > 1
  local value slices[SLICED_K][RESULTS];
  slices[slice][place] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice == 0) UNROLLED(other, SLICED_K - 1) sum += slices[other + 1][place];
#endif
  if (slice == 0 && index < args.count) finish(GEMV_ARGUMENTS, args.first + index, sum);
}
)CL"});

}  // namespace clgemm::detail::kernels

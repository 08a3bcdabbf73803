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
INLINE Dot add_to_dot(Dot sum, lanes a, lanes x) { return sum + sum_of_lanes(add_product(0, a, x)); }
INLINE value value_of_dot(Dot sum) { return sum; }
#endif

// Multiplies one run of each of an item's columns. Returns the terms for those rows. Where an
// element is not stored its factor is dropped too, as that may be infinite.
INLINE lanes multiply_runs(PRODUCT_PARAMETERS, Stored a, Rows rows, position row, position col,
                           const value* factors, Dot* dots, bool full) {
  lanes runs[WORK_PER_ITEM];
  UNROLLED(w, WORK_PER_ITEM) {
    global const input* from = matrix + address_of(a, row, col + w);
    runs[w] = full ? load_run(from, 1) : load_part(from, 1, stored_part(a, row, col + w));
  }
  lanes across = 0, down = 0;
  if (ACROSS) across = run_of(x, job.x, row, full ? WHOLE_RUN : PART_OF_RUN(row, rows.top, rows.bottom));
  UNROLLED(w, WORK_PER_ITEM) {
#define WHERE_STORED(factor) (full ? (factor) : only(stored_part(a, row, col + w), factor))
    if (DOWN) down = add_product(down, signed_lanes(runs[w], a.sign), WHERE_STORED(repeated(factors[w])));
    if (ACROSS) dots[w] = add_to_dot(dots[w], signed_lanes(runs[w], mirror_sign(job)), WHERE_STORED(across));
  }
  return down;
}

INLINE void deliver_dot(PRODUCT_PARAMETERS, Tile tile, position col, value sum) {
  if (col >= (position)tile.a.right) return;
  const position slice =
      DOWN ? (position)job.slices + tile.index - first_tile_crossed(job, col) : tile.slice;
  deliver(PRODUCT_ARGUMENTS, slice, col, sum);
}

// A layer's dots are added in up to two steps, the first of which leaves this many for a column.
#define FOLDED MIN(SPAN, 16)

GROUP_KERNEL void matvec_tiles(PRODUCT_PARAMETERS) {
  const int item = get_local_id(0), place = item % SPAN, layer = item / SPAN;
  const Tile tile = DOWN ? tile_of_rows(job) : tile_of_columns(job);
  const Stored a = tile.a;
#if ACROSS && SPAN > 1
  local value shared_dots[BUNCH][SPAN + 1];
#endif
#if DOWN
  local lanes row_sums[LAYERS][STRIPES][SPAN];
  const int height = a.bottom - a.top;
  for (int stripe = 0; stripe * STRIPE < height; ++stripe) row_sums[layer][stripe][place] = 0;
#endif

  for (position bunch = a.left; bunch < (position)a.right; bunch += BUNCH) {
    const position col = bunch + layer * WORK_PER_ITEM;
    const Rows rows = rows_of(a, col);
    value factors[WORK_PER_ITEM];
    Dot dots[WORK_PER_ITEM];
    UNROLLED(w, WORK_PER_ITEM) {
      factors[w] = DOWN && col + w < (position)a.right ? element_of(x, job.x, col + w) : (value)0;
      dots[w] = 0;
    }

    EACH_RUN(row, a, rows, place, DOWN ? STRIPE : VECTOR_WIDTH) {
      const lanes terms =
          is_full(rows, row)
              ? multiply_runs(PRODUCT_ARGUMENTS, a, rows, row, col, factors, dots, true)
              : multiply_runs(PRODUCT_ARGUMENTS, a, rows, row, col, factors, dots, false);
#if DOWN
      row_sums[layer][(uint)(row - (position)a.top) / STRIPE][place] += terms;
#endif
    }

#if ACROSS && SPAN == 1
    UNROLLED(w, WORK_PER_ITEM) deliver_dot(PRODUCT_ARGUMENTS, tile, col + w, value_of_dot(dots[w]));
#elif ACROSS
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED(w, WORK_PER_ITEM) shared_dots[layer * WORK_PER_ITEM + w][place] = value_of_dot(dots[w]);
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
    const int within = row % STRIPE;
    const int at = SPREAD == 1 ? row : row - within + within % SPAN * VECTOR_WIDTH + within / SPAN;
    value sum = 0;
    for (int other = 0; other < LAYERS; ++other) sum += ((local value*)row_sums[other])[at];
    deliver(PRODUCT_ARGUMENTS, tile.slice, a.top + row, sum);
  }
#endif
}
)CL";

}  // namespace clgemm::detail::kernels

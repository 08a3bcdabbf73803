#pragma once

#include "accessor.hpp"

namespace clgemm::detail::kernels {

/// Adds alpha * x * y' to the stored elements, and with a RANK of 2 that term's mirror image too.
/// If HERMITIAN, the image is conjugated and the diagonal is made real.
inline constexpr Source ger({&accessor_tiles}, {"kernels/level2/ger.hpp", __LINE__, R"CL(
#define MIRROR_SIGN (HERMITIAN ? -1 : 1)

#define UPDATE_PARAMETERS \
  global input* matrix, global const input* x, global const input* y, GemvArgs job
#define UPDATE_ARGUMENTS matrix, x, y, job

// `factors` has one for each column, and with a RANK of 2 another set for the mirror image.
INLINE void update_runs(UPDATE_PARAMETERS, Accessor a, Columns c, position row, bool whole,
                        const value* factors) {
  lanes runs[WORK_PER_ITEM], terms[2];
  load_runs(runs, matrix, a, c, row, whole);
  terms[0] = run_of(x, job.x, c, row, whole);
  if (RANK == 2) terms[1] = signed_vector(run_of(y, job.y, c, row, whole), MIRROR_SIGN);

  Walk walk = walk_from(a, row, c.first, 1);
  UNROLLED(w, WORK_PER_ITEM) {
    UNROLLED(t, RANK) {
      runs[w] = add_product(runs[w], terms[t], repeated(factors[t * WORK_PER_ITEM + w]));
    }
    global output* to = matrix + walk.address;
    if (w < c.count && whole) store_run(to, 1, runs[w]);
    if (w < c.count && !whole) store_part(to, 1, part_at(c, row, whole), runs[w]);
    walk = next_of(walk);
  }
}

INLINE void update_fringe(UPDATE_PARAMETERS, Accessor a, Columns c, int place, const value* factors) {
  ROLLED for (int index = place; index < fringe_rows(c); index += SPAN) {
    const position row = fringe_row(c, index);
    const Part part = columns_with(a, c, row);
    value elements[WORK_PER_ITEM], terms[2];
    load_fringe(elements, matrix, a, c, row);
    terms[0] = element_of(x, job.x, row);
    if (RANK == 2) terms[1] = signed_value(element_of(y, job.y, row), MIRROR_SIGN);

    EACH_COLUMN_IN(w, part) {
      value sum = elements[w];
      UNROLLED(t, RANK) sum = add_term(sum, terms[t], factors[t * WORK_PER_ITEM + w]);
      if (HERMITIAN && row == c.first + w) sum = real_part(sum);
      store_output(matrix + address_of(a, row, c.first + w), sum);
    }
  }
}

GROUP_KERNEL void ger(UPDATE_PARAMETERS, value alpha) {
  const int place = get_local_id(0) % SPAN, layer = get_local_id(0) / SPAN;
  const Accessor a = tile_of_columns(job, get_group_id(0)).a;
  if (a.top >= a.bottom) return;
  Accessor inner = a;  // a Hermitian diagonal is left to the fringe
  if (HERMITIAN && a.below == 0) inner.below = -1;
  if (HERMITIAN && a.above == 0) inner.above = -1;

  const position right = a.right;
  ROLLED for (position col = a.left + layer * WORK_PER_ITEM; col < right; col += BUNCH) {
    const Columns c = columns_at(a, inner, col);
    value factors[RANK * WORK_PER_ITEM];
    load_factors(factors, y, job.y, c);
    if (RANK == 2) load_factors(factors + WORK_PER_ITEM, x, job.x, c);
    UNROLLED(i, RANK * WORK_PER_ITEM) {
      factors[i] = signed_value(times(alpha, factors[i]), i < WORK_PER_ITEM ? 1 : MIRROR_SIGN);
    }
    EACH_RUN(row, c, c.body_top, place) {
      if (is_whole(c, row))
        update_runs(UPDATE_ARGUMENTS, a, c, row, true, factors);
      else
        update_runs(UPDATE_ARGUMENTS, a, c, row, false, factors);
    }
    update_fringe(UPDATE_ARGUMENTS, a, c, place, factors);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

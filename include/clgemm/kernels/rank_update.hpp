#pragma once

namespace clgemm::detail::kernels {

/// Adds alpha * x * y' to the stored elements, and with a RANK of 2 that term's mirror image too.
/// If HERMITIAN, the image is conjugated and the diagonal is made real.
inline constexpr const char* rank_update = R"CL(
#define MIRROR_SIGN (HERMITIAN ? -1 : 1)

#define UPDATE_PARAMETERS \
  global input* matrix, global const input* restrict x, global const input* restrict y, Job job

INLINE lanes with_real_diagonal(lanes run, position row, position col) {
#if HERMITIAN && PARTS == 2
  const lanes cleared = complex_lanes(run, 0);
  return places_in_run() == (real)(col - row) ? cleared : run;
#else
  return run;
#endif
}

// Updates one run in each of an item's columns, each of which has RANK factors.
INLINE void update_runs(UPDATE_PARAMETERS, Stored a, Rows rows, position row, position col,
                        const value* factors, bool full) {
  lanes runs[WORK_PER_ITEM], terms[RANK];
  UNROLLED(w, WORK_PER_ITEM) {
    global const input* from = matrix + address_of(a, row, col + w);
    runs[w] = full ? load_run(from, 1) : load_part(from, 1, stored_part(a, row, col + w));
  }
  const Part part = full ? WHOLE_RUN : PART_OF_RUN(row, rows.top, rows.bottom);
  terms[0] = run_of(x, job.x, row, part);
  if (RANK == 2) terms[RANK - 1] = signed_lanes(run_of(y, job.y, row, part), MIRROR_SIGN);

  UNROLLED(w, WORK_PER_ITEM) {
    UNROLLED(t, RANK) runs[w] = add_product(runs[w], terms[t], repeated(factors[w * RANK + t]));
    global input* to = matrix + address_of(a, row, col + w);
    if (full)
      store_run(to, 1, runs[w]);
    else
      store_part(to, 1, stored_part(a, row, col + w), with_real_diagonal(runs[w], row, col + w));
  }
}

GROUP_KERNEL void rank_update(UPDATE_PARAMETERS, value alpha) {
  const int place = get_local_id(0) % SPAN, layer = get_local_id(0) / SPAN;
  const Stored a = tile_of_columns(job).a;
  const position right = a.right;
  if (a.top >= a.bottom) return;

  for (position col = a.left + layer * WORK_PER_ITEM; col < right; col += BUNCH) {
    value factors[WORK_PER_ITEM * RANK];
    UNROLLED(w, WORK_PER_ITEM) {
      const position j = min(col + w, right - 1);
      factors[w * RANK] = times(alpha, element_of(y, job.y, j));
      if (RANK == 2)
        factors[w * RANK + RANK - 1] = signed_value(times(alpha, element_of(x, job.x, j)), MIRROR_SIGN);
    }

    const Rows rows = rows_of(a, col);
    EACH_RUN(row, a, rows, place, VECTOR_WIDTH) {
      const bool meets_diagonal = row < col + WORK_PER_ITEM && col < row + RUN_EXTENT;
      if (is_full(rows, row) && !(HERMITIAN && meets_diagonal))
        update_runs(matrix, x, y, job, a, rows, row, col, factors, true);
      else
        update_runs(matrix, x, y, job, a, rows, row, col, factors, false);
    }
  }
}
)CL";

}  // namespace clgemm::detail::kernels

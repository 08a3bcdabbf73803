#pragma once

#include "accessor.hpp"

namespace clgemm::detail::kernels {

/// Adds alpha * x * y' to the stored elements, and with a RANK of 2 that term's mirror image too.
/// If HERMITIAN, the image is conjugated and the diagonal is made real.
inline constexpr Source ger({&accessor_tiles}, {"kernels/level2/ger.hpp", __LINE__, R"CL(
#define MIRROR_SIGN (HERMITIAN ? -1 : 1)

#define GER_PARAMETERS \
  global input* matrix, global const input* x, global const input* y, GemvArgs args
#define GER_ARGUMENTS matrix, x, y, args

// `scalars` has one for each column, and with a RANK of 2 another set for the mirror image.
INLINE void update_vectors(GER_PARAMETERS, Accessor a, Columns c, position row, bool whole,
                           const value* scalars) {
  realn vectors[WORK_PER_ITEM], terms[2];
  load_vectors(vectors, matrix, a, c, row, whole);
  terms[0] = vector_of(x, args.x, c, row, whole);
  if (RANK == 2) terms[1] = signed_vector(vector_of(y, args.y, c, row, whole), MIRROR_SIGN);

  Walk walk = walk_from(a, row, c.first, 1);
  UNROLLED(w, WORK_PER_ITEM) {
    UNROLLED(t, RANK) {
      vectors[w] = add_product(vectors[w], terms[t], repeated(scalars[t * WORK_PER_ITEM + w]));
    }
    global output* to = matrix + walk.address;
    if (w < c.count && whole) store_vector(to, 1, vectors[w]);
    if (w < c.count && !whole) store_part(to, 1, part_at(c, row, whole), vectors[w]);
    walk = next_of(walk);
  }
}

INLINE void update_remainder(GER_PARAMETERS, Accessor a, Columns c, int place,
                             const value* scalars) {
  ROLLED for (int index = place; index < remainder_rows(c); index += SPAN) {
    const position row = remainder_row(c, index);
    const Part part = columns_with(a, c, row);
    value elements[WORK_PER_ITEM], terms[2];
    load_remainder(elements, matrix, a, c, row);
    terms[0] = element_of(x, args.x, row);
    if (RANK == 2) terms[1] = signed_value(element_of(y, args.y, row), MIRROR_SIGN);

    EACH_COLUMN_IN(w, part) {
      value sum = elements[w];
      UNROLLED(t, RANK) sum = add_term(sum, terms[t], scalars[t * WORK_PER_ITEM + w]);
      if (HERMITIAN && row == c.first + w) sum = real_part(sum);
      store_output(matrix + address_of(a, row, c.first + w), sum);
    }
  }
}

GROUP_KERNEL void ger(GER_PARAMETERS, value alpha) {
  const int place = get_local_id(0) % SPAN, team = get_local_id(0) / SPAN;
  const Accessor a = tile_of_columns(args, get_group_id(0)).a;
  if (a.top >= a.bottom) return;
  Accessor inner = a;  // a Hermitian diagonal is left to the remainder
  if (HERMITIAN && a.below == 0) inner.below = -1;
  if (HERMITIAN && a.above == 0) inner.above = -1;

  const position right = a.right;
  ROLLED for (position col = a.left + team * WORK_PER_ITEM; col < right; col += BUNCH) {
    const Columns c = columns_at(a, inner, col);
    value scalars[RANK * WORK_PER_ITEM];
    load_scalars(scalars, y, args.y, c);
    if (RANK == 2) load_scalars(scalars + WORK_PER_ITEM, x, args.x, c);
    UNROLLED(i, RANK * WORK_PER_ITEM) {
      scalars[i] = signed_value(times(alpha, scalars[i]), i < WORK_PER_ITEM ? 1 : MIRROR_SIGN);
    }
    EACH_VECTOR(row, c, c.body_top, place) {
      if (is_whole(c, row))
        update_vectors(GER_ARGUMENTS, a, c, row, true, scalars);
      else
        update_vectors(GER_ARGUMENTS, a, c, row, false, scalars);
    }
    update_remainder(GER_ARGUMENTS, a, c, place, scalars);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

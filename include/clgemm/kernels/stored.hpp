#pragma once

namespace clgemm::detail::kernels {

/// The element accessor of level 2, and the arguments of all its kernels. A matrix is stored by
/// columns, whether dense, banded or PACKED. Needs WIDE_POSITIONS, unless rows and columns can be
/// counted in an int.
inline constexpr const char* stored = R"CL(
#if WIDE_POSITIONS
typedef long position;
#else
typedef int position;
#endif

// The elements from `below` under the diagonal to `above` over it, within a window whose `bottom`
// and `right` lie just outside. A count of -1 leaves out the diagonal too.
typedef struct {
  long origin, pitch, curve, sign;
  long top, bottom, left, right, below, above;
} Stored;

INLINE position first_row(Stored a, position col) {
  return max((position)a.top, col - (position)a.above);
}
INLINE position end_row(Stored a, position col) {
  return min((position)a.bottom, col + (position)a.below + 1);
}
INLINE position first_col(Stored a, position row) {
  return max((position)a.left, row - (position)a.below);
}
INLINE position end_col(Stored a, position row) {
  return min((position)a.right, row + (position)a.above + 1);
}

INLINE long address_of(Stored a, position row, position col) {
  const long bend = PACKED ? a.curve * ((long)col * (col + 1) >> 1) : 0;
  return (a.origin + col * a.pitch + bend + row) * PARTS;
}

// Goes from an element to its neighbours in a row, by additions alone.
typedef struct {
  long address, step, bend;
} Walk;

INLINE Walk walk_from(Stored a, position row, position col, int direction) {
  const long bend = PACKED ? a.curve : 0;
  const long step = direction * (a.pitch + bend * (direction > 0 ? col + 1 : col));
  return (Walk){address_of(a, row, col), step * PARTS, bend * PARTS};
}

INLINE Walk next_of(Walk walk) {
  return (Walk){walk.address + walk.step, walk.step + walk.bend, walk.bend};
}

INLINE value stored_element(global const input* matrix, Stored a, position row, position col) {
  return signed_value(load_input(matrix + address_of(a, row, col)), a.sign);
}

// What stands for a diagonal that `below` or `above` leaves out.
#define NO_DIAGONAL 0
#define UNIT_DIAGONAL 1
#define SYMMETRIC_DIAGONAL 2
#define HERMITIAN_DIAGONAL 3

// A launch has `count` results from `first`, in `tiles` of `extent`. Each tile's terms are cut into
// `slices`. If it `gathers`, it leaves a row of `count` sums in scratch for each slice.
typedef struct {
  Stored a;
  Stride x, y;
  long first, count, tiles, extent, slices, gathers, diagonal;
} Job;

#define PARAMETERS_WITH(job)                                                               \
  global const input* matrix, global const input* x, global output* y, global value* sums, \
      Job job, value alpha, value beta
#define PRODUCT_PARAMETERS PARAMETERS_WITH(job)
#define PRODUCT_ARGUMENTS matrix, x, y, sums, job, alpha, beta

// The sign with which the stored elements serve as the other triangle's.
INLINE long mirror_sign(Job job) {
  return job.diagonal == HERMITIAN_DIAGONAL ? -job.a.sign : job.a.sign;
}
)CL";

}  // namespace clgemm::detail::kernels

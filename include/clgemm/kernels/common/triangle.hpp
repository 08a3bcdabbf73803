#pragma once

#include "../../core/opencl.hpp"
#include "../../core/source.hpp"

namespace clgemm::detail {

/// Which elements of a block of a square matrix are stored.
CLGEMM_DETAIL_SHARED_STRUCT(StoredTriangle, (), {
  cl_int side;   // 1 if lower, -1 if upper, and 0 if all is stored
  cl_int shift;  // the block's first row minus its first column
  cl_int sign;   // of the imaginary parts of the mirror image
});

namespace kernels {

/// Blocks of matrices that store one triangle. Rows and columns count from the block's first.
inline constexpr Source triangle({&source_of<StoredTriangle>},
                                 {"kernels/common/triangle.hpp", __LINE__, R"CL(
INLINE StoredTriangle triangle_from(StoredTriangle t, int row, int col) {
  t.shift += row - col;
  return t;
}

// Zero on the diagonal, and negative where nothing is stored.
INLINE int inset(StoredTriangle t, int row, int col) { return t.side * (row - col + t.shift); }

// Over the first elements of the block, `extent` rows and columns of them.
INLINE int least_inset(StoredTriangle t, int2 extent) {
  return t.side > 0 ? inset(t, 0, extent.y - 1) : inset(t, extent.x - 1, 0);
}

INLINE int greatest_inset(StoredTriangle t, int2 extent) {
  return least_inset(t, extent) + extent.x + extent.y - 2;
}

// The imaginary part of an element, given that of what is stored for it.
INLINE real imaginary_part(StoredTriangle t, int row, int col, real stored) {
  const int depth = inset(t, row, col);
  return t.sign > 0 || depth > 0 ? stored : depth == 0 ? 0 : -stored;
}

// One real number of a symmetric or Hermitian matrix, whose block starts at `first`.
INLINE real mirrored_number(Cursor first, long ld, bool row_major, StoredTriangle t, int row,
                            int col, int part) {
  const int2 at = inset(t, row, col) >= 0 ? (int2)(row, col) : (int2)(col - t.shift, row + t.shift);
  const long index = row_major ? at.x * ld + at.y : at.y * ld + at.x;
  const real stored = load_real(first, index * PARTS + part);
  return part == 0 ? stored : imaginary_part(t, row, col, stored);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

#pragma once

namespace clgemm::detail::kernels {

/// What all GEMM kernels share: their arguments, and the epilogue C = alpha * sum + beta * C.
/// With MASKED, only a triangle of C is written.
inline constexpr const char* gemm_result = R"CL(
// One argument, as each costs the host time. k is cut into slices of slice_depth, and each of those
// has an m x n result of its own. The signs are those of the operands' imaginary parts. The
// triangle is that of whichever operand has one. Kernels that walk C in tiles get their count.
typedef struct {
  long a_offset, lda, b_offset, ldb, c_offset, row_stride, col_stride, maps_offset;
  int m, n, k, slice_depth, a_sign, b_sign, tiles;
  Triangle triangle;
} Sizes;

#define RESULT_PARAMETERS global output* restrict c, Sizes size, value alpha, value beta
#define RESULT_OF_SLICE(slice)                                      \
  {c + (size.c_offset + (long)(slice) * (size.m * size.n)) * PARTS, \
   size.row_stride, size.col_stride, alpha, beta, size.triangle}

typedef struct {
  global output* first;
  long row_stride, col_stride;
  value alpha, beta;
  Triangle triangle;
} Result;

INLINE global output* result_at(const Result* result, int row, int col) {
  return result->first + (row * result->row_stride + col * result->col_stride) * PARTS;
}

// Whether the block of that extent holds no stored element.
INLINE bool is_outside(const Result* result, int2 first, int2 extent) {
  return MASKED && greatest_inset(triangle_from(result->triangle, first.x, first.y), extent) < 0;
}

// Whether it is all stored, and clear of the diagonal.
INLINE bool is_inside(const Result* result, int2 first, int2 extent) {
  return !MASKED || least_inset(triangle_from(result->triangle, first.x, first.y), extent) > 0;
}

// `at` is the address of (row, col), which callers have cheaper ways to find.
INLINE void store_result(const Result* result, int row, int col, global output* at, value x) {
  if (MASKED && inset(result->triangle, row, col) < 0) return;
#if MASKED && PARTS == 2
  x.y = imaginary_part(result->triangle, row, col, x.y);
#endif
  store_output(at, x);
}

// With a beta of zero, C is not read: it may hold NaN.
INLINE void finish(const Result* result, int row, int col, value sum) {
  global output* at = result_at(result, row, col);
  value x = times(result->alpha, sum);
  if (!is_zero(result->beta)) x += times(result->beta, load_output(at));
  store_result(result, row, col, at, x);
}
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

namespace clgemm::detail::kernels {

/// What all GEMM kernels share: their arguments, and the epilogue C = alpha * sum + beta * C.
inline constexpr const char* gemm_result = R"CL(
// One argument, as each costs the host time. k is cut into slices of slice_depth, and each of those
// has an m x n result of its own. The signs are those of the operands' imaginary parts.
typedef struct {
  long a_offset, lda, b_offset, ldb, c_offset, row_stride, col_stride, maps_offset;
  int m, n, k, slice_depth, a_sign, b_sign;
} Sizes;

#define RESULT_PARAMETERS global output* restrict c, Sizes size, value alpha, value beta
#define RESULT_OF_SLICE(slice)                                      \
  {c + (size.c_offset + (long)(slice) * (size.m * size.n)) * PARTS, \
   size.row_stride, size.col_stride, alpha, beta}

typedef struct {
  global output* first;
  long row_stride, col_stride;
  value alpha, beta;
} Result;

INLINE global output* result_at(const Result* result, int row, int col) {
  return result->first + (row * result->row_stride + col * result->col_stride) * PARTS;
}

// With a beta of zero, C is not read: it may hold NaN.
INLINE void finish(const Result* result, global output* at, value sum) {
  value x = times(result->alpha, sum);
  if (!is_zero(result->beta)) x += times(result->beta, load_output(at));
  store_output(at, x);
}
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

namespace clgemm::detail::kernels {

/// The epilogue that all GEMM kernels share: C = alpha * sum + beta * C.
inline constexpr const char* gemm_result = R"CL(
// Each slice of a split k has a result of its own, slice_stride elements after the last.
#define RESULT_PARAMETERS                                                                         \
  global output* restrict c, long c_offset, long row_stride, long col_stride, long slice_stride, \
      value alpha, value beta
#define RESULT_OF_SLICE(slice) \
  {c + (c_offset + (slice) * slice_stride) * PARTS, row_stride, col_stride, alpha, beta}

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

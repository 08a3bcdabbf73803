#pragma once

namespace clgemm::detail::kernels {

/// How all GEMM kernels end: C = alpha * sum + beta * C, and then any EPILOGUE. With MASKED, only a
/// triangle of C is written.
inline constexpr const char* gemm_result = R"CL(
#if !EPILOGUE
#define EPILOGUE_PARAMETERS
#define EPILOGUE_OF(member)
#endif

#define RESULT_PARAMETERS                                        \
  global output* restrict c, Sizes size, value alpha, value beta \
  BATCH_PARAMETERS EPILOGUE_PARAMETERS
#define RESULT_OF(member, slice)                                                \
  {c + (START_OF(size.c, member) + (long)(slice) * (size.m * size.n)) * PARTS,  \
   size.c.row_stride, size.c.col_stride, size.c.planes,                         \
   FACTOR_OF(alpha, member), FACTOR_OF(beta, member), size.triangle, EPILOGUE_OF(member)}

// Whether a result is alpha * sum + beta * C and no more, which kernels have quicker ways to store.
#define IS_PLAIN (!EPILOGUE && !LISTED)

typedef struct {
  global output* first;
  long row_stride, col_stride;
  Planes planes;
  value alpha, beta;
  Triangle triangle;
#if EPILOGUE
  Epilogue epilogue;
#endif
} Result;

// Without the gaps between planes, so that a kernel can step from here to its other results.
INLINE global output* unpadded_at(const Result* result, int row, int col) {
  return result->first + (row * result->row_stride + col * result->col_stride) * PARTS;
}

INLINE long gap_in(const Result* result, int row, int col) {
  return gap_at(result->planes, PLANES_C, row, col) * PARTS;
}

INLINE global output* result_at(const Result* result, int row, int col) {
  return unpadded_at(result, row, col) + gap_in(result, row, col);
}

// Whether the runs of rows from `at`, which is at a multiple of `run` rows, are aligned and whole.
INLINE bool has_aligned_runs(const Result* result, global const output* at, int run) {
  const Planes x = result->planes;
  const long planes = PLANES_C == OF_ROWS ? x.gap | x.height.count | x.first : PLANES_C ? x.gap : 0;
  return ((size_t)at / sizeof(output) | result->col_stride | planes) % run == 0;
}

// Whether the block of that extent holds no stored element.
INLINE bool is_outside(const Result* result, int2 first, int2 extent) {
  return MASKED && greatest_inset(triangle_from(result->triangle, first.x, first.y), extent) < 0;
}

// Whether it is all stored, and clear of the diagonal.
INLINE bool is_inside(const Result* result, int2 first, int2 extent) {
  return !MASKED || least_inset(triangle_from(result->triangle, first.x, first.y), extent) > 0;
}

// ---- The three steps from a sum to a result. Kernels may take each for many sums in turn. ----

// A member whose alpha is zero is multiplied all the same, and its inputs may hold NaN.
INLINE value scaled(const Result* result, value sum) {
  return LISTED && is_zero(result->alpha) ? (value)0 : times(result->alpha, sum);
}

// Only for a beta other than zero: C may hold NaN. `at` is the output's address of (row, col).
INLINE value old_share(const Result* result, int row, int col, global const output* at) {
#if HAS_ADDEND
  return times(result->beta, addend_at(&result->epilogue, row, col));
#else
  return times(result->beta, load_output(at));
#endif
}

INLINE value finished(const Result* result, int row, int col, value x) {
#if EPILOGUE
  return after_epilogue(&result->epilogue, row, col, x);
#else
  return x;
#endif
}

INLINE void store_result(const Result* result, int row, int col, global output* at, value x) {
  if (MASKED && inset(result->triangle, row, col) < 0) return;
#if MASKED && PARTS == 2
  x.y = imaginary_part(result->triangle, row, col, x.y);
#endif
  store_output(at, x);
}

INLINE void finish_at(const Result* result, int row, int col, global output* at, value sum) {
  value x = scaled(result, sum);
  if (!is_zero(result->beta)) x += old_share(result, row, col, at);
  store_result(result, row, col, at, finished(result, row, col, x));
}

INLINE void finish(const Result* result, int row, int col, value sum) {
  finish_at(result, row, col, result_at(result, row, col), sum);
}
)CL";

}  // namespace clgemm::detail::kernels

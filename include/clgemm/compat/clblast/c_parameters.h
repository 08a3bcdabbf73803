#pragma once

/* The parameters of CLBlast's C functions, each as P(type, name). T is an element and R its real
 * part. */

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types */

#define CLGEMM_DETAIL_PLACE(P, x) P(cl_mem, x), P(size_t, x##_offset)
#define CLGEMM_DETAIL_VECTOR(P, x) CLGEMM_DETAIL_PLACE(P, x), P(size_t, x##_inc)
#define CLGEMM_DETAIL_MATRIX(P, a) CLGEMM_DETAIL_PLACE(P, a), P(size_t, a##_ld)
#define CLGEMM_DETAIL_QUEUE(P) P(cl_command_queue*, queue), P(cl_event*, event)
#define CLGEMM_DETAIL_PRODUCT(P)                                                                \
  P(CLBlastLayout, layout), P(CLBlastTranspose, a_transpose), P(CLBlastTranspose, b_transpose), \
      P(size_t, m), P(size_t, n), P(size_t, k)
#define CLGEMM_DETAIL_WINDOWS(P)                                                        \
  P(CLBlastKernelMode, mode), P(size_t, channels), P(size_t, height), P(size_t, width), \
      P(size_t, kernel_h), P(size_t, kernel_w), P(size_t, pad_h), P(size_t, pad_w),     \
      P(size_t, stride_h), P(size_t, stride_w), P(size_t, dilation_h), P(size_t, dilation_w)

#define CLGEMM_DETAIL_ROTG(P, T, R)                                                \
  CLGEMM_DETAIL_PLACE(P, a), CLGEMM_DETAIL_PLACE(P, b), CLGEMM_DETAIL_PLACE(P, c), \
      CLGEMM_DETAIL_PLACE(P, s), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_ROTMG(P, T, R)                                                  \
  CLGEMM_DETAIL_PLACE(P, d1), CLGEMM_DETAIL_PLACE(P, d2), CLGEMM_DETAIL_PLACE(P, x1), \
      CLGEMM_DETAIL_PLACE(P, y1), CLGEMM_DETAIL_PLACE(P, h), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_ROT(P, T, R)                                                            \
  P(size_t, n), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), P(T, cos), P(T, sin), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_ROTM(P, T, R)                                                                \
  P(size_t, n), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_PLACE(P, h), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_COPY(P, T, R) \
  P(size_t, n), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SCAL(P, T, R) \
  P(size_t, n), P(T, alpha), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_AXPY(P, T, R)                                                  \
  P(size_t, n), P(T, alpha), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_HAD(P, T, R)                                                               \
  P(size_t, n), P(T, alpha), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), P(T, beta), \
      CLGEMM_DETAIL_VECTOR(P, z), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_DOT(P, T, R)                                          \
  P(size_t, n), CLGEMM_DETAIL_PLACE(P, result), CLGEMM_DETAIL_VECTOR(P, x), \
      CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SUM(P, T, R) \
  P(size_t, n), CLGEMM_DETAIL_PLACE(P, result), CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GEMV(P, T, R)                                                       \
  P(CLBlastLayout, layout), P(CLBlastTranspose, a_transpose), P(size_t, m), P(size_t, n), \
      P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_VECTOR(P, x), P(T, beta),    \
      CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GBMV(P, T, R)                                                       \
  P(CLBlastLayout, layout), P(CLBlastTranspose, a_transpose), P(size_t, m), P(size_t, n), \
      P(size_t, kl), P(size_t, ku), P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a),              \
      CLGEMM_DETAIL_VECTOR(P, x), P(T, beta), CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SYMV(P, T, R)                                                  \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(T, alpha), \
      CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_VECTOR(P, x), P(T, beta),            \
      CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SBMV(P, T, R)                                                                \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(size_t, k), P(T, alpha), \
      CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_VECTOR(P, x), P(T, beta),                          \
      CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SPMV(P, T, R)                                                  \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(T, alpha), \
      CLGEMM_DETAIL_PLACE(P, ap), CLGEMM_DETAIL_VECTOR(P, x), P(T, beta),            \
      CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_TRMV(P, T, R)                                                         \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(CLBlastTranspose, a_transpose), \
      P(CLBlastDiagonal, diagonal), P(size_t, n), CLGEMM_DETAIL_MATRIX(P, a),               \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_TBMV(P, T, R)                                                         \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(CLBlastTranspose, a_transpose), \
      P(CLBlastDiagonal, diagonal), P(size_t, n), P(size_t, k), CLGEMM_DETAIL_MATRIX(P, a), \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_TPMV(P, T, R)                                                         \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(CLBlastTranspose, a_transpose), \
      P(CLBlastDiagonal, diagonal), P(size_t, n), CLGEMM_DETAIL_PLACE(P, ap),               \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GER(P, T, R)                                                               \
  P(CLBlastLayout, layout), P(size_t, m), P(size_t, n), P(T, alpha), CLGEMM_DETAIL_VECTOR(P, x), \
      CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SYR(P, T, R)                                                   \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(R, alpha), \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SPR(P, T, R)                                                   \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(R, alpha), \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_PLACE(P, ap), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SYR2(P, T, R)                                                       \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(T, alpha),      \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_MATRIX(P, a), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SPR2(P, T, R)                                                       \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(size_t, n), P(T, alpha),      \
      CLGEMM_DETAIL_VECTOR(P, x), CLGEMM_DETAIL_VECTOR(P, y), CLGEMM_DETAIL_PLACE(P, ap), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GEMM(P, T, R)                                                              \
  CLGEMM_DETAIL_PRODUCT(P), P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_MATRIX(P, b), \
      P(T, beta), CLGEMM_DETAIL_MATRIX(P, c), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SYMM(P, T, R)                                                           \
  P(CLBlastLayout, layout), P(CLBlastSide, side), P(CLBlastTriangle, triangle), P(size_t, m), \
      P(size_t, n), P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_MATRIX(P, b),      \
      P(T, beta), CLGEMM_DETAIL_MATRIX(P, c), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SYRK(P, T, R) CLGEMM_DETAIL_HERK(P, T, T)
#define CLGEMM_DETAIL_HERK(P, T, R)                                                         \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(CLBlastTranspose, a_transpose), \
      P(size_t, n), P(size_t, k), P(R, alpha), CLGEMM_DETAIL_MATRIX(P, a), P(R, beta),      \
      CLGEMM_DETAIL_MATRIX(P, c), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_SYR2K(P, T, R) CLGEMM_DETAIL_HER2K(P, T, T)
#define CLGEMM_DETAIL_HER2K(P, T, R)                                                         \
  P(CLBlastLayout, layout), P(CLBlastTriangle, triangle), P(CLBlastTranspose, ab_transpose), \
      P(size_t, n), P(size_t, k), P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a),                   \
      CLGEMM_DETAIL_MATRIX(P, b), P(R, beta), CLGEMM_DETAIL_MATRIX(P, c), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_TRMM(P, T, R)                                                               \
  P(CLBlastLayout, layout), P(CLBlastSide, side), P(CLBlastTriangle, triangle),                   \
      P(CLBlastTranspose, a_transpose), P(CLBlastDiagonal, diagonal), P(size_t, m), P(size_t, n), \
      P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_MATRIX(P, b), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_OMATCOPY(P, T, R)                                                   \
  P(CLBlastLayout, layout), P(CLBlastTranspose, a_transpose), P(size_t, m), P(size_t, n), \
      P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a), CLGEMM_DETAIL_MATRIX(P, b), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_IM2COL(P, T, R)                                                \
  CLGEMM_DETAIL_WINDOWS(P), CLGEMM_DETAIL_PLACE(P, im), CLGEMM_DETAIL_PLACE(P, col), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_COL2IM(P, T, R)                                                \
  CLGEMM_DETAIL_WINDOWS(P), CLGEMM_DETAIL_PLACE(P, col), CLGEMM_DETAIL_PLACE(P, im), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_CONVGEMM(P, T, R)                                                           \
  CLGEMM_DETAIL_WINDOWS(P), P(size_t, num_kernels), P(size_t, batch_count),                       \
      CLGEMM_DETAIL_PLACE(P, im), CLGEMM_DETAIL_PLACE(P, kernel), CLGEMM_DETAIL_PLACE(P, result), \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_AXPY_BATCHED(P, T, R)                                                       \
  P(size_t, n), P(const T*, alphas), P(cl_mem, x), P(const size_t*, x_offsets), P(size_t, x_inc), \
      P(cl_mem, y), P(const size_t*, y_offsets), P(size_t, y_inc), P(size_t, batch_count),        \
      CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GEMM_BATCHED(P, T, R)                                                 \
  CLGEMM_DETAIL_PRODUCT(P), P(const T*, alphas), P(cl_mem, a), P(const size_t*, a_offsets), \
      P(size_t, a_ld), P(cl_mem, b), P(const size_t*, b_offsets), P(size_t, b_ld),          \
      P(const T*, betas), P(cl_mem, c), P(const size_t*, c_offsets), P(size_t, c_ld),       \
      P(size_t, batch_count), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GEMM_STRIDED(P, T, R)                                                    \
  CLGEMM_DETAIL_PRODUCT(P), P(T, alpha), CLGEMM_DETAIL_MATRIX(P, a), P(size_t, a_stride),      \
      CLGEMM_DETAIL_MATRIX(P, b), P(size_t, b_stride), P(T, beta), CLGEMM_DETAIL_MATRIX(P, c), \
      P(size_t, c_stride), P(size_t, batch_count), CLGEMM_DETAIL_QUEUE(P)
#define CLGEMM_DETAIL_GEMM_WITH_TEMP(P, T, R) CLGEMM_DETAIL_GEMM(P, T, R), P(cl_mem, temp_buffer)
#define CLGEMM_DETAIL_GEMM_TEMP_SIZE(P, T, R)                                             \
  CLGEMM_DETAIL_PRODUCT(P), P(size_t, a_offset), P(size_t, a_ld), P(size_t, b_offset),    \
      P(size_t, b_ld), P(size_t, c_offset), P(size_t, c_ld), P(cl_command_queue*, queue), \
      P(size_t*, temp_buffer_size)

/* NOLINTEND(bugprone-macro-parentheses) */

#pragma once

#include "../../core/activation.hpp"
#include "../common/triangle.hpp"
#include "args.hpp"
#include "zero_points.hpp"

namespace clgemm::detail::kernels {

/// The types of an epilogue, which is for real precisions. SCALES is the Dimension that has scales.
inline constexpr Source epilogue_numbers({&source_of<Dimension>},
                                         {"kernels/gemm/epilogue.hpp", __LINE__, R"CL(
// What the activation and the expression work on.
#if !INPUT_IS_INTEGER
typedef real number;
#elif SCALES != DIMENSION_NONE
typedef float number;
#else
#define IS_WHOLE 1
typedef int number;
#endif

#if !INPUT_IS_INTEGER
typedef real floating;
#else
typedef float floating;
#endif

// A result comes both as a floating number and as an integer, since neither holds all the values of
// the other. An integer accumulator carries a result of any other type as its bits.
INLINE real result_of(floating x, int whole, int zero_point) {
#if !INPUT_IS_INTEGER
  return x;
#elif OUTPUT_IS_INTEGER
  // Mesa 22 does not convert a NaN to 0, and its compiler crashes if this follows the narrowing.
  if (x != x) whole = 0;
  if (OUTPUT == STORAGE_INT32) return whole;
  const int least = OUTPUT == STORAGE_INT8 ? -128 : 0;
  return clamp(whole, least - zero_point, least + 255 - zero_point) + zero_point;
#elif OUTPUT == STORAGE_BINARY32
  return as_uint(x);
#elif OUTPUT == STORAGE_BRAIN16
  // From 2^24 up, x is rounded already. The integer's low byte need only break a tie.
  const float odd = (whole & ~0xFF) | ((whole & 0xFF) != 0 ? 0x100 : 0);
  return bfloat16_bits(fabs(x) >= 0x1p24f && fabs(x) < 0x1p31f ? odd : x);
#else
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
#endif
}

#if INPUT == STORAGE_BINARY64
INLINE floating floating_of(ulong bits) { return as_double(bits); }
#else
INLINE floating floating_of(ulong bits) { return as_float((uint)bits); }
#endif

INLINE floating users_floating(number value, long row, long col, ulong4 arg_bits);
INLINE int users_whole(number value, long row, long col, ulong4 arg_bits);
)CL"});

/// The steps after alpha * sum + beta * C. Needs the defines of `EpilogueForm`.
inline constexpr Source gemm_epilogue({&gemm_args, &epilogue_numbers, &source_of<ActivationKind>},
                                      {"kernels/gemm/epilogue.hpp", __LINE__, R"CL(
#define EPILOGUE_PARAMETERS                                                     \
  , global const void* restrict addend, global const float* restrict row_scale, \
  global const float* restrict col_scale, global const void* restrict row_bias, \
  global const void* restrict col_bias
#define EPILOGUE_OF(entry)                                                                      \
  {EPILOGUE_ARGS_OF(entry), START_OF(args.epilogue.addend, entry), addend, row_scale, col_scale, \
   row_bias, col_bias}

#if GROUPED
#define EPILOGUE_ARGS_OF(entry) from_place(args.epilogue, GROUP_ORIGIN(entry))
INLINE EpilogueArgs from_place(EpilogueArgs x, int2 place) {
  x.first_row += place.x, x.first_col += place.y;
  x.row_scale.first += place.x * x.row_scale.step, x.col_scale.first += place.y * x.col_scale.step;
  x.row_bias.first += place.x * x.row_bias.step, x.col_bias.first += place.y * x.col_bias.step;
  return x;
}
#else
#define EPILOGUE_ARGS_OF(entry) args.epilogue
#endif

typedef struct {
  EpilogueArgs args;
  long addend_start;
  global const void* addend;
  global const float *row_scale, *col_scale;
  global const void *row_bias, *col_bias;
} Epilogue;

INLINE real addend_at(const Epilogue* e, int row, int col) {
  const OutputArgs x = e->args.addend;
  const long at = e->addend_start + row * x.row_stride + col * x.col_stride +
                  gap_at(x.planes, PLANES_ADDEND, row, col);
#if INPUT_IS_INTEGER
  return ((global const real*)e->addend)[at];
#else
  return load_output((global const output*)e->addend + at);
#endif
}

// ---- Vectors. ROW_BIAS and COL_BIAS are a Storage, or NO_BIAS. ----

#define NO_BIAS (-1)
#define SCALES_BY(dimension) (SCALES == (dimension) || SCALES == DIMENSION_BOTH)

INLINE long offset_in(EpilogueVector x, int index) {
  return x.first + index * (STRIDED ? x.step : 1);
}

INLINE number bias_at(global const void* bias, int storage, EpilogueVector x, int index) {
  const long at = offset_in(x, index);
  if (storage == STORAGE_BINARY16) return vload_half(at, (global const half*)bias);
  if (storage == STORAGE_BRAIN16) return BFLOAT16_LOAD((global const ushort*)bias, at);
  return ((global const number*)bias)[at];
}

INLINE real whole_bias_at(global const void* bias, EpilogueVector x, int index) {
  return ((global const real*)bias)[offset_in(x, index)];
}

// ---- Activations. A comparison keeps NaN; fmax would not. ----

#if IS_WHOLE
INLINE number bound_of(ulong bits) { return as_int((uint)bits); }
#else
#define bound_of floating_of
#endif

#if INPUT == STORAGE_BINARY64
#define PRECISE(literal) literal
#else
#define PRECISE(literal) literal##f
#endif

INLINE number between(number x, number low, number high) {
  return x < low ? low : x > high ? high : x;
}

// x * gate, where a closed gate also stops an infinity.
INLINE number gated(number x, number gate) { return gate == 0 ? 0 : x * gate; }

INLINE number activated(number x, number low, number high) {
#if ACTIVATION == ACTIVATION_RELU
  return x < 0 ? 0 : x;
#elif ACTIVATION == ACTIVATION_CLAMP
  return between(x, low, high);
#elif ACTIVATION == ACTIVATION_LEAKY_RELU
  return x < 0 ? gated(x, low) : x;
#elif ACTIVATION == ACTIVATION_GELU
  return gated(x, erfc(x * PRECISE(-0.70710678118654752440)) / 2);
#elif ACTIVATION == ACTIVATION_SILU
  return gated(x, 1 / (1 + exp(-x)));
#elif ACTIVATION == ACTIVATION_LOGISTIC
  return 1 / (1 + exp(-x));
#elif ACTIVATION == ACTIVATION_TANH
  return fabs(x) > 20 ? sign(x) : tanh(x);  // some drivers never quite reach 1
#elif ACTIVATION == ACTIVATION_HARD_SWISH
  return gated(x, between(x + 3, 0, 6) / 6);
#else
  return x;
#endif
}

// With SWAPPED, the kernel works on the transpose of the user's output.
INLINE real after_epilogue(const Epilogue* e, int row, int col, real sum) {
  const EpilogueArgs args = e->args;
  if (ROW_BIAS == STORAGE_INT32) sum += whole_bias_at(e->row_bias, args.row_bias, row);
  if (COL_BIAS == STORAGE_INT32) sum += whole_bias_at(e->col_bias, args.col_bias, col);
#if INPUT_IS_INTEGER
  number x = as_int(sum);
#else
  number x = sum;
#endif
  if (SCALES_BY(DIMENSION_ROWS)) x *= e->row_scale[offset_in(args.row_scale, row)];
  if (SCALES_BY(DIMENSION_COLS)) x *= e->col_scale[offset_in(args.col_scale, col)];
  if (ROW_BIAS != NO_BIAS && ROW_BIAS != STORAGE_INT32)
    x += bias_at(e->row_bias, ROW_BIAS, args.row_bias, row);
  if (COL_BIAS != NO_BIAS && COL_BIAS != STORAGE_INT32)
    x += bias_at(e->col_bias, COL_BIAS, args.col_bias, col);
  x = activated(x, bound_of(args.low), bound_of(args.high));
#if HAS_EXPRESSION
  const long down = args.first_row + row, across = args.first_col + col;
  const long i = SWAPPED ? across : down, j = SWAPPED ? down : across;
  const ulong4 bits = (ulong4)(args.arg0, args.arg1, args.arg2, args.arg3);
  return result_of(users_floating(x, i, j, bits), users_whole(x, i, j, bits), args.zero_point);
#elif INPUT_IS_INTEGER
  return result_of(x, convert_int_sat_rte(x), args.zero_point);
#else
  return x;
#endif
}
)CL"});

/// Holds two copies of the user's expression, at the end of a program. OpenCL C has no other way to
/// keep a value that may be an integer or a float. ARG0 to ARG3 are each a `NumberKind`.
inline constexpr Source users_expression({&epilogue_numbers},
                                         {"kernels/gemm/epilogue.hpp", __LINE__, R"CL(
#define DECLARE_0(name, bits)
#define DECLARE_1(name, bits) const long name = bits;
#define DECLARE_2(name, bits) const floating name = floating_of(bits);
#define DECLARE_ARGS                                                              \
  JOIN(DECLARE_, ARG0)(arg0, arg_bits.s0) JOIN(DECLARE_, ARG1)(arg1, arg_bits.s1) \
  JOIN(DECLARE_, ARG2)(arg2, arg_bits.s2) JOIN(DECLARE_, ARG3)(arg3, arg_bits.s3)

INLINE floating users_floating(number value, long row, long col, ulong4 arg_bits) {
  DECLARE_ARGS
  return +(
#line 1 "expression"
@
  );
}

INLINE int users_whole(number value, long row, long col, ulong4 arg_bits) {
#if !INPUT_IS_INTEGER || defined(IS_TRIAL)
  return 0;
#else
  DECLARE_ARGS
  return convert_int_sat_rte(+(
#line 1 "expression"
@
  ));
#endif
}
)CL"});

/// A kernel with the expression alone, so that the build log shows only its errors.
inline constexpr Source expression_trial({&epilogue_numbers},
                                         {"kernels/gemm/epilogue.hpp", __LINE__, R"CL(
#define IS_TRIAL
kernel void expression_trial(global real* x) { *x = users_floating(x[0], x[1], x[2], 1); }
)CL"});

/// How all GEMM kernels end: C = alpha * sum + beta * C, and then any EPILOGUE. With MASKED, only a
/// triangle of C is written.
inline constexpr Source gemm_result({&gemm_args, &triangle},
                                    {"kernels/gemm/epilogue.hpp", __LINE__, R"CL(
#if !EPILOGUE
#define EPILOGUE_PARAMETERS
#define EPILOGUE_OF(entry)
#endif

#if !ZERO_POINTS
#define ZERO_POINT_PARAMETERS
#define ZERO_POINTS_OF(entry)
#endif

#define RESULT_PARAMETERS                                           \
  global output* restrict c, GemmArgs args, value alpha, value beta \
  BATCH_PARAMETERS ZERO_POINT_PARAMETERS EPILOGUE_PARAMETERS
#define RESULT_OF(entry, split)                                                         \
  {c + (START_OF(args.c, entry) + (long)(split) * (args.m * args.n)) * PARTS *          \
           (MAY_BE_PARTIAL && args.is_partial ? 2 : 1),                                 \
   args.c.row_stride, args.c.col_stride, RANGE_OF(entry).x, RANGE_OF(entry).y,          \
   args.c.planes, args.triangle, args.is_partial, SCALAR_OF(alpha, entry),              \
   SCALAR_OF(beta, entry), ZERO_POINTS_OF(entry) EPILOGUE_OF(entry)}

// A kernel that stores 16 bits can also store partial sums in float, which spares a program.
#define MAY_BE_PARTIAL (OUTPUT_IS_16_BIT && !INPUT_IS_INTEGER && !EPILOGUE)

// Whether a result is alpha * sum + beta * C and no more, which kernels have quicker ways to store.
#define IS_PLAIN (!EPILOGUE && !LISTED)
#define STORES_ALL (!MASKED && !IS_RAGGED)

typedef struct {
  global output* first;
  long row_stride, col_stride;
  int start, end;  // of a ragged entry, or else of the columns
  PlaneGaps planes;
  StoredTriangle triangle;
  int is_partial;  // not a bool: Rusticl keeps a struct with padding out of registers
  value alpha, beta;
#if ZERO_POINTS
  ZeroPoints a_zero_points, b_zero_points;
#endif
#if EPILOGUE
  Epilogue epilogue;
#endif
} Result;

INLINE bool is_partial(const Result* result) { return MAY_BE_PARTIAL && result->is_partial; }

// Where the partial sum lies whose place among 16-bit results would be `at`.
INLINE global value* partial_at(const Result* result, global const output* at) {
  return (global value*)result->first + (at - result->first);
}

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

// Whether vectors of `width` rows are aligned and within one plane, from such a multiple at `at`.
INLINE bool has_aligned_vectors(const Result* result, global const output* at, int width) {
  const PlaneGaps x = result->planes;
  const long planes = PLANES_C == DIMENSION_ROWS ? x.gap | x.height.count | x.first
                      : PLANES_C == DIMENSION_COLS ? x.gap : 0;
  const size_t start = (size_t)at / sizeof(output) >> is_partial(result);
  return (start | result->col_stride | planes) % width == 0;
}

// Whether the block of that extent holds no stored element.
INLINE bool is_outside(const Result* result, int2 first, int2 extent) {
#if IS_RAGGED
  return max(result->start, ALONG_RAGGED(first)) >= min(result->end, ALONG_RAGGED(first + extent));
#else
  return MASKED && greatest_inset(triangle_from(result->triangle, first.x, first.y), extent) < 0;
#endif
}

// Whether it is all stored, and clear of the diagonal.
INLINE bool is_inside(const Result* result, int2 first, int2 extent) {
#if IS_RAGGED
  return result->start <= ALONG_RAGGED(first) && ALONG_RAGGED(first + extent) <= result->end;
#else
  return !MASKED || least_inset(triangle_from(result->triangle, first.x, first.y), extent) > 0;
#endif
}

// ---- The three steps from accumulator to result. A kernel may take each for many in turn. ----

// A batch entry whose alpha is zero is multiplied all the same, and its inputs may hold NaN.
INLINE value scaled(const Result* result, value sum) {
  return LISTED && is_zero(result->alpha) ? (value)0 : times(result->alpha, sum);
}

// Only for a beta other than zero: C may hold NaN. `at` is the output's address of (row, col).
INLINE value old_share(const Result* result, int row, int col, global const output* at) {
  if (IS_RAGGED && is_outside(result, (int2)(row, col), 1)) return 0;  // another entry writes it
#if HAS_ADDEND
  return times(result->beta, addend_at(&result->epilogue, row, col));
#else
  return times(result->beta, is_partial(result) ? *partial_at(result, at) : load_output(at));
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
  if (IS_RAGGED && is_outside(result, (int2)(row, col), 1)) return;
#if MASKED && PARTS == 2
  x.y = imaginary_part(result->triangle, row, col, x.y);
#endif
  if (is_partial(result))
    *partial_at(result, at) = x;
  else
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
)CL"});

}  // namespace clgemm::detail::kernels

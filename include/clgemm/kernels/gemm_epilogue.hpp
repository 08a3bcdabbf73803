#pragma once

namespace clgemm::detail::kernels {

/// The numbers of an epilogue, which is for real precisions. SCALES has a bit for the scale of the
/// rows, and one for that of the columns.
inline constexpr const char* epilogue_numbers = R"CL(
// What the activation and the expression work on.
#if INPUT < INT8
typedef real number;
#elif SCALES
typedef float number;
#else
#define IS_WHOLE 1
typedef int number;
#endif

// Sums of integers carry a result of any other type as its bits.
#if INPUT < INT8
#define AS_RESULT(x) (real)(x)
#elif OUTPUT == INT32
#define AS_RESULT(x) (real)convert_int_sat_rte(x)
#elif OUTPUT == INT8
#define AS_RESULT(x) (real)convert_char_sat_rte(x)
#elif OUTPUT == BINARY32
#define AS_RESULT(x) as_uint((float)(x))
#elif OUTPUT == BRAIN16
#define AS_RESULT(x) (real)brain16_bits(x)
#else
#define AS_RESULT(x) half_bits(x)
INLINE real half_bits(float x) {
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}
#endif

INLINE real users_result(number value, long row, long col);
)CL";

/// These two enclose the user's expression, at the end of a program.
inline constexpr const char* before_expression = R"CL(
INLINE real users_result(number value, long row, long col) {
  return AS_RESULT(+(
#line 1 "expression"
)CL";
inline constexpr const char* after_expression = R"CL(
  ));
}
)CL";

/// A program of the expression alone, whose build log speaks of nothing else.
inline constexpr const char* expression_trial = R"CL(
kernel void expression_trial(global real* x) { *x = users_result(x[0], x[1], x[2]); }
)CL";

/// The steps after alpha * sum + beta * C. Needs the defines of `EpilogueForm`.
inline constexpr const char* gemm_epilogue = R"CL(
#define EPILOGUE_PARAMETERS                                                                    \
  , global const void* restrict addend, global const float* restrict row_scale,                \
  global const float* restrict col_scale, global const void* restrict row_bias,                \
  global const void* restrict col_bias
#define EPILOGUE_OF(member)                                                                    \
  {size.steps, START_OF(size.steps.addend, member), addend, row_scale, col_scale, row_bias,    \
   col_bias}

typedef struct {
  Steps steps;
  long addend_start;
  global const void* addend;
  global const float *row_scale, *col_scale;
  global const void *row_bias, *col_bias;
} Epilogue;

INLINE real addend_at(const Epilogue* e, int row, int col) {
  const Target x = e->steps.addend;
  const long at = e->addend_start + row * x.row_stride + col * x.col_stride +
                  gap_at(x.planes, PLANES_ADDEND, row, col);
#if INPUT >= INT8
  return ((global const real*)e->addend)[at];
#else
  return load_output((global const output*)e->addend + at);
#endif
}

// ---- Vectors. ROW_BIAS and COL_BIAS are a Storage, or -1 for none. ----

INLINE long place_in_line(Line x, int index) { return x.first + index * (STRIDED ? x.step : 1); }

INLINE number bias_at(global const void* bias, int storage, Line line, int index) {
  const long at = place_in_line(line, index);
  if (storage == BINARY16) return vload_half(at, (global const half*)bias);
  if (storage == BRAIN16) return as_float((uint)((global const ushort*)bias)[at] << 16);
  return ((global const number*)bias)[at];
}

INLINE real whole_bias_at(global const void* bias, Line line, int index) {
  return ((global const real*)bias)[place_in_line(line, index)];
}

// ---- Activations, as `ActivationKind` numbers them. A comparison keeps NaN; fmax would not. ----

#if IS_WHOLE
INLINE number bound_of(ulong bits) { return as_int((uint)bits); }
#elif INPUT == BINARY64
#define PRECISE(literal) literal
INLINE number bound_of(ulong bits) { return as_double(bits); }
#else
#define PRECISE(literal) literal##f
INLINE number bound_of(ulong bits) { return as_float((uint)bits); }
#endif

INLINE number between(number x, number low, number high) {
  return x < low ? low : x > high ? high : x;
}

// x * gate, where a closed gate also stops an infinity.
INLINE number gated(number x, number gate) { return gate == 0 ? 0 : x * gate; }

INLINE number activated(number x, number low, number high) {
#if ACTIVATION == 1
  return x < 0 ? 0 : x;
#elif ACTIVATION == 2
  return between(x, low, high);
#elif ACTIVATION == 3
  return x < 0 ? gated(x, low) : x;
#elif ACTIVATION == 4
  return gated(x, erfc(x * PRECISE(-0.70710678118654752440)) / 2);
#elif ACTIVATION == 5
  return gated(x, 1 / (1 + exp(-x)));
#elif ACTIVATION == 6
  return 1 / (1 + exp(-x));
#elif ACTIVATION == 7
  return tanh(x);
#elif ACTIVATION == 8
  return gated(x, between(x + 3, 0, 6) / 6);
#else
  return x;
#endif
}

// With SWAPPED, the kernel works on the transpose of the user's output.
INLINE real after_epilogue(const Epilogue* e, int row, int col, real sum) {
  const Steps s = e->steps;
  if (ROW_BIAS == INT32) sum += whole_bias_at(e->row_bias, s.row_bias, row);
  if (COL_BIAS == INT32) sum += whole_bias_at(e->col_bias, s.col_bias, col);
#if INPUT >= INT8
  number x = as_int(sum);
#else
  number x = sum;
#endif
  if (SCALES & OF_ROWS) x *= e->row_scale[place_in_line(s.row_scale, row)];
  if (SCALES & OF_COLS) x *= e->col_scale[place_in_line(s.col_scale, col)];
  if (ROW_BIAS >= 0 && ROW_BIAS != INT32) x += bias_at(e->row_bias, ROW_BIAS, s.row_bias, row);
  if (COL_BIAS >= 0 && COL_BIAS != INT32) x += bias_at(e->col_bias, COL_BIAS, s.col_bias, col);
  x = activated(x, bound_of(s.low), bound_of(s.high));
#if HAS_EXPRESSION
  const long i = s.first_row + row, j = s.first_col + col;
  return users_result(x, SWAPPED ? j : i, SWAPPED ? i : j);
#else
  return AS_RESULT(x);
#endif
}
)CL";

}  // namespace clgemm::detail::kernels

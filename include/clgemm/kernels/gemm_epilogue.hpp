#pragma once

namespace clgemm::detail::kernels {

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
  return fabs(x) > 20 ? sign(x) : tanh(x);  // some drivers never quite reach 1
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
  const long down = s.first_row + row, across = s.first_col + col;
  const long i = SWAPPED ? across : down, j = SWAPPED ? down : across;
  return result_of(users_floating(x, i, j), users_whole(x, i, j));
#elif INPUT >= INT8
  return result_of(x, convert_int_sat_rte(x));
#else
  return x;
#endif
}
)CL";

}  // namespace clgemm::detail::kernels

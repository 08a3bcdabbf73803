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

#if INPUT < INT8
typedef real floating;
#else
typedef float floating;
#endif

// A result comes both as a floating number and as an integer, since neither holds all the values of
// the other. Sums of integers carry a result of any other type as its bits.
INLINE real result_of(floating x, int whole) {
#if INPUT < INT8
  return x;
#elif OUTPUT == INT32 || OUTPUT == INT8
  // Mesa 22 does not convert a NaN to 0, and its compiler crashes if this follows the narrowing.
  if (x != x) whole = 0;
  return OUTPUT == INT8 ? convert_char_sat(whole) : whole;
#elif OUTPUT == BINARY32
  return as_uint(x);
#elif OUTPUT == BRAIN16
  // From 2^24 up, x is rounded already. The integer's low byte need only break a tie.
  const float odd = (whole & ~0xFF) | ((whole & 0xFF) != 0 ? 0x100 : 0);
  return brain16_bits(fabs(x) >= 0x1p24f && fabs(x) < 0x1p31f ? odd : x);
#else
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
#endif
}

INLINE floating users_floating(number value, long row, long col);
INLINE int users_whole(number value, long row, long col);
)CL";

}  // namespace clgemm::detail::kernels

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

// Sums of integers carry a result of any other type as its bits. AS_RESULT(x) is no macro with an
// argument, which could not hold the #line before a user's expression.
#if INPUT < INT8
#define AS_RESULT (real)
#elif OUTPUT == INT32
#define AS_RESULT (real)convert_int_sat_rte
#elif OUTPUT == INT8
#define AS_RESULT (real)convert_char_sat_rte
#elif OUTPUT == BINARY32
#define AS_RESULT float_bits
INLINE real float_bits(float x) { return as_uint(x); }
#elif OUTPUT == BRAIN16
#define AS_RESULT (real)brain16_bits
#else
#define AS_RESULT half_bits
INLINE real half_bits(float x) {
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}
#endif

INLINE real users_result(number value, long row, long col);
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

#include "../../core/source.hpp"

namespace clgemm::detail::kernels {

/// sum + a . b, modulo 2^32, for words that each hold four int8. With DOT_PRODUCT or
/// ON_MATRIX_UNITS, it is one instruction if the compiler has any.
inline constexpr Source dot_product({}, {"kernels/common/dot_product.hpp", __LINE__, R"CL(
#if DOT_PRODUCT && defined(cl_arm_integer_dot_product_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#endif

#define HAS_DOT (DOT_PRODUCT || ON_MATRIX_UNITS)

INLINE uint dot4(uint a, uint b, uint sum) {
#if HAS_DOT && AMD_HAS(sudot4)
  return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#elif HAS_DOT && AMD_HAS(sdot4)
  return __builtin_amdgcn_sdot4(a, b, sum, false);
#elif HAS_DOT && defined(__NV_CL_C_VERSION)
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif DOT_PRODUCT && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
  return sum + dot_4x8packed_ss_int(a, b);
#elif DOT_PRODUCT && defined(cl_arm_integer_dot_product_int8)
  return sum + arm_dot(as_char4(a), as_char4(b));
#else
  const int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + (products.x + products.y + products.z + products.w);
#endif
}
)CL"});

}  // namespace clgemm::detail::kernels

#pragma once

#include "../common/prelude.hpp"

namespace clgemm::detail::kernels {

/// The loaders that the rows of core/format.hpp name. A loader NAME defines:
///
/// - NAME_LOAD(from, i): real number i.
/// - NAME_LOAD_VECTOR(n, from, i): numbers i to i + n - 1 as a vector of REAL, for a literal n of
///   2, 4, 8 or 16. i need not be a multiple of n.
/// - NAME_WIDEN(x): the number that was loaded as x. A GPU's kernel starts many loads before it
///   converts the first.
///
/// `from` is a global pointer to the row's `type`.
inline constexpr Source loaders({&prelude}, {"kernels/formats/loaders.hpp", __LINE__, R"CL(
// The types that OpenCL C computes with.
#define NATIVE_WIDEN(x) (x)
#define NATIVE_LOAD(from, i) (from)[i]
#define NATIVE_LOAD_VECTOR(n, from, i) \
  JOIN(JOIN(convert_, REAL), n)(LOAD_N(n, (from) + (i)))

// None of this needs cl_khr_fp16.
#if CLANG_FOR_CPU && defined(__F16C__)  // which PoCL uses only for vectors
#define LOAD_HALF(from) __builtin_load_halff(from)
#define STORE_HALF(x, to) __builtin_store_halff(x, to)
#else
#define LOAD_HALF(from) vload_half(0, from)
#define STORE_HALF(x, to) vstore_half_rte(x, 0, to)
#endif
#define HALF_WIDEN(bits) LOAD_HALF((const half*)&(bits))
#define HALF_LOAD(from, i) LOAD_HALF((global const half*)((from) + (i)))
#define HALF_LOAD_VECTOR(n, from, i) JOIN(vload_half, n)(0, (global const half*)((from) + (i)))

#define BFLOAT16_WIDEN(bits) as_float((uint)(bits) << 16)
#define BFLOAT16_LOAD(from, i) BFLOAT16_WIDEN((from)[i])
#define BFLOAT16_LOAD_VECTOR(n, from, i) \
  JOIN(as_float, n)(JOIN(convert_uint, n)(LOAD_N(n, (from) + (i))) << 16)
)CL"});

}  // namespace clgemm::detail::kernels

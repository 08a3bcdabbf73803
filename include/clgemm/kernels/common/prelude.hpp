#pragma once

#include "../../core/format.hpp"

namespace clgemm::detail::kernels {

/// Opens every program: types, loops and arithmetic. Needs `Recipe::define_formats`. With
/// DOUBLE_ACCUMULATOR, floats are summed in double.
inline constexpr Source prelude({&source_of<Storage>},
                                {"kernels/common/prelude.hpp", __LINE__, R"CL(
// The types of the fields of shared structs.
#define cl_int int
#define cl_uint uint
#define cl_long long
#define cl_ulong ulong

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define PRAGMA(words) _Pragma(#words)
// Mesa 22 miscompiles a comparison of a constant with an int that is widened to a long.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) < (b) ? (b) : (a))
#define CEIL_DIV(value, step) (((value) + (step) - 1) / (step))
#define POWER_OF_TWO_IN(value) ((value) & -(value))

// Helpers take their constants as arguments, and private arrays stay in registers only when indexed
// by constants. So every helper is inlined, and every loop over such an array is unrolled.
#ifdef ON_RECENT_RUSTICL  // which inlines all, but with the attribute leaves variables in memory
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#ifdef ON_RECENT_RUSTICL  // which ignores pragmas, but unrolls where a long counts through an array
#define UNROLLED(i, count) for (long i = 0; i < (count); ++i)
#elif defined(__clang__)  // plain `unroll` would do so in part, before the count is known
#define UNROLLED(i, count) PRAGMA(clang loop unroll(full)) for (int i = 0; i < (count); ++i)
#else
#define UNROLLED(i, count) PRAGMA(unroll) for (int i = 0; i < (count); ++i)
#endif
#ifdef __NV_CL_C_VERSION  // which can drop a loop's remainder, unless the count is a power of two
#define UNROLL_BY(count) PRAGMA(unroll((count) & -(count)))
#else
#define UNROLL_BY(count) PRAGMA(unroll count)
#endif
#define ROLLED UNROLL_BY(1)

// Unrolls a sum of a run-time length, so that its loads overlap. Not on PoCL: version 7's compiler
// can crash on it, and a CPU overlaps loads by itself.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define OVERLAP_LOADS(count)
#else
#define OVERLAP_LOADS(count) UNROLL_BY(count)
#endif

// If a local id is divided by other than a power of two, PoCL 5 can take the result to be the same
// for all work-items, and keep only one across a barrier. A volatile stops that.
INLINE size_t volatile_local_id(uint dimension) {
  volatile size_t id = get_local_id(dimension);
  return id;
}
#if defined(POCL_DEVICE_ADDRESS_BITS) && GROUP_SIZE != POWER_OF_TWO_IN(GROUP_SIZE)
#define get_local_id volatile_local_id
#endif

#define GROUP_OF(work_items) __attribute__((reqd_work_group_size(work_items, 1, 1)))
#if REGISTERS > 0  // which NVIDIA's compiler would ignore beside the attribute
#define KERNEL_OF(work_items) kernel
#elif LARGE_GRF  // on Intel's GPUs, half as many threads then have twice the registers
#define KERNEL_OF(work_items) \
  kernel GROUP_OF(work_items) \
  __attribute__((intel_reqd_sub_group_size(SUB_GROUP), annotate("num-thread-per-eu 4")))
#elif SUB_GROUP > 0
#define KERNEL_OF(work_items) \
  kernel GROUP_OF(work_items) __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#else
#define KERNEL_OF(work_items) kernel GROUP_OF(work_items)
#endif

#ifdef __AMDGCN__
#define AMD_HAS(name) __has_builtin(__builtin_amdgcn_##name)
#else
#define AMD_HAS(name) 0
#endif

// AMD's compiler would start the loads of many steps of a loop at once, until its registers spill.
// On CDNA it pairs the multiply-adds first, which this would leave behind all the loads.
#if AMD_HAS(sched_barrier) && !AMD_HAS(mfma_f32_16x16x16f16)
#define END_OF_STEP __builtin_amdgcn_sched_barrier(0)
#else
#define END_OF_STEP
#endif

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define CLANG_FOR_CPU 1
#endif

// PoCL compiles all that is inlined in a kernel three times over. This function may use no ids.
#if CLANG_FOR_CPU && defined(POCL_DEVICE_ADDRESS_BITS)
#define OUTLINED static __attribute__((noinline))
#else
#define OUTLINED INLINE
#endif

// Vectors of n numbers, at any alignment. PoCL's own functions move the numbers one by one, which
// its compiler takes long to undo, and for 16 bits never does.
#if CLANG_FOR_CPU
#define LOAD_N(n, from) \
  ({ __typeof__(JOIN(vload, n)(0, from)) v_; __builtin_memcpy(&v_, from, sizeof v_); v_; })
#define STORE_N(n, to, x) \
  ({ __typeof__(JOIN(vload, n)(0, to)) v_ = x; __builtin_memcpy(to, &v_, sizeof v_); })
#else
#define LOAD_N(n, from) JOIN(vload, n)(0, from)
#define STORE_N(n, to, x) JOIN(vstore, n)(x, 0, to)
#endif

// CPU runtimes ignore OpenCL's prefetch, so this is the compiler's own. It cannot fault. Locality 3
// is L1, and 2 is L2. A kernel that uses it defines PREFETCHES.
#if CLANG_FOR_CPU
#define PREFETCH(place, bytes_on, locality)                                                  \
  (PREFETCHES ? __builtin_prefetch((const void*)((size_t)(place) + (bytes_on)), 0, locality) \
              : (void)0)
#else
#define PREFETCH(place, bytes_on, locality) (void)0
#endif

// ---- Types. Memory is addressed in real numbers, PARTS of them to an element. ----

#if INPUT == STORAGE_BINARY64 || OUTPUT == STORAGE_BINARY64 || DOUBLE_ACCUMULATOR
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL INPUT_ACCUMULATOR
#endif

// An integer accumulator carries a floating-point result as its bits.
#if INPUT_IS_INTEGER && !OUTPUT_IS_NARROW
#undef OUTPUT_TYPE
#define OUTPUT_TYPE REAL
#endif

// A `real` is the accumulator's type, and a `value` is one element in it: real or complex.
typedef REAL real;
typedef INPUT_TYPE input;
typedef INPUT_B_TYPE input_b;
typedef OUTPUT_TYPE output;
#if PARTS == 2
typedef JOIN(REAL, 2) value;
#else
typedef real value;
#endif

// ---- Arithmetic ----

#if INPUT_IS_INTEGER
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#elif FUSED
#define MULTIPLY_ADD fma
#else
#define MULTIPLY_ADD mad
#endif

#if PARTS == 2
INLINE value value_at(const real* from) { return (value)(from[0], from[1]); }
INLINE bool is_zero(value x) { return x.x == 0 && x.y == 0; }
// A real scalar stays real, so that 1 * (Inf + 2i) does not turn into NaN.
INLINE value times(value scalar, value x) {
  return scalar.y == 0 ? scalar.x * x : scalar.x * x + scalar.y * (value)(-x.y, x.x);
}
#else
INLINE value value_at(const real* from) { return *from; }
INLINE bool is_zero(value x) { return x == 0; }
INLINE value times(value scalar, value x) { return scalar * x; }
#endif
)CL"});

}  // namespace clgemm::detail::kernels

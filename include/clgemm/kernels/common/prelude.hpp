#pragma once

#include "../../core/format.hpp"

namespace clgemm::detail::kernels {

/// Opens every program: number types, conversions and arithmetic.
/// Needs INPUT and OUTPUT (a Storage each) and PARTS. With DOUBLE_ACCUMULATOR, floats are summed in
/// double.
inline constexpr Source prelude({&source_of<Storage>},
                                {"kernels/common/prelude.hpp", __LINE__, R"CL(
// The types of the fields of shared structs.
#define cl_int int
#define cl_uint uint
#define cl_long long
#define cl_ulong ulong

#define IS_INTEGER(storage) ((storage) == STORAGE_INT8 || (storage) == STORAGE_INT32)
#define IS_16_BIT(storage) ((storage) == STORAGE_BINARY16 || (storage) == STORAGE_BRAIN16)
#define IS_NARROW(storage) (IS_16_BIT(storage) || (storage) == STORAGE_INT8)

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
#ifdef __clang__  // plain `unroll` would do so in part, before inlining has made the count known
#define UNROLLED(i, count) PRAGMA(clang loop unroll(full)) for (int i = 0; i < (count); ++i)
#else
#define UNROLLED(i, count) PRAGMA(unroll) for (int i = 0; i < (count); ++i)
#endif
#define UNROLL_BY(factor) PRAGMA(unroll factor)
#define ROLLED UNROLL_BY(1)

// For a sum of a run-time length. PoCL 7's compiler can crash on one that is unrolled in part, and
// a CPU overlaps the loads by itself.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define OVERLAP_LOADS(count)
#else
#define OVERLAP_LOADS(count) UNROLL_BY(count)
#endif

// Where an item's number is divided by other than a power of two, PoCL 5 can take the results to be
// the same for all items, and keep only the last one's over a barrier. Not so through a volatile.
#if defined(POCL_DEVICE_ADDRESS_BITS) && GROUP_SIZE != POWER_OF_TWO_IN(GROUP_SIZE)
INLINE size_t volatile_local_id(uint dimension) {
  volatile size_t id = get_local_id(dimension);
  return id;
}
#define get_local_id volatile_local_id
#endif

#if REGISTERS > 0  // which NVIDIA's compiler would ignore beside the attribute
#define KERNEL_OF(items) kernel
#else
#define KERNEL_OF(items) kernel __attribute__((reqd_work_group_size(items, 1, 1)))
#endif

// CPU runtimes ignore OpenCL's prefetch, so this is the compiler's own. It cannot fault. Locality 3
// is the first cache, and 2 the second. A kernel that uses it says when, in PREFETCHES.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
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
#elif IS_INTEGER(INPUT)
#define REAL uint  // which wraps, where an int's overflow is undefined
#else
#define REAL float
#endif
#if IS_16_BIT(INPUT)
#define INPUT_TYPE ushort
#elif INPUT == STORAGE_INT8
#define INPUT_TYPE char
#elif INPUT == STORAGE_BINARY32
#define INPUT_TYPE float
#else
#define INPUT_TYPE REAL
#endif
#if IS_16_BIT(OUTPUT)
#define OUTPUT_TYPE ushort
#elif OUTPUT == STORAGE_INT8
#define OUTPUT_TYPE char
#elif OUTPUT == STORAGE_BINARY32 && !IS_INTEGER(INPUT)
#define OUTPUT_TYPE float
#else
#define OUTPUT_TYPE REAL
#endif

typedef REAL real;  // what sums are made of
typedef INPUT_TYPE input;
typedef OUTPUT_TYPE output;
#if PARTS == 2
typedef JOIN(REAL, 2) value;
#else
typedef real value;
#endif

// ---- Conversions. None needs cl_khr_fp16. ----

// Of a float's bits, or a vector of them. Ties go to even. A NaN must not round to a number, but
// one that fits is kept, so that a copy changes no bit.
#define ROUNDED_TO_BRAIN16(bits)                                                \
  ((((bits) & 0x7FFFFFFF) > 0x7F800000 && ((bits) & 0xFFFF) != 0                \
        ? (bits) | 0x400000 : (bits) + 0x7FFF + ((bits) >> 16 & 1)) >> 16)

// For a number on its way to 16 bits. Rounding to odd keeps the second rounding from a false tie.
INLINE float to_odd_float(real x) {
  const float near = x;
#if INPUT == STORAGE_BINARY64
  if (near != x && !isnan(x)) return as_float((as_uint(near) - (fabs(near) > fabs(x))) | 1);
#endif
  return near;
}

INLINE ushort brain16_bits(float x) { return ROUNDED_TO_BRAIN16(as_uint(x)); }

#if INPUT == STORAGE_BINARY16
INLINE real widen(ushort bits) { return vload_half(0, (const half*)&bits); }
#elif INPUT == STORAGE_BRAIN16
INLINE real widen(ushort bits) { return as_float((uint)bits << 16); }
#else
INLINE real widen(input number) { return number; }
#endif

#if PARTS == 2
INLINE value value_at(const real* from) { return (value)(from[0], from[1]); }
INLINE value load_output(global const output* from) { return (value)(from[0], from[1]); }
INLINE void store_output(global output* to, value x) {
  vstore2(JOIN(JOIN(convert_, OUTPUT_TYPE), 2)(x), 0, to);
}
#else
INLINE value value_at(const real* from) { return *from; }
#if OUTPUT == STORAGE_BINARY16 && !IS_INTEGER(INPUT)  // sums of integers carry other results as their bits
INLINE value load_output(global const output* from) {
  return vload_half(0, (global const half*)from);
}
INLINE void store_output(global output* to, value x) {
  vstore_half_rte(to_odd_float(x), 0, (global half*)to);
}
#elif OUTPUT == STORAGE_BRAIN16 && !IS_INTEGER(INPUT)
INLINE value load_output(global const output* from) { return as_float((uint)*from << 16); }
INLINE void store_output(global output* to, value x) { *to = brain16_bits(to_odd_float(x)); }
#else
INLINE value load_output(global const output* from) { return *from; }
INLINE void store_output(global output* to, value x) { *to = x; }
#endif
#endif

// ---- Arithmetic ----

#if IS_INTEGER(INPUT)
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#elif FUSED
#define MULTIPLY_ADD fma
#else
#define MULTIPLY_ADD mad
#endif

#if PARTS == 2
INLINE bool is_zero(value x) { return x.x == 0 && x.y == 0; }
// A real factor stays real, so that 1 * (Inf + 2i) does not turn into NaN.
INLINE value times(value factor, value x) {
  return factor.y == 0 ? factor.x * x : factor.x * x + factor.y * (value)(-x.y, x.x);
}
#else
INLINE bool is_zero(value x) { return x == 0; }
INLINE value times(value factor, value x) { return factor * x; }
#endif
)CL"});

}  // namespace clgemm::detail::kernels

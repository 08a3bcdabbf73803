#pragma once

#include "loaders.hpp"

namespace clgemm::detail::kernels {

/// Reads the inputs through their loaders, and writes the output. Every program has this.
///
/// A `Cursor` is a position in A or B, in real numbers. Kernels that only `seek` and load with it
/// take any two formats. The others treat it as a pointer, and need both in one format.
inline constexpr Source format_io({&loaders}, {"kernels/formats/io.hpp", __LINE__, R"CL(
#define CURSOR_IS_POINTER (INPUT == INPUT_B)

// A `raw` number has been loaded, and may still need `widen`.
#if CURSOR_IS_POINTER
typedef global const input* Cursor;
typedef input raw;

#define cursor_a(buffer) ((Cursor)(buffer))
#define cursor_b(buffer) ((Cursor)(buffer))
#define seek(x, numbers) ((x) + (numbers))
#define load_raw(x, i) (x)[i]
#define LOAD_VECTOR(n, x, i) JOIN(INPUT_LOADER, _LOAD_VECTOR)(n, x, i)
INLINE real widen(raw x) { return JOIN(INPUT_LOADER, _WIDEN)(x); }
#else
typedef struct {
  global const void* buffer;
  long index, is_b;  // is_b is a constant once all is inlined
} Cursor;
typedef real raw;

#define cursor_a(buffer) ((Cursor){buffer, 0, false})
#define cursor_b(buffer) ((Cursor){buffer, 0, true})
INLINE Cursor seek(Cursor x, long numbers) { return (Cursor){x.buffer, x.index + numbers, x.is_b}; }
INLINE raw load_raw(Cursor x, long i) {
  if (x.is_b) return JOIN(INPUT_B_LOADER, _LOAD)((global const input_b*)x.buffer, x.index + i);
  return JOIN(INPUT_LOADER, _LOAD)((global const input*)x.buffer, x.index + i);
}
#define LOAD_VECTOR(n, x, i)                                                                      \
  (x.is_b ? JOIN(INPUT_B_LOADER, _LOAD_VECTOR)(n, (global const input_b*)x.buffer, x.index + (i)) \
          : JOIN(INPUT_LOADER, _LOAD_VECTOR)(n, (global const input*)x.buffer, x.index + (i)))
INLINE real widen(raw x) { return x; }
#endif

#define load_real(x, i) widen(load_raw(x, i))

// ---- The output ----

// Of a float's bits, or a vector of them. Ties go to even. A NaN must not round to a number, but
// one that fits is kept, so that a copy changes no bit.
#define ROUNDED_TO_BFLOAT16(bits)                                \
  ((((bits) & 0x7FFFFFFF) > 0x7F800000 && ((bits) & 0xFFFF) != 0 \
        ? (bits) | 0x400000 : (bits) + 0x7FFF + ((bits) >> 16 & 1)) >> 16)

INLINE ushort bfloat16_bits(float x) { return ROUNDED_TO_BFLOAT16(as_uint(x)); }

// For a number on its way to 16 bits. Rounding to odd keeps the second rounding from a false tie.
INLINE float to_odd_float(real x) {
  const float near = x;
#if INPUT == STORAGE_BINARY64
  if (near != x && !isnan(x)) return as_float((as_uint(near) - (fabs(near) > fabs(x))) | 1);
#endif
  return near;
}

#if PARTS == 2
INLINE value load_output(global const output* from) { return (value)(from[0], from[1]); }
INLINE void store_output(global output* to, value x) {
  vstore2(JOIN(JOIN(convert_, OUTPUT_TYPE), 2)(x), 0, to);
}
#elif OUTPUT == STORAGE_BINARY16 && !INPUT_IS_INTEGER
INLINE value load_output(global const output* from) { return HALF_LOAD(from, 0); }
INLINE void store_output(global output* to, value x) {
  STORE_HALF(to_odd_float(x), (global half*)to);
}
#elif OUTPUT == STORAGE_BRAIN16 && !INPUT_IS_INTEGER
INLINE value load_output(global const output* from) { return BFLOAT16_LOAD(from, 0); }
INLINE void store_output(global output* to, value x) { *to = bfloat16_bits(to_odd_float(x)); }
#else
INLINE value load_output(global const output* from) { return *from; }
INLINE void store_output(global output* to, value x) { *to = x; }
#endif
)CL"});

}  // namespace clgemm::detail::kernels

#pragma once

#include "../../core/opencl.hpp"
#include "../../core/source.hpp"

namespace clgemm::detail {

/// A vector's element i is at first + i * step. `sign` is that of its imaginary parts.
CLGEMM_DETAIL_SHARED_STRUCT(Stride, (), { cl_long first, step, sign; });

namespace kernels {

/// `realn`, an OpenCL vector of COMPONENTS real numbers. A complex element takes two.
inline constexpr Source vectors({}, {"kernels/common/vector.hpp", __LINE__, R"CL(
#if COMPONENTS == 1
#define WIDE(name) name
#define VLOAD(from) (*(from))
#define VSTORE(to, x) (*(to) = (x))
#else
#define WIDE(name) JOIN(name, COMPONENTS)
#define VLOAD(from) LOAD_N(COMPONENTS, from)
#define VSTORE(to, x) STORE_N(COMPONENTS, to, x)
#endif

typedef WIDE(REAL) realn;

// What chooses between two `realn`, element by element.
#if INPUT == STORAGE_BINARY64
typedef WIDE(long) maskn;
#define AS_MASK WIDE(convert_long)
#else
typedef WIDE(int) maskn;
#define AS_MASK WIDE(convert_int)
#endif

// Adjacent numbers, at any alignment.
INLINE realn load_realn(Cursor from) {
#if COMPONENTS > 1
  return LOAD_VECTOR(COMPONENTS, from, 0);
#elif CURSOR_IS_POINTER
  return JOIN(INPUT_LOADER, _LOAD)(from, 0);
#else
  return load_real(from, 0);
#endif
}

#if COMPONENTS == 8 && CLANG_FOR_CPU
// Shuffles are cheap only within AVX's halves. So the quarters of the square change places first,
// and then take the rounds below.
INLINE void transpose(realn* square) {
  realn before[8];
  UNROLLED(i, 8) before[i] = square[i];
  UNROLLED(i, 4) {
    square[i] = __builtin_shufflevector(before[i], before[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    square[i + 4] = __builtin_shufflevector(before[i], before[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
  UNROLLED(round, 2) {
    UNROLLED(i, 8) before[i] = square[i];
    UNROLLED(i, 4) {
      const realn x = before[2 * i], y = before[2 * i + 1];
      square[i + i / 2 * 2] = __builtin_shufflevector(x, y, 0, 2, 8, 10, 4, 6, 12, 14);
      square[i + i / 2 * 2 + 2] = __builtin_shufflevector(x, y, 1, 3, 9, 11, 5, 7, 13, 15);
    }
  }
}
#elif COMPONENTS >= 4
// Each round rotates the bits of (row, column) by one, until the two have changed places.
INLINE void transpose(realn* square) {
  UNROLLED(round, COMPONENTS == 16 ? 4 : COMPONENTS == 8 ? 3 : 2) {
    realn before[COMPONENTS];
    UNROLLED(i, COMPONENTS) before[i] = square[i];
    UNROLLED(i, COMPONENTS / 2) {
      square[i] = (realn)(before[2 * i].even, before[2 * i + 1].even);
      square[i + COMPONENTS / 2] = (realn)(before[2 * i].odd, before[2 * i + 1].odd);
    }
  }
}
#endif

#if PARTS == 2
INLINE realn complex_vector(realn real_parts, realn imaginary_parts) {
  realn x = real_parts;
  x.odd = imaginary_parts.even;
  return x;
}

INLINE realn swap_parts(realn x) {
  realn swapped = x;
  swapped.even = x.odd;
  swapped.odd = x.even;
  return swapped;
}

INLINE realn scale_vector(value scalar, realn x) {
  if (scalar.y == 0) return scalar.x * x;
  return scalar.x * x + complex_vector(-scalar.y, scalar.y) * swap_parts(x);
}
#else
INLINE realn scale_vector(value scalar, realn x) { return scalar * x; }
#endif
)CL"});

/// Aligned vector loads and stores of up to 16 bytes, between memory and private arrays.
inline constexpr Source vector_moves({}, {"kernels/common/vector.hpp", __LINE__, R"CL(
// The widest vector for an address that is a multiple of `alignment` numbers.
#define WIDEST_MOVE (INPUT == STORAGE_BINARY64 ? 2 : 4)
#define MOVE_WIDTH(alignment) MIN(POWER_OF_TWO_IN(alignment), WIDEST_MOVE)

// OpenCL C 1.2 has no generic address space, so the one body for all of them is a macro.
#define READ_VECTORS(space, type, to, from, count, width)                         \
  UNROLLED(move, (count) / (width)) {                                             \
    type* const out = (to) + move * (width);                                      \
    space const type* const in = (from) + move * (width);                         \
    if ((width) == 4) {                                                           \
      const JOIN(type, 4) moved = *(space const JOIN(type, 4)*)in;                \
      out[0] = moved.s0, out[1] = moved.s1, out[2] = moved.s2, out[3] = moved.s3; \
    } else if ((width) == 2) {                                                    \
      const JOIN(type, 2) moved = *(space const JOIN(type, 2)*)in;                \
      out[0] = moved.s0, out[1] = moved.s1;                                       \
    } else {                                                                      \
      *out = *in;                                                                 \
    }                                                                             \
  }

#define WRITE_VECTORS(space, type, to, from, count, width)                      \
  UNROLLED(move, (count) / (width)) {                                           \
    space type* const out = (to) + move * (width);                              \
    const type* const in = (from) + move * (width);                             \
    if ((width) == 4)                                                           \
      *(space JOIN(type, 4)*)out = (JOIN(type, 4))(in[0], in[1], in[2], in[3]); \
    else if ((width) == 2)                                                      \
      *(space JOIN(type, 2)*)out = (JOIN(type, 2))(in[0], in[1]);               \
    else                                                                        \
      *out = *in;                                                               \
  }

INLINE void read_input(raw* to, Cursor from, int count, int width) {
#if CURSOR_IS_POINTER
  READ_VECTORS(global, INPUT_TYPE, to, from, count, width)
#else
  if (width == 4) UNROLLED(i, count / 4) vstore4(LOAD_VECTOR(4, from, 4 * i), i, to);
  if (width < 4) UNROLLED(i, count) to[i] = load_raw(from, i);
#endif
}
INLINE void read_local(real* to, local const real* from, int count, int width) {
  READ_VECTORS(local, REAL, to, from, count, width)
}
INLINE void write_local(local real* to, const real* from, int count, int width) {
  WRITE_VECTORS(local, REAL, to, from, count, width)
}
)CL"});

/// What the kernels other than GEMM's share. A work-item moves VECTOR_WIDTH elements at a time, as
/// a `realn`. They lie SPREAD apart: adjacent, or interleaved with those of other work-items, so
/// that scalar loads coalesce. ALIGNED promises that each vector starts at a multiple of its size.
/// Also needs ON_CPU and GROUP_SIZE.
inline constexpr Source vector_io({&vectors, &source_of<Stride>},
                                  {"kernels/common/vector.hpp", __LINE__, R"CL(
#define PREFETCHES ON_CPU
#define VECTOR_EXTENT ((VECTOR_WIDTH - 1) * SPREAD + 1)
#define VECTOR_START(local_id) ((local_id) * (SPREAD == 1 ? VECTOR_WIDTH : 1))

#define GROUP_KERNEL KERNEL_OF(GROUP_SIZE)

#if GROUP_SIZE == 1  // some CPU drivers take barriers badly
#define GROUP_BARRIER(fence)
#else
#define GROUP_BARRIER(fence) barrier(fence)
#endif

#if ON_CPU && defined(__clang__)  // left as a loop, it builds sooner and can become a masked move
#define EACH_IN_VECTOR(k) \
  PRAGMA(clang loop unroll(disable) vectorize(enable)) for (int k = 0; k < VECTOR_WIDTH; ++k)
#else
#define EACH_IN_VECTOR(k) UNROLLED(k, VECTOR_WIDTH)
#endif

// ---- Arithmetic. `sign` is that of the imaginary parts. Mesa 22 needs it to be an int. ----

#if PARTS == 2
INLINE realn repeated(value x) { return complex_vector((realn)x.x, (realn)x.y); }
INLINE value signed_value(value x, int sign) { return (value)(x.x, sign < 0 ? -x.y : x.y); }
INLINE value real_part(value x) { return (value)(x.x, 0); }
INLINE real sum_of_parts(value x) { return x.x + x.y; }

INLINE realn signed_vector(realn x, int sign) {
  if (sign < 0) x.odd = -x.odd;
  return x;
}

INLINE value add_term(value sum, value a, value b) {
  return MULTIPLY_ADD(a.yx, (value)(-b.y, b.y), MULTIPLY_ADD(a, b.xx, sum));
}

INLINE realn add_product(realn sum, realn a, realn b) {
  const realn swapped = swap_parts(b);
  return MULTIPLY_ADD(swap_parts(a), complex_vector(-swapped, swapped),
                      MULTIPLY_ADD(a, complex_vector(b, b), sum));
}
#else
INLINE realn repeated(value x) { return (realn)x; }
INLINE value signed_value(value x, int sign) { return x; }
INLINE value real_part(value x) { return x; }
INLINE real sum_of_parts(value x) { return x; }
INLINE realn signed_vector(realn x, int sign) { return x; }
INLINE value add_term(value sum, value a, value b) { return MULTIPLY_ADD(a, b, sum); }
INLINE realn add_product(realn sum, realn a, realn b) { return MULTIPLY_ADD(a, b, sum); }
#endif

INLINE value sum_of_vector(realn x) {
#if COMPONENTS == PARTS  // whose array Mesa can leave in memory
  return x;
#else
  real parts[COMPONENTS];
  VSTORE(parts, x);
  UNROLLED(halving, 4) {
    const int rest = COMPONENTS >> (halving + 1);
    UNROLLED(e, COMPONENTS / 2) if (e < rest && rest >= PARTS) parts[e] += parts[e + rest];
  }
  return value_at(parts);
#endif
}

// ---- Elements of strided operands ----

#define ELEMENT_INDEX(stride, i) (((stride).first + (i) * (stride).step) * PARTS)
#define ELEMENT(operand, stride, i) ((operand) + ELEMENT_INDEX(stride, i))
#define SEEK_ELEMENT(cursor, stride, i) seek(cursor, ELEMENT_INDEX(stride, i))

// Zero unless it is `wanted`. Converting comes last, or a GPU would wait for each load in turn.
INLINE value load_input_if(bool wanted, Cursor from) {
  real parts[PARTS];
  UNROLLED(part, PARTS) parts[part] = widen(wanted ? load_raw(from, part) : 0);
  return value_at(parts);
}

INLINE value load_input(Cursor from) { return load_input_if(true, from); }

INLINE value element_of(Cursor operand, Stride stride, long i) {
  return signed_value(load_input(SEEK_ELEMENT(operand, stride, i)), stride.sign);
}

// ---- Partial vectors: only the elements from `begin` to before `end` exist ----

typedef struct {
  int begin, end;
} Part;

#define NO_PART ((Part){0, 0})
#define WHOLE_VECTOR ((Part){0, VECTOR_EXTENT})
#define WITHIN_VECTOR(i) (sizeof(i) > sizeof(int) ? MIN(MAX(i, 0), VECTOR_EXTENT) : (i))
#define PART_OF_VECTOR(start, begin, end) \
  ((Part){WITHIN_VECTOR((begin) - (start)), WITHIN_VECTOR((end) - (start))})

INLINE bool holds(Part part, int k) { return part.begin <= k * SPREAD && k * SPREAD < part.end; }

INLINE realn load_part(Cursor from, long step, Part part) {
  real parts[COMPONENTS];
  EACH_IN_VECTOR(k) UNROLLED(i, PARTS) {
    parts[k * PARTS + i] =
        widen(holds(part, k) ? load_raw(from, k * SPREAD * PARTS * step + i) : 0);
  }
  return VLOAD(parts);
}

INLINE void store_part(global output* to, long step, Part part, realn x) {
  real parts[COMPONENTS];
  VSTORE(parts, x);
  EACH_IN_VECTOR(k) {
    if (holds(part, k)) store_output(to + k * SPREAD * PARTS * step, value_at(parts + k * PARTS));
  }
}

// ---- Whole vectors. Adjacent ones need a step of 1. ----

INLINE realn load_vector(Cursor from, long step, bool wanted) {
#if SPREAD > 1
  return load_part(from, step, wanted ? WHOLE_VECTOR : NO_PART);
#elif !ALIGNED || !CURSOR_IS_POINTER
  return wanted ? load_realn(from) : (realn)0;
#else
  WIDE(INPUT_TYPE) stored = 0;
  if (wanted) stored = *(global const WIDE(INPUT_TYPE)*)from;
  input numbers[COMPONENTS];
  real parts[COMPONENTS];
  VSTORE(numbers, stored);
  UNROLLED(e, COMPONENTS) parts[e] = widen(numbers[e]);
  return VLOAD(parts);
#endif
}

INLINE WIDE(OUTPUT_TYPE) narrowed(realn x) {
#if INPUT_IS_INTEGER
  return WIDE(JOIN(convert_, OUTPUT_TYPE))(x);
#elif OUTPUT == STORAGE_BINARY16 && defined(ON_RECENT_RUSTICL)  // which would go through memory
  real parts[COMPONENTS];
  ushort bits[COMPONENTS];
  VSTORE(parts, x);
  UNROLLED(e, COMPONENTS) {
    ushort one;
    vstore_half_rte(parts[e], 0, (half*)&one);
    bits[e] = one;
  }
  return VLOAD(bits);
#elif OUTPUT == STORAGE_BINARY16
  WIDE(ushort) bits;
  JOIN(WIDE(vstore_half), _rte)(x, 0, (half*)&bits);
  return bits;
#elif OUTPUT == STORAGE_BRAIN16
  return WIDE(convert_ushort)(ROUNDED_TO_BFLOAT16(WIDE(as_uint)(WIDE(convert_float)(x))));
#else
  return WIDE(JOIN(convert_, OUTPUT_TYPE))(x);
#endif
}

INLINE void store_vector(global output* to, long step, realn x) {
#if SPREAD > 1
  store_part(to, step, WHOLE_VECTOR, x);
#elif ALIGNED
  *(global WIDE(OUTPUT_TYPE)*)to = narrowed(x);
#else
  VSTORE(to, narrowed(x));
#endif
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

#pragma once

#include "../../core/opencl.hpp"
#include "../../core/source.hpp"

namespace clgemm::detail {

/// A vector's element i is at first + i * step. `sign` is that of its imaginary parts.
CLGEMM_DETAIL_SHARED_STRUCT(Stride, (), { cl_long first, step, sign; });

namespace kernels {

/// `lanes`, a vector of COMPONENTS real numbers for arithmetic. Complex elements take two lanes
/// each.
inline constexpr Source vectors({}, {"kernels/common/vector.hpp", __LINE__, R"CL(
#if COMPONENTS == 1
#define WIDE(name) name
#define LOAD_LANES(from) (*(from))
#define STORE_LANES(to, x) (*(to) = (x))
#else
#define WIDE(name) JOIN(name, COMPONENTS)
#define LOAD_LANES(from) WIDE(vload)(0, from)
#define STORE_LANES(to, x) WIDE(vstore)(x, 0, to)
#endif

typedef WIDE(REAL) lanes;

INLINE lanes load_input_lanes(global const input* from) {
#if INPUT == STORAGE_BINARY16
  return WIDE(vload_half)(0, (global const half*)from);
#elif INPUT == STORAGE_BRAIN16
  return WIDE(as_float)(WIDE(convert_uint)(LOAD_LANES(from)) << 16);
#else
  return WIDE(JOIN(convert_, REAL))(LOAD_LANES(from));
#endif
}

#if COMPONENTS >= 4
// Each round rotates the bits of (line, lane) by one place, until the two have changed places.
INLINE void transpose(lanes* square) {
  UNROLLED(round, COMPONENTS == 16 ? 4 : COMPONENTS == 8 ? 3 : 2) {
    lanes before[COMPONENTS];
    UNROLLED(i, COMPONENTS) before[i] = square[i];
    UNROLLED(i, COMPONENTS / 2) {
      square[i] = (lanes)(before[2 * i].even, before[2 * i + 1].even);
      square[i + COMPONENTS / 2] = (lanes)(before[2 * i].odd, before[2 * i + 1].odd);
    }
  }
}
#endif

#if PARTS == 2
INLINE lanes complex_lanes(lanes real_parts, lanes imaginary_parts) {
  lanes x = real_parts;
  x.odd = imaginary_parts.even;
  return x;
}

INLINE lanes swap_parts(lanes x) {
  lanes swapped = x;
  swapped.even = x.odd;
  swapped.odd = x.even;
  return swapped;
}

INLINE lanes scale_vector(value factor, lanes x) {
  if (factor.y == 0) return factor.x * x;
  return factor.x * x + complex_lanes(-factor.y, factor.y) * swap_parts(x);
}
#else
INLINE lanes scale_vector(value factor, lanes x) { return factor * x; }
#endif
)CL"});

/// Moves runs of adjacent numbers between memory and registers, in vectors of up to 16 bytes.
inline constexpr Source vector_moves({}, {"kernels/common/vector.hpp", __LINE__, R"CL(
// The numbers in one move, for a run that starts at a multiple of `alignment` numbers.
#define WIDEST_MOVE (INPUT == STORAGE_BINARY64 ? 2 : 4)
#define MOVE_WIDTH(alignment) MIN(POWER_OF_TWO_IN(alignment), WIDEST_MOVE)

// OpenCL C 1.2 has no generic address space, so the one body for all of them is a macro.
#define READ_RUN(space, type, to, from, count, width)                                \
  UNROLLED(move, (count) / (width)) {                                                \
    type* const out = (to) + move * (width);                                         \
    space const type* const in = (from) + move * (width);                            \
    if ((width) == 4) {                                                              \
      const JOIN(type, 4) moved = *(space const JOIN(type, 4)*)in;                   \
      out[0] = moved.s0, out[1] = moved.s1, out[2] = moved.s2, out[3] = moved.s3;    \
    } else if ((width) == 2) {                                                       \
      const JOIN(type, 2) moved = *(space const JOIN(type, 2)*)in;                   \
      out[0] = moved.s0, out[1] = moved.s1;                                          \
    } else {                                                                         \
      *out = *in;                                                                    \
    }                                                                                \
  }

#define WRITE_RUN(space, type, to, from, count, width)                               \
  UNROLLED(move, (count) / (width)) {                                                \
    space type* const out = (to) + move * (width);                                   \
    const type* const in = (from) + move * (width);                                  \
    if ((width) == 4)                                                                \
      *(space JOIN(type, 4)*)out = (JOIN(type, 4))(in[0], in[1], in[2], in[3]);      \
    else if ((width) == 2)                                                           \
      *(space JOIN(type, 2)*)out = (JOIN(type, 2))(in[0], in[1]);                    \
    else                                                                             \
      *out = *in;                                                                    \
  }

INLINE void read_input(input* to, global const input* from, int count, int width) {
  READ_RUN(global, INPUT_TYPE, to, from, count, width)
}
INLINE void read_local(real* to, local const real* from, int count, int width) {
  READ_RUN(local, REAL, to, from, count, width)
}
INLINE void write_local(local real* to, const real* from, int count, int width) {
  WRITE_RUN(local, REAL, to, from, count, width)
}
)CL"});

/// What the kernels other than GEMM's share. Their items move runs of VECTOR_WIDTH elements, held
/// in `lanes`. A run's elements lie SPREAD apart: either adjacent, or interleaved with the runs of
/// the neighbouring items, so that loads of single elements coalesce. ALIGNED promises that
/// adjacent runs start at a multiple of their size. Also needs ON_CPU and GROUP_SIZE.
inline constexpr Source vector_io({&vectors, &source_of<Stride>},
                                  {"kernels/common/vector.hpp", __LINE__, R"CL(
#define PREFETCHES ON_CPU
#define RUN_EXTENT ((VECTOR_WIDTH - 1) * SPREAD + 1)
#define RUN_START(item) ((item) * (SPREAD == 1 ? VECTOR_WIDTH : 1))

#define GROUP_KERNEL KERNEL_OF(GROUP_SIZE)

#if GROUP_SIZE == 1  // some CPU drivers take barriers badly
#define MEET(fence)
#else
#define MEET(fence) barrier(fence)
#endif

#if ON_CPU && defined(__clang__)  // left as a loop, it builds sooner and can become a masked move
#define EACH_OF_RUN(k) \
  PRAGMA(clang loop unroll(disable) vectorize(enable)) for (int k = 0; k < VECTOR_WIDTH; ++k)
#else
#define EACH_OF_RUN(k) UNROLLED(k, VECTOR_WIDTH)
#endif

// ---- Arithmetic. `sign` is that of the imaginary parts, and for Mesa 22 no long. ----

#if PARTS == 2
INLINE lanes repeated(value x) { return complex_lanes((lanes)x.x, (lanes)x.y); }
INLINE value signed_value(value x, int sign) { return (value)(x.x, sign < 0 ? -x.y : x.y); }
INLINE value real_part(value x) { return (value)(x.x, 0); }
INLINE real sum_of_parts(value x) { return x.x + x.y; }

INLINE lanes signed_vector(lanes x, int sign) {
  if (sign < 0) x.odd = -x.odd;
  return x;
}

INLINE value add_term(value sum, value a, value b) {
  return MULTIPLY_ADD(a.yx, (value)(-b.y, b.y), MULTIPLY_ADD(a, b.xx, sum));
}

INLINE lanes add_product(lanes sum, lanes a, lanes b) {
  const lanes swapped = swap_parts(b);
  return MULTIPLY_ADD(swap_parts(a), complex_lanes(-swapped, swapped),
                      MULTIPLY_ADD(a, complex_lanes(b, b), sum));
}
#else
INLINE lanes repeated(value x) { return (lanes)x; }
INLINE value signed_value(value x, int sign) { return x; }
INLINE value real_part(value x) { return x; }
INLINE real sum_of_parts(value x) { return x; }
INLINE lanes signed_vector(lanes x, int sign) { return x; }
INLINE value add_term(value sum, value a, value b) { return MULTIPLY_ADD(a, b, sum); }
INLINE lanes add_product(lanes sum, lanes a, lanes b) { return MULTIPLY_ADD(a, b, sum); }
#endif

INLINE value sum_of_lanes(lanes x) {
  real parts[COMPONENTS];
  STORE_LANES(parts, x);
  UNROLLED(halving, 4) {
    const int rest = COMPONENTS >> (halving + 1);
    UNROLLED(lane, COMPONENTS / 2) if (lane < rest && rest >= PARTS) parts[lane] += parts[lane + rest];
  }
  return value_at(parts);
}

// ---- Vectors ----

#define ELEMENT(vector, stride, i) ((vector) + ((stride).first + (i) * (stride).step) * PARTS)

// Zero unless it is `wanted`. Converting comes last, or a GPU would wait for each load in turn.
INLINE value load_input_if(bool wanted, global const input* from) {
  real parts[PARTS];
  UNROLLED(part, PARTS) parts[part] = widen(wanted ? from[part] : 0);
  return value_at(parts);
}

INLINE value load_input(global const input* from) { return load_input_if(true, from); }

INLINE value element_of(global const input* vector, Stride stride, long i) {
  return signed_value(load_input(ELEMENT(vector, stride, i)), stride.sign);
}

// ---- Runs of which only the places from `begin` to before `end` exist ----

typedef struct {
  int begin, end;
} Part;

#define NO_PART ((Part){0, 0})
#define WHOLE_RUN ((Part){0, RUN_EXTENT})
#define PLACE_IN_RUN(i) (sizeof(i) > sizeof(int) ? MIN(MAX(i, 0), RUN_EXTENT) : (i))
#define PART_OF_RUN(start, begin, end) \
  ((Part){PLACE_IN_RUN((begin) - (start)), PLACE_IN_RUN((end) - (start))})

INLINE bool holds(Part part, int k) { return part.begin <= k * SPREAD && k * SPREAD < part.end; }

INLINE lanes load_part(global const input* from, long step, Part part) {
  real parts[COMPONENTS];
  EACH_OF_RUN(k) UNROLLED(i, PARTS) {
    parts[k * PARTS + i] = widen(holds(part, k) ? from[k * SPREAD * PARTS * step + i] : 0);
  }
  return LOAD_LANES(parts);
}

INLINE void store_part(global output* to, long step, Part part, lanes x) {
  real parts[COMPONENTS];
  STORE_LANES(parts, x);
  EACH_OF_RUN(k) {
    if (holds(part, k)) store_output(to + k * SPREAD * PARTS * step, value_at(parts + k * PARTS));
  }
}

// ---- Whole runs. Adjacent ones need a step of 1. ----

INLINE lanes load_run(global const input* from, long step, bool wanted) {
#if SPREAD > 1
  return load_part(from, step, wanted ? WHOLE_RUN : NO_PART);
#elif !ALIGNED
  return wanted ? load_input_lanes(from) : (lanes)0;
#else
  WIDE(INPUT_TYPE) stored = 0;
  if (wanted) stored = *(global const WIDE(INPUT_TYPE)*)from;
  input numbers[COMPONENTS];
  real parts[COMPONENTS];
  STORE_LANES(numbers, stored);
  UNROLLED(lane, COMPONENTS) parts[lane] = widen(numbers[lane]);
  return LOAD_LANES(parts);
#endif
}

INLINE WIDE(OUTPUT_TYPE) narrowed(lanes x) {
#if OUTPUT == STORAGE_BINARY16
  WIDE(ushort) bits;
  JOIN(WIDE(vstore_half), _rte)(x, 0, (half*)&bits);
  return bits;
#elif OUTPUT == STORAGE_BRAIN16
  return WIDE(convert_ushort)(ROUNDED_TO_BRAIN16(WIDE(as_uint)(WIDE(convert_float)(x))));
#else
  return WIDE(JOIN(convert_, OUTPUT_TYPE))(x);
#endif
}

INLINE void store_run(global output* to, long step, lanes x) {
#if SPREAD > 1
  store_part(to, step, WHOLE_RUN, x);
#elif ALIGNED
  *(global WIDE(OUTPUT_TYPE)*)to = narrowed(x);
#else
  STORE_LANES(to, narrowed(x));
#endif
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

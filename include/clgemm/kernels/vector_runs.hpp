#pragma once

namespace clgemm::detail::kernels {

/// What the kernels other than GEMM's share. Their items move runs of VECTOR_WIDTH elements, held
/// in `lanes`. A run's elements lie SPREAD apart: either adjacent, or interleaved with the runs of
/// the neighbouring items, so that loads of single elements coalesce. ALIGNED promises that
/// adjacent runs start at a multiple of their size. Also needs ON_CPU and GROUP_SIZE.
inline constexpr const char* vector_runs = R"CL(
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

INLINE lanes signed_lanes(lanes x, int sign) {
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
INLINE lanes signed_lanes(lanes x, int sign) { return x; }
INLINE value add_term(value sum, value a, value b) { return MULTIPLY_ADD(a, b, sum); }
INLINE lanes add_product(lanes sum, lanes a, lanes b) { return MULTIPLY_ADD(a, b, sum); }
#endif

INLINE value sum_of_lanes(lanes x) {
  real parts[LANES];
  STORE_LANES(parts, x);
  UNROLLED(halving, 4) {
    const int rest = LANES >> (halving + 1);
    UNROLLED(lane, LANES / 2) if (lane < rest && rest >= PARTS) parts[lane] += parts[lane + rest];
  }
  return value_at(parts);
}

// ---- Vectors ----

typedef struct {
  long first, step, sign;
} Stride;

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
  real parts[LANES];
  EACH_OF_RUN(k) UNROLLED(i, PARTS) {
    parts[k * PARTS + i] = widen(holds(part, k) ? from[k * SPREAD * PARTS * step + i] : 0);
  }
  return LOAD_LANES(parts);
}

INLINE void store_part(global output* to, long step, Part part, lanes x) {
  real parts[LANES];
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
  input numbers[LANES];
  real parts[LANES];
  STORE_LANES(numbers, stored);
  UNROLLED(lane, LANES) parts[lane] = widen(numbers[lane]);
  return LOAD_LANES(parts);
#endif
}

INLINE WIDE(OUTPUT_TYPE) narrowed(lanes x) {
#if OUTPUT == BINARY16
  WIDE(ushort) bits;
  JOIN(WIDE(vstore_half), _rte)(x, 0, (half*)&bits);
  return bits;
#elif OUTPUT == BRAIN16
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
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

// The kinds of reduction. An item absorbs runs into a `Running`, whose `Total` is merged with those
// of the others. `conclude` writes the answer; it is given the first element, or null.

namespace clgemm::detail::kernels {

/// EXPRESSION adds the lanes x and y to `sum`. With REAL_ANSWER a complex total's parts are added.
inline constexpr const char* reduce_sum = R"CL(
typedef lanes Running;
typedef value Total;
typedef output answer;

INLINE Running nothing_yet(void) { return 0; }
INLINE Running absorb(Running sum, lanes x, lanes y, long start, Part part) { return EXPRESSION; }
INLINE Total total_of(Running sum) { return sum_of_lanes(sum); }
INLINE Total merge(Total a, Total b) { return a + b; }

INLINE void conclude(global answer* result, Stride at, Total sum, value base,
                     global const input* first) {
#if PARTS == 2 && REAL_ANSWER
  result[at.first] = sum_of_parts(sum);
#else
  store_output(ELEMENT(result, at, 0), signed_value(base + sum, at.sign));
#endif
}
)CL";

/// The Euclidean norm of EXPRESSION. Small, middling and large numbers have a sum of squares each,
/// scaled by a power of two so that none underflows and 2^48 of them do not overflow.
inline constexpr const char* reduce_norm = R"CL(
#if INPUT == BINARY64
#define SMALL 0x1p-400
#define LARGE 0x1p400
#define UP 0x1p600
#define DOWN 0x1p-600
#else
#define SMALL 0x1p-50f
#define LARGE 0x1p40f
#define UP 0x1p90f
#define DOWN 0x1p-90f
#endif

typedef struct {
  lanes small, middling, large;
} Running;
typedef struct {
  real small, middling, large;
} Total;
typedef real answer;

INLINE lanes add_square(lanes sum, lanes x) { return MULTIPLY_ADD(x, x, sum); }

INLINE real sum_of_all(lanes x) { return sum_of_parts(sum_of_lanes(x)); }

INLINE Running nothing_yet(void) { return (Running){(lanes)0, (lanes)0, (lanes)0}; }

INLINE Running absorb(Running sums, lanes x, lanes y, long start, Part part) {
  const lanes size = fabs(EXPRESSION), zero = 0;
  sums.small = add_square(sums.small, (size < SMALL ? size : zero) * UP);
  sums.large = add_square(sums.large, (size > LARGE ? size : zero) * DOWN);
  // A NaN counts as middling.
  sums.middling = add_square(sums.middling, (size < SMALL || size > LARGE) ? zero : size);
  return sums;
}

INLINE Total total_of(Running sums) {
  return (Total){sum_of_all(sums.small), sum_of_all(sums.middling), sum_of_all(sums.large)};
}

INLINE Total merge(Total a, Total b) {
  return (Total){a.small + b.small, a.middling + b.middling, a.large + b.large};
}

INLINE void conclude(global answer* result, Stride at, Total sums, value base,
                     global const input* first) {
  if (sums.large > 0)
    result[at.first] = sqrt(sums.large + sums.middling * DOWN * DOWN) * UP;
  else if (sums.middling != 0)
    result[at.first] = sqrt(sums.middling + sums.small * DOWN * DOWN);
  else
    result[at.first] = sqrt(sums.small) * DOWN;
}
)CL";

/// The first place where EXPRESSION, of the lanes x, is largest.
inline constexpr const char* reduce_search = R"CL(
typedef struct {
  long place;
  real key;
} Total;
typedef Total Running;
typedef long answer;

#if PARTS == 2
INLINE lanes magnitude(lanes x) { return fabs(x) + swap_parts(fabs(x)); }
#else
INLINE lanes magnitude(lanes x) { return fabs(x); }
#endif

INLINE Running nothing_yet(void) { return (Running){0, -INFINITY}; }

INLINE Running absorb(Running best, lanes x, lanes y, long start, Part part) {
#if ON_CPU && LANES > 1
  if (!any(EXPRESSION > best.key)) return best;  // as it mostly is
#endif
  real keys[LANES];
  STORE_LANES(keys, EXPRESSION);
  int found = -1;
  UNROLLED(k, VECTOR_WIDTH) {
    const real key = keys[k * PARTS];
    if (holds(part, k) && key > best.key) best.key = key, found = k * SPREAD;
  }
  if (found >= 0) best.place = start + found;
  return best;
}

INLINE Total total_of(Running best) { return best; }

INLINE Total merge(Total a, Total b) {
  if (b.key > a.key || (b.key == a.key && b.place < a.place)) a = b;
  return a;
}

// The reference BLAS starts from the first element, and nothing compares larger than a NaN.
INLINE void conclude(global answer* result, Stride at, Total best, value base,
                     global const input* first) {
  const value x = load_input_if(first != 0, first);
  if (isnan(sum_of_parts(fabs(x)))) best.place = 0;
  result[at.first] = first != 0 ? best.place : -1;
}
)CL";

}  // namespace clgemm::detail::kernels

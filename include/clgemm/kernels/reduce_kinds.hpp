#pragma once

// The kinds of reduction. An item absorbs runs into a `Running`, which it settles after every few.
// Its `Total` is merged with those of the others. `conclude` writes the answer; it is given the
// first element, or null.

namespace clgemm::detail::kernels {

/// EXPRESSION adds the lanes x and y to `sum`. With REAL_ANSWER a complex total's parts are added.
inline constexpr const char* reduce_sum = R"CL(
#define SUMS (REAL_ANSWER ? 1 : PARTS)

typedef struct {
  LaneSums settled;
  lanes recent;
} Running;
typedef struct {
  Sum parts[SUMS];
} Total;
typedef output answer;

INLINE Running nothing_yet(void) { return (Running){NO_SUMS, (lanes)0}; }

INLINE Running absorb(Running sums, lanes x, lanes y, long start, Part part) {
  const lanes sum = sums.recent;
  sums.recent = EXPRESSION;
  return sums;
}

INLINE Running settle(Running sums) {
  return (Running){add_lanes(sums.settled, sums.recent), (lanes)0};
}

INLINE Total total_of(Running sums) {
  Total total;
  UNROLLED(i, SUMS) total.parts[i] = sum_across(sums.settled, i, SUMS);
  return total;
}

INLINE Total merge(Total a, Total b) {
  UNROLLED(i, SUMS) a.parts[i] = add_sums(a.parts[i], b.parts[i]);
  return a;
}

INLINE void conclude(global answer* result, Stride at, Total total, value base,
                     global const input* first) {
  real parts[SUMS];
  UNROLLED(i, SUMS) parts[i] = rounded(total.parts[i]);
#if SUMS < PARTS
  result[at.first] = parts[0];
#else
  store_output(ELEMENT(result, at, 0), signed_value(base + value_at(parts), at.sign));
#endif
}
)CL";

/// The Euclidean norm of EXPRESSION. An item scales its numbers by a power of two, which starts so
/// high that no square underflows, and falls in steps so that 2^46 of them do not overflow.
inline constexpr const char* reduce_norm = R"CL(
#if INPUT == BINARY64
#define HIGHEST 0x1p600
#define LOWEST 0x1p-600
#define STEP 0x1p-400
#define LIMIT 0x1p900
#else
#define HIGHEST 0x1p96f
#define LOWEST 0x1p-96f
#define STEP 0x1p-64f
#define LIMIT 0x1p80f
#endif

// The recent runs are held, in case they need a lower scale.
typedef struct {
  LaneSums squares;
  lanes recent[FEW_RUNS];
  real scale;
} Running;
typedef struct {
  Sum squares;
  real scale;
} Total;
typedef real answer;

INLINE Running holding_none(LaneSums squares, real scale) {
  Running norm;
  norm.squares = squares;
  UNROLLED(i, FEW_RUNS) norm.recent[i] = 0;
  norm.scale = scale;
  return norm;
}

INLINE Running nothing_yet(void) { return holding_none(NO_SUMS, HIGHEST); }

INLINE Running absorb(Running norm, lanes x, lanes y, long start, Part part) {
  UNROLLED(i, FEW_RUNS - 1) norm.recent[i] = norm.recent[i + 1];
  norm.recent[FEW_RUNS - 1] = EXPRESSION;
  return norm;
}

INLINE lanes recent_squares(Running norm) {
  lanes sum = 0;
  UNROLLED(i, FEW_RUNS) {
    const lanes x = norm.recent[i] * norm.scale;
    sum = MULTIPLY_ADD(x, x, sum);
  }
  return sum;
}

INLINE Running settle(Running norm) {
  lanes terms = recent_squares(norm);
  UNROLLED(step, 3) if (sum_of_parts(sum_of_lanes(terms)) > LIMIT && norm.scale > LOWEST) {
    norm.scale *= STEP;
    norm.squares.sum = norm.squares.sum * STEP * STEP;
    norm.squares.rest = norm.squares.rest * STEP * STEP;
    terms = recent_squares(norm);
  }
  return holding_none(add_lanes(norm.squares, terms), norm.scale);
}

INLINE Total total_of(Running norm) { return (Total){sum_across(norm.squares, 0, 1), norm.scale}; }

// Two steps away, a total is too small to count.
INLINE Sum at_scale(Total a, real scale) {
  const real factor = a.scale == scale ? 1 : a.scale * STEP == scale ? STEP : 0;
  return (Sum){a.squares.sum * factor * factor, a.squares.rest * factor * factor};
}

INLINE Total merge(Total a, Total b) {
  const real scale = MIN(a.scale, b.scale);
  return (Total){add_sums(at_scale(a, scale), at_scale(b, scale)), scale};
}

INLINE void conclude(global answer* result, Stride at, Total total, value base,
                     global const input* first) {
  result[at.first] = sqrt(rounded(total.squares)) * (1 / total.scale);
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

INLINE Running settle(Running best) { return best; }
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

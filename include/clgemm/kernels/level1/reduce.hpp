#pragma once

#include "../common/batch.hpp"
#include "../common/sub_groups.hpp"
#include "../common/vector.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

/// The operands are swept, unless there are `totals` to merge. That and `chunks` count for one
/// entry.
CLGEMM_DETAIL_SHARED_STRUCT(ReduceArgs, (Sweep, Stride), {
  Sweep sweep;
  Stride result;
  cl_long totals, chunks;
});

namespace kernels {

/// Compensated sums, whose error does not grow with their length. To keep the cost low, up to
/// FEW_VECTORS vectors are first added plainly.
inline constexpr Source compensated({&vector_io, &sub_groups},
                                    {"kernels/level1/reduce.hpp", __LINE__, R"CL(
typedef struct {
  realn sum, rest;
} VectorSum;
typedef struct {
  real sum, rest;
} Sum;

#define FEW_VECTORS MIN(WORK_PER_ITEM, 4)

// Kahan's step. An infinite sum has no rest, which would be NaN.
INLINE VectorSum add_vector(VectorSum a, realn x) {
  const realn terms = x + a.rest, sum = a.sum + terms, rest = terms - (sum - a.sum);
  return (VectorSum){sum, fabs(rest) < (real)INFINITY ? rest : (realn)0};
}

// Knuth's two-sum, as either may be the larger.
INLINE Sum add_sums(Sum a, Sum b) {
  const real sum = a.sum + b.sum, of_b = sum - a.sum;
  return (Sum){sum, (a.sum - (sum - of_b)) + (b.sum - of_b) + (a.rest + b.rest)};
}

// Of every `step`th component.
INLINE Sum sum_across(VectorSum a, int first, int step) {
  real sums[COMPONENTS], rests[COMPONENTS];
  VSTORE(sums, a.sum);
  VSTORE(rests, a.rest);
  Sum total = {sums[first], rests[first]};
  UNROLLED(e, COMPONENTS) {
    if (e > first && e % step == first)
      total = add_sums(total, (Sum){sums[e], rests[e]});
  }
  return total;
}

INLINE real rounded(Sum a) { return isfinite(a.rest) ? a.sum + a.rest : a.sum; }

#define SHUFFLED_SUM(a, mask) ((Sum){SHUFFLE_XOR((a).sum, mask), SHUFFLE_XOR((a).rest, mask)})
)CL"});

// The kinds of reduction. A work-item absorbs vectors into a `Running`, which it settles after
// every few. Its `Total` is merged with those of the others, for which SHUFFLE_TOTAL swaps it
// within a sub-group. `conclude` writes the answer; it is given the first element, or null.

/// EXPRESSION adds the `realn`s x and y to `sum`. With REAL_ANSWER a complex total's parts are
/// added.
inline constexpr Source reduce_sum({&compensated}, {"kernels/level1/reduce.hpp", __LINE__, R"CL(
#define SUMS (REAL_ANSWER ? 1 : PARTS)

typedef struct {
  VectorSum settled;
  realn recent;
} Running;
typedef struct {
  Sum parts[SUMS];
} Total;
typedef output answer;

INLINE void clear(Running* sums) { sums->settled.sum = sums->settled.rest = sums->recent = 0; }

INLINE void absorb(Running* sums, realn x, realn y, long start, Part part) {
  const realn sum = sums->recent;
  sums->recent = EXPRESSION;
}

INLINE void settle(Running* sums) {
  sums->settled = add_vector(sums->settled, sums->recent);
  sums->recent = 0;
}

INLINE Total total_of(const Running* sums) {
  Total total;
  UNROLLED(i, SUMS) total.parts[i] = sum_across(sums->settled, i, SUMS);
  return total;
}

INLINE Total merge(Total a, Total b) {
  UNROLLED(i, SUMS) a.parts[i] = add_sums(a.parts[i], b.parts[i]);
  return a;
}

#define SHUFFLE_TOTAL(a, mask) UNROLLED(i, SUMS) a.parts[i] = SHUFFLED_SUM(a.parts[i], mask)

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
)CL"});

/// The Euclidean norm of EXPRESSION. A work-item scales its numbers by a power of two, which starts
/// so high that no square underflows, and falls in steps so that 2^46 of them do not overflow.
inline constexpr Source reduce_norm({&compensated}, {"kernels/level1/reduce.hpp", __LINE__, R"CL(
#if INPUT == STORAGE_BINARY64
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

// The recent vectors are held, in case they need a lower scale.
typedef struct {
  VectorSum squares;
  realn recent[FEW_VECTORS];
  real scale;
} Running;
typedef struct {
  Sum squares;
  real scale;
} Total;
typedef real answer;

INLINE void clear(Running* norm) {
  norm->squares.sum = norm->squares.rest = 0;
  UNROLLED(i, FEW_VECTORS) norm->recent[i] = 0;
  norm->scale = HIGHEST;
}

INLINE void absorb(Running* norm, realn x, realn y, long start, Part part) {
  UNROLLED(i, FEW_VECTORS - 1) norm->recent[i] = norm->recent[i + 1];
  norm->recent[FEW_VECTORS - 1] = EXPRESSION;
}

INLINE realn recent_squares(const Running* norm) {
  realn sum = 0;
  UNROLLED(i, FEW_VECTORS) {
    const realn x = norm->recent[i] * norm->scale;
    sum = MULTIPLY_ADD(x, x, sum);
  }
  return sum;
}

INLINE void settle(Running* norm) {
  realn terms = recent_squares(norm);
  UNROLLED(step, 3) if (sum_of_parts(sum_of_vector(terms)) > LIMIT && norm->scale > LOWEST) {
    norm->scale *= STEP;
    norm->squares.sum = norm->squares.sum * STEP * STEP;
    norm->squares.rest = norm->squares.rest * STEP * STEP;
    terms = recent_squares(norm);
  }
  norm->squares = add_vector(norm->squares, terms);
  UNROLLED(i, FEW_VECTORS) norm->recent[i] = 0;
}

INLINE Total total_of(const Running* norm) {
  return (Total){sum_across(norm->squares, 0, 1), norm->scale};
}

// Two steps away, a total is too small to count.
INLINE Sum at_scale(Total a, real scale) {
  const real multiplier = a.scale == scale ? 1 : a.scale * STEP == scale ? STEP : 0;
  return (Sum){a.squares.sum * multiplier * multiplier, a.squares.rest * multiplier * multiplier};
}

INLINE Total merge(Total a, Total b) {
  const real scale = MIN(a.scale, b.scale);
  return (Total){add_sums(at_scale(a, scale), at_scale(b, scale)), scale};
}

#define SHUFFLE_TOTAL(a, mask) \
  a = (Total){SHUFFLED_SUM(a.squares, mask), SHUFFLE_XOR(a.scale, mask)}

INLINE void conclude(global answer* result, Stride at, Total total, value base,
                     global const input* first) {
  result[at.first] = sqrt(rounded(total.squares)) * (1 / total.scale);
}
)CL"});

/// The first index at which EXPRESSION, of the `realn` x, is largest.
inline constexpr Source reduce_search({&vector_io, &sub_groups},
                                      {"kernels/level1/reduce.hpp", __LINE__, R"CL(
typedef struct {
  long place;
  real key;
#if INPUT != STORAGE_BINARY64
  int unused;  // Rusticl keeps a struct with padding in memory
#endif
} Total;
typedef Total Running;
typedef long answer;

#if PARTS == 2
INLINE realn magnitude(realn x) { return fabs(x) + swap_parts(fabs(x)); }
#else
INLINE realn magnitude(realn x) { return fabs(x); }
#endif

INLINE void clear(Running* best) { *best = (Running){0, -INFINITY}; }

INLINE void absorb(Running* best, realn x, realn y, long start, Part part) {
#if ON_CPU && COMPONENTS > 1
  if (!any(EXPRESSION > best->key)) return;  // as it mostly is
#endif
  real keys[COMPONENTS];
  VSTORE(keys, EXPRESSION);
  int found = -1;
  UNROLLED(k, VECTOR_WIDTH) {
    const real key = keys[k * PARTS];
    if (holds(part, k) && key > best->key) best->key = key, found = k * SPREAD;
  }
  if (found >= 0) best->place = start + found;
}

INLINE void settle(Running* best) {}
INLINE Total total_of(const Running* best) { return *best; }

INLINE Total merge(Total a, Total b) {
  if (b.key > a.key || (b.key == a.key && b.place < a.place)) a = b;
  return a;
}

#define SHUFFLE_TOTAL(a, mask) a = (Total){SHUFFLE_XOR(a.place, mask), SHUFFLE_XOR(a.key, mask)}

// The reference BLAS starts from the first element, and nothing compares larger than a NaN.
INLINE void conclude(global answer* result, Stride at, Total best, value base,
                     global const input* first) {
  const value x = load_input_if(first != 0, first);
  if (isnan(sum_of_parts(fabs(x)))) best.place = 0;
  result[at.first] = first != 0 ? best.place : -1;
}
)CL"});

/// Reduces one or two operands, always in the same order. Several work-groups leave a total each,
/// which a second launch of one work-group merges. The recipe adds one of the kinds above. A batch
/// varies x and y, and has an element of the result for each entry.
inline constexpr Source reduce({&sweep, &compensated, &vector_batch, &source_of<ReduceArgs>},
                               {"kernels/level1/reduce.hpp", __LINE__, R"CL(
#define BUFFER(v) ((v) == 0 ? x : y)

INLINE void absorb_vectors(Running* running, const realn* vectors, Sweep sweep, long start,
                           Part part) {
  realn operands[2];
  UNROLLED(v, 2) operands[v] = 0;
  EACH_OPERAND(v, USED) operands[v] = signed_vector(vectors[v], sweep.strides[v].sign);
  absorb(running, operands[0], operands[1], start, part);
}

INLINE void scan(Running* running, global const input* x, global const input* y, Sweep sweep,
                 size_t chunk, int lane) {
  const Share share = share_of(sweep, chunk, lane);
  long i = share.first;

  ROLLED for (; i < share.rounds_end; i += ROUND) {
    realn vectors[WORK_PER_ITEM][2];
    UNROLLED(w, WORK_PER_ITEM) {
      EACH_OPERAND(v, USED)
        vectors[w][v] = stream_vector(VECTOR_AT(sweep, v, i + w * STRIPE), true);
    }
    UNROLLED(w, WORK_PER_ITEM) {
      absorb_vectors(running, &vectors[w][0], sweep, i + w * STRIPE, WHOLE_VECTOR);
      if ((w + 1) % FEW_VECTORS == 0 || w == WORK_PER_ITEM - 1) settle(running);
    }
  }

  ROLLED for (uint w = 1; i < share.end; i += STRIPE, ++w) {
    const Part part = PART_OF_VECTOR(i, i, share.end);
    realn vectors[2];
    EACH_OPERAND(v, USED) vectors[v] = load_part(VECTOR_AT(sweep, v, i), part);
    absorb_vectors(running, vectors, sweep, i, part);
    if (w % FEW_VECTORS == 0) settle(running);
  }
  settle(running);
}

GROUP_KERNEL void KERNEL(global const input* x, global const input* y, global Total* totals,
                         global answer* result, ReduceArgs args, value base AND_BATCH) {
  const int local_id = LOCAL_ID;
  Stride at = args.result;
#if BATCHED
  // The work-items that are left over must reach the barriers, so they repeat the last chunk.
  const uint chunks = args.chunks, group = get_group_id(0) * (GROUP_SIZE / SPAN) + local_id / SPAN;
  const uint entry = ENTRY_WITH(group, chunks), chunk = min(group - entry * chunks, chunks - 1);
  const int lane = local_id % SPAN;
  const bool writes = lane == 0 && group < batch.count * chunks;
  x += OFFSET_OF(0, entry) * PARTS;
  y += OFFSET_OF(1, entry) * PARTS;
  at.first += (batch.operands[0].first + entry) * at.step;
#else
  const size_t group = get_group_id(0), entry = 0, chunk = group;
  const int lane = local_id;
  const bool writes = lane == 0;
#endif
  Running running;
  clear(&running);
  Total total = total_of(&running);
  if (args.totals == 0) {
    scan(&running, x, y, args.sweep, chunk, lane);
    total = total_of(&running);
  }
  OVERLAP_LOADS(4)
  for (int i = lane; i < args.totals; i += SPAN)
    total = merge(total, totals[entry * args.totals + i]);

#if defined(SHUFFLE_XOR) && SPAN > 1
  local Total shared[GROUP_SIZE];
  const uint cluster = cluster_within(SPAN);
  for (uint mask = 1; mask < cluster; mask *= 2) {
    Total other = total;
    SHUFFLE_TOTAL(other, mask);
    total = merge(total, other);
  }
  if (local_id % cluster == 0) shared[local_id / cluster] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) {
    for (uint i = 1; i < SPAN / cluster; ++i) total = merge(total, shared[local_id / cluster + i]);
  }
#elif SPAN > 1
  local Total shared[GROUP_SIZE];
  shared[local_id] = total;
  for (int rest = SPAN; rest > 1;) {
    const int merged = rest / 2;
    rest -= merged;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < merged) shared[local_id] = total = merge(total, shared[local_id + rest]);
  }
#endif

  if (writes && args.chunks > 1) {
    totals[group] = total;
  } else if (writes) {
    conclude(result, at, total, base,
             args.sweep.count > 0 ? ELEMENT(x, args.sweep.strides[0], 0) : 0);
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail

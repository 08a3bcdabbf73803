#pragma once

namespace clgemm::detail::kernels {

/// Sums that keep what rounding drops from them, so that their error does not grow with their
/// length. To keep the cost low, up to FEW_RUNS runs are first added plainly.
inline constexpr const char* compensated = R"CL(
typedef struct {
  lanes sum, rest;
} LaneSums;
typedef struct {
  real sum, rest;
} Sum;

#define NO_SUMS ((LaneSums){(lanes)0, (lanes)0})
#define FEW_RUNS MIN(WORK_PER_ITEM, 4)

// Kahan's step. An infinite sum has no rest, which would be NaN.
INLINE LaneSums add_lanes(LaneSums a, lanes x) {
  const lanes terms = x + a.rest, sum = a.sum + terms, rest = terms - (sum - a.sum);
  return (LaneSums){sum, fabs(rest) < (real)INFINITY ? rest : (lanes)0};
}

// Knuth's two-sum, as either may be the larger.
INLINE Sum add_sums(Sum a, Sum b) {
  const real sum = a.sum + b.sum, of_b = sum - a.sum;
  return (Sum){sum, (a.sum - (sum - of_b)) + (b.sum - of_b) + (a.rest + b.rest)};
}

// Of every `step`th lane.
INLINE Sum sum_across(LaneSums a, int first, int step) {
  real sums[LANES], rests[LANES];
  STORE_LANES(sums, a.sum);
  STORE_LANES(rests, a.rest);
  Sum total = {sums[first], rests[first]};
  UNROLLED(lane, LANES) {
    if (lane > first && lane % step == first)
      total = add_sums(total, (Sum){sums[lane], rests[lane]});
  }
  return total;
}

INLINE real rounded(Sum a) { return isfinite(a.rest) ? a.sum + a.rest : a.sum; }
)CL";

}  // namespace clgemm::detail::kernels

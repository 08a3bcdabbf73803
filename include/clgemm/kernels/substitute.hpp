#pragma once

namespace clgemm::detail::kernels {

/// One work-group solves the diagonal block that is the job's window, in place in y. What earlier
/// blocks contribute has been gathered in slices. Needs STEP, and ACROSS to solve with the
/// transpose.
inline constexpr const char* substitute = R"CL(
#if PARTS == 2
// Scaled by the divisor's larger part, as its square could overflow or vanish.
INLINE value quotient(value x, value divisor) {
  if (fabs(divisor.y) > fabs(divisor.x)) {
    x = (value)(x.y, -x.x);
    divisor = (value)(divisor.y, -divisor.x);
  }
  if (divisor.y == 0) return x / divisor.x;
  const real ratio = divisor.y / divisor.x;
  return (value)(x.x + x.y * ratio, x.y - x.x * ratio) / (divisor.x + divisor.y * ratio);
}
#else
INLINE value quotient(value x, value divisor) { return x / divisor; }
#endif

// Unknowns are counted in the order in which they are found, which makes the block lower triangular.
INLINE position index_of(Job job, position turn) {
  const bool from_the_end = (ACROSS ? job.a.below : job.a.above) > 0;
  return from_the_end ? (position)(job.first + job.count - 1) - turn : (position)job.first + turn;
}

INLINE position reach(Job job) { return MAX(job.a.below, job.a.above); }

INLINE value coefficient(global const input* matrix, Job job, position turn, position earlier) {
  const position i = index_of(job, turn), j = index_of(job, earlier);
  return stored_element(matrix, job.a, ACROSS ? j : i, ACROSS ? i : j);
}

// What is left of an equation's right side once the first `found` unknowns are taken off it.
INLINE value right_side(PRODUCT_PARAMETERS, position turn, position found) {
  const position i = index_of(job, turn);
  value known = 0;
  UNROLL_BY(8)
  for (int slice = 0; slice < job.slices; ++slice) known += sums[slice * job.count + (i - job.first)];
  UNROLL_BY(4)
  for (position earlier = MAX(turn - reach(job), 0); earlier < found; ++earlier) {
    known = add_product(known, coefficient(matrix, job, turn, earlier),
                        element_of(y, job.y, index_of(job, earlier)));
  }
  return element_of(y, job.y, i) - known;
}

// An equation's coefficients for the unknowns of one step. Ones stand in for those not stored.
INLINE void load_step(value* coefficients, global const input* matrix, Job job, position turn,
                      position first) {
  const position nearest = job.diagonal == UNIT_DIAGONAL ? 1 : 0;
  UNROLLED(s, STEP) {
    const position distance = turn - (first + s);
    const bool is_stored = turn < (position)job.count && distance >= nearest && distance <= reach(job);
    coefficients[s] = is_stored ? coefficient(matrix, job, turn, first + s) : real_part((value)1);
  }
}

GROUP_KERNEL void substitute(PRODUCT_PARAMETERS) {
  local value corner[STEP][STEP], sides[STEP], unknowns[STEP];
  const int item = get_local_id(0);
  const position count = job.count;

  for (position found = 0; found < count; found += GROUP_SIZE) {
    const position turn = found + item;
    value next[STEP];
    load_step(next, matrix, job, turn, found);
    value side = turn < count ? right_side(PRODUCT_ARGUMENTS, turn, found) : (value)0;

    const int steps_end = MIN(count - found, GROUP_SIZE);
    for (int first = 0; first < steps_end; first += STEP) {
      const int within = item - first;
      value coefficients[STEP];
      UNROLLED(s, STEP) coefficients[s] = next[s];
      if (within >= STEP) load_step(next, matrix, job, turn, found + first + STEP);

      if (within >= 0 && within < STEP) {
        UNROLLED(s, STEP) corner[within][s] = coefficients[s];
        sides[within] = side;
      }
      MEET(CLK_LOCAL_MEM_FENCE);
      if (within == 0) {
        value rest[STEP];
        UNROLLED(s, STEP) rest[s] = sides[s];
        UNROLLED(s, STEP) {
          const value unknown = quotient(rest[s], corner[s][s]);
          unknowns[s] = unknown;
          UNROLLED(later, STEP) {
            if (later > s && later - s <= reach(job))
              rest[later] = add_product(rest[later], -corner[later][s], unknown);
          }
        }
      }
      MEET(CLK_LOCAL_MEM_FENCE);
      if (within >= STEP) {
        UNROLLED(s, STEP) {
          if (within - s <= reach(job)) side = add_product(side, -coefficients[s], unknowns[s]);
        }
      } else if (within >= 0) {
        side = unknowns[within];
      }
    }

    if (turn < count) store_output(ELEMENT(y, job.y, index_of(job, turn)), signed_value(side, job.y.sign));
    MEET(CLK_GLOBAL_MEM_FENCE);
  }
}
)CL";

}  // namespace clgemm::detail::kernels

#pragma once

#include "../common/divisor.hpp"
#include "accessor.hpp"

namespace clgemm::detail::kernels {

/// One work-group solves the diagonal block that is the job's window, in place in y. What earlier
/// blocks contribute has been gathered in slices. Needs STEP, BANDED, and ACROSS to solve with the
/// transpose.
inline constexpr Source trsv_diagonal({&accessor, &divisor},
                                      {"kernels/level2/trsv.hpp", __LINE__, R"CL(
// Unknowns are counted in turns, the order in which they are found. So counted, the block is lower
// triangular.
INLINE int direction(GemvArgs job) { return (ACROSS ? job.a.below : job.a.above) > 0 ? -1 : 1; }

INLINE position index_of(GemvArgs job, position turn) {
  return (position)job.first + (direction(job) < 0 ? (position)job.count - 1 - turn : turn);
}

// How many turns back an equation's coefficients go.
INLINE position reach(GemvArgs job) { return MAX(job.a.below, job.a.above); }
INLINE bool reaches(GemvArgs job, int distance) { return !BANDED || distance <= reach(job); }

// What is left of an equation's right side once the first `found` unknowns are taken off it.
INLINE value right_side(PRODUCT_PARAMETERS, position turn, position found) {
  const position i = index_of(job, turn);
  const value side = element_of(y, job.y, i);
  value known = 0;
  OVERLAP_LOADS(16)
  for (int slice = 0; slice < job.splits; ++slice) {
    known += sums[slice * job.count + (i - job.first)];
  }
  OVERLAP_LOADS(4)
  for (position earlier = MAX(turn - reach(job), 0); earlier < found; ++earlier) {
    const position j = index_of(job, earlier);
    const value coefficient = stored_element(matrix, job.a, ACROSS ? j : i, ACROSS ? i : j);
    known = add_term(known, coefficient, element_of(y, job.y, j));
  }
  return side - known;
}

// The items solve GROUP_SIZE equations together, STEP unknowns at a time. The padding keeps them
// out of each other's banks.
typedef struct {
  value coefficients[STEP][GROUP_SIZE + 4];  // of the step's unknowns, in each equation
  value sides[STEP], unknowns[STEP];
  Divisor divisors[STEP];
} Step;

// An item fetches STEP of a step's coefficients, those that lie beside its neighbours' in memory.
#define FETCHED_UNKNOWN(item, k) (ACROSS ? (item) % STEP : (k))
#define FETCHED_EQUATION(item, k) (ACROSS ? (item) / STEP * STEP + (k) : (item))

INLINE void fetch(value* fetched, global const input* matrix, GemvArgs job, position found, int first,
                  int item) {
  const position i = index_of(job, found + FETCHED_EQUATION(item, 0));
  const position j = index_of(job, found + first + FETCHED_UNKNOWN(item, 0));
  const int equations = MIN((position)job.count - found, GROUP_SIZE);
  Walk walk = walk_from(job.a, ACROSS ? j : i, ACROSS ? i : j, direction(job));
  UNROLLED(k, STEP) {
    const int equation = FETCHED_EQUATION(item, k);
    const int distance = equation - first - FETCHED_UNKNOWN(item, k);
    const bool is_stored = equation < equations && distance > 0 && reaches(job, distance);
    fetched[k] = load_input_if(is_stored, matrix + walk.address);
    walk = next_of(walk);
  }
}

// One item's work, while the others wait.
INLINE void solve_step(local Step* step, GemvArgs job, int first) {
  value sides[STEP];
  UNROLLED(s, STEP) sides[s] = step->sides[s];
  UNROLLED(s, STEP) {
    sides[s] = quotient(sides[s], step->divisors[s]);
    UNROLLED(later, STEP) {
      if (later > s && reaches(job, later - s))
        sides[later] = add_term(sides[later], -step->coefficients[s][first + later], sides[s]);
    }
  }
  UNROLLED(s, STEP) step->unknowns[s] = sides[s];
}

GROUP_KERNEL void trsv_diagonal(PRODUCT_PARAMETERS) {
  local Step step __attribute__((aligned(16)));
  const int item = get_local_id(0);
  const position count = job.count;

  ROLLED for (position found = 0; found < count; found += GROUP_SIZE) {
    const position turn = found + item, i = index_of(job, turn);
    value fetched[STEP], side = 0, diagonal = real_part((value)1);
    fetch(fetched, matrix, job, found, 0, item);
    if (turn < count && job.diagonal != DIAGONAL_UNIT) {
      diagonal = stored_element(matrix, job.a, i, i);
    }
    if (turn < count) side = right_side(PRODUCT_ARGUMENTS, turn, found);
    const Divisor divisor = divisor_of(diagonal);

    const int end = MIN(count - found, GROUP_SIZE);
    ROLLED for (int first = 0; first < end; first += STEP) {
      const int distance = item - first;
      if (distance >= 0) UNROLLED(k, STEP) {
        step.coefficients[FETCHED_UNKNOWN(item, k)][FETCHED_EQUATION(item, k)] =
            signed_value(fetched[k], job.a.sign);
      }
      if (distance >= 0 && distance < STEP) {
        step.sides[distance] = side;
        step.divisors[distance] = divisor;
      }
      MEET(CLK_LOCAL_MEM_FENCE);

      value own[STEP];
      if (distance >= STEP) {
        fetch(fetched, matrix, job, found, first + STEP, item);
        UNROLLED(s, STEP) own[s] = step.coefficients[s][item];
      }
      if (item == 0) solve_step(&step, job, first);  // the first to run out of other work
      MEET(CLK_LOCAL_MEM_FENCE);

      if (distance >= STEP) {
        UNROLLED(s, STEP) {
          if (reaches(job, distance - s)) side = add_term(side, -own[s], step.unknowns[s]);
        }
      } else if (distance >= 0) {
        side = step.unknowns[distance];
      }
    }

    if (turn < count) store_output(ELEMENT(y, job.y, i), signed_value(side, job.y.sign));
    MEET(CLK_GLOBAL_MEM_FENCE);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

#pragma once

#include "../common/divisor.hpp"
#include "accessor.hpp"

namespace clgemm::detail::kernels {

/// One work-group solves the diagonal block that is the accessor's window, in place in y. gemv has
/// left what earlier blocks contribute as partial sums. Needs STEP, BANDED, and ACROSS to solve
/// with the transpose.
inline constexpr Source trsv_diagonal({&accessor, &divisor},
                                      {"kernels/level2/trsv.hpp", __LINE__, R"CL(
// Unknowns are counted in turns, the order in which they are found. So counted, the block is lower
// triangular.
INLINE int direction(GemvArgs args) { return (ACROSS ? args.a.below : args.a.above) > 0 ? -1 : 1; }

INLINE position index_of(GemvArgs args, position turn) {
  return (position)args.first + (direction(args) < 0 ? (position)args.count - 1 - turn : turn);
}

// How many turns back an equation's coefficients go.
INLINE position reach(GemvArgs args) { return MAX(args.a.below, args.a.above); }
INLINE bool reaches(GemvArgs args, int distance) { return !BANDED || distance <= reach(args); }

// What is left of an equation's right side once the first `found` unknowns are taken off it.
INLINE value right_side(GEMV_PARAMETERS, position turn, position found) {
  const position i = index_of(args, turn);
  const value side = element_of(y, args.y, i);
  value known = 0;
  OVERLAP_LOADS(16)
  for (int split = 0; split < args.splits; ++split) {
    known += partials[split * args.count + (i - args.first)];
  }
  OVERLAP_LOADS(4)
  for (position earlier = MAX(turn - reach(args), 0); earlier < found; ++earlier) {
    const position j = index_of(args, earlier);
    const value coefficient = stored_element(matrix, args.a, ACROSS ? j : i, ACROSS ? i : j);
    known = add_term(known, coefficient, element_of(y, args.y, j));
  }
  return side - known;
}

// The work-items solve GROUP_SIZE equations together, STEP unknowns at a time. The padding keeps
// them out of each other's banks.
typedef struct {
  value coefficients[STEP][GROUP_SIZE + 4];  // of the step's unknowns, in each equation
  value sides[STEP], unknowns[STEP];
  Divisor divisors[STEP];
} Step;

// A work-item fetches STEP of a step's coefficients, those that lie beside its neighbours' in
// memory.
#define FETCHED_UNKNOWN(local_id, k) (ACROSS ? (local_id) % STEP : (k))
#define FETCHED_EQUATION(local_id, k) (ACROSS ? (local_id) / STEP * STEP + (k) : (local_id))

INLINE void fetch(value* fetched, global const input* matrix, GemvArgs args, position found,
                  int first, int local_id) {
  const position i = index_of(args, found + FETCHED_EQUATION(local_id, 0));
  const position j = index_of(args, found + first + FETCHED_UNKNOWN(local_id, 0));
  const int equations = MIN((position)args.count - found, GROUP_SIZE);
  Walk walk = walk_from(args.a, ACROSS ? j : i, ACROSS ? i : j, direction(args));
  UNROLLED(k, STEP) {
    const int equation = FETCHED_EQUATION(local_id, k);
    const int distance = equation - first - FETCHED_UNKNOWN(local_id, k);
    const bool is_stored = equation < equations && distance > 0 && reaches(args, distance);
    fetched[k] = load_input_if(is_stored, matrix + walk.address);
    walk = next_of(walk);
  }
}

// One work-item's work, while the others wait.
INLINE void solve_step(local Step* step, GemvArgs args, int first) {
  value sides[STEP];
  UNROLLED(s, STEP) sides[s] = step->sides[s];
  UNROLLED(s, STEP) {
    sides[s] = quotient(sides[s], step->divisors[s]);
    UNROLLED(later, STEP) {
      if (later > s && reaches(args, later - s))
        sides[later] = add_term(sides[later], -step->coefficients[s][first + later], sides[s]);
    }
  }
  UNROLLED(s, STEP) step->unknowns[s] = sides[s];
}

GROUP_KERNEL void trsv_diagonal(GEMV_PARAMETERS) {
  local Step step __attribute__((aligned(16)));
  const int local_id = get_local_id(0);
  const position count = args.count;

  ROLLED for (position found = 0; found < count; found += GROUP_SIZE) {
    const position turn = found + local_id, i = index_of(args, turn);
    value fetched[STEP], side = 0, diagonal = real_part((value)1);
    fetch(fetched, matrix, args, found, 0, local_id);
    if (turn < count && args.diagonal != DIAGONAL_UNIT) {
      diagonal = stored_element(matrix, args.a, i, i);
    }
    if (turn < count) side = right_side(GEMV_ARGUMENTS, turn, found);
    const Divisor divisor = divisor_of(diagonal);

    const int end = MIN(count - found, GROUP_SIZE);
    ROLLED for (int first = 0; first < end; first += STEP) {
      const int distance = local_id - first;
      if (distance >= 0) UNROLLED(k, STEP) {
        step.coefficients[FETCHED_UNKNOWN(local_id, k)][FETCHED_EQUATION(local_id, k)] =
            signed_value(fetched[k], args.a.sign);
      }
      if (distance >= 0 && distance < STEP) {
        step.sides[distance] = side;
        step.divisors[distance] = divisor;
      }
      GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);

      value own[STEP];
      if (distance >= STEP) {
        fetch(fetched, matrix, args, found, first + STEP, local_id);
        UNROLLED(s, STEP) own[s] = step.coefficients[s][local_id];
      }
      if (local_id == 0) solve_step(&step, args, first);  // the first to run out of other work
      GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);

      if (distance >= STEP) {
        UNROLLED(s, STEP) {
          if (reaches(args, distance - s)) side = add_term(side, -own[s], step.unknowns[s]);
        }
      } else if (distance >= 0) {
        side = step.unknowns[distance];
      }
    }

    if (turn < count) store_output(ELEMENT(y, args.y, i), signed_value(side, args.y.sign));
    GROUP_BARRIER(CLK_GLOBAL_MEM_FENCE);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels

#pragma once

// Checks that are made both on the device as it is and in disguise.

#include "../catch.hpp"
#include "trial.hpp"

namespace test::level3 {

/// The reference computes every term and no other, so it says where each must spread.
inline void check_spread_of_infinity_and_nan(const Routine& routine, Index order) {
  Random random(1);
  const auto any = [&](Index size) { return random.between(0, static_cast<int>(size) - 1); };
  for (const int way : {0, 1, 14, 15}) {
    for (const char letter : routine.operands()) {
      Problem problem = oriented(scaled_by({order, 21}, -2, 1), way);
      const Operands sample(routine, problem);
      const bool is_vector = !blas::is_matrix(letter);
      const Index rows = is_vector ? order : sample.layout(letter).rows();
      const Index cols = is_vector ? 1 : sample.layout(letter).cols();
      for (const double value : {inf, not_a_number}) {
        Index row = any(rows);
        Index col = any(cols);
        const bool is_stored = sample.structure_of(letter) == Structure::general ||
                               sample.layout(letter).is_upper() == (row < col);
        if (!is_stored) std::swap(row, col);
        // Dividing by an infinite complex number has no one right answer.
        if (routine.work == Work::trsm && letter == 'A' && row == col) continue;
        problem.planted.push_back({letter, row, col, value});
      }
      CHECK(fault_in(routine, problem) == "none");
    }
  }
}

/// A triangle whose first and last diagonal blocks have huge inverses: the solution is far off, and
/// a solver that multiplied by those inverses would leave a large residual too.
inline void check_ill_conditioned_solves(const Routine& routine, Index order) {
  const Index block = routine.input->is_double() ? 45 : 22;
  for (const int way : {0, 1, 14, 15}) {
    Problem problem = oriented({order, 9}, way);
    problem.integers = false;
    problem.given['A'] = [=](Index row, Index col) {
      const double wobble = std::sin(static_cast<double>(row * 37 + col * 11));
      if (row == col) return Value(1 + wobble / 20, wobble / 10);
      const bool is_in_block = std::max(row, col) < block || std::min(row, col) >= order - block;
      return is_in_block ? Value(wobble / 10 - 1, wobble / 20) : wobble / 100;
    };
    CHECK(fault_in(routine, problem) == "none");
  }
}

}  // namespace test::level3

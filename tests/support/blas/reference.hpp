#pragma once

#include <functional>

#include "operands.hpp"

namespace test::blas {

/// A sum, with what it takes to bound its rounding error.
struct Sum {
  Value value = 0;
  double magnitudes = 0;  // of its terms
  Index terms = 0;

  Sum& operator+=(Value term);
};

/// One element that a call must write.
struct Expectation {
  char letter;
  Index place;
  Sum right;
  bool is_exact;
  bool is_real = false;  // whatever the rounding
};

double magnitude(Value value);
bool is_finite(Value value);

/// Rounding errors of a sum grow about as the root of its count of terms.
double error_of(const Sum& sum, const Routine& routine);

/// Infinity and NaN count as alike: which a complex product gives depends on how it is arranged.
bool meets(Value found, const Expectation& expected, const Routine& routine);

/// Computes on the host, and calls `expect` for each element that the routine writes. Not for a
/// solve whose solution is unknown.
void for_each_expectation(const Operands& operands,
                          const std::function<void(const Expectation&)>& expect);

/// A x, row by row.
std::vector<Sum> product_with(const Operands& operands, const Values& x);

}  // namespace test::blas

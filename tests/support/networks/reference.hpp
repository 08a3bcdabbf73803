#pragma once

// What docs/networks.md says of the epilogue, in double.

#include "routines.hpp"

namespace test::networks {

/// One result on its way through the epilogue, with the elements of the vectors that it meets.
struct Result {
  Value value;
  Index row;
  Index col;
  double bias;
  double scale;
};

struct Expected {
  Value value;
  double tolerance = 0;

  bool admits(Value found) const;
};

/// The result as the output should hold it. It is exact, except after a curved activation.
Expected finished(const Routine& routine, const Steps& steps, const Result& result);

}  // namespace test::networks

#pragma once

#include <vector>

#include "problem.hpp"

namespace cli {

struct BenchOptions {
  /// All are rated in flop, or none is.
  std::vector<Problem> problems;
  Arithmetic precision = arithmetic_of<float>;
  /// The peers that must run, or "none". If it is empty, all run that can.
  Words peers;
  Index rounds = 5;
  bool csv = false;
};

/// `clgemm bench`. Figures go to standard output; progress, and with CSV all else, to standard
/// error.
void bench(const BenchOptions& options);

}  // namespace cli

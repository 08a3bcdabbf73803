#pragma once

#include <vector>

#include "problem.hpp"

namespace cli {

struct BenchOptions {
  /// All are rated in flop, or none is. Likewise, all have weights or none has.
  std::vector<Problem> problems;
  /// Each runs all the problems. Only those with weights can have several.
  std::vector<Arithmetic> precisions;
  /// The peers that must run, or "none". If it is empty, all run that can.
  Words peers;
  Index rounds = 5;
  bool csv = false;
};

/// `clgemm bench`. Figures go to standard output; progress, and with CSV all else, to standard
/// error.
void bench(const BenchOptions& options);

}  // namespace cli

#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "problem.hpp"

namespace cli {

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The options that say what to measure. A list may hold "all"; an empty one was not given.
struct Selection {
  Words routines;
  Words shapes;
  Words files;
  Words trans;
  Words sides;
  Words uplos;
  Words orders;
  Words weights;
  std::optional<Index> batch;
  std::optional<Index> diagonals;
  std::optional<double> max_gflop;
};

/// The names of the routines for which `test` holds, such as "gemm or convolution".
std::string routines_where(const std::function<bool(const Routine&)>& test);

/// Every combination, by routine, then weights, then shape, and then order, or side, triangle and
/// transposition. Throws `UsageError` where the options do not suit each other.
std::vector<Problem> select_problems(const Selection& selection, const Arithmetic& precision);

}  // namespace cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problem.hpp"
#include "usage.hpp"

namespace cli {

/// The flags that say what to measure. Those whose meaning depends on the routine are still text.
struct Selection {
  std::vector<RoutineFacts> routines = {cli::routines.front()};
  Words shapes;
  Words files;
  std::optional<std::string> trans;
  std::optional<std::string> side;
  std::optional<std::string> uplo;
  std::optional<std::string> order;
  std::optional<Index> batch;
  std::optional<Index> diagonals;
  std::optional<double> max_gflop;
};

/// Every combination, by routine, then shape, and then order, or side, triangle and transposition.
/// Throws `UsageError` where the flags do not suit each other.
std::vector<Problem> select_problems(const Selection& selection, const Arithmetic& precision);

}  // namespace cli

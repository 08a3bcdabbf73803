#pragma once

#include <optional>
#include <string>
#include <vector>

#include "precisions.hpp"
#include "problem.hpp"
#include "usage.hpp"

namespace cli {

struct BenchOptions {
  /// All are products and solves, or none is.
  std::vector<Problem> problems;
  Arithmetic precision = clgemm::detail::arithmetic_of<float>;
  /// The peers that must run; without a list, all that can.
  std::optional<std::vector<std::string>> peers;
  Index rounds = 5;
  bool csv = false;
};

BenchOptions parse_bench_options(const std::vector<std::string>& words);

}  // namespace cli

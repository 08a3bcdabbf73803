#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "precisions.hpp"
#include "shapes.hpp"

namespace cli {

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct BenchOptions {
  std::vector<Shape> shapes;
  Arithmetic precision = clgemm::detail::arithmetic_of<float>;
  /// The peers that must run; without a list, all that can.
  std::optional<std::vector<std::string>> peers;
  Index rounds = 5;
  bool csv = false;
};

BenchOptions parse_bench_options(const std::vector<std::string>& words);

}  // namespace cli

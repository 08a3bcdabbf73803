#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "precisions.hpp"
#include "shapes.hpp"

namespace cli {

/// Seconds a call: clgemm's, then each peer's. None where a peer failed.
using Timings = std::vector<std::optional<double>>;

/// Prints a row for each shape as it is measured. A ratio is clgemm's rate over the peer's.
class Report {
 public:
  Report(std::ostream& out, bool csv, const Arithmetic& precision, std::vector<std::string> peers);

  void add(const Shape& shape, const Timings& seconds);

  /// Each peer's geometric mean and lowest ratio.
  std::string summary() const;

 private:
  struct Ratio {
    double value;
    Shape shape;
  };

  void print(const std::vector<std::string>& cells) const;

  std::ostream& out_;
  bool csv_;
  Arithmetic precision_;
  std::vector<std::string> peers_;
  std::vector<std::vector<Ratio>> ratios_;
};

}  // namespace cli

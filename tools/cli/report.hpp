#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "problem.hpp"

namespace cli {

/// Seconds a call: clgemm's, then each peer's. None where a peer failed.
using Timings = std::vector<std::optional<double>>;

/// Prints a row for each problem as it is measured. A ratio is clgemm's rate over the other's.
class Report {
 public:
  /// Rates are in GFLOP/s; or, given the rate of a plain copy, in GB/s and compared with that too.
  /// The problems decide the columns. A report that `continues` another in CSV has no header.
  Report(std::ostream& out, bool csv, const Arithmetic& precision,
         const std::vector<Problem>& problems, Words peers,
         std::optional<double> copy_gbps = std::nullopt, bool continues = false);

  void add(const Problem& problem, const Timings& seconds);

  /// The geometric mean and the lowest value of each ratio.
  std::string summary() const;

 private:
  struct Ratio {
    double value;
    std::string problem;
  };

  static std::string summary_line(const std::string& other, const std::vector<Ratio>& ratios);
  void print(const Words& cells) const;

  std::ostream& out_;
  bool csv_;
  Arithmetic precision_;
  int name_width_;
  Words identity_;
  Words peers_;
  std::optional<double> copy_gbps_;
  std::vector<std::vector<Ratio>> ratios_;
  std::vector<Ratio> copy_ratios_;
};

/// At least three significant digits, and no exponent.
std::string figure(double value);

}  // namespace cli

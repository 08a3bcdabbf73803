#pragma once

#include <string>

#include "../shapes.hpp"

namespace cli {

struct CheckOptions {
  std::string output = "clgemm-check.md";
  /// No case starts after this time.
  double seconds = 120;
  /// A build or a call that takes longer has hung.
  double timeout = 40;
  /// Each selects the cases whose names have all its words. If it is empty, all run.
  Words only;
};

/// `clgemm check`. Progress goes to standard error. Returns the exit status.
int check_device(const CheckOptions& options);

}  // namespace cli

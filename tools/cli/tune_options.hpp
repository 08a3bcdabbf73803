#pragma once

#include <clgemm/tuning/cases.hpp>
#include <clgemm/tuning/options.hpp>
#include <vector>

#include "precisions.hpp"
#include "usage.hpp"

namespace cli {

struct TuneOptions {
  clgemm::tuning::Options search;
  std::vector<clgemm::detail::Tunable> routines;
  std::vector<Arithmetic> precisions;
  /// The shapes that were named. Without any, the usual classes of each routine are tuned.
  std::vector<clgemm::detail::TuningCase> named;

  std::vector<clgemm::detail::TuningCase> cases(const clgemm::detail::DeviceFacts& device) const;
};

TuneOptions parse_tune_options(Words words);

}  // namespace cli

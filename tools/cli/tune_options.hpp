#pragma once

#include <clgemm/tuning/cases.hpp>
#include <clgemm/tuning/options.hpp>
#include <vector>

#include "selection.hpp"

namespace cli {

struct TuneOptions {
  clgemm::tuning::Options search;
  std::vector<clgemm::detail::Tunable> routines;
  std::vector<Arithmetic> precisions;
  /// The shapes that were named. Without any, the usual classes of each routine are tuned.
  std::vector<clgemm::detail::TuningCase> named;

  /// Sets the routines, the named shapes and the default time. The precisions must be set.
  void select(const Selection& selection);

  std::vector<clgemm::detail::TuningCase> cases(const clgemm::detail::DeviceInfo& device) const;
};

Words tunable_names();

}  // namespace cli

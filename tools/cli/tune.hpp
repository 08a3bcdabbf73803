#pragma once

#include "tune_options.hpp"

namespace cli {

/// Shows progress on standard error, and then the results. Returns the exit status.
int tune(TuneOptions options);

}  // namespace cli

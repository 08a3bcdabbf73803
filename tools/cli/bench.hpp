#pragma once

#include "options.hpp"

namespace cli {

/// `clgemm bench`. Figures go to standard output; progress, and with CSV all else, to standard
/// error.
void bench(const BenchOptions& options);

}  // namespace cli

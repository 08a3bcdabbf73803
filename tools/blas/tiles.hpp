#pragma once

#include "processor.hpp"

namespace blas {

/// Runs a call on a processor, and halves it for as long as it does not fit. Returns a reduction's
/// answer, where iamax counts from 1.
Number compute_in_tiles(Processor& processor, const Call& call);

}  // namespace blas

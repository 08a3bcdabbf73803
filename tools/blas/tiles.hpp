#pragma once

#include "call.hpp"
#include "device.hpp"

namespace blas {

/// Runs a call on the device, and halves it for as long as it does not fit. Returns a reduction's
/// answer, where iamax counts from 1.
Number compute_in_tiles(Device& device, const Call& call);

}  // namespace blas

#pragma once

#include "call.hpp"

namespace blas {

/// Runs a call on the calling thread, with no lock and no allocation. Returns a reduction's answer,
/// where iamax counts from 1, or a factorisation's info.
Number compute_on_host(Precision precision, const Call& call);

}  // namespace blas

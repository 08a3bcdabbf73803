#pragma once

#include <array>
#include <clgemm/core/opencl.hpp>

#include "call.hpp"

namespace blas {

/// Runs a call through clgemm and waits for it. The places of a, b and c count from the starts of
/// their buffers. Returns a reduction's answer, or else zero.
Number run_routine(const cl::CommandQueue& queue, Precision precision, const Call& call,
                   const std::array<cl::Buffer, 3>& buffers);

}  // namespace blas

#pragma once

#include <array>
#include <clgemm/core/opencl.hpp>

#include "call.hpp"

namespace blas {

struct Started {
  Number answer{};   // of a reduction or a factorisation
  cl::Event done{};  // null if nothing is left to wait for
};

/// Enqueues a call through clgemm, and waits only for its answer. The places of a, b and c count
/// from the starts of their buffers.
Started start_routine(const cl::CommandQueue& queue, Precision precision, const Call& call,
                      const std::array<cl::Buffer, 3>& buffers);

}  // namespace blas

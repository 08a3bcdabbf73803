#pragma once

// What the device can do at best, measured with kernels of the benchmark's own.

#include <clgemm/core/index.hpp>
#include <clgemm/core/opencl.hpp>

namespace cli {

/// The floor under every call's time.
double empty_launch_seconds(const cl::CommandQueue& queue);

struct CopySpeed {
  double gbps;          // read plus written
  clgemm::Index bytes;  // each way
};

/// Of a plain copy between two buffers that are far larger than the caches.
CopySpeed copy_speed(const cl::CommandQueue& queue, clgemm::Index rounds);

}  // namespace cli

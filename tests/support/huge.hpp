#pragma once

// Huge buffers of halves.

#include "element.hpp"

namespace test {

inline constexpr Index far = Index{1} << 30;

inline std::size_t bytes_of(Index halves) {
  return static_cast<std::size_t>(halves) * sizeof(clgemm::half);
}

/// Null if the device cannot hold so many.
inline cl::Buffer halves(Index count) {
  if (count * 2 > facts().max_buffer_bytes) return {};
  return {context_of(queue()), CL_MEM_READ_WRITE, bytes_of(count)};
}

}  // namespace test

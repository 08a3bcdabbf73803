#pragma once

// For moving small operands of halves far apart in a huge buffer.

#include "element.hpp"

namespace test::blas {

inline constexpr Index far = Index{1} << 30;
inline constexpr Index slot = 64;  // halves, which is room for a small operand

inline std::size_t bytes_of(Index halves) {
  return static_cast<std::size_t>(halves) * sizeof(clgemm::half);
}

/// Null if the device cannot hold so many.
inline cl::Buffer halves(Index count) {
  if (count * 2 > facts().max_buffer_bytes) return {};
  return {context_of(queue()), CL_MEM_READ_WRITE, bytes_of(count)};
}

/// Where a piece of an operand's own buffer goes in the huge one.
struct Move {
  cl::Buffer own;
  Index from;
  Index to;
  Index count;
};

inline void copy(const cl::Buffer& source, Index from, const cl::Buffer& target, Index to,
                 Index count) {
  // Through the host, as not every driver's own copies are right past 4 GB.
  Bytes piece(bytes_of(count));
  queue().enqueueReadBuffer(source, CL_TRUE, bytes_of(from), piece.size(), piece.data());
  queue().enqueueWriteBuffer(target, CL_TRUE, bytes_of(to), piece.size(), piece.data());
}

}  // namespace test::blas

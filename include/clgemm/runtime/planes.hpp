#pragma once

#include <cstdint>

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../kernels/gemm/args.hpp"

namespace clgemm::detail {

/// For a count of 1 to 2^31.
inline Divider divider_of(Index count) {
  cl_uint shift = 0;
  while (Index{1} << shift < count) ++shift;
  const Index excess = (Index{1} << shift) - count;
  return {static_cast<cl_uint>(count), static_cast<cl_uint>((excess << 32) / count + 1), shift};
}

/// Neither a plane's rows nor the planes are more than the kernels can count.
inline constexpr Index most_in_planes = Index{1} << 30;

/// Gaps in a matrix: after every `height` lines, or for images every `height` elements of a line.
struct Planes {
  Index height = 0;  // 0 if there are none
  Index last = 0;    // the last plane's number
  Index gap = 0;     // in elements
  bool of_lines = true;

  explicit operator bool() const { return height > 0; }

  Index crossed_before(Index index) const { return height > 0 ? smaller(index / height, last) : 0; }

  /// For a kernel that starts at that index, and at an offset which has the earlier gaps.
  PlaneGaps places(Index index) const {
    const Index crossed = crossed_before(index);
    if (crossed == last) return {0, divider_of(1), 0, 0, 0};
    return {gap, divider_of(height), static_cast<cl_uint>(index - crossed * height),
            static_cast<cl_uint>(smaller(last - crossed, most_in_planes)), 0};
  }
};

}  // namespace clgemm::detail

#pragma once

// A copy between arrays of any strides and types. It serves those that the engines cannot address.

#include <clgemm/core/source.hpp>
#include <clgemm/engines/problems.hpp>
#include <vector>

namespace clgemm::detail {

CLGEMM_DETAIL_SHARED_ENUM(NumberType, int, "NUMBER_", i8, i16, i32, i64, u8, u16, u32, u64, f16,
                          bf16, f32, f64);

/// The strides count elements, and may be negative or zero. An element is copied unless its
/// indices, each times its axis's slope, add up to less than zero. It is then set to zero.
CLGEMM_DETAIL_SHARED_STRUCT(CopyAxis, (), { cl_long size, source_stride, target_stride, slope; });

inline constexpr int most_copy_axes = 6;

/// An array's elements, without their strides.
struct Elements {
  cl_mem buffer;
  Index offset;  // of the one whose indices are zero
  NumberType type;
  int parts;
  int bytes;
};

struct StridedCopyProblem {
  Elements source;
  Elements target;
  Format format;               // of the target
  std::vector<CopyAxis> axes;  // the last varies fastest
};

/// Like `Engine::enqueue`.
cl_event enqueue_strided_copy(const Call& call, const StridedCopyProblem& problem);

}  // namespace clgemm::detail

#pragma once

// Finds the status code that CLBlast gives for a call's arguments, or for an error in the call.

#include <cstdio>
#include <initializer_list>
#include <new>

#include "../../core/index.hpp"
#include "../../runtime/status.hpp"
#include "types.hpp"

namespace clblast::detail {

using clgemm::Index;
using clgemm::detail::advanced;
using clgemm::detail::check;
using clgemm::detail::info;

/// A size that is too large for an `Index` is too large for any buffer too.
inline Index index(size_t size) {
  constexpr Index most = clgemm::detail::largest_index;
  return size > static_cast<cl_ulong>(most) ? most : static_cast<Index>(size);
}

/// Where an operand lies.
struct Place {
  cl_mem buffer;
  size_t offset;
  size_t step = 1;  // an ld or an increment
  Index farthest_entry = 0;
};

/// The codes for one operand. Where several are wrong, the lowest rank is reported.
struct Role {
  int rank;
  StatusCode bad_step;
  StatusCode bad_buffer;
  StatusCode too_small;
};

inline constexpr Role a_role{1, StatusCode::kInvalidLeadDimA, StatusCode::kInvalidMatrixA,
                             StatusCode::kInsufficientMemoryA};
inline constexpr Role b_role{2, StatusCode::kInvalidLeadDimB, StatusCode::kInvalidMatrixB,
                             StatusCode::kInsufficientMemoryB};
inline constexpr Role c_role{3, StatusCode::kInvalidLeadDimC, StatusCode::kInvalidMatrixC,
                             StatusCode::kInsufficientMemoryC};
inline constexpr Role x_role{4, StatusCode::kInvalidIncrementX, StatusCode::kInvalidVectorX,
                             StatusCode::kInsufficientMemoryX};
inline constexpr Role y_role{5, StatusCode::kInvalidIncrementY, StatusCode::kInvalidVectorY,
                             StatusCode::kInsufficientMemoryY};
inline constexpr Role z_role{6, StatusCode::kInvalidIncrementZ, StatusCode::kInvalidVectorZ,
                             StatusCode::kInsufficientMemoryZ};
inline constexpr Role result_role{7, StatusCode::kInvalidValue, StatusCode::kInvalidVectorScalar,
                                  StatusCode::kInsufficientMemoryScalar};

/// Collects what is wrong with a call, in whichever order its arguments are evaluated.
class Checks {
 public:
  explicit Checks(std::initializer_list<size_t> sizes) {
    for (const size_t size : sizes) {
      if (size == 0) refuse(0, StatusCode::kInvalidDimension);
    }
  }

  void expect_no_buffers() { has_buffers_ = false; }

  /// The buffer, if it holds `lines` lines of `length` elements, one step apart; or else null.
  cl::Buffer checked(const Role& role, const Place& place, Index lines, Index length,
                     size_t element_bytes) {
    if (refused_rank_ < role.rank) return {};
    if (index(place.step) < length) return refuse(role.rank, role.bad_step);
    if (!has_buffers_) return {};
    size_t bytes = 0;
    if (clGetMemObjectInfo(place.buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr) != CL_SUCCESS)
      return refuse(role.rank, role.bad_buffer);
    const Index start = advanced(index(place.offset), 1, place.farthest_entry);
    const Index end = advanced(advanced(start, lines - 1, index(place.step)), 1, length);
    if (end > index(bytes / element_bytes)) return refuse(role.rank, role.too_small);
    return cl::Buffer(place.buffer, true);
  }

  StatusCode status() const { return status_; }

 private:
  cl::Buffer refuse(int rank, StatusCode status) {
    refused_rank_ = rank;
    status_ = status;
    return {};
  }

  StatusCode status_ = StatusCode::kSuccess;
  int refused_rank_ = result_role.rank + 1;
  bool has_buffers_ = true;
};

/// The code for the exception in flight. That cannot hold the message, so this prints it.
inline StatusCode status_of_exception(StatusCode for_device) noexcept {
  const auto printed = [](const std::exception& error, StatusCode status) {
    std::fprintf(stderr, "clgemm: %s\n", error.what());
    return status;
  };
  try {
    throw;
  } catch (const clgemm::OpenClError& error) {
    return printed(error, static_cast<StatusCode>(error.status()));
  } catch (const clgemm::ArgumentError& error) {
    return printed(error, StatusCode::kInvalidValue);
  } catch (const clgemm::DeviceError& error) {
    return printed(error, for_device);
  } catch (const std::bad_alloc&) {
    return StatusCode::kOpenCLOutOfHostMemory;
  } catch (const std::exception& error) {
    return printed(error, StatusCode::kUnexpectedError);
  }
}

/// Runs the work. `for_device` is the code for a device that cannot do it.
template <class Work>
StatusCode status_of(Work work, StatusCode for_device = StatusCode::kOpenCLOutOfResources) {
  try {
    work();
    return StatusCode::kSuccess;
  } catch (const std::exception&) {
    return status_of_exception(for_device);
  }
}

}  // namespace clblast::detail

#pragma once

// CLBlast's cache and tuning.

#include <string>
#include <unordered_map>

#include "../../routines/level1/map.hpp"
#include "../../routines/level1/reduce.hpp"
#include "../../routines/level2/gemv.hpp"
#include "../../routines/level3/gemm.hpp"
#include "../../runtime/buffer.hpp"
#include "../../runtime/queue.hpp"
#include "../../runtime/registry.hpp"
#include "call.hpp"

namespace clblast {
namespace detail {

inline void warm_up_common_calls(cl_device_id device) {
  constexpr Index order = 1024;
  const cl::Context context = clgemm::detail::make_context(device);
  const cl::CommandQueue queue = clgemm::detail::make_queue(context, device);
  const auto matrix = [&] {
    const cl::Buffer buffer =
        clgemm::detail::make_buffer(context(), CL_MEM_READ_WRITE, sizeof(float) * order * order);
    return clgemm::col_major<float>(buffer, order, order);
  };
  const auto a = matrix();
  const auto c = matrix();
  for (const auto& left : {a, transposed(a)}) {
    clgemm::Gemv<float>{queue}.warm_up(1, left, a.col(0), 0, c.col(0));
    for (const auto& right : {a, transposed(a)})
      clgemm::Gemm<float>{queue}.warm_up(1, left, right, 0, c);
  }
  clgemm::Axpy<float>{queue}.warm_up(1, a.col(0), c.col(0));
  clgemm::Dot<float>{queue}.warm_up(a.col(0), c.col(0));
  clgemm::release(context);
}

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

/// Drops the programs and scratch memory of every context.
inline StatusCode ClearCache() {
  return detail::status_of([] { clgemm::detail::Registry::instance().release_all(); });
}

/// Builds the commonest programs in float, for the driver's cache and the disk cache to keep.
inline StatusCode FillCache(cl_device_id device) {
  return detail::status_of([&] { detail::warm_up_common_calls(device); });
}

/// Has no effect: CLBlast's parameters are those of other kernels.
inline StatusCode OverrideParameters(cl_device_id, const std::string&, Precision,
                                     const std::unordered_map<std::string, size_t>&) {
  return StatusCode::kSuccess;
}

/// Adds none.
inline StatusCode RetrieveParameters(cl_device_id, const std::string&, Precision,
                                     std::unordered_map<std::string, size_t>&) {
  return StatusCode::kSuccess;
}

// `clgemm tune` takes the place of these.

template <class T>
StatusCode TuneXaxpy(cl_command_queue*, size_t, double, std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneXdot(cl_command_queue*, size_t, double, std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneXgemv(cl_command_queue*, size_t, size_t, double,
                     std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneXger(cl_command_queue*, size_t, size_t, double,
                    std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneXgemm(cl_command_queue*, size_t, size_t, size_t, double,
                     std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneXgemmDirect(cl_command_queue*, size_t, size_t, size_t, double,
                           std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneCopy(cl_command_queue*, size_t, size_t, double,
                    std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TunePad(cl_command_queue*, size_t, size_t, double,
                   std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneTranspose(cl_command_queue*, size_t, size_t, double,
                         std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TunePadtranspose(cl_command_queue*, size_t, size_t, double,
                            std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}
template <class T>
StatusCode TuneInvert(cl_command_queue*, size_t, size_t, size_t, double,
                      std::unordered_map<std::string, size_t>&) {
  return StatusCode::kNotImplemented;
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

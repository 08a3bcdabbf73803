#pragma once

#include <array>
#include <clgemm/runtime/buffer.hpp>
#include <clgemm/runtime/default_queue.hpp>
#include <clgemm/runtime/handle.hpp>
#include <cstddef>

#include "confinement.hpp"
#include "storage.hpp"

namespace blas {

using clgemm::detail::check;
using clgemm::detail::info;

/// The default device, and what its memory allows.
class Connection {
 public:
  /// Starts OpenCL at the first call.
  static const Connection& get() {
    static const Connection* const connection = [] {
      const Confinement confinement;
      return new Connection;  // never destroyed: the driver may be gone by then
    }();
    return *connection;
  }

  const cl::CommandQueue& queue() const { return queue_; }
  const cl::CommandQueue& copy_queue() const { return copy_queue_; }
  Index programs_built() const { return handle_.state().programs(); }
  Index memory_bytes() const { return memory_bytes_; }
  Index most_buffer_bytes() const { return most_buffer_bytes_; }

  void finish() const {
    queue_.finish();
    copy_queue_.finish();
  }

  /// Whether kernels can work on these bytes of the host's where they are.
  bool can_share(const std::byte* start, Index bytes) const {
    return granule_ > 0 && is_aligned(start, granule_) && bytes % granule_ == 0 &&
           bytes <= most_buffer_bytes_;
  }

  static bool is_aligned(const std::byte* address, Index bytes) {
    return reinterpret_cast<std::uintptr_t>(address) % static_cast<std::uintptr_t>(bytes) == 0;
  }

  cl::Buffer make_buffer(cl_mem_flags flags, Index bytes, void* host = nullptr) const {
    return clgemm::detail::make_buffer(context_(), flags, static_cast<std::size_t>(bytes), host);
  }

 private:
  static constexpr Index page = 4096;

  Connection() {
    auto* const device = info<cl_device_id>(queue_(), CL_QUEUE_DEVICE);
    copy_queue_ = clgemm::detail::make_queue(context_, device);
    memory_bytes_ = static_cast<Index>(info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
    most_buffer_bytes_ = static_cast<Index>(info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    if (info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE) return;
    for (Index granule = 4; granule <= page && granule_ == 0; granule *= 4) {
      if (works_in_place(granule)) granule_ = granule;
    }
  }

  /// A driver may answer CL_MEM_USE_HOST_PTR with a copy, and write all of it back, gaps included.
  /// It does not if a write shows before any mapping, at just this alignment and size.
  bool works_in_place(Index granule) const {
    alignas(page) static std::array<cl_uint, 2 * page / sizeof(cl_uint)> words;
    cl_uint& first = words[static_cast<std::size_t>(granule) / sizeof(cl_uint)];
    first = 0;
    cl_int status = CL_SUCCESS;
    const auto bytes = static_cast<std::size_t>(granule);
    const cl::Buffer buffer(context_, CL_MEM_USE_HOST_PTR, bytes, &first, &status);
    return status == CL_SUCCESS &&
           queue_.enqueueFillBuffer(buffer, cl_uint{1}, 0, bytes) == CL_SUCCESS &&
           queue_.finish() == CL_SUCCESS && first == 1;
  }

  cl::CommandQueue queue_ = clgemm::default_queue();
  cl::Context context_{info<cl_context>(queue_(), CL_QUEUE_CONTEXT), true};
  clgemm::detail::Handle handle_{queue_};
  cl::CommandQueue copy_queue_;  // so that copies run beside kernels
  Index memory_bytes_ = 0;
  Index most_buffer_bytes_ = 0;
  Index granule_ = 0;  // of the addresses and sizes that can be shared; zero if none can
};

}  // namespace blas

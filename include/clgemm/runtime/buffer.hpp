#pragma once

// Makes buffers, and checks those of the caller.

#include <cstddef>
#include <cstdint>

#include "../core/index.hpp"
#include "status.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_OUTLINED inline cl::Buffer make_buffer(cl_context context, cl_mem_flags flags,
                                                     std::size_t bytes, void* host = nullptr) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(clCreateBuffer(context, flags, bytes, host, &status));
  check(status, "clCreateBuffer");
  return buffer;
}

/// An image1d_buffer of so many pixels of four words, for kernels to read. Null if the driver
/// refuses. The bindings' class for buffers can own any memory object.
CLGEMM_DETAIL_RARE inline cl::Buffer image_over(cl_context context, cl_mem buffer,
                                                std::size_t pixels) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  shape.image_width = pixels;
  shape.buffer = buffer;
  return cl::Buffer(clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr));
}

enum class Access { read, write, read_write };

struct BufferInfo {
  Index bytes = 0;
  bool readable = true;
  /// `address` counts bytes within `space`: a sub-buffer's parent, or null for the host's memory.
  cl_mem space = nullptr;
  Index address = 0;
};

inline BufferInfo buffer_info(cl_mem buffer, cl_mem_flags flags) {
  const bool readable = (flags & CL_MEM_WRITE_ONLY) == 0;
  BufferInfo memory{static_cast<Index>(info<std::size_t>(buffer, CL_MEM_SIZE)), readable, buffer};
  if (auto* parent = info<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    memory.space = parent;
    memory.address = static_cast<Index>(info<std::size_t>(buffer, CL_MEM_OFFSET));
  }
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    const auto host = reinterpret_cast<std::uintptr_t>(info<void*>(memory.space, CL_MEM_HOST_PTR));
    memory.space = nullptr;
    memory.address += static_cast<Index>(host);
  }
  return memory;
}

CLGEMM_DETAIL_OUTLINED inline BufferInfo check_buffer(const char* name, cl_mem buffer,
                                                      cl_context context, Access access) {
  if (buffer == nullptr) fail({name, " has a null buffer"});
  if (info<cl_context>(buffer, CL_MEM_CONTEXT) != context) {
    fail({name, " is in a buffer of another context than the queue"});
  }
  const auto flags = info<cl_mem_flags>(buffer, CL_MEM_FLAGS);
  if (access != Access::write && (flags & CL_MEM_WRITE_ONLY) != 0) {
    fail({name, " is read, but its buffer is CL_MEM_WRITE_ONLY"});
  }
  if (access != Access::read && (flags & CL_MEM_READ_ONLY) != 0) {
    fail({name, " is written, but its buffer is CL_MEM_READ_ONLY"});
  }
  return buffer_info(buffer, flags);
}

}  // namespace clgemm::detail

#pragma once

#include <array>
#include <clgemm/runtime/buffer.hpp>
#include <clgemm/runtime/status.hpp>
#include <utility>

#include "contender.hpp"

namespace cli {

inline cl::Buffer device_buffer(const cl::CommandQueue& queue, std::size_t bytes) {
  return clgemm::detail::make_buffer(queue.getInfo<CL_QUEUE_CONTEXT>()(), CL_MEM_READ_WRITE, bytes);
}

/// A library whose operands are OpenCL buffers.
class OpenClContender : public Contender {
 public:
  OpenClContender(cl::CommandQueue queue, const Workload& workload)
      : Contender(workload),
        queue_(std::move(queue)),
        buffers_{device_buffer(queue_, workload.a.bytes()),
                 device_buffer(queue_, workload.b.bytes()),
                 device_buffer(queue_, workload.c.bytes())} {}

  void wait() override { clgemm::detail::check(queue_.finish(), "clFinish"); }

  void fetch_result(const Problem& problem) override {
    const std::size_t bytes = workload_.result_bytes(problem);
    clgemm::detail::check(
        queue_.enqueueReadBuffer(buffers_[slot_c], CL_TRUE, 0, bytes, workload_.c.data()),
        "clEnqueueReadBuffer");
  }

 protected:
  void upload(Slot slot, const HostMemory& memory, std::size_t bytes) override {
    write(buffers_[slot], memory.data(), bytes);
  }

  void write(const cl::Buffer& buffer, const void* from, std::size_t bytes) const {
    clgemm::detail::check(queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, from),
                          "clEnqueueWriteBuffer");
  }

  void fill_with_nan(std::size_t bytes_of_c) override { fill_c(nan_byte, bytes_of_c); }

  void fill_c(unsigned char byte, std::size_t bytes) {
    const auto pattern = static_cast<cl_ushort>(byte << 8 | byte);
    clgemm::detail::check(queue_.enqueueFillBuffer(buffers_[slot_c], pattern, 0, bytes),
                          "clEnqueueFillBuffer");
  }

  cl::CommandQueue queue_;
  std::array<cl::Buffer, 3> buffers_;
};

}  // namespace cli

#include "memory.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "error.hpp"

namespace {

template <cl_device_info Name>
Index device_bytes(const cl::CommandQueue& queue) {
  return static_cast<Index>(queue.getInfo<CL_QUEUE_DEVICE>().getInfo<Name>());
}

double mebibytes(Index bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace

DeviceMemory::DeviceMemory(cl::CommandQueue queue, std::optional<Index> buffer_limit)
    : queue_(std::move(queue)),
      capacity_(device_bytes<CL_DEVICE_GLOBAL_MEM_SIZE>(queue_)),
      largest_buffer_(std::min(device_bytes<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(queue_),
                               buffer_limit.value_or(capacity_))) {}

void DeviceMemory::check_room(std::string_view purpose, Index bytes) const {
  if (bytes > capacity_ - taken_) {
    fail("the device has no room for {}: {:.1f} MiB are needed, and {:.1f} MiB are left", purpose,
         mebibytes(bytes), mebibytes(capacity_ - taken_));
  }
}

cl::Buffer DeviceMemory::allocate(std::string_view purpose, Index bytes) {
  if (bytes > largest_buffer_) {
    fail("the device has no room for {}: {} bytes are needed, and its largest buffer has {}",
         purpose, bytes, largest_buffer_);
  }
  check_room(purpose, bytes);
  taken_ += bytes;
  return {queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes)};
}

Matrix DeviceMemory::zeros(std::string_view purpose, Index rows, Index cols) {
  const Index bytes = rows * padded(cols) * float_bytes;
  const cl::Buffer buffer = allocate(purpose, bytes);
  queue_.enqueueFillBuffer(buffer, 0.F, 0, static_cast<std::size_t>(bytes));
  return clgemm::row_major<float>(buffer, rows, cols, padded(cols));
}

Vector DeviceMemory::upload(std::string_view purpose, const std::vector<float>& values) {
  Vector vector = zeros(purpose, 1, static_cast<Index>(values.size())).row(0);
  queue_.enqueueWriteBuffer(vector.buffer(), CL_TRUE, 0, values.size() * sizeof(float),
                            values.data());
  return vector;
}

std::vector<float> DeviceMemory::download(const Vector& adjacent) const {
  std::vector<float> values(static_cast<std::size_t>(adjacent.size()));
  queue_.enqueueReadBuffer(adjacent.buffer(), CL_TRUE,
                           static_cast<std::size_t>(adjacent.offset() * float_bytes),
                           values.size() * sizeof(float), values.data());
  return values;
}

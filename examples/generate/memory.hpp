#pragma once

// Buffers on the device, with errors that say what did not fit.

#include <optional>
#include <string_view>
#include <vector>

#include "opencl.hpp"

/// Rows of floats are padded to whole vectors of any width, so that kernels need no scalar tails.
constexpr Index padded(Index floats) { return (floats + 15) / 16 * 16; }

inline constexpr Index float_bytes = sizeof(float);

class DeviceMemory {
 public:
  explicit DeviceMemory(cl::CommandQueue queue, std::optional<Index> buffer_limit);

  const cl::CommandQueue& queue() const { return queue_; }
  Index largest_buffer() const { return largest_buffer_; }

  /// Fails unless the device's memory can hold so many more bytes.
  void check_room(std::string_view purpose, Index bytes) const;

  cl::Buffer allocate(std::string_view purpose, Index bytes);

  /// A row-major matrix with padded rows.
  Matrix zeros(std::string_view purpose, Index rows, Index cols);

  /// Its buffer is padded too.
  Vector upload(std::string_view purpose, const std::vector<float>& values);
  std::vector<float> download(const Vector& adjacent) const;

 private:
  cl::CommandQueue queue_;
  Index capacity_;
  Index largest_buffer_;
  Index taken_ = 0;
};

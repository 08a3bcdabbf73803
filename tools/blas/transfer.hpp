#pragma once

#include <cstring>
#include <vector>

#include "connection.hpp"

namespace blas {

enum class Direction { to_device, to_host };

/// Copies between the caller's matrix and a tight one in a buffer. On the host it writes the stored
/// elements and no others.
class Transfer {
 public:
  Transfer(const cl::Buffer& buffer, Direction direction)
      : buffer_(buffer), to_device_(direction == Direction::to_device) {}

  /// Returns the bytes that moved.
  // NOLINTNEXTLINE(misc-no-recursion): each step halves a triangle
  Index move(const Storage& host, const Storage& device) const {
    if (host.is_empty()) return 0;
    if (is_movable_in_place(host)) return copy(host, device);
    if (host.scheme != Scheme::dense || host.is_full() || host.cols <= largest_triangle) {
      return copy_through_staging(host, device);
    }
    const Range first{0, host.cols / 2};
    const Range second{first.count, host.cols - first.count};
    Index bytes = 0;
    for (const Range down : {first, second}) {
      for (const Range across : {first, second}) {
        bytes += move(host.block(down, across), device.block(down, across));
      }
    }
    return bytes;
  }

 private:
  static constexpr Index largest_triangle = 256;  // that moves as a square
  static constexpr Index least_line_bytes = 256;  // drivers pay for each line of a rectangle

  /// Bands are only ever read, so their unused corners may come along.
  static bool is_movable_in_place(const Storage& host) {
    if (host.scheme != Scheme::dense) return host.is_tight();
    if (!host.is_full()) return false;
    return host.is_tight() ||
           (host.growth == 0 && host.rows * host.element_bytes >= least_line_bytes);
  }

  Index copy_through_staging(const Storage& host, const Storage& device) const {
    std::vector<std::byte> memory(static_cast<std::size_t>(host.tight_bytes()));
    Storage staging = host.tight();
    staging.data = memory.data();
    if (to_device_) copy_columns(host, staging);
    const Index bytes = copy(staging, device);
    if (!to_device_) copy_columns(staging, host);
    return bytes;
  }

  static void copy_columns(const Storage& from, const Storage& to) {
    for (Index col = 0; col < from.cols; ++col) {
      const Range rows = from.stored_in_column(col);
      std::memcpy(to.address(rows.first, col), from.address(rows.first, col),
                  static_cast<std::size_t>(rows.count * from.element_bytes));
    }
  }

  Index copy(const Storage& host, const Storage& device) const {
    const cl::CommandQueue& queue = Connection::get().queue();
    const auto bytes = [&](Index count) {
      return static_cast<std::size_t>(count * host.element_bytes);
    };
    std::byte* const start = host.data + bytes(host.span().first);
    if (host.is_tight() && device.is_tight()) {
      const std::size_t offset = bytes(device.span().first);
      const std::size_t size = bytes(device.span().count);
      check(to_device_ ? queue.enqueueWriteBuffer(buffer_, CL_TRUE, offset, size, start)
                       : queue.enqueueReadBuffer(buffer_, CL_TRUE, offset, size, start),
            to_device_ ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
      return device.tight_bytes();
    }

    using Triple = std::array<std::size_t, 3>;
    const Triple corner{bytes(device.offset % device.step),
                        static_cast<std::size_t>(device.offset / device.step), 0};
    const Triple size{bytes(host.rows), static_cast<std::size_t>(host.cols), 1};
    check(to_device_
              ? queue.enqueueWriteBufferRect(buffer_, CL_TRUE, corner, Triple{}, size,
                                             bytes(device.step), 0, bytes(host.step), 0, start)
              : queue.enqueueReadBufferRect(buffer_, CL_TRUE, corner, Triple{}, size,
                                            bytes(device.step), 0, bytes(host.step), 0, start),
          to_device_ ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect");
    return host.rows * host.cols * host.element_bytes;
  }

  const cl::Buffer& buffer_;
  bool to_device_;
};

}  // namespace blas

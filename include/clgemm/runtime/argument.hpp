#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <initializer_list>

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../core/precision.hpp"

namespace clgemm::detail {

/// One kernel argument, copied.
class Argument {
 public:
  Argument() = default;
  Argument(int number) { hold(cl_int{number}); }
  Argument(Index number) { hold(cl_long{number}); }
  Argument(cl_mem buffer) : is_buffer_(true) { hold(buffer); }

  /// A scalar as the kernels' `value` type.
  Argument(AnyScalar scalar, const Format& format) {
    if (format.is_double()) {
      hold(scalar);
    } else {
      hold(std::complex<float>(scalar));
    }
    size_ = static_cast<std::size_t>(format.sum_bytes());
  }

  std::size_t size() const { return size_; }
  const void* data() const { return bytes_.data(); }

  /// Never for a buffer, whose handle may since have been recycled.
  bool repeats(const Argument& earlier) const {
    return !is_buffer_ && size_ == earlier.size_ && bytes_ == earlier.bytes_;
  }

 private:
  template <class T>
  void hold(T value) {
    size_ = sizeof(T);
    std::memcpy(bytes_.data(), &value, size_);
  }

  alignas(16) std::array<unsigned char, 16> bytes_{};
  std::size_t size_ = 0;
  bool is_buffer_ = false;
};

using Arguments = std::initializer_list<Argument>;

}  // namespace clgemm::detail

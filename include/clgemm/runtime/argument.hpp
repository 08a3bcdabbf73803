#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../core/precision.hpp"
#include "../core/static_vector.hpp"

namespace clgemm::detail {

/// One kernel argument.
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
    } else if (format.is_integer()) {
      hold(static_cast<cl_int>(scalar.real()));
    } else {
      hold(std::complex<float>(scalar));
    }
    size_ = static_cast<std::uint32_t>(format.accumulator_bytes());
  }

  /// A struct is not copied, so it must live until the launch.
  template <class Struct>
  static Argument of_struct(const Struct& fields) {
    Argument argument;
    argument.size_ = sizeof fields;
    argument.outside_ = &fields;
    return argument;
  }

  std::size_t size() const { return size_; }
  const void* data() const { return outside_ != nullptr ? outside_ : bytes_.data(); }

  /// Null for any other kind of argument.
  cl_mem buffer() const {
    cl_mem held = nullptr;
    if (is_buffer_) std::memcpy(&held, bytes_.data(), size_);
    return held;
  }

 private:
  template <class T>
  void hold(T value) {
    size_ = sizeof(T);  // NOLINT(bugprone-sizeof-expression): a buffer is passed as its handle
    std::memcpy(bytes_.data(), &value, size_);
  }

  alignas(16) std::array<unsigned char, 16> bytes_{};
  std::uint32_t size_ = 0;
  bool is_buffer_ = false;
  const void* outside_ = nullptr;
};

/// The longest list is that of a batch with zero points and an epilogue, on NVIDIA's matrix units.
using Arguments = StaticVector<Argument, 16>;

}  // namespace clgemm::detail

#pragma once

// A kernel's arguments, and the lists that a batch adds to them.

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../core/index.hpp"
#include "../core/opencl.hpp"
#include "../core/precision.hpp"
#include "../core/static_vector.hpp"
#include "buffer.hpp"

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

/// The longest list is that of a batch with a full epilogue, on NVIDIA's matrix units.
using Arguments = StaticVector<Argument, 14>;

/// A call's lists of offsets and scalars, on their way to the device.
class BatchTable {
 public:
  /// `DummyArguments` tells a table from an operand by these flags.
  static constexpr cl_mem_flags flags =
      CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR;

  // These return the list's place, or -1 if there is none.

  Index add(const Index* offsets, Index count) {
    if (offsets == nullptr) return -1;
    const Index list = reserve(count);
    std::memcpy(at(list), offsets, static_cast<std::size_t>(count) * sizeof(Index));
    return list;
  }

  Index add(const std::vector<AnyScalar>& scalars, const Format& format) {
    if (scalars.empty()) return -1;
    const Index list = reserve(2 * static_cast<Index>(scalars.size()));
    for (std::size_t z = 0; z < scalars.size(); ++z) {
      const Argument scalar(scalars[z], format);
      std::memcpy(at(list) + 2 * z, scalar.data(), scalar.size());
    }
    return list;
  }

  /// The place of that entry's scalar in a list, or -1 again.
  static Index from_entry(Index list, Index entry) { return list < 0 ? list : list + 2 * entry; }

  /// Null if there are no lists. Kernels that were enqueued keep the buffer alive.
  cl::Buffer upload(cl_context context) const {
    if (words_.empty()) return {};
    return make_buffer(context, flags, words_.size() * sizeof(Index),
                       const_cast<Index*>(words_.data()));
  }

 private:
  /// Lists start at multiples of 16 bytes.
  Index reserve(Index count) {
    const auto place = static_cast<Index>(words_.size());
    words_.resize(static_cast<std::size_t>(place + round_up(count, 2)));
    return place;
  }

  Index* at(Index place) { return words_.data() + place; }

  std::vector<Index> words_;
};

}  // namespace clgemm::detail

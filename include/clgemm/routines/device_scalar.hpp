#pragma once

// Scalars that the kernel reads as it runs.

#include <array>
#include <complex>
#include <type_traits>
#include <utility>

#include "../engines/problems.hpp"

namespace clgemm {

template <class T>
class DeviceScalar;

namespace detail {

template <class T>
const ScalarOperand& operand_of(const DeviceScalar<T>& x);

}  // namespace detail

/// A factor on the host, times one number on the device and over another; either may be missing.
/// It is made by `on_device` and these operators, and keeps its buffers alive.
template <class T>
class DeviceScalar {
  static_assert(detail::is_one_of<T, float, double, std::complex<float>, std::complex<double>>,
                "clgemm: a scalar on the device is a float, a double or a complex one of those");
  using Buffers = std::array<cl::Buffer, 2>;

 public:
  /// A real one serves where a complex one is wanted.
  template <class Part, std::enable_if_t<std::is_same_v<T, std::complex<Part>>, int> = 0>
  DeviceScalar(const DeviceScalar<Part>& real) : operand_(real.operand_), buffers_(real.buffers_) {}

  friend DeviceScalar operator*(T factor, DeviceScalar x) {
    x.operand_.factor *= detail::AnyScalar(factor);
    return x;
  }
  friend DeviceScalar operator-(const DeviceScalar& x) { return T(-1) * x; }

  friend DeviceScalar operator/(const DeviceScalar& x, const DeviceScalar& y) { return x.over(y); }
  friend DeviceScalar operator/(T x, const DeviceScalar& y) {
    return DeviceScalar({x}, {}).over(y);
  }

 private:
  template <class U>
  friend class DeviceScalar;
  template <class U>
  friend DeviceScalar<U> on_device(const Vector<U>& number);
  friend const detail::ScalarOperand& detail::operand_of<T>(const DeviceScalar& x);

  DeviceScalar(const detail::ScalarOperand& operand, Buffers buffers)
      : operand_(operand), buffers_(std::move(buffers)) {}

  DeviceScalar over(const DeviceScalar& y) const {
    const detail::Quotient& above = operand_.on_device;
    const detail::Quotient& below = y.operand_.on_device;
    if (above.denominator || below.denominator)
      detail::fail({"on_device: a quotient cannot be a part of another quotient"});
    const auto factor = y.operand_.factor == 0.0 ? 0 : operand_.factor / y.operand_.factor;
    return {{factor, {above.numerator, below.numerator}}, {buffers_[0], y.buffers_[0]}};
  }

  detail::ScalarOperand operand_;
  Buffers buffers_;
};

/// The one element of a vector, such as a reduction's result, as a scalar.
template <class T>
DeviceScalar<T> on_device(const Vector<T>& number) {
  return {{1, {detail::operand_of(number)}}, {number.buffer()}};
}

template <class T>
const detail::ScalarOperand& detail::operand_of(const DeviceScalar<T>& x) {
  return x.operand_;
}

}  // namespace clgemm

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "device.hpp"

namespace test {

/// Holds a number of any element type.
using Value = ComplexDouble;
using Values = std::vector<Value>;
using Bytes = std::vector<unsigned char>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

inline Value conjugate_if(bool conjugated, Value value) {
  return conjugated ? std::conj(value) : value;
}

inline double magnitude(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// An element type as a value, so that the harness is compiled once for all of them.
struct Element {
  const char* name;
  std::size_t bytes;
  bool is_complex;
  double epsilon;  // 0 for integers
  /// Real types drop the imaginary part, and integers hold 99 in place of NaN.
  void (*store)(Value value, unsigned char* to);
  Value (*load)(const unsigned char* from);

  bool is_integer() const { return epsilon == 0; }
  bool is_double() const { return epsilon == 0x1p-52; }
  bool is_16_bit() const { return bytes == 2; }
  Value rounded(Value value) const;
};

template <class T>
const Element& element();

inline bool is_uint8(const Element* type) { return type == &element<std::uint8_t>(); }

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, ComplexFloat> || std::is_same_v<T, ComplexDouble>;

/// The element types of a precision.
template <class Precision>
struct Types {
  using Input = std::conditional_t<std::is_same_v<Precision, clgemm::Tf32> ||
                                       std::is_same_v<Precision, clgemm::SplitFloat>,
                                   float, Precision>;
  using Output = Input;
};

template <class In, class Out>
struct Types<clgemm::Mixed<In, Out>> {
  using Input = In;
  using Output = Out;
};

template <class Precision>
using InputOf = typename Types<Precision>::Input;
template <class Precision>
using OutputOf = typename Types<Precision>::Output;

template <class T>
T narrowed(Value value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

}  // namespace test

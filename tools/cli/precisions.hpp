#pragma once

#include <clgemm/core/precision.hpp>
#include <clgemm/core/text.hpp>
#include <complex>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace cli {

using clgemm::detail::AnyScalar;
using clgemm::detail::Arithmetic;
using clgemm::detail::Format;

/// Calls `visitor` with a value of the precision of that name.
template <class Visitor>
void visit_precision(std::string_view name, Visitor visitor) {
  const auto offer = [&](auto... values) {
    return ((name == clgemm::detail::arithmetic_of<decltype(values)>.name() &&
             (visitor(values), true)) ||
            ...);
  };
  using clgemm::Mixed;
  if (!offer(float{}, double{}, std::complex<float>{}, std::complex<double>{}, clgemm::half{},
             clgemm::bfloat16{}, Mixed<clgemm::half, float>{}, Mixed<clgemm::bfloat16, float>{},
             Mixed<std::int8_t, std::int32_t>{}, clgemm::Tf32{}, clgemm::SplitFloat{}))
    throw std::runtime_error(clgemm::detail::text({"the benchmark lacks ", name}));
}

/// Calls `visitor` with a value of the element type that has this format.
template <class Visitor>
void visit_element(const Format& format, Visitor visitor) {
  const auto offer = [&](auto... values) {
    ((format == clgemm::detail::format_of<decltype(values)>() ? visitor(values) : void()), ...);
  };
  offer(float{}, double{}, std::complex<float>{}, std::complex<double>{}, clgemm::half{},
        clgemm::bfloat16{}, std::int8_t{}, std::int32_t{});
}

template <class T>
inline constexpr bool is_complex = clgemm::detail::format_of<T>().parts == 2;

template <class Visitor>
void visit_real_element(const Format& format, Visitor visitor) {
  visit_element(format, [&](auto zero) {
    if constexpr (!is_complex<decltype(zero)>) visitor(zero);
  });
}

/// The host computes in this.
template <class T>
using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;

template <class T>
Wide<T> widened(T element) {
  return static_cast<Wide<T>>(element);
}

inline double conjugate(double number) { return number; }
inline AnyScalar conjugate(AnyScalar number) { return std::conj(number); }

/// A real `T` takes the real part.
template <class T>
T narrowed(AnyScalar value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

inline double epsilon(const Format& format) {
  if (format.storage == clgemm::detail::Storage::binary16) return 0x1p-10;
  if (format.storage == clgemm::detail::Storage::brain16) return 0x1p-7;
  return format.is_double() ? 0x1p-52 : 0x1p-23;
}

/// s, d, c or z. For the formats that BLAS has.
inline char blas_letter(const Format& format) {
  return "sdcz"[(format.parts - 1) * 2 + (format.is_double() ? 1 : 0)];
}

}  // namespace cli

#pragma once

#include <clgemm/core/index.hpp>
#include <clgemm/core/precision.hpp>
#include <clgemm/core/text.hpp>
#include <complex>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace cli {

using clgemm::Index;
using clgemm::detail::advanced;
using clgemm::detail::AnyScalar;
using clgemm::detail::Arithmetic;
using clgemm::detail::arithmetic_of;
using clgemm::detail::Format;
using clgemm::detail::format_of;
using clgemm::detail::in_capitals;
using clgemm::detail::text;

/// Returns `visitor(T{})` for the type that has this format.
template <class T, class... Others, class Visitor>
auto visit_among(const Format& format, Visitor visitor) {
  if (format == format_of<T>()) return visitor(T{});
  if constexpr (sizeof...(Others) > 0) {
    return visit_among<Others...>(format, visitor);
  } else {
    throw std::logic_error(text({"the benchmark lacks ", format.name()}));
  }
}

template <class Visitor>
auto visit_element(const Format& format, Visitor visitor) {
  return visit_among<float, double, std::complex<float>, std::complex<double>, clgemm::half,
                     clgemm::bfloat16, std::int8_t, std::int32_t>(format, visitor);
}

template <class T>
inline constexpr bool is_complex = format_of<T>().parts == 2;

template <class T>
auto widened(T element) {
  return static_cast<std::conditional_t<is_complex<T>, AnyScalar, double>>(element);
}

/// A real `T` takes the real part.
template <class T>
T narrowed(AnyScalar value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

inline bool is_tf32(const Arithmetic& precision) {
  return std::string_view(precision.name()) == "tf32";
}

}  // namespace cli

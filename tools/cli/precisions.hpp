#pragma once

#include <clgemm/core/precision.hpp>
#include <complex>
#include <string_view>

namespace cli {

using clgemm::detail::Format;

/// Calls `visitor` with a value of the precision of that name. Returns whether there is one.
template <class Visitor>
bool visit_precision(std::string_view name, Visitor visitor) {
  const auto offer = [&](auto value) {
    const bool named = name == clgemm::detail::format_of<decltype(value)>().name;
    if (named) visitor(value);
    return named;
  };
  return offer(float{}) || offer(double{}) || offer(std::complex<float>{}) ||
         offer(std::complex<double>{}) || offer(clgemm::half{}) || offer(clgemm::bfloat16{});
}

/// s, d, c or z. For the formats that BLAS has.
inline char blas_letter(const Format& format) {
  return "sdcz"[(format.parts - 1) * 2 + (format.is_double() ? 1 : 0)];
}

}  // namespace cli

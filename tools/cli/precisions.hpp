#pragma once

#include <clgemm/core/precision.hpp>
#include <complex>
#include <cstdint>
#include <string_view>

namespace cli {

using clgemm::detail::Arithmetic;
using clgemm::detail::Format;

/// Calls `visitor` with a value of the precision of that name. Returns whether there is one.
template <class Visitor>
bool visit_precision(std::string_view name, Visitor visitor) {
  const auto offer = [&](auto... values) {
    return ((name == clgemm::detail::arithmetic_of<decltype(values)>.name() &&
             (visitor(values), true)) ||
            ...);
  };
  using clgemm::Mixed;
  return offer(float{}, double{}, std::complex<float>{}, std::complex<double>{}, clgemm::half{},
               clgemm::bfloat16{}, Mixed<clgemm::half, float>{}, Mixed<clgemm::bfloat16, float>{},
               Mixed<std::int8_t, std::int32_t>{}, clgemm::Tf32{}, clgemm::SplitFloat{});
}

/// Calls `visitor` with a value of the element type that has this format.
template <class Visitor>
void visit_element(const Format& format, Visitor visitor) {
  const auto offer = [&](auto... values) {
    ((std::string_view(format.name) == clgemm::detail::format_of<decltype(values)>().name
          ? visitor(values)
          : void()),
     ...);
  };
  offer(float{}, double{}, std::complex<float>{}, std::complex<double>{}, clgemm::half{},
        clgemm::bfloat16{}, std::int8_t{}, std::int32_t{});
}

/// s, d, c or z. For the formats that BLAS has.
inline char blas_letter(const Format& format) {
  return "sdcz"[(format.parts - 1) * 2 + (format.is_double() ? 1 : 0)];
}

}  // namespace cli

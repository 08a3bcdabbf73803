#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "float16.hpp"
#include "precision.hpp"

namespace clgemm::detail {

/// Appends the bytes of one element, for a trial whose format is known only at run time.
inline void append_element(std::string& bytes, const Format& format, AnyScalar value) {
  const std::array<double, 2> parts = {value.real(), value.imag()};
  const auto append = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  for (std::size_t i = 0; i < static_cast<std::size_t>(format.parts); ++i) {
    if (format.storage == Storage::binary64) append(parts[i]);
    if (format.storage == Storage::binary32) append(static_cast<float>(parts[i]));
    if (format.storage == Storage::binary16) append(half(parts[i]));
    if (format.storage == Storage::brain16) append(bfloat16(parts[i]));
    if (format.storage == Storage::int8) append(static_cast<std::int8_t>(parts[i]));
    if (format.storage == Storage::int32) append(static_cast<std::int32_t>(parts[i]));
  }
}

}  // namespace clgemm::detail

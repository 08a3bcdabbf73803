#pragma once

#include "custom_params.hpp"
#include "device.hpp"

#define UNITS_PRECISIONS \
  double, test::ComplexDouble, clgemm::half, clgemm::bfloat16, MIXED_PRECISIONS

namespace test {

inline bool has_mma() { return facts().capabilities.has(clgemm::detail::Capability::mma); }
inline bool has_wgmma() { return facts().capabilities.has(clgemm::detail::Capability::wgmma); }

}  // namespace test

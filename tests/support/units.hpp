#pragma once

#include "device.hpp"

#define UNITS_PRECISIONS \
  double, test::ComplexDouble, clgemm::half, clgemm::bfloat16, MIXED_PRECISIONS

namespace test {

struct Mma : clgemm::params::GemmMatrixUnits {
  constexpr Mma() { wgmma = false; }
};

inline bool has_mma() { return facts().matrix_units >= clgemm::detail::MatrixUnits::mma; }
inline bool has_wgmma() { return facts().matrix_units == clgemm::detail::MatrixUnits::wgmma; }

}  // namespace test

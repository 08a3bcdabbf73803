#pragma once

#include <algorithm>
#include <string>

#include "../../../params/gemm_matrix_units.hpp"
#include "../../../runtime/device.hpp"
#include "../../../runtime/log.hpp"

namespace clgemm::detail {

/// The best loop that `CLGEMM_MATRIX_UNITS` allows.
inline MatrixUnits allowed_units() {
  const std::string_view setting = environment("CLGEMM_MATRIX_UNITS");
  const std::string word = in_capitals(setting);
  if (word.empty() || word == "ON" || word == "1") return MatrixUnits::wgmma;
  if (word == "MMA") return MatrixUnits::mma;
  if (word == "OFF" || word == "0") return MatrixUnits::none;
  fail({"CLGEMM_MATRIX_UNITS is \"", setting, "\", but must be on, mma or off"});
}

/// A user's own parameters as they run on this device.
inline params::GemmMatrixUnits custom_units(const params::GemmMatrixUnits& p,
                                            const Arithmetic& arithmetic,
                                            const DeviceFacts& device) {
  const MatrixUnits needed = pieces(arithmetic) > 1 ? MatrixUnits::wgmma : MatrixUnits::mma;
  const char* const what =
      needed == MatrixUnits::wgmma
          ? "these parameters need the matrix units of an NVIDIA GPU of compute capability 9.0, "
            "with driver 555 or later"
          : "these parameters need the matrix units of an NVIDIA GPU of compute capability 8.0 or "
            "later";
  if (device.matrix_units < needed) fail<DeviceError>({what, ", which this device lacks"});
  if (allowed_units() < needed) fail<DeviceError>({what, ", which CLGEMM_MATRIX_UNITS turns off"});
  return resolved(p, arithmetic,
                  (std::min)(device.matrix_units, allowed_units()) == MatrixUnits::wgmma);
}

}  // namespace clgemm::detail

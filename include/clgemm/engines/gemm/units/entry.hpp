#pragma once

#include "../../../params/gemm_matrix_units.hpp"
#include "../../../runtime/device_state.hpp"

namespace clgemm::detail {

struct GemmProblem;
struct UnitsLoop;
class Ranking;

/// The engine reaches the bulk of the code for matrix units only through these, so that a file
/// whose precisions cannot use the units does not compile it.
struct UnitsEntry {
  void (*offer_tiles)(Ranking&, const DeviceFacts&, const GemmProblem&, bool with_scratch);
  params::GemmMatrixUnits (*settle_custom)(const params::GemmMatrixUnits&, const Arithmetic&,
                                           const DeviceFacts&);
  Kernel& (*trusted_kernel)(DeviceState&, const UnitsLoop&);
  Recipe (UnitsLoop::*recipe)(const DeviceFacts&) const;
};

}  // namespace clgemm::detail

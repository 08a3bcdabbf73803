#pragma once

#include "../../../runtime/retargeting.hpp"
#include "choose.hpp"
#include "entry.hpp"
#include "examination.hpp"
#include "setting.hpp"

namespace clgemm::detail {

/// Built, retargeted where need be, and examined.
inline Kernel& trusted_units_kernel(DeviceState& state, const UnitsLoop& loop) {
  Kernel& kernel =
      state.kernel(loop.recipe(state.facts()), loop.p.wgmma ? build_for_hopper : build_from_source);
  kernel.examine_once([&] { Examination(state, loop).run(kernel); });
  return kernel;
}

inline constexpr UnitsEntry units_entry = {offer_units_tiles, custom_units, trusted_units_kernel};

template <class Precision>
inline constexpr const UnitsEntry* units_for = has_matrix_instructions(arithmetic_of<Precision>)
                                                   ? &units_entry
                                                   : nullptr;

}  // namespace clgemm::detail

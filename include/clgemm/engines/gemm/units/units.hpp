#pragma once

#include "../../../runtime/retargeting.hpp"
#include "choose.hpp"
#include "entry.hpp"
#include "examination.hpp"
#include "setting.hpp"

namespace clgemm::detail {

/// Built, retargeted where need be, and examined: itself, or if it has hooks, its twin without
/// them.
inline Kernel& trusted_units_kernel(DeviceState& state, const UnitsLoop& loop) {
  const Builder build = loop.p.wgmma ? build_for_hopper : build_from_source;
  const UnitsLoop twin = loop.for_trial();
  Kernel& examined = state.kernel(twin.recipe(state.facts()), build);
  examined.examine_once([&] { Examination(state, twin).run(examined); });
  return state.kernel(loop.recipe(state.facts()), build);
}

inline constexpr UnitsEntry units_entry = {offer_units_tiles, custom_units, trusted_units_kernel,
                                           &UnitsLoop::recipe};

template <class Precision>
inline constexpr const UnitsEntry* units_for = has_matrix_instructions(arithmetic_of<Precision>)
                                                   ? &units_entry
                                                   : nullptr;

}  // namespace clgemm::detail

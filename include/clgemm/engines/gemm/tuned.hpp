#pragma once

// What an entry of the tuning file means for a product.

#include <cstddef>
#include <optional>

#include "../../core/outlined.hpp"
#include "../../params/coverage.hpp"
#include "choice.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// Whether it reads its factors as the tuner's own products do.
inline bool is_tunable(const GemmProblem& p) {
  return p.k() > 0 && !p.is_mirrored() && !p.has_packed() && !p.has_patches() &&
         p.extras.stair == 0;
}

inline CallShape shape_of(const GemmProblem& p) {
  return {{Tunable::gemm, p.arithmetic(), {p.a.row_major, p.b.row_major}},
          {p.m(), p.n(), p.k(), p.count()}};
}

inline Setting setting_of(const GemmChoice& choice) {
  Setting x;
  if (const auto* p = choice.direct()) x = Setting::of(Family::direct, *p);
  if (const auto* p = choice.reshaped()) x = Setting::of(Family::reshaped, *p);
  if (const auto* p = choice.units()) x = Setting::of(Family::units, *p);
  const std::size_t first = facts_of(x.family).own_count;
  x.values[first] = static_cast<int>(choice.slices);
  x.values[first + 1] = choice.transposed ? 1 : 0;
  return x;
}

/// None where the setting needs matrix units that may not be used.
CLGEMM_DETAIL_RARE inline std::optional<GemmChoice> choice_of(const Setting& x,
                                                              const DeviceFacts& device,
                                                              const Arithmetic& arithmetic,
                                                              Index k) {
  if (x.family == Family::direct) return GemmChoice{x.as<params::GemmDirect>(), slices_of(x)};
  if (x.family == Family::reshaped)
    return GemmChoice{x.as<params::GemmReshaped>(), slices_of(x), transposes(x)};
  const auto p = resolved(x.as<params::GemmMatrixUnits>(), arithmetic, true);
  const MatrixUnits needed = p.wgmma ? MatrixUnits::wgmma : MatrixUnits::mma;
  if (device.matrix_units < needed || k < least_units_depth(arithmetic)) return std::nullopt;
  return GemmChoice{p, slices_of(x)};
}

}  // namespace clgemm::detail

#pragma once

// Step 1 of a GEMM: a family and its parameters, from the user, the tuning file or `Auto`.

#include <list>
#include <optional>
#include <string>

#include "../../params/tunable.hpp"
#include "families/cooperative.hpp"
#include "families/direct.hpp"
#include "families/mma.hpp"
#include "families/reshaped.hpp"
#include "families/self_test.hpp"
#include "families/wgmma.hpp"

namespace clgemm::detail {

/// All the families. A precision that has no use for matrix units does not compile their code.
template <bool WithMatrixUnits>
const GemmFamilies& gemm_families() {
  if constexpr (WithMatrixUnits) {
    static const GemmFamilies all = [] {
      GemmFamilies x{{&mma_family, &wgmma_family}, request_self_test};
      for (const GemmFamily& family : cooperative_families) x.list.add() = &family;
      x.list.add() = &direct_family;
      x.list.add() = &reshaped_family;
      return x;
    }();
    return all;
  } else {
    static const GemmFamilies portable{{&direct_family, &reshaped_family}, nullptr};
    return portable;
  }
}

/// For a precision that is known only at run time.
inline const GemmFamilies& gemm_families_for(const Arithmetic& x) {
  return has_matrix_instructions(x) ? gemm_families<true>() : gemm_families<false>();
}

CLGEMM_DETAIL_RARE inline Ranking rank(const GemmFamilies& families, const DeviceInfo& device,
                                       const GemmShape& shape, bool has_scratch,
                                       std::list<GemmConfig>* all = nullptr) {
  Ranking ranking(device, shape, has_scratch, all);
  for (const GemmFamily* family : families.list) {
    if (device.capabilities.has(family->needs)) family->offer(ranking, device, shape);
  }
  return ranking;
}

/// What `params::Auto` means. It depends on nothing but its arguments, so results repeat.
inline GemmConfig choose_gemm(const GemmFamilies& families, const DeviceInfo& device,
                              const GemmShape& shape, bool has_scratch) {
  return rank(families, device, shape.evened(), has_scratch).best().value();
}

/// Given parameters, in the last family that accepts them and needs only those capabilities.
CLGEMM_DETAIL_RARE inline std::optional<GemmConfig> config_for(const GemmFamilies& families,
                                                               const ParamValues& given,
                                                               const GemmShape& shape,
                                                               Capabilities capabilities) {
  std::optional<GemmConfig> config;
  for (const GemmFamily* family : families.list) {
    if (!given.is(family->params) || !capabilities.has(family->needs)) continue;
    if (const auto values = family->accept(given, shape))
      config.emplace(*family, *values, shape.arithmetic());
  }
  return config;
}

/// Why the device cannot run a tile, or an empty string.
CLGEMM_DETAIL_RARE inline std::string misfit(const DeviceInfo& device, const Tile& tile,
                                             const char* precision) {
  std::string reason = misfit(device, tile.group_size, tile.local_bytes, precision);
  if (!reason.empty() || tile.fits(device)) return reason;
  return text(
      {"group_n is ", tile.group_height, ", but the device allows ", device.max_group_height});
}

/// The user's own parameters. Where the device cannot run them, `obstacle` says why.
CLGEMM_DETAIL_RARE inline GemmConfig custom_config(const GemmFamilies& families,
                                                   const DeviceInfo& device, Capabilities allowed,
                                                   const ParamValues& custom,
                                                   const GemmShape& shape, std::string& obstacle) {
  if (const auto config = config_for(families, custom, shape, allowed)) {
    obstacle = misfit(device, config->tile, shape.arithmetic().name());
    return *config;
  }
  for (const GemmFamily* family : families.list) {
    if (!custom.is(family->params) || !family->accept(custom, shape)) continue;
    obstacle = text({"these parameters need ", family->hardware,
                     config_for(families, custom, shape, device.capabilities)
                         ? ", which CLGEMM_MATRIX_UNITS turns off"
                         : ", which this device lacks"});
    return config_for(families, custom, shape, all_capabilities).value();
  }
  if (shape.math == MathMode::split) {
    fail<DeviceError>(
        {"the matrix units cannot split floats in a convolution: use params::Auto, "
         "GemmDirect or GemmReshaped"});
  }
  fail<DeviceError>({"only wgmma takes this tile_m, and it cannot take ",
                     shape.has_zero_points() ? "uint8 or zero points" : "these patches",
                     ": use a tile_m of 64, 128, 192 or 256"});
}

/// The tuner measures only products of plain matrices, so its entries apply only to those.
inline bool is_tunable(const GemmShape& x) {
  return x.k() > 0 && !x.has_symmetric() && !x.has_packed() && !x.has_patches() &&
         !x.has_k_range() && x.a.format == x.b.format && !x.features.is_ragged() &&
         !x.has_zero_points();
}

inline CallShape call_shape(const GemmShape& x) {
  return {{Tunable::gemm, x.arithmetic(), {x.a.row_major, x.b.row_major}},
          {x.m(), x.n(), x.k(), x.count}};
}

/// An entry of the tuning file counts only on the very kernel that it was measured on.
inline std::optional<GemmConfig> tuned_config(const GemmFamilies& families, Capabilities allowed,
                                              const ParamValues& entry, const GemmShape& shape) {
  const auto config = config_for(families, entry, shape, allowed | Capability::wgmma);
  if (!config || config->family->needs.empty()) return config;
  const bool runs =
      allowed.has(config->family->needs) && shape.k() >= least_units_depth(shape.arithmetic());
  return runs ? config : std::nullopt;
}

/// C whole, or as a body and its remainders.
using Regions = StaticVector<Region, 3>;

/// A few rows or columns past the last whole tile can cost a GPU another wave of work-groups. Where
/// that is so, they become skinny products of their own.
CLGEMM_DETAIL_RARE inline Regions split_off_remainders(const GemmFamilies& families,
                                                       const DeviceInfo& device,
                                                       const GemmShape& shape) {
  constexpr Index tile = 128;
  const auto body_of = [](Index extent) {
    return extent > 4 * tile && extent % tile <= tile / 4 ? extent - extent % tile : extent;
  };
  const Region whole{0, 0, shape.m(), shape.n()};
  const Index m = body_of(whole.height);
  const Index n = body_of(whole.width);
  if (!uses_gpu_tiles(device, shape) || shape.has_triangle() || shape.count > 1 ||
      shape.has_k_range() || shape.k() < tile || (m == whole.height && n == whole.width))
    return {whole};

  Regions parts = {{0, 0, m, n}};
  if (m < whole.height) parts.add() = {m, 0, whole.height - m, n};
  if (n < whole.width) parts.add() = {0, n, whole.height, whole.width - n};

  const auto cycles = [&](const Region& part) {
    return rank(families, device, shape.resized(part.height, part.width), true).cycles();
  };
  float gain = cycles(whole);
  for (const Region& part : parts) gain -= cycles(part);
  return gain > 0 ? parts : Regions{whole};
}

}  // namespace clgemm::detail

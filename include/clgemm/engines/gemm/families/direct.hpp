#pragma once

// The family for GPUs with local memory: tiles go there straight from the operands.

#include <array>
#include <complex>
#include <optional>

#include "../../../kernels/gemm/direct.hpp"
#include "../../../params/gemm_presets.hpp"
#include "../../vectors.hpp"
#include "direct_model.hpp"
#include "staging.hpp"

namespace clgemm::detail {

/// What sets one of `Auto`'s tiles apart.
enum class TileKind {
  usual,
  skinny,     // it earns its program even beside matrix units
  skinniest,  // likewise, except on NVIDIA
  stand_in,   // for the larger tiles, where those have too many sums
  large,
  largest,
  for_batches  // it takes many entries for its few work-items to fill a device
};

struct GpuTile : params::GemmDirect {
  TileKind kind = TileKind::usual;
};

/// The tiles that `Auto` chooses among, for a C that is no wider than tall. Each costs a program,
/// or two if it is narrow.
template <class T>
inline constexpr std::array<GpuTile, 12> gpu_tiles = {
    {{params::GemmGpuSkinny<T>(), TileKind::skinny},
     {GpuPreset<T, 32, 4, 256, 8, 1, 32>(), TileKind::skinniest},
     {GpuPreset<T, 64, 32, 32, 8, 4, 4>()},
     {GpuPreset<T, 32, 8, 128, 8, 1, 32>()},
     {GpuPreset<T, 128, 16, 16, 32, 4, 1>(), TileKind::stand_in},
     {GpuPreset<T, 128, 32, 16, 16, 4, 2>()},
     {GpuPreset<T, 64, 64, 8, 8, 8, 1>()},
     {params::GemmGpuMedium<T>()},
     {GpuPreset<T, 64, 128, 16, 8, 16, 1>()},
     {GpuPreset<T, 96, 128, 8, 8, 16, 1>(), TileKind::large},
     {params::GemmGpuLarge<T>(), TileKind::largest},
     {GpuPreset<T, 32, 32, 16, 8, 4, 1>(), TileKind::for_batches}}};

/// Tiles depend only on the size of the accumulators.
inline const auto& gpu_tiles_for(const Format& format) {
  if (format.accumulator_bytes() == 4) return gpu_tiles<float>;
  return format.accumulator_bytes() == 8 ? gpu_tiles<double> : gpu_tiles<std::complex<double>>;
}

/// The tile for a wide C. Those that are not narrow serve both ways as they are.
constexpr params::GemmDirect for_wide_c(const params::GemmDirect& tall) {
  params::GemmDirect wide = tall;
  if (tall.tile_n > 16 || tall.tile_m <= tall.tile_n) return wide;
  wide.tile_m = tall.tile_n;
  wide.tile_n = tall.tile_m;
  wide.group_m = tall.group_n;
  wide.group_n = tall.group_m;
  wide.pad_a = tall.pad_b;
  wide.pad_b = tall.pad_a;
  return wide;
}

/// The preset for this GPU's vendor, which may be too large for the device. There is none for
/// unknown vendors, or for Hopper and NVIDIA's other large cards.
CLGEMM_DETAIL_RARE inline std::optional<params::GemmDirect> direct_preset(const DeviceInfo& device,
                                                                          const Format& format) {
  std::optional<params::GemmDirect> p;
  if (device.vendor == Vendor::amd) p = params::GemmAmd<float>();
  if (device.vendor == Vendor::amd && device.amd_target >= 0x1000) p = params::GemmRdna<float>();
  if (device.vendor == Vendor::intel) p = params::GemmIntel<float>();
  if (device.vendor == Vendor::intel && device.least_sub_group == 16)
    p = params::GemmIntelXe2<float>();
  if (device.vendor == Vendor::apple) p = params::GemmApple<float>();
  if (device.vendor == Vendor::nvidia && device.nvidia_capability != 90 &&
      device.compute_units < 80)
    p = params::GemmNvidiaSmall<float>();
  if (!p) return p;
  auto sized =
      gpu_tile(format, p->tile_m, p->tile_n, p->tile_k, p->group_m, p->group_n, p->group_k);
  sized.sub_group = p->sub_group;
  return sized;
}

/// `GemmGpuLarge` with its work-group turned, which on Hopper measured 3% faster in float.
using HopperLargeTile = GpuPreset<float, 128, 128, 8, 16, 8, 1>;

class DirectFamily final : public GemmFamily {
 public:
  using Params = params::GemmDirect;

  constexpr DirectFamily() : GemmFamily("direct", params_info<Params>) {}

  CLGEMM_DETAIL_RARE void offer(Ranking& ranking, const DeviceInfo& device,
                                const GemmShape& shape) const override {
    if (!uses_gpu_tiles(device, shape)) return;
    const bool has_dot_product = takes_dot_product(device, shape);
    const DirectModel model(device, shape, has_dot_product);
    const auto preset = direct_preset(device, shape.format());
    const auto offer = [&](Params p) {
      p.dot_product = has_dot_product;
      // The sums for zero points need the registers that staging would take.
      if (shape.has_zero_points() && device.has_few_registers() &&
          p.tile_k >= larger(8, p.group_k) * 2)
        p.tile_k = p.unroll_k = p.tile_k / 2;
      // Left to choose, Intel's compiler may take wide sub-groups and then run out of registers.
      if (preset) p.sub_group = preset->sub_group;
      return ranking.offer(*this, p, model);
    };
    Index most_accumulators = device.nvidia_capability > 0 ? 128 : 64;  // floats of a work-item

    // Matrix units take all but skinny products. Split floats need large ones.
    const bool has_rival = ranking.best() && shape.math != MathMode::split;

    if (preset && !has_rival && offer(*preset)) {
      // The model knows only Hopper's limits, so a large product keeps the preset.
      if (is_large_for(*preset, device, shape)) return;
      most_accumulators = device.vendor == Vendor::nvidia ? 64 : 32;
    }

    for (const GpuTile& tile : gpu_tiles_for(shape.format())) {
      const Index accumulator_bytes = Index{tile.tile_m} * tile.tile_n *
                                      shape.format().accumulator_bytes() / tile.group_m /
                                      tile.group_n;
      if (accumulator_bytes <= 4 * most_accumulators &&
          earns_program(tile.kind, has_rival, most_accumulators, device, shape))
        offer(adapted(tile, device, shape));
    }
  }

  CLGEMM_DETAIL_RARE Tile tile(const ParamValues& values,
                               const Arithmetic& arithmetic) const override {
    const auto p = values.as<Params>();
    // Its loops also move tiles.
    const Index steps = Index{4} * p.tile_m / p.group_m * p.tile_n / p.group_n;
    return {p.tile_m,
            p.tile_n,
            Index{p.tile_k} * (p.dot_product && is_int8(arithmetic.input) ? 4 : 1),
            group_size(p),
            local_elements(p) * arithmetic.input.accumulator_bytes(),
            1,
            ceil_div(steps, 16)};
  }

  CLGEMM_DETAIL_RARE Recipe recipe(const GemmConfig& config, const DeviceInfo& device,
                                   const GemmShape& loop) const override {
    auto p = config.values.as<Params>();
    p.dot_product = p.dot_product && is_int8(loop.format());
    if (!device.can_require_sub_group(p.sub_group)) p.sub_group = 0;
    TileLoader a = loader(p, config.tile, loop, Role::a);
    TileLoader b = loader(p, config.tile, loop, Role::b);
    if (!loop.a.is_gathered()) a.aligned = Aligned::seen_at_run_time;
    if (!loop.b.is_gathered()) b.aligned = Aligned::seen_at_run_time;
    p.vector_a = static_cast<int>(a.vector);
    p.vector_b = static_cast<int>(b.vector);
    const bool is_nchw = loop.a.form == Form::nchw_patches;
    const bool masks_taps = is_nchw && device.vendor == Vendor::nvidia && !p.dot_product &&
                            loop.features.has_small_window != 0 && a.across * a.vector == p.tile_m;
    // Without those masks, gathering takes just enough registers to cost a work-group its place.
    const bool limits_registers = is_nchw && !masks_taps && takes_register_limit(device);

    // Gathered bytes are checked in either loop, and a second would spill.
    const bool peels = p.dot_product
                           ? !loop.a.is_gathered() && !loop.b.is_gathered()
                           : device.vendor == Vendor::amd || device.vendor == Vendor::intel;

    // Sub-groups of 16 spill more than 32 floats. Sliced tiles stage more, so they spill sooner,
    // and sooner still with four int8 in each step.
    const Index most_sums = p.group_k == 1 ? 32 : p.dot_product ? 8 : 16;
    const bool needs_many_registers =
        loop.format().accumulator_bytes() > 4 ||
        Index{p.tile_m} * p.tile_n > most_sums * p.group_m * p.group_n;

    Recipe recipe("gemm_direct", kernels::gemm_direct);
    if (p.dot_product) recipe.add(kernels::dot_product).define("unit_words", 1);
    recipe.add(p.dot_product ? kernels::gemm_word_staging : kernels::gemm_staging)
        .use_later_language(p.sub_group > 0 || p.dot_product)
        .define_fields(p)
        .define_registers(limits_registers ? DirectModel(device, loop).item_registers(p) : 0)
        .define("large_grf",
                p.sub_group > 0 && device.least_sub_group == 16 && needs_many_registers)
        .define("masks_taps", masks_taps)
        .define("peels", peels)
        .define("group_size", group_size(p))
        .define("local_elements", local_elements(p));
    return define_loaders(recipe, a, b).define_formats(loop.a.format, loop.b.format, loop.c.format);
  }

 private:
  /// A usual tile, turned to follow C's longer side, and with shorter steps where they do not fit.
  CLGEMM_DETAIL_RARE static Params adapted(const GpuTile& usual, const DeviceInfo& device,
                                           const GemmShape& shape) {
    Params p = shape.m() < shape.n() ? for_wide_c(usual) : Params(usual);
    if (usual.kind == TileKind::largest && takes_hopper_tile(device, shape)) p = HopperLargeTile();
    if (is_too_deep(p, usual.kind, device, shape)) p.tile_k = p.unroll_k = p.tile_k / 2;
    return p;
  }

  static bool earns_program(TileKind kind, bool has_rival, Index most_accumulators,
                            const DeviceInfo& device, const GemmShape& shape) {
    if (has_rival)
      return kind == TileKind::skinny ||
             (kind == TileKind::skinniest && device.nvidia_capability == 0);
    const bool splits_floats = shape.math == MathMode::split && !shape.has_patches() &&
                               device.capabilities.has(Capability::wgmma);
    switch (kind) {
      case TileKind::stand_in:
        return most_accumulators <= 32;
      case TileKind::large:
        return !splits_floats && shape.count == 1;  // a batch has its own instead
      case TileKind::largest:
        return !splits_floats;
      case TileKind::for_batches:
        return shape.count > 1 && !(shape.has_patches() && device.vendor == Vendor::intel);
      default:
        return true;
    }
  }

  /// Whether a step of k stages more than local memory or the registers have room for.
  static bool is_too_deep(const Params& p, TileKind kind, const DeviceInfo& device,
                          const GemmShape& shape) {
    const bool in_words = takes_dot_product(device, shape);
    if (p.tile_k < 32 && kind != TileKind::for_batches)
      return kind == TileKind::stand_in && in_words && device.has_few_registers();
    const Index bytes = shape.format().accumulator_bytes();
    return in_words || local_elements(p) * bytes > device.local_bytes ||
           (bytes > 4 && device.has_few_registers()) ||
           (shape.has_patches() && device.vendor == Vendor::intel);
  }

  /// Whether C has tiles enough to keep the device busy, with little waste at its edges.
  static bool is_large_for(const Params& p, const DeviceInfo& device, const GemmShape& shape) {
    return shape.m() >= 4 * Index{p.tile_m} && shape.n() >= 4 * Index{p.tile_n} &&
           shape.tiles(p.tile_m, p.tile_n) * shape.count >= 4 * gpu_cores(device);
  }

  CLGEMM_DETAIL_RARE static bool takes_hopper_tile(const DeviceInfo& device,
                                                   const GemmShape& shape) {
    return device.nvidia_capability == 90 && shape.arithmetic() == arithmetic_of<float> &&
           !shape.has_patches() && !shape.has_triangle() && !shape.has_k_range();
  }

  static bool is_int8(const Format& format) { return format.storage == Storage::int8; }

  /// Patches that come byte by byte would gain little, and their loads outgrow Mesa's unrolling.
  static bool takes_dot_product(const DeviceInfo& device, const GemmShape& shape) {
    return is_int8(shape.format()) && !shape.a.is_gathered_singly() &&
           !shape.b.is_gathered_singly() && device.capabilities.has(Capability::dot_product);
  }

  CLGEMM_DETAIL_RARE static TileLoader loader(const Params& p, const Tile& tile,
                                              const GemmShape& loop, Role role) {
    const OperandShape x = loop.input(role);
    if (p.dot_product) return TileLoader::in_words(x, tile, role, 1);
    TileLoader loader = TileLoader::of(x, tile, role, role == Role::a ? p.vector_a : p.vector_b);
    const int along_p = role == Role::a ? p.loaders_a : p.loaders_b;
    if (along_p > 0) loader.across = loader.k_fast ? tile.group_size / along_p : along_p;
    return loader;
  }
};

inline constexpr DirectFamily direct_family;

}  // namespace clgemm::detail

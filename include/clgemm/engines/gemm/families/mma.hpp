#pragma once

// The family for NVIDIA's `mma.sync`, from Ampere on.

#include <array>
#include <optional>
#include <utility>

#include "../../../kernels/gemm/nvidia/mma.hpp"
#include "../../vectors.hpp"
#include "nvidia.hpp"
#include "staging.hpp"

namespace clgemm::detail {

class MmaFamily final : public NvidiaFamily {
 public:
  constexpr MmaFamily() : NvidiaFamily("mma") {
    needs = Capability::mma;
    hardware = "the matrix units of an NVIDIA GPU of compute capability 8.0 or later";
  }

  std::optional<ParamValues> accept(const ParamValues& given,
                                    const GemmShape& shape) const override {
    if (pieces(shape.arithmetic()) > 1 || !is_units_tile(given.as<Params>().tile_m))
      return std::nullopt;
    return resolved_values(given, shape, false);
  }

  Recipe recipe(const GemmConfig& config, const DeviceInfo& device,
                const GemmShape& loop) const override {
    auto p = config.values.as<Params>();
    p.stream_k = false;  // the same program does both
    const TileLoader a = loader(loop, config.tile, Role::a);
    const TileLoader b = loader(loop, config.tile, Role::b);
    const bool loads_singly = is_loaded_singly(loop.a) || is_loaded_singly(loop.b);

    Recipe recipe("gemm_mma", kernels::gemm_mma);
    // For a device that cannot run it, `source()` shows Hopper's.
    recipe.define("capability", device.nvidia_capability >= 80 ? device.nvidia_capability : 90)
        .define_registers(loads_singly ? registers_for_loads(device, group_size(p), 255) : 0)
        .define_fields(p)
        .define("local_bytes", config.tile.local_bytes)
        .define("vector_a", a.vector)
        .define("vector_b", b.vector)
        .define("warps", p.warps_m * p.warps_n)
        .define("blocks_m", p.tile_m / p.warps_m / 8)
        .define("blocks_n", p.tile_n / p.warps_n / 16)
        .define("block_stride_n", 16);
    return define_shared(define_loaders(recipe, a, b), config, loop);
  }

  Grid grid(const GemmConfig& config, const DeviceInfo& /*device*/,
            const GemmExtent& x) const override {
    return {{x.work_tiles(), 1, 1}, {config.tile.group_size, 1, 1}};
  }

  /// Hopper's larger local memory goes with wgmma.
  Reliance relies_on(const GemmConfig& config) const override {
    return config.tile.local_bytes > nvidia_local_bytes ? Reliance{Capability::wgmma, "wgmma"}
                                                        : Reliance{needs, name};
  }

 private:
  /// For any precision, and a C that is no wider than tall.
  struct Shape {
    int m, n, k_bytes, most_stages, warps_m, warps_n, warps_k;
  };

  static constexpr Shape skinny_tile = {32, 16, 256, 4, 1, 1, 4};
  static constexpr Shape medium_tile = {64, 64, 128, 4, 2, 2, 1};
  static constexpr Shape large_tile = {128, 128, 64, 3, 2, 2, 1};
  /// These fill the gaps between those three.
  static constexpr std::array<Shape, 2> small_tiles = {
      {{32, 32, 256, 6, 1, 1, 4}, {64, 32, 256, 4, 2, 1, 4}}};
  static constexpr Shape tall_tile = {128, 64, 64, 4, 2, 2, 1};
  /// Half of the large tile, for where three whole stages of that do not fit in local memory.
  static constexpr Shape two_warp_tile = {128, 64, 64, 3, 2, 1, 1};
  /// Replaces the large tile for doubles, whose accumulators need twice the warps.
  static constexpr Shape large_double_tile = {128, 128, 128, 4, 2, 4, 1};
  /// For batches alone: it takes many entries for its one warp to fill a device.
  static constexpr Shape batch_tile = {32, 32, 64, 2, 1, 1, 1};

  /// Such elements pass through registers, four at a time.
  static bool is_loaded_singly(const OperandShape& x) {
    return x.alignment < 16 && x.format.is_narrow();
  }

  /// Whether a matrix is copied element by element. Both then are, which saves programs.
  static bool copies_singly(const GemmShape& shape) {
    return !shape.format().is_narrow() && !shape.has_patches() &&
           smaller(shape.a.alignment, shape.b.alignment) < 16;
  }

  static TileLoader loader(const GemmShape& loop, const Tile& tile, Role role) {
    const OperandShape x = loop.input(role);
    const bool is_aligned = x.alignment == 16 && !copies_singly(loop);
    const Index vector = is_aligned ? 16 / x.format.bytes() : is_loaded_singly(x) ? 4 : 1;
    TileLoader loader = TileLoader::of(x, tile, role, vector);
    loader.aligned = aligned_if(is_aligned);
    return loader;
  }

  Tiles candidates(const DeviceInfo& device, const GemmShape& shape,
                   bool has_scratch) const override {
    // Without wgmma, Hopper gets the very tiles that other cards do.
    const bool is_hopper = device.capabilities.has(Capability::wgmma);
    const Index local_limit =
        smaller(device.local_bytes, is_hopper ? largest_index : nvidia_local_bytes);

    Tiles tiles;
    const auto add = [&](const Shape& tile) {
      const Params p = staged(tile, shape.arithmetic(), local_limit, shape.m() < shape.n());
      // Each of a pair would gather the same patches.
      if (!runs_in_pairs(p) || !shape.has_patches()) tiles.add() = p;
    };
    // Single copies need programs of their own. With those of wgmma, there is room for few tiles.
    const bool has_few =
        copies_singly(shape) || (is_hopper && shape.math == MathMode::tf32 && !shape.has_patches());
    const bool leaves_large_to_wgmma = is_hopper && has_scratch && !shape.format().is_double() &&
                                       !shape.has_zero_points() && shape.count == 1 &&
                                       shape.a.form == Form::stored && shape.b.form == Form::stored;
    add(skinny_tile);
    if (!has_few) {
      for (const Shape& tile : small_tiles) add(tile);
    }
    add(medium_tile);
    if (!has_few && !leaves_large_to_wgmma) add(tall_tile);
    if (!shape.format().is_double() && !leaves_large_to_wgmma) add(large_tile);
    if (shape.count > 1) add(batch_tile);
    if (shape.format().is_double()) {
      add(large_double_tile);
    } else if (!is_hopper && !has_few) {
      add(two_warp_tile);
    }
    return tiles;
  }

  /// As many stages as fit, and at least three, for which tile_k may have to shrink.
  static Params staged(const Shape& tile, const Arithmetic& x, Index local_limit, bool is_wide) {
    Params p{tile.m,       tile.n,      tile.k_bytes / x.input.bytes(), 0, false, tile.warps_m,
             tile.warps_n, tile.warps_k};
    if (is_wide && tile.n <= 32) {
      std::swap(p.tile_m, p.tile_n);
      std::swap(p.warps_m, p.warps_n);
    }
    Index most_stages = tile.most_stages;
    while (3 * stage_bytes(p, x) > local_limit && p.tile_k > 1) {
      most_stages *= 2;
      p.tile_k /= 2;
      p.warps_k = (p.warps_k + 1) / 2;
    }
    p.stages = static_cast<int>(smaller(most_stages, local_limit / stage_bytes(p, x)));
    return p;
  }
};

inline constexpr MmaFamily mma_family;

}  // namespace clgemm::detail

#pragma once

// The families for AMD's and Intel's matrix units: one kernel, and a row for each instruction.

#include <array>
#include <optional>

#include "../../../kernels/gemm/cooperative.hpp"
#include "../../../params/gemm_cooperative.hpp"
#include "direct_model.hpp"
#include "staging.hpp"

namespace clgemm::detail {

/// What a maker's instructions of one generation have in common.
struct MatrixUnit {
  struct Shape {
    int m, n, k_bytes, sub_groups_m, sub_groups_n;
  };

  const char* name;
  Vendor maker;
  /// A sub-group of so many lanes multiplies block_m x block_n elements, over step_bytes of k.
  int lanes, block_m, block_n, step_bytes;
  /// For `Auto`: skinny, middling and large. Two work-groups of each fit a compute unit.
  std::array<Shape, 3> tiles;
};

// The large tiles are those of AMD's Composable Kernel. On Intel's GPUs, a lane has as many sums
// as in XeTLA.
// clang-format off
inline constexpr MatrixUnit wmma_unit = {"wmma", Vendor::amd, 32, 16, 16, 32,
    {{{64, 16, 128, 4, 1}, {64, 64, 64, 2, 2}, {128, 128, 64, 2, 4}}}};
inline constexpr MatrixUnit mfma_unit = {"mfma", Vendor::amd, 64, 16, 16, 64,
    {{{64, 16, 128, 4, 1}, {64, 64, 128, 2, 2}, {128, 128, 64, 2, 2}}}};
inline constexpr MatrixUnit dpas_8_unit = {"dpas", Vendor::intel, 8, 8, 8, 32,
    {{{64, 16, 64, 4, 1}, {64, 64, 64, 2, 4}, {128, 128, 64, 4, 4}}}};
inline constexpr MatrixUnit dpas_16_unit = {"dpas", Vendor::intel, 16, 16, 8, 32,
    {{{64, 16, 64, 4, 1}, {64, 64, 64, 2, 4}, {256, 128, 64, 4, 4}}}};
// clang-format on

class CooperativeFamily final : public GemmFamily {
 public:
  using Params = params::GemmCooperativeMatrix;
  using Tiles = StaticVector<Params, 4>;

  constexpr CooperativeFamily(const MatrixUnit& unit, MatrixInstruction instruction,
                              Capability capability)
      : GemmFamily(unit.name, params_info<Params>), unit_(unit), instruction_(instruction) {
    needs = capability;
    hardware = "the matrix units of an AMD or Intel GPU, under its maker's driver";
  }

  /// Every tile that `Auto` may take for that product.
  Tiles tiles(const GemmShape& shape) const {
    Tiles all;
    // Gathering patches takes registers that Intel's GPUs do not have left. It takes more for int8,
    // for single elements, and beside groups or zero points.
    const bool is_tight =
        is_intel() && (shape.a.is_gathered_singly() || shape.b.is_gathered_singly());
    if (!multiplies(shape)) return all;
    const auto add = [&](MatrixUnit::Shape x) {
      if (shape.m() < shape.n() && x.n == 16)
        x = {x.n, x.m, x.k_bytes, x.sub_groups_n, x.sub_groups_m};
      all.add() = {x.m, x.n, x.k_bytes / shape.format().bytes(), x.sub_groups_m, x.sub_groups_n};
    };
    const auto& [skinny, middling, large] = unit_.tiles;
    const bool takes_small_tiles = !is_tight || !shape.has_zero_points();
    if (takes_small_tiles) add(skinny);
    add(middling);
    if (!is_intel() || !shape.has_patches())
      add(large);
    else if (shape.format().is_16_bit() && !(is_tight && shape.count > 1))
      add({128, large.n, large.k_bytes, large.sub_groups_m, large.sub_groups_n});
    // It takes many entries for this one to fill a device.
    if (shape.count > 1 && takes_small_tiles) add({16, 16, 64, 1, 1});
    return all;
  }

  void offer(Ranking& ranking, const DeviceInfo& device, const GemmShape& shape) const override {
    if (!uses_gpu_tiles(device, shape)) return;
    const Model model{*this, shape.format(), DirectModel(device, shape, true, least_speed_up)};
    for (const Params& p : tiles(shape)) ranking.offer(*this, p, model);
  }

  std::optional<ParamValues> accept(const ParamValues& given,
                                    const GemmShape& shape) const override {
    if (!multiplies(shape)) return std::nullopt;
    ParamValues x = given;
    *x.find("tile_k") = tile_depth(given.as<Params>(), shape.format());
    return x;
  }

  Tile tile(const ParamValues& values, const Arithmetic& arithmetic) const override {
    const auto p = values.as<Params>();
    return {p.tile_m, p.tile_n, p.tile_k, Index{unit_.lanes} * p.sub_groups_m * p.sub_groups_n,
            arithmetic.input.bytes_for(Index{2} * (p.tile_m + p.tile_n) * p.tile_k)};
  }

  Recipe recipe(const GemmConfig& config, const DeviceInfo& /*device*/,
                const GemmShape& loop) const override {
    // Intel's block reads take a whole step of each column in a row.
    const int unit_words = is_intel() ? 8 : 4;
    auto a = TileLoader::in_words(loop.input(Role::a), config.tile, Role::a, unit_words);
    auto b = TileLoader::in_words(loop.input(Role::b), config.tile, Role::b, unit_words);
    // Both count as unaligned if either is, which halves the programs.
    if (!loop.has_patches())
      a.aligned = b.aligned = aligned_if(smaller(loop.a.alignment, loop.b.alignment) == 16);
    Recipe recipe("gemm_cooperative", kernels::gemm_cooperative);
    recipe.define_fields(config.values.as<Params>())
        .define("instruction", instruction_)
        .define("lanes", unit_.lanes)
        .define("sub_group", is_intel() ? unit_.lanes : 0)
        .define("large_grf", is_intel())
        .define("block_m", unit_.block_m)
        .define("block_n", unit_.block_n)
        .define("step_words", unit_.step_bytes / 4)
        .define("unit_words", unit_words)
        .define("group_size", config.tile.group_size)
        .define("vector_a", a.vector)
        .define("vector_b", b.vector);
    return define_loaders(recipe, a, b).define_formats(loop.format(), loop.c.format);
  }

 private:
  /// RDNA 3's, for a word of halves. The other units are faster still.
  static constexpr float least_speed_up = 2;

  /// The direct kernel's model, for a tile with as many sums in a work-item.
  struct Model {
    const CooperativeFamily& family;
    Format format;
    DirectModel direct;

    float cycles(const Params& p, Index splits) const {
      const MatrixUnit& unit = family.unit_;
      return direct.cycles(
          {p.tile_m, p.tile_n, p.tile_k * format.bytes() / 4, unit.block_m * p.sub_groups_m,
           unit.lanes / unit.block_m * p.sub_groups_n},
          splits);
    }
  };

  bool is_intel() const { return unit_.maker == Vendor::intel; }

  /// gfx90a's instruction takes subnormal halves for zeros, and those are common numbers.
  bool multiplies(const GemmShape& shape) const {
    return shape.format().is_narrow() && (instruction_ != MatrixInstruction::mfma_gfx90a ||
                                          shape.format().storage != Storage::binary16);
  }

  const MatrixUnit& unit_;
  MatrixInstruction instruction_;
};

inline constexpr std::array<CooperativeFamily, 7> cooperative_families = {
    {{wmma_unit, MatrixInstruction::wmma_gfx11, Capability::wmma_gfx11},
     {wmma_unit, MatrixInstruction::wmma_gfx12, Capability::wmma_gfx12},
     {mfma_unit, MatrixInstruction::mfma_gfx908, Capability::mfma_gfx908},
     {mfma_unit, MatrixInstruction::mfma_gfx90a, Capability::mfma_gfx90a},
     {mfma_unit, MatrixInstruction::mfma_gfx942, Capability::mfma_gfx942},
     {dpas_8_unit, MatrixInstruction::dpas_8, Capability::dpas_8},
     {dpas_16_unit, MatrixInstruction::dpas_16, Capability::dpas_16}}};

}  // namespace clgemm::detail

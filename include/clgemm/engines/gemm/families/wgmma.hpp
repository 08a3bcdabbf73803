#pragma once

// The family for Hopper's `wgmma`, whose operands come by TMA.

#include <algorithm>
#include <cstddef>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../../../kernels/gemm/nvidia/wgmma.hpp"
#include "direct.hpp"
#include "nvidia.hpp"

namespace clgemm::detail {

/// NVIDIA's front end writes PTX for sm_90, which lacks `wgmma`, and no option changes that. So a
/// kernel writes such instructions as comments, and this uncovers them and changes the target.
/// Returns nothing if the text is not such PTX.
inline std::string retargeted(std::string ptx) {
  constexpr std::string_view target = ".target sm_90";
  if (ptx.find(target) == std::string::npos || ptx.find(".reqntid") == std::string::npos) return "";

  const std::size_t after_target = ptx.find(target) + target.size();
  if (ptx[after_target] != 'a') ptx.insert(after_target, "a");
  // Without this bound on its registers, the assembler ignores a kernel's `setmaxnreg`.
  ptx.insert(ptx.find(".reqntid"), ".minnctapersm 1\n");
  for (const std::string_view mark : {"//@@", "exit; // until retargeted"}) {
    for (auto at = ptx.find(mark); at != std::string::npos; at = ptx.find(mark, at))
      ptx.replace(at, mark.size(), mark.size(), ' ');
  }
  return ptx;
}

inline Built compile_and_retarget(cl_context context, cl_device_id device, const Recipe& recipe) {
  const std::string ptx =
      retargeted(binary_of(compile_source(context, device, recipe).program, device));
  if (ptx.empty()) {
    throw BuildError(
        text({"could not retarget ", recipe.description(), "\nits binary is not PTX for sm_90"}),
        CL_INVALID_BINARY);
  }
  return {program_from_binary(context, device, recipe, ptx), ptx};
}

/// Raise the number whenever `retargeted` changes, or the disk cache will serve its old output.
inline constexpr Builder build_for_hopper = {"sm_90a 2", compile_and_retarget};

class WgmmaFamily final : public NvidiaFamily {
 public:
  constexpr WgmmaFamily() : NvidiaFamily("wgmma") {
    needs = Capability::wgmma;
    hardware =
        "the matrix units of an NVIDIA GPU of compute capability 9.0, with driver 555 or later";
    builder = build_for_hopper;
  }

  std::optional<ParamValues> accept(const ParamValues& given,
                                    const GemmShape& shape) const override {
    if (!takes(given.as<Params>(), shape)) return std::nullopt;
    return resolved_values(given, shape, true);
  }

  Recipe recipe(const GemmConfig& config, const DeviceInfo& /*device*/,
                const GemmShape& loop) const override {
    const auto p = config.values.as<Params>();
    const auto [least_rows, most_rows] = heights_beside(p, loop.arithmetic());
    Recipe recipe("gemm_wgmma", kernels::gemm_wgmma);
    recipe.define("least_rows", least_rows)
        .define("most_rows", most_rows)
        .define("tile_n", p.tile_n)
        .define("tile_k", p.tile_k)
        .define("steps", p.tile_k / step_depth(loop.arithmetic()))
        .define("local_bytes", hopper_local_bytes)
        .define("pieces", pieces(loop.arithmetic()))
        .define("low_piece_scale", low_piece_scale)
        .define("k_fast_a", loop.a_is_k_fast())
        .define("k_fast_b", loop.b_is_k_fast())
        .define("warps", 4 * consumers(p))
        .define("blocks_m", most_rows / 8)
        .define("blocks_n", p.tile_n / consumers(p) / 64)
        .define("block_stride_n", 64);
    return define_shared(recipe, config, loop);
  }

  std::list<GemmConfig> sharing_program(const GemmConfig& config,
                                        const Arithmetic& x) const override {
    std::list<GemmConfig> all;
    auto p = config.values.as<Params>();
    const auto [least_rows, most_rows] = heights_beside(p, x);
    p.tile_m = most_rows;
    p.stages = 3;
    if (local_bytes(p, x) > hopper_local_bytes) p.stages = 2;
    for (const int height : wgmma_heights) {
      p.tile_m = height;
      if (height >= least_rows && height <= most_rows) all.emplace_back(*this, values_of(p), x);
    }
    return all;
  }

  /// Plain float, for the tiles on which split floats would lose accuracy.
  std::optional<GemmConfig> redo(const GemmConfig& config, const GemmShape& shape) const override {
    if (pieces(shape.arithmetic()) == 1) return std::nullopt;
    const auto p = config.values.as<Params>();
    const auto plain = gpu_tile(shape.format(), p.tile_m, p.tile_n, 8, 8, 16, 1);
    return GemmConfig(direct_family, values_of(plain), shape.arithmetic());
  }

  /// The kernel is persistent: each compute unit has one work-group, which takes tile after tile.
  Grid grid(const GemmConfig& config, const DeviceInfo& device,
            const GemmExtent& x) const override {
    return {{smaller(x.work_tiles(), device.compute_units), 1, 1}, {config.tile.group_size, 1, 1}};
  }

  /// For the three tensor maps of each work-group.
  Index scratch_bytes(const DeviceInfo& device) const override {
    return Index{3} * 128 * device.compute_units;
  }

 private:
  /// Patches must come in whole vectors, and as they lie, which rules out rounding to tf32. The
  /// warpgroup that gathers them leaves the others registers for 128 sums. Zero points are
  /// left to mma.sync.
  static bool takes(const Params& p, const GemmShape& shape) {
    const bool can_gather = shape.format().is_narrow() && !shape.a.is_gathered_singly() &&
                            !shape.b.is_gathered_singly() && p.tile_m * p.tile_n <= 256 * 128;
    return suits_wgmma(p, shape.arithmetic()) && !shape.has_zero_points() &&
           (can_gather || !shape.has_patches());
  }

  /// The least and the greatest height of the tiles that share this one's program. Short tiles have
  /// a program of their own, which builds in half the time.
  static std::pair<int, int> heights_beside(const Params& p, const Arithmetic& x) {
    const int most = most_wgmma_rows(p, x);
    if (p.tile_m > short_rows(p.tile_n)) return {short_rows(p.tile_n) + 1, most};
    return {0, (std::min)(short_rows(p.tile_n), most)};
  }

  static int short_rows(int tile_n) { return tile_n == 64 ? 192 : 128; }

  Tiles candidates(const DeviceInfo& device, const GemmShape& shape,
                   bool /*has_scratch*/) const override {
    Tiles tiles;
    // For a skinny C the narrowest tile would be mostly empty, and mma.sync keeps up with memory.
    if (smaller(shape.m(), shape.n()) <= 16) return tiles;

    const Arithmetic x = shape.arithmetic();
    const auto add = [&](int tile_m, int tile_n) {
      Params p{tile_m, tile_n, 4 * step_depth(x), 16, true, 2, 8};
      if (tile_n == 64) p.warps_n = 4;
      while (local_bytes(p, x) > device.local_bytes && p.stages > 2) --p.stages;
      if (takes(p, shape)) tiles.add() = p;
    };
    // Each tile of split floats needs a plain kernel to redo it, so there is only one.
    if (pieces(x) > 1) {
      add(128, 128);
    } else {
      for (const int tile_n : {128, 64, 256}) {
        // A tall and narrow tile does not earn its program.
        for (const int tile_m : wgmma_heights) {
          if (tile_n > 64 || tile_m <= short_rows(tile_n)) add(tile_m, tile_n);
        }
      }
    }
    return tiles;
  }
};

inline constexpr WgmmaFamily wgmma_family;

}  // namespace clgemm::detail

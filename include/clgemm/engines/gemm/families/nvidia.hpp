#pragma once

// What the families `mma` and `wgmma` share.

#include <memory>

#include "nvidia_model.hpp"

namespace clgemm::detail {

class NvidiaFamily : public GemmFamily {
 public:
  using Params = params::GemmMatrixUnits;
  using Tiles = StaticVector<Params, 24>;

  /// Every tile that `Auto` may take on this device.
  Tiles tiles(const DeviceInfo& device, const GemmShape& shape, bool has_scratch) const {
    // GeForce cards have f64 instructions too, but no faster than their plain arithmetic.
    const bool has_fast_doubles =
        device.nvidia_capability % 10 == 0 && device.nvidia_capability <= 100;
    const Arithmetic x = shape.arithmetic();
    Tiles legal;
    if (shape.a.format != shape.b.format || (x.input.is_double() && !has_fast_doubles))
      return legal;
    for (const Params& p : candidates(device, shape, has_scratch)) {
      if (Schema<Params>::broken_rule(p, x) == nullptr) legal.add() = p;
    }
    return legal;
  }

  void offer(Ranking& ranking, const DeviceInfo& device, const GemmShape& shape) const override {
    if (!uses_gpu_tiles(device, shape) || shape.k() < least_units_depth(shape.arithmetic())) return;
    const MatrixUnitsModel model(device, shape);
    for (Params p : tiles(device, shape, ranking.has_scratch())) {
      const bool needs_scratch = scratch_bytes(device) > 0 ||
                                 Repacker(p, shape, Role::a).copies() ||
                                 Repacker(p, shape, Role::b).copies();
      if (!ranking.has_scratch() && needs_scratch) continue;
      ranking.offer(*this, p, model);
      p.stream_k = true;
      if (ranking.has_scratch() && model.stream_k(p)) ranking.offer(*this, p, model);
    }
  }

  Tile tile(const ParamValues& values, const Arithmetic& arithmetic) const override {
    const auto p = values.as<Params>();
    return {p.tile_m, p.tile_n, p.tile_k, group_size(p), local_bytes(p, arithmetic),
            1,        1,        p.stages, p.stream_k};
  }

  GemmInput input(const GemmConfig& config, const DeviceInfo& /*device*/, const GemmShape& shape,
                  Role role) const override {
    auto repacker = std::make_shared<const Repacker>(config.values.as<Params>(), shape, role);
    return {repacker->loaded(), repacker->copies() ? repacker : nullptr, repacker->is_optional()};
  }

 protected:
  constexpr explicit NvidiaFamily(const char* own_name)
      : GemmFamily(own_name, params_info<Params>) {
    takes_scratch = true;
  }
  ~NvidiaFamily() = default;

  virtual Tiles candidates(const DeviceInfo& device, const GemmShape& shape,
                           bool has_scratch) const = 0;

  /// Given parameters with nothing left open, and their split of k.
  static ParamValues resolved_values(const ParamValues& given, const GemmShape& shape, bool wgmma) {
    ParamValues x = values_of<Params>(resolved(given.as<Params>(), shape.arithmetic(), wgmma));
    x.split_k() = given.split_k();
    return x;
  }

  static Recipe& define_shared(Recipe& recipe, const GemmConfig& config, const GemmShape& loop) {
    return recipe.define("group_size", config.tile.group_size)
        .define("streams", allows_stream_k(loop.arithmetic()))
        .define_formats(piece_format(loop.arithmetic()), loop.c.format);
  }
};

}  // namespace clgemm::detail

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
  Tiles tiles(const DeviceInfo& device, const GemmShape& shape) const {
    // GeForce cards have f64 instructions too, but no faster than their plain arithmetic.
    const bool has_fast_doubles =
        device.nvidia_capability % 10 == 0 && device.nvidia_capability <= 100;
    const Arithmetic x = shape.arithmetic();
    Tiles legal;
    if (shape.a.format != shape.b.format || (x.input.is_double() && !has_fast_doubles))
      return legal;
    for (const Params& p : candidates(device, shape)) {
      if (Schema<Params>::broken_rule(p, x) == nullptr) legal.add() = p;
    }
    return legal;
  }

  void offer(Ranking& ranking, const DeviceInfo& device, const GemmShape& shape) const override {
    if (!uses_gpu_tiles(device, shape) || shape.k() < least_units_depth(shape.arithmetic())) return;
    const MatrixUnitsModel model(device, shape);
    for (const Params& p : tiles(device, shape)) {
      const bool needs_scratch = scratch_bytes(device) > 0 ||
                                 Repacker(p, shape, Role::a).is_needed() ||
                                 Repacker(p, shape, Role::b).is_needed();
      if (ranking.has_scratch() || !needs_scratch) ranking.offer(*this, p, model);
    }
  }

  Tile tile(const ParamValues& values, const Arithmetic& arithmetic) const override {
    const auto p = values.as<Params>();
    return {p.tile_m, p.tile_n, p.tile_k, group_size(p), local_bytes(p, arithmetic),
            1,        1,        p.stages};
  }

  GemmInput input(const GemmConfig& config, const DeviceInfo& /*device*/, const GemmShape& shape,
                  Role role) const override {
    auto repacker = std::make_shared<const Repacker>(config.values.as<Params>(), shape, role);
    return {repacker->loaded(), repacker->is_needed() ? repacker : nullptr};
  }

 protected:
  constexpr explicit NvidiaFamily(const char* own_name)
      : GemmFamily(own_name, params_info<Params>) {}
  ~NvidiaFamily() = default;

  virtual Tiles candidates(const DeviceInfo& device, const GemmShape& shape) const = 0;

  /// Given parameters with nothing left open, and their split of k.
  static ParamValues resolved_values(const ParamValues& given, const GemmShape& shape, bool wgmma) {
    ParamValues x = values_of<Params>(resolved(given.as<Params>(), shape.arithmetic(), wgmma));
    x.split_k() = given.split_k();
    return x;
  }

  static Recipe& define_shared(Recipe& recipe, const GemmConfig& config, const GemmShape& loop) {
    return recipe.define("group_size", config.tile.group_size)
        .define_formats(piece_format(loop.arithmetic()), loop.c.format);
  }
};

}  // namespace clgemm::detail

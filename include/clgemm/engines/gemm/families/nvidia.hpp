#pragma once

// What the families `mma` and `wgmma` share: repacking, a cost model and most of the record.

#include <algorithm>
#include <memory>

#include "../../../kernels/gemm/nvidia/split_float.hpp"
#include "../../../params/gemm_matrix_units.hpp"
#include "../ranking.hpp"

namespace clgemm::detail {

/// Copies a p x k operand that the matrix units' loaders cannot take where it lies, or splits it.
class Repacker final : public Packer {
 public:
  Repacker(const params::GemmMatrixUnits& p, const GemmShape& shape, Role role)
      : Packer(shape.input(role), pieces(shape.arithmetic()) > 1 ? 512 : 256),
        format_(shape.format()),
        // Only 16-bit numbers are transposed on their way to the units, and larger ones by
        // mma.sync.
        transposes_(!source().row_major && !piece_format(shape.arithmetic()).is_16_bit() &&
                    (p.wgmma || format_.is_narrow())),
        splits_(pieces(shape.arithmetic()) > 1) {
    const OperandShape& x = source();
    // mma.sync's loader also copies single elements, from 4 bytes. TMA takes no planes.
    const bool is_misaligned = x.alignment < 16 && (p.wgmma || format_.is_narrow());
    const bool is_uneven = p.wgmma && x.planes != Dimension::none;
    // Patches are gathered in whichever order is wanted.
    is_needed_ = !x.is_gathered() && (splits_ || transposes_ || is_misaligned || is_uneven);
  }

  bool is_needed() const { return is_needed_; }

  /// The operand that the main loop reads, whether copied or not.
  OperandShape loaded() const {
    OperandShape x = source();
    x.row_major = k_fast();
    if (is_needed_) x.form = Form::stored;
    if (is_needed_) x.alignment = 16;
    return x;
  }

  Recipe recipe() const override {
    Recipe recipe = splits_ ? start_recipe("gemm_split_floats", kernels::gemm_split_floats)
                                  .define("lines", split_lines())
                            : start_recipe("gemm_repack", kernels::gemm_repack)
                                  .define("transposes", transposes_);
    return recipe.define("group_size", group_size())
        .define("k_fast", k_fast())
        .define_formats(format_, format_.accumulator());
  }

 private:
  bool k_fast() const { return source().row_major || transposes_; }

  /// Few enough that L2 still has them when they are read again.
  Index split_lines() const { return k_fast() ? 4 : 16; }

  /// Long lines start on a cache line. Short ones would waste too much on that. Each piece of a
  /// split operand is followed by room for its scales.
  Copy copy_of(Index p, Index k) const override {
    const Format format = splits_ ? format_of<half>() : format_;
    const Index lines = k_fast() ? p : k;
    const Index line_bytes = format.bytes_for(k_fast() ? k : p);
    const Index ld = round_up(line_bytes, line_bytes > 512 ? 128 : 32) / format.bytes();
    if (splits_) {
      return {format, k_fast(), ld, 2 * round_up(lines * ld + 4 * p, 64),
              ceil_div(p, split_lines()) * group_size()};
    }
    return {format, k_fast(), ld, lines * ld, lines * ceil_div(line_bytes, transposes_ ? 32 : 16)};
  }

  Format format_;
  bool transposes_;
  bool splits_;
  bool is_needed_;
};

/// Two warps with large blocks fill half a compute unit, so two such work-groups act as one.
inline bool runs_in_pairs(const params::GemmMatrixUnits& p) {
  return group_size(p) == 64 && p.tile_m * p.tile_n == 128 * 64;
}

/// Estimates the time of either kernel, in cycles. The constants were fitted to timings of 16 tiles
/// on 213 shapes in half on an H200, and other precisions are scaled by their size.
class MatrixUnitsModel {
 public:
  MatrixUnitsModel(const DeviceInfo& device, const GemmShape& shape)
      : shape_(shape), cores_(device.compute_units) {}

  float cycles(params::GemmMatrixUnits p, Index splits) const {
    if (runs_in_pairs(p)) p.tile_n *= 2;
    const Repacker a(p, shape_, Role::a);
    const Repacker b(p, shape_, Role::b);
    const bool copies_singly = a.loaded().alignment < 16 || b.loaded().alignment < 16;

    const Index outputs = splits * shape_.count;
    const Index groups = ceil_div(shape_.tiles(p.tile_m, p.tile_n) * outputs, cores_);
    const float group =
        real(ceil_div(shape_.k(), splits * p.tile_k)) * step_cycles(p, copies_singly) +
        real(Index{p.tile_m} * p.tile_n) * (p.wgmma ? 0.064F : 0.128F);
    float total = (p.wgmma ? wgmma_start : mma_start) +
                  overlapped(real(groups) * group, shared(shape_.bytes()) / bytes_per_cycle);

    int launches = 1;
    const auto add_launch = [&](Index moved_bytes) {
      if (moved_bytes == 0) return;
      total += launch_start + shared(moved_bytes) / copied_bytes_per_cycle;
      ++launches;
    };
    for (const Repacker* x : {&a, &b}) {
      const OperandShape copied = x->loaded();
      if (x->is_needed())
        add_launch(copied.bytes() + x->bytes(copied.rows, copied.cols) * copied.matrices);
    }
    if (splits > 1)
      add_launch(outputs * shape_.m() * shape_.n() * shape_.format().accumulator_bytes());
    return (std::max)(total, enqueue_cycles(launches) + (p.wgmma ? scratch_cycles : 0));
  }

 private:
  // Of one compute unit.
  static constexpr float bytes_per_cycle = 19.8F;
  static constexpr float copied_bytes_per_cycle = 11;
  static constexpr float cached_bytes_per_cycle = 62;
  static constexpr float mma_start = 8300;
  static constexpr float wgmma_start = 10000;
  static constexpr float launch_start = 6000;
  static constexpr float scratch_cycles = 3000;

  static float real(Index count) { return static_cast<float>(count); }
  float shared(Index count) const { return real(count) / real(cores_); }

  float step_cycles(const params::GemmMatrixUnits& p, bool copies_singly) const {
    const Arithmetic x = shape_.arithmetic();
    const float products = real(Index{p.tile_m} * p.tile_n * p.tile_k);
    const float loading =
        real(stage_bytes(p, x)) / cached_bytes_per_cycle * (copies_singly ? 2.F : 1.F);
    if (x.input.is_double()) {
      return overlapped(products * real(Index{x.input.parts} * x.input.parts) / 122, loading) +
             loading / 5;
    }

    // Relative to half. Pieces take three products.
    const float cost = pieces(x) > 1 ? 3 : real(x.input.bytes()) / 2;
    if (p.wgmma) return overlapped(products * cost / 2048, loading);
    // With mma.sync the warps that multiply also load, so the two add up. A tile that is one
    // instruction deep has a barrier at every step.
    return (products * cost / 1620 + loading) * (p.tile_k * x.input.bytes() == 32 ? 1.1F : 1.F);
  }

  const GemmShape& shape_;
  Index cores_;
};

class NvidiaFamily : public GemmFamily {
 public:
  using Params = params::GemmMatrixUnits;
  using Tiles = StaticVector<Params, 10>;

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
      const bool needs_scratch = scratch_bytes(device) > 0 ||                                  Repacker(p, shape, Role::a).is_needed() ||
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

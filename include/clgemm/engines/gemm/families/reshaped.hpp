#pragma once

// The family for CPUs and mobile GPUs: register tiles, on operands that may first be packed. It is
// the last that `Auto` asks, and takes any product that no other has.

#include <memory>
#include <numeric>
#include <optional>

#include "../../../kernels/gemm/reshaped.hpp"
#include "reshaped_rules.hpp"

namespace clgemm::detail {

/// The real numbers in a vector that holds up to so many adjacent elements.
inline int vector_components(int elements, const Format& format) {
  return std::gcd(elements * format.parts, format.is_double() ? 8 : 16);
}

/// Whether a CPU takes each result as a dot product of vectors. Both operands' lines must run along
/// k, a block's must fill a vector, and the tile must have no more results than a CPU has
/// registers.
inline bool reads_along_k(const params::GemmReshaped& p, const DeviceInfo& device,
                          const GemmShape& loop) {
  const auto has_lines = [&](Role role) {
    const OperandShape x = loop.input(role);
    if (role == Role::a ? p.reshape_a : p.reshape_b) return packed_layout(p, role).k_fast;
    return x.row_major && x.form == Form::stored && !x.triangle;
  };
  return device.is_cpu && group_size(p) == 1 && p.widen && !p.image_a && !p.image_b &&
         loop.format().parts == 1 && !loop.has_zero_points() && p.block_k >= 4 &&
         is_power_of_two(p.block_k) && p.block_m * p.block_n <= 32 && has_lines(Role::a) &&
         has_lines(Role::b);
}

/// Writes a `PackedLayout`. The copy's ld is its pitch.
class PanelPacker final : public Packer {
 public:
  CLGEMM_DETAIL_RARE PanelPacker(const DeviceInfo& device, const PackedLayout& layout,
                                 const OperandShape& x, const Format& output)
      : Packer(x, device.is_cpu ? 1 : smaller(64, device.max_group_size)),
        layout_(layout),
        output_(output) {
    if (!device.is_cpu) return;
    // On a CPU a work-item has a thread to itself, so it reads long stretches of a few lines. The
    // lines of a symmetric matrix's other triangle run the other way, so there it takes a square.
    panels_per_item_ = ceil_div(x.triangle ? 128 : x.row_major ? 1 : 1024, layout.block_p);
    blocks_per_item_ = ceil_div(x.triangle ? 128 : x.row_major ? 1024 : 16, layout.block_k);
  }

  CLGEMM_DETAIL_RARE Recipe recipe() const override {
    return start_recipe("gemm_pack", kernels::gemm_pack)
        .define("components", vector_components(layout_.block_p, source().format))
        .define("block_p", layout_.block_p)
        .define("block_k", layout_.block_k)
        .define("panels", layout_.panels)
        .define("interleave", layout_.interleave)
        .define("packed_k_fast", layout_.k_fast)
        .define("k_fast", source().row_major)
        .define("mirrored", static_cast<bool>(source().triangle))
        .define("group_size", group_size())
        .define("panels_per_item", panels_per_item_)
        .define("blocks_per_item", blocks_per_item_)
        .define_formats(source().format, output_);
  }

 private:
  Copy copy_of(Index p, Index k) const override {
    const Index panels = ceil_div(p, row_extent(layout_)) * layout_.panels;
    return {output_, source().row_major, pitch_of(layout_, k), packed_elements(layout_, p, k),
            ceil_div(panels, panels_per_item_) * ceil_div(k, blocks_per_item_ * layout_.block_k)};
  }

  PackedLayout layout_;
  Format output_;
  Index panels_per_item_ = 1;
  Index blocks_per_item_ = 1;
};

class ReshapedFamily final : public GemmFamily {
 public:
  using Params = params::GemmReshaped;

  constexpr ReshapedFamily() : GemmFamily("reshaped", params_info<Params>) {
    has_scheduler = false;
  }

  CLGEMM_DETAIL_RARE void offer(Ranking& ranking, const DeviceInfo& device,
                                const GemmShape& shape) const override {
    if (ranking.best()) return;
    if (!uses_gpu_tiles(device, shape)) {
      const ReshapedChoice choice = device.is_cpu
                                        ? CpuRules(device, shape).choose(ranking.has_scratch())
                                        : choose_mobile(device, shape, ranking.has_scratch());
      if (ranking.take(*this, choice.values())) return;
    }
    ranking.take(*this, fitted({params::GemmMinimal()}, shape, 8, 8).values());
  }

  /// A packed operand takes the fields of its own role, even where a row-major C has swapped A and
  /// B. Filters are packed for the role that they end up in.
  CLGEMM_DETAIL_RARE std::optional<ParamValues> accept(const ParamValues& given,
                                                       const GemmShape& shape) const override {
    const bool is_transposed = shape.has_packed() && !shape.has_patches()
                                   ? shape.features.epilogue.is_swapped
                                   : given.transposed();
    return fitted({given.as<Params>(), given.split_k(), is_transposed}, shape).values();
  }

  CLGEMM_DETAIL_RARE Tile tile(const ParamValues& values,
                               const Arithmetic& arithmetic) const override {
    const auto p = values.as<Params>();
    const Index m = item_tiles_m(p) * p.block_m;
    const Index n = item_tiles_n(p) * p.block_n;
    return {m * p.group_m,
            n * p.group_n,
            p.block_k,
            group_size(p),
            local_elements(p) * arithmetic.input.accumulator_bytes(),
            p.group_n,
            ceil_div(m * n, 16)};
  }

  CLGEMM_DETAIL_RARE GemmInput input(const GemmConfig& config, const DeviceInfo& device,
                                     const GemmShape& shape, Role role) const override {
    const auto p = config.values.as<Params>();
    const OperandShape source = shape.input(role);
    GemmInput x{source};
    if (!(role == Role::a ? p.reshape_a : p.reshape_b) || source.form == Form::packed) return x;
    x.loaded.form = Form::stored;
    x.packer = std::make_shared<PanelPacker>(device, packed_layout(p, role), source,
                                             packed_format(p, source));
    return x;
  }

  CLGEMM_DETAIL_RARE Recipe recipe(const GemmConfig& config, const DeviceInfo& device,
                                   const GemmShape& loop) const override {
    auto p = config.values.as<Params>();
    p.dot_product = p.dot_product && device.capabilities.has(Capability::dot_product);
    // What packing hides is left out of the defines, so that more calls share a program.
    const bool is_all_widened = p.widen && p.reshape_a && p.reshape_b && !loop.has_packed();
    const Format a = is_all_widened ? loop.a.format.accumulator() : loop.a.format;
    const Format b = is_all_widened ? a : loop.b.format;
    const auto has_words = [&](const OperandShape& x, Role role) {
      return !p.widen && divides(4, run_bytes(p, x, role)) &&
             (x.form != Form::packed || divides(4, x.alignment));
    };

    Recipe recipe("gemm_reshaped", kernels::gemm_reshaped);
    recipe.define_fields(p)
        .use_later_language(p.dot_product)
        .define("words_a", p.image_a || (p.reshape_a && has_words(loop.a, Role::a)))
        .define("words_b", p.image_b || (p.reshape_b && has_words(loop.b, Role::b)))
        .define("components", vector_components(p.block_m, a))
        .define("along_k", reads_along_k(p, device, loop))
        .define("tiles_per_item_m", item_tiles_m(p))
        .define("tiles_per_item_n", item_tiles_n(p))
        .define("k_fast_a", !p.reshape_a && loop.a_is_k_fast())
        .define("k_fast_b", !p.reshape_b && loop.b_is_k_fast())
        .define("mirrored_a", !p.reshape_a && loop.a.triangle)
        .define("mirrored_b", !p.reshape_b && loop.b.triangle)
        .define_formats(a, b, loop.c.format);
    return loop.has_patches() ? recipe.add(kernels::staged_patches) : recipe;
  }

  /// The work-items share the register tiles evenly. Where cache blocks would leave compute units
  /// idle in the last round, they are made smaller.
  Grid grid(const GemmConfig& config, const DeviceInfo& device,
            const GemmExtent& x) const override {
    const auto p = config.values.as<Params>();
    const Index outputs = x.splits * x.entries;
    Index groups_m = ceil_div(x.m, config.tile.m);
    Index groups_n = ceil_div(x.n, config.tile.n);
    for (;;) {
      const Index groups = groups_m * groups_n * outputs;
      if (round_up(groups, device.compute_units) - groups <= groups / 32) break;
      const bool can_cut_m = (groups_m + 1) * p.group_m <= ceil_div(x.m, p.block_m);
      const bool can_cut_n = (groups_n + 1) * p.group_n <= ceil_div(x.n, p.block_n);
      if (!can_cut_m && !can_cut_n) break;
      const bool m_is_longer = x.m * groups_n > x.n * groups_m;
      ++(can_cut_m && (m_is_longer || !can_cut_n) ? groups_m : groups_n);
    }
    return {{groups_m, groups_n, outputs}, {p.group_m, p.group_n, 1}};
  }
};

inline constexpr ReshapedFamily reshaped_family;

}  // namespace clgemm::detail

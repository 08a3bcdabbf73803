#pragma once

// Step 2 of a GEMM: the product is cut into passes whose scratch fits a limit, and whose extents
// fit the kernels' 32-bit indices.

#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "../../runtime/scratch.hpp"
#include "args.hpp"
#include "family.hpp"
#include "stream_k.hpp"

namespace clgemm::detail {

class Passes {
 public:
  /// The scratch exceeds the limit only where even the smallest passes do.
  CLGEMM_DETAIL_RARE Passes(const DeviceInfo& device, const GemmShape& given,
                            const GemmConfig& chosen, Index scratch_limit)
      : shape(chosen.is_transposed() ? given.transposed() : given),
        config(chosen),
        a(config.family->input(config, device, shape, Role::a)),
        b(config.family->input(config, device, shape, Role::b)),
        redo(config.family->redo(config, shape)),
        m(shape.m()),
        n(shape.n()),
        k(shape.k()),
        own_scratch_(config.family->scratch_bytes(device)) {
    // Mesa's `fma` does not even link on a device that lacks the instruction.
    keep_if("fused", device.fuses(shape.format()));
    fit_indices(device);
    // Matrix units are too fast to repeat their packing in passes, so they may take more scratch.
    // Repacking has a work-item for each 16 bytes, which bounds that.
    const Index allowance =
        config.family->needs.empty()
            ? most_scratch_bytes
            : clamped(2 * shape.bytes(), most_scratch_bytes, 8 * device.max_grid_items);
    const Index most_bytes = smaller(allowance, scratch_limit);
    if (a.is_optional && scratch().end > most_bytes) a = {shape.input(Role::a)};
    if (b.is_optional && scratch().end > most_bytes) b = {shape.input(Role::b)};
    while (!shape.has_k_range() && scratch().end > most_bytes && shrink()) {
    }
    if (config.tile.stream_k && is_one_pass() && splits() == 1 && !shape.has_k_range() &&
        !shape.features.is_ragged()) {
      const Tile& tile = config.tile;
      stream_k =
          StreamK::of(shape.tiles(tile.m, tile.n) * entries, k, tile.k, device.compute_units);
      if (scratch().end > most_bytes) stream_k.reset();
    }
    // OpenCL does not let a kernel write to the buffer under an image that it reads.
    const bool has_image = device.capabilities.has(Capability::images) &&
                           scratch().end <= device.image_bytes() && !accumulates_in_scratch();
    for (const char* flag : {"image_a", "image_b"}) reads_image |= keep_if(flag, has_image);
  }

  /// As the kernels see it.
  GemmShape shape;
  GemmConfig config;
  GemmInput a;
  GemmInput b;
  std::optional<GemmConfig> redo;
  /// Of one pass.
  Index m, n, k, entries = 1;
  /// Whether the main kernel's last argument is an image over the scratch.
  bool reads_image = false;
  std::optional<StreamK> stream_k;

  bool is_one_pass() const {
    return m == shape.m() && n == shape.n() && k == shape.k() && entries == shape.count;
  }

  /// Whole tiles, so that each split starts aligned.
  Index split_depth() const { return round_up(ceil_div(k, config.split_k()), config.tile.k); }
  CLGEMM_DETAIL_OUTLINED Index splits() const {
    return config.split_k() == 1 || k == 0 ? smaller(k, 1) : ceil_div(k, split_depth());
  }

  /// Whether partial sums are kept in scratch rather than in C. Passes along k add to C itself,
  /// unless that would round them to 16 bits, or C cannot be read, or more is done to a result.
  bool accumulates_in_scratch() const {
    const bool c_can_accumulate =
        !shape.c.format.is_16_bit() && shape.c_is_readable != 0 && !shape.features.shapes_results();
    return splits() > 1 || (k < shape.k() && !c_can_accumulate);
  }

  /// In bytes. Scratch holds partial sums, packed A, packed B, the marks for `redo` and the main
  /// kernel's own part.
  struct ScratchLayout {
    Index a, b, own, end;
  };

  CLGEMM_DETAIL_RARE ScratchLayout scratch() const {
    const auto packed = [&](const GemmInput& x, Index p) {
      return x.packer ? spaced(x.packer->bytes(p, k) * smaller(x.loaded.matrices, entries)) : 0;
    };
    const Index sums = accumulates_in_scratch() ? splits() * m * n * entries : 0;
    const Index start_a = spaced(stream_k ? stream_k->scratch_bytes(config.tile)
                                          : sums * shape.format().accumulator_bytes());
    const Index start_b = start_a + packed(a, m);
    const Index marks =
        redo ? count_tiles(m, n, {}, config.tile.m, config.tile.n) * entries * splits() : 0;
    const Index own = start_b + packed(b, n) + spaced(marks);
    return {start_a, start_b, own, k > 0 ? own + own_scratch_ : 0};
  }

  /// The product that the main kernel does.
  CLGEMM_DETAIL_RARE GemmShape main_loop() const {
    GemmShape loop = shape;
    loop.a = a.loaded;
    loop.b = b.loaded.transposed();
    OperandShape& c = loop.c;
    if (accumulates_in_scratch()) {
      // See MAY_BE_PARTIAL in kernels/gemm/epilogue.hpp.
      if (!c.format.is_16_bit() || shape.format().is_integer())
        c.format = shape.format().accumulator();
      c.planes = Dimension::none;
      loop.features.epilogue = {};
    }
    return loop;
  }

  CLGEMM_DETAIL_RARE std::string description() const {
    return text({k == 0 ? "scaling C" : config.values.description(), "; split_k=", splits(),
                 config.is_transposed() ? " transposed=1" : ""}) +
           text({" pass=", m, "x", n, "x", k,
                 shape.count > 1 ? text({" entries=", entries, " of ", shape.count}) : "",
                 " scratch=", scratch().end});
  }

 private:
  /// One extent of a pass. It is a multiple of its step, so that later passes are aligned like the
  /// first, and start with a block of any packed operand.
  struct Extent {
    Index* size;
    Index step;

    Index halved() const { return round_up(ceil_div(*size, 2), step); }
    void limit(Index most) const { *size = *size <= most ? *size : larger(most / step, 1) * step; }
  };

  /// Clears a flag of the parameters, if they have it, unless it can be met. Returns its value.
  CLGEMM_DETAIL_RARE bool keep_if(const char* name, bool can_be_met) {
    int* const flag = config.values.find(name);
    if (flag != nullptr && !can_be_met) *flag = 0;
    return flag != nullptr && *flag != 0;
  }

  static Index spaced(Index bytes) { return round_up(bytes, 128); }

  /// Those of k, m and n.
  CLGEMM_DETAIL_RARE std::array<Extent, 3> extents() {
    std::array<Extent, 3> all = {{{&k, 64}, {&m, 64}, {&n, 64}}};
    Extent* extent = all.data();
    for (const OperandShape* x : {&shape.a, &shape.b}) {
      ++extent;
      if (x->form != Form::packed) continue;
      all[0].step = std::lcm(all[0].step, Index{x->block_k});
      extent->step = std::lcm(extent->step, row_extent(x->layout()));
    }
    return all;
  }

  CLGEMM_DETAIL_RARE void fit_indices(const DeviceInfo& device) {
    constexpr Index most_results = Index{1} << 30;
    constexpr Index longest_side = Index{1} << 24;

    const auto [depth, rows, cols] = extents();
    const Index item_depth = device.max_item_terms / config.tile.steps_per_term;
    depth.limit(smaller(most_results, advanced(0, config.split_k(), item_depth)));
    rows.limit(longest_side);
    cols.limit(longest_side);
    if (shape.has_patches()) {
      Index& pixels = shape.a.is_gathered() ? m : n;
      pixels = smaller(pixels, shape.features.most_pixels);
    }
    while (m * n > most_results || work_items(device) > device.max_grid_items) {
      const Extent& longer = m / rows.step > n / cols.step ? rows : cols;
      if (*longer.size <= longer.step) break;
      *longer.size = longer.halved();
    }
    Index most_at_once =
        smaller(most_results / larger(m * n, 1), device.max_grid_items / work_items(device));
    if (shape.features.is_ragged()) {
      // Its entries share their results, unless a reduction visits them all for each.
      if (k > 0 && !accumulates_in_scratch())
        most_at_once = device.max_grid_items / main_items(device);
      most_at_once = smaller(most_at_once, Index{1} << 15);
    }
    entries = clamped(most_at_once, 1, shape.count);
  }

  CLGEMM_DETAIL_RARE Index main_items(const DeviceInfo& device) const {
    const Index tiles = count_tiles(m, n, {}, config.tile.m, config.tile.n);
    return config.family->grid(config, device, {m, n, tiles, 1, larger(splits(), 1)}).items();
  }

  /// An upper bound on the work-items of a launch, for one entry of a pass. The limit on scratch
  /// bounds the launches that pack.
  CLGEMM_DETAIL_RARE Index work_items(const DeviceInfo& device) const {
    constexpr Index group = 256;  // the largest of the kernels that pack and reduce
    return larger(main_items(device), round_up(larger(m * n * clamped(splits(), 1, 8), 1), group));
  }

  /// Takes fewer entries, or else halves the longest extent that saves scratch. Returns false if
  /// neither does.
  CLGEMM_DETAIL_RARE bool shrink() {
    const Index bytes = scratch().end;
    const Index count = std::exchange(entries, 1);
    if (scratch().end < bytes) {
      entries = ceil_div(count, 2);
      return true;
    }
    entries = count;

    Extent longest{};
    for (const Extent& extent : extents()) {
      const Index whole = *extent.size;
      if (whole < 4 * extent.step || (longest.size != nullptr && whole <= *longest.size)) continue;
      *extent.size = extent.halved();
      if (scratch().end < bytes) longest = extent;
      *extent.size = whole;
    }
    if (longest.size != nullptr) *longest.size = longest.halved();
    return longest.size != nullptr;
  }

  Index own_scratch_;
};

/// The program of a main kernel, for the shape of its `main_loop`.
CLGEMM_DETAIL_RARE inline Recipe main_recipe(const GemmConfig& config, const DeviceInfo& device,
                                             const GemmShape& loop, const char* expression) {
  Recipe recipe = config.family->recipe(config, device, loop);
  if (loop.has_zero_points()) recipe.define("on_matrix_units", !config.family->needs.empty());
  define_features(recipe, loop, expression);
  return recipe;
}

}  // namespace clgemm::detail

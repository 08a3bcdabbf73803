#pragma once

#include <array>
#include <initializer_list>
#include <numeric>
#include <string>
#include <utility>

#include "../../core/outlined.hpp"
#include "choice.hpp"
#include "direct.hpp"
#include "gpu_model.hpp"
#include "packing.hpp"
#include "problem.hpp"
#include "reshaped.hpp"
#include "units/loop.hpp"

namespace clgemm::detail {

/// Those of one member of C, for the main loops that walk it in tiles.
inline Index main_tiles(const GemmChoice& choice, const GemmProblem& pass) {
  if (const auto* p = choice.direct()) return pass.tiles(p->tile_m, p->tile_n);
  return choice.units() != nullptr ? pass.tiles(choice.units()->tile_m, choice.units()->tile_n) : 0;
}

inline Grid main_grid(const GemmChoice& choice, const DeviceFacts& device, const GemmProblem& pass,
                      Index tiles, Index slices) {
  if (const auto* p = choice.direct()) return direct_grid(*p, tiles * pass.count(), slices);
  if (const auto* p = choice.units()) return units_grid(*p, device, tiles * pass.count(), slices);
  return reshaped_grid(*choice.reshaped(), device, pass.m(), pass.n(), slices * pass.count());
}

/// A choice made concrete: the problem cut into passes whose scratch fits a limit, and whose
/// extents fit the kernels' 32-bit indices.
struct GemmPlan {
  GemmProblem problem;
  GemmChoice choice;
  Index pass_m = 0;
  Index pass_n = 0;
  Index pass_k = 0;
  Index pass_count = 1;
  Index map_bytes = 0;
  Index registers = 0;  // for an item, or 0 to leave them to the compiler

  /// Whole tiles or blocks, so that slices start aligned.
  CLGEMM_DETAIL_OUTLINED Index slice_depth() const {
    return round_up(ceil_div(pass_k, choice.slices), choice.depth());
  }

  CLGEMM_DETAIL_OUTLINED Index slices() const {
    return choice.slices == 1 || pass_k == 0 ? smaller(pass_k, 1) : ceil_div(pass_k, slice_depth());
  }

  /// Whether the sums are gathered in scratch rather than in C. Passes along k add to C itself,
  /// unless that would round them to 16 bits, or C cannot be read, or more is done to a result.
  bool gathers_sums() const {
    const bool c_can_gather = !problem.c.format.is_16_bit() && problem.c.memory.readable &&
                              !problem.extras.shapes_results();
    return slices() > 1 || (pass_k < problem.k() && !c_can_gather);
  }

  /// Whether the reshaped kernel's operands are packed by this call.
  bool packs_a() const { return choice.reshaped()->reshape_a && problem.a.form != Form::packed; }
  bool packs_b() const { return choice.reshaped()->reshape_b && problem.b.form != Form::packed; }

  /// Scratch holds the sums, packed A, packed B and the tensor maps. Places count bytes.
  struct Scratch {
    Index a, b, maps, end;
  };

  CLGEMM_DETAIL_OUTLINED Scratch scratch() const {
    const Index sum_bytes = problem.format().sum_bytes();
    Index a = 0;
    Index b = 0;
    if (const auto* p = choice.reshaped()) {
      a = packs_a() ? packed_elements(layout_of_a(*p), pass_m, pass_k) * sum_bytes : 0;
      b = packs_b() ? packed_elements(layout_of_b(*p), pass_n, pass_k) * sum_bytes : 0;
    } else if (choice.units() != nullptr) {
      const UnitsLoop loop = units_loop();
      a = loop.a.bytes(pass_m, pass_k);
      b = loop.b.bytes(pass_n, pass_k);
    }
    const Index sums = gathers_sums() ? slices() * pass_m * pass_n * pass_count : 0;
    const Index start_a = spaced(sums * sum_bytes);
    const Index start_b = start_a + spaced(a * smaller(problem.a.members.period, pass_count));
    const Index maps = start_b + spaced(b * smaller(problem.b.members.period, pass_count));
    return {start_a, start_b, maps, pass_k > 0 ? maps + map_bytes : 0};
  }

  Index scratch_bytes() const { return scratch().end; }

  UnitsLoop units_loop() const { return UnitsLoop::of(*choice.units(), problem, gathers_sums()); }

  CLGEMM_DETAIL_RARE std::string description() const {
    return text(
        {problem.arithmetic().name(),
         " ",
         problem.m(),
         "x",
         problem.n(),
         "x",
         problem.k(),
         " ",
         problem.a_is_k_fast() ? "T" : "N",
         problem.b_is_k_fast() ? "N" : "T",
         choice.transposed ? " (transposed)" : "",
         ": ",
         pass_k == 0 ? "scaling C" : choice.description(),
         "; slices=",
         slices(),
         " pass=",
         pass_m,
         "x",
         pass_n,
         "x",
         pass_k,
         problem.count() > 1 ? text({" members=", pass_count, " of ", problem.count()}) : "",
         " scratch=",
         scratch_bytes()});
  }

 private:
  static Index spaced(Index bytes) { return round_up(bytes, 128); }
};

/// One extent of a pass. It is a multiple of its grain, so that later passes are aligned like the
/// first, and start with a block of any packed operand.
struct PassExtent {
  Index* size;
  Index grain;

  Index halved() const { return round_up(ceil_div(*size, 2), grain); }
  void limit(Index most) const { *size = *size <= most ? *size : larger(most / grain, 1) * grain; }
};

/// Those of k, m and n.
CLGEMM_DETAIL_OUTLINED inline std::array<PassExtent, 3> extents_of(GemmPlan& plan) {
  std::array<PassExtent, 3> extents = {
      {{&plan.pass_k, 64}, {&plan.pass_m, 64}, {&plan.pass_n, 64}}};
  PassExtent* own = extents.data();
  for (const Operand* x : {&plan.problem.a, &plan.problem.b}) {
    ++own;
    if (x->form != Form::packed) continue;
    extents[0].grain = std::lcm(extents[0].grain, Index{x->layout.block_k});
    own->grain = std::lcm(own->grain, row_extent(x->layout));
  }
  return extents;
}

/// Takes fewer members, or else halves the longest extent that saves scratch. Returns false if
/// neither does.
CLGEMM_DETAIL_RARE inline bool shrink_pass(GemmPlan& plan) {
  const Index bytes = plan.scratch_bytes();
  const Index count = std::exchange(plan.pass_count, 1);
  if (plan.scratch_bytes() < bytes) {
    plan.pass_count = ceil_div(count, 2);
    return true;
  }
  plan.pass_count = count;

  PassExtent longest{};
  for (const PassExtent& extent : extents_of(plan)) {
    const Index whole = *extent.size;
    if (whole < 4 * extent.grain || (longest.size != nullptr && whole <= *longest.size)) continue;
    *extent.size = extent.halved();
    if (plan.scratch_bytes() < bytes) longest = extent;
    *extent.size = whole;
  }
  if (longest.size != nullptr) *longest.size = longest.halved();
  return longest.size != nullptr;
}

/// The most of k that a work-item may take. Its loops take more steps for each term the more
/// results it has, and the direct kernel's also move tiles.
inline Index most_item_depth(const GemmChoice& choice, const DeviceFacts& device) {
  Index results = 1;
  if (const auto* p = choice.direct())
    results = Index{4} * p->tile_m / p->group_m * p->tile_n / p->group_n;
  if (const auto* p = choice.reshaped())
    results = item_tiles_m(*p) * item_tiles_n(*p) * p->block_m * p->block_n;
  return device.max_item_terms / ceil_div(results, 16);
}

/// At least the work-items of the widest launch for one member of a pass. The limit on scratch
/// bounds those that copy.
inline Index items_per_member(const GemmPlan& plan, const DeviceFacts& device) {
  constexpr Index group = 256;  // the largest of the kernels that copy and combine
  GemmProblem pass = plan.problem.block({0, 0, plan.pass_m, plan.pass_n}).members(0, 1);
  pass.c.triangle = {};
  const Index slices = larger(plan.slices(), 1);
  const Index main =
      main_grid(plan.choice, device, pass, main_tiles(plan.choice, pass), slices).items();
  const Index results = plan.pass_m * plan.pass_n * smaller(slices, 8);
  return larger(main, round_up(larger(results, 1), group));
}

/// The plan's scratch exceeds the limit only where even the smallest passes do.
CLGEMM_DETAIL_RARE inline GemmPlan plan_passes(const DeviceFacts& device, const GemmProblem& given,
                                               const GemmChoice& choice, Index scratch_limit) {
  constexpr Index most_results = Index{1} << 30;
  constexpr Index longest_side = Index{1} << 24;
  const GemmProblem problem = choice.transposed ? given.transposed() : given;
  GemmPlan plan{problem, choice.for_device(device, problem.format()), problem.m(), problem.n(),
                problem.k()};
  const auto [k, m, n] = extents_of(plan);
  k.limit(smaller(most_results, advanced(0, choice.slices, most_item_depth(choice, device))));
  m.limit(longest_side);
  n.limit(longest_side);
  if (problem.has_patches()) {
    Index& pixels = problem.a.is_gathered() ? plan.pass_m : plan.pass_n;
    pixels = smaller(pixels, problem.extras.most_pixels);
  }
  while (plan.pass_m * plan.pass_n > most_results ||
         items_per_member(plan, device) > device.max_grid_items) {
    const PassExtent& longer = plan.pass_m / m.grain > plan.pass_n / n.grain ? m : n;
    if (*longer.size <= longer.grain) break;
    *longer.size = longer.halved();
  }
  plan.pass_count = clamped(smaller(most_results / larger(plan.pass_m * plan.pass_n, 1),
                                    device.max_grid_items / items_per_member(plan, device)),
                            1, problem.count());
  if (choice.units() != nullptr) plan.map_bytes = tensor_map_bytes(*choice.units(), device);
  // Gathering single elements would take just enough registers to cost a work-group its place.
  if (choice.direct() != nullptr && problem.a.is_gathered() && takes_register_limit(device))
    plan.registers = GpuModel(device, problem).item_registers(*choice.direct());
  while (problem.extras.stair == 0 && plan.scratch_bytes() > scratch_limit && shrink_pass(plan)) {
  }
  return plan;
}

}  // namespace clgemm::detail

#pragma once

#include <algorithm>
#include <optional>

#include "../../core/outlined.hpp"
#include "../../runtime/target.hpp"
#include "../planning.hpp"
#include "choose.hpp"
#include "plan.hpp"
#include "problem.hpp"
#include "tuned.hpp"
#include "units/setting.hpp"

namespace clgemm::detail {

/// The user's own parameters, or none for `params::Auto`.
using CustomGemm = std::optional<GemmChoice>;

/// Plans a product within limits, which drop when trying shows that they were too high.
struct GemmPlanner {
  DeviceFacts device;
  CustomGemm custom;
  Index scratch_limit;
  Fallback fallback = Fallback::none;
  std::optional<GemmChoice> tuned{};

  static GemmPlanner of(const Target& target, const GemmProblem& problem, CustomGemm custom,
                        Index scratch_bytes, Fallback fallback = Fallback::none) {
    DeviceFacts device = target.facts();
    if (custom && custom->units() != nullptr) {
      *custom = {problem.units->settle_custom(*custom->units(), problem.arithmetic(), device),
                 custom->slices};
    } else if (!custom && device.matrix_units != MatrixUnits::none && problem.units != nullptr) {
      device.matrix_units = (std::min)(target.state().trusted_units(), allowed_units());
    }
    if (fallback != Fallback::none) device = lessened(device, fallback);
    return {device, custom, smaller(scratch_bytes, device.max_buffer_bytes), fallback};
  }

  /// Takes the tuning file's choice for this product, and returns its entry; or null.
  CLGEMM_DETAIL_RARE const TuningTable::Row* consult(Planning& planning,
                                                     const GemmProblem& problem) {
    const TuningTable::Row* entry =
        custom || !is_tunable(problem) ? nullptr : planning.entry_for(shape_of(problem));
    if (entry != nullptr)
      tuned = choice_of(entry->setting, device, problem.arithmetic(), problem.k());
    if (!tuned) return nullptr;
    planning.adopt(*entry);
    return entry;
  }

  Regions regions(const GemmProblem& problem) const {
    return custom ? Regions{{0, 0, problem.m(), problem.n()}} : peel_fringes(device, problem);
  }

  /// All that `Auto`'s plan for this problem depends on, beside the device.
  Memo::Key key(const GemmProblem& p) const {
    constexpr Index engine = 1;
    const auto traits = [](const Operand& x) {
      const PackedLayout& l = x.layout;
      const Index layout = ((l.block_p * 32 + l.block_k) * 128 + l.panels) * 4 +
                           (l.interleave ? 2 : 0) + (l.k_fast ? 1 : 0);
      return (x.memory.address & 15) | (x.offset & 15) << 4 | (x.grain() & 15) << 8 |
             static_cast<Index>(x.format.storage) << 12 | Index{x.format.parts} << 16 |
             (x.row_major ? 1 << 18 : 0) | (x.memory.readable ? 1 << 19 : 0) |
             Index{x.triangle.side + 1} << 20 | (x.members.is_listed() ? 1 << 22 : 0) |
             layout << 23;
    };
    return {engine,
            p.m(),
            p.n(),
            p.k(),
            traits(p.a),
            traits(p.b),
            traits(p.c),
            static_cast<Index>(p.products) | static_cast<Index>(device.matrix_units) << 4 |
                (p.extras.has_listed_factors ? 1 << 8 : 0) | static_cast<Index>(fallback) << 9,
            scratch_limit,
            p.triangle().shift,
            p.count(),
            p.a.members.period,
            p.b.members.period,
            signature_of(p.hooks()),
            signature_of(p.extras.epilogue),
            static_cast<Index>(p.extras.epilogue.expression_hash),
            p.extras.most_pixels,
            p.extras.stair};
  }

  /// The user's or the tuning file's choice, unless the region is a fringe; or null.
  const GemmChoice* given_for(const Region& region) const {
    if (custom) return &*custom;
    return tuned && region.row == 0 && region.col == 0 ? &*tuned : nullptr;
  }

  GemmPlan plan(const GemmProblem& problem) const {
    return plan(problem, {0, 0, problem.m(), problem.n()});
  }

  CLGEMM_DETAIL_RARE GemmPlan plan(const GemmProblem& whole, const Region& region) const {
    const GemmProblem problem = whole.block(region);
    const GemmChoice* given = given_for(region);
    if (given != nullptr) given->check_fits(device, problem.arithmetic());
    GemmPlan plan =
        plan_with(problem, given != nullptr ? *given : choose_gemm(device, problem, true));
    if (plan.scratch_bytes() > scratch_limit && !custom && given != nullptr)
      plan = plan_with(problem, choose_gemm(device, problem, true));
    if (plan.scratch_bytes() > scratch_limit && !custom)
      plan = plan_with(problem, choose_gemm(device, problem, false));
    if (plan.scratch_bytes() <= scratch_limit) return plan;
    fail<DeviceError>({custom ? "these parameters need" : "so long a sum needs", " at least ",
                       plan.scratch_bytes(), " bytes of scratch, which is more than can be had"});
  }

 private:
  /// Matrix units are too fast to repeat their packing in passes, so they may take more.
  CLGEMM_DETAIL_OUTLINED GemmPlan plan_with(const GemmProblem& problem,
                                            const GemmChoice& choice) const {
    Index allowance = most_scratch_bytes;
    if (choice.units() != nullptr) {
      // Repacking has a work-item for each 16 bytes.
      allowance = clamped(2 * (problem.a.bytes() + problem.b.bytes() + problem.c.bytes()),
                          allowance, 8 * device.max_grid_items);
    }
    return plan_passes(device, problem, choice, smaller(allowance, scratch_limit));
  }
};

}  // namespace clgemm::detail

#pragma once

#include "../gemm/step.hpp"
#include "diagonal_block.hpp"
#include "scratch_panel.hpp"

namespace clgemm::detail {

/// B = alpha * A * B for a triangular A, in two launches for each panel of B's columns. One
/// multiplies by all the diagonal blocks, and leaves the panel's old elements in scratch. The other
/// is one GEMM with the stair of blocks that remains. For a 16-bit B the GEMM comes first, and it
/// is its sums that pass through scratch.
class StairProduct {
 public:
  StairProduct() = default;

  /// Stays empty if the triangle is small or scratch is short.
  StairProduct(Planning& planning, const GemmProblem& problem) : problem_(problem) {
    const Index order = DiagonalBlock::order_for(planning.device, problem.format());
    if (problem.m() <= 2 * order || order < least_stair) return;
    // A stair cannot be cut into passes, as a sum is that is too long for a work-item.
    if (problem.m() > planning.device.max_item_terms / most_steps_per_term) return;
    panel_ = keeps_sums() ? ScratchPanel::for_sums(planning, problem, false)
                          : ScratchPanel::for_copy(planning, problem);
    if (!panel_) return;
    diagonal_ = {planning, panel_.in_c(0), DiagonalBlock::Work::all_products};
    panel_.plan_beside(planning, [&] {
      body_ = {planning, product(0, nullptr), nullptr};
      last_ = {planning, product(panel_.last_col(), nullptr), nullptr};
      return larger(body_.scratch_bytes(), last_.scratch_bytes());
    });
  }

  bool has_work() const { return static_cast<bool>(panel_); }
  Index scratch_bytes() const { return panel_.scratch_bytes(); }

  void launch(Chain& chain, cl_mem scratch) const {
    for (Index col = 0; col < problem_.n(); col += panel_.width()) {
      const bool is_last = col == panel_.last_col();
      const auto multiply = [&] {
        (is_last ? last_ : body_)
            .launch(chain, scratch, product(col, scratch), is_last && !keeps_sums());
      };
      if (keeps_sums()) chain.fill_scratch(multiply);
      diagonal_.launch(chain, problem_.alpha, problem_.a, panel_.in_c(col), is_last && keeps_sums(),
                       panel_.in_scratch(col, scratch));
      if (!keeps_sums()) multiply();
    }
  }

 private:
  /// Lower steps would leave GEMM only its smallest tiles.
  static constexpr Index least_stair = 64;
  static constexpr Index most_steps_per_term = 64;  // of any tile in `most_item_depth`

  bool keeps_sums() const { return problem_.format().is_16_bit(); }

  /// One row of blocks has only its diagonal one, and so has one column. They are left out.
  GemmProblem product(Index col, cl_mem scratch) const {
    const Index order = diagonal_.order();
    const bool is_lower = problem_.a.triangle.side > 0;
    const Index inner = (problem_.m() - 1) / order * order;
    const Index outer = problem_.m() - order;
    const Index row = is_lower ? order : 0;
    const Index height = is_lower ? outer : inner;
    const Index first_k = is_lower ? 0 : order;
    const Index depth = is_lower ? inner : outer;

    const Operand b = panel_.in_c(col);
    const Operand spare = panel_.in_scratch(col, scratch);
    GemmProblem part = problem_;
    part.alpha = keeps_sums() ? 1 : problem_.alpha;
    part.a = problem_.a.block(row, first_k, height, depth);
    part.a.triangle = {};
    part.b = (keeps_sums() ? b : spare).block(first_k, 0, depth, b.cols);
    part.beta = keeps_sums() ? 0 : 1;
    part.c = (keeps_sums() ? spare : b).block(row, 0, height, b.cols);
    part.extras.stairs = Dimension::rows;
    part.extras.stair = is_lower ? order : -order;
    return part;
  }

  GemmProblem problem_{};
  ScratchPanel panel_;
  DiagonalBlock diagonal_;
  GemmStep body_;
  GemmStep last_;
};

}  // namespace clgemm::detail

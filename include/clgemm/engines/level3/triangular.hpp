#pragma once

#include <complex>
#include <vector>

#include "../gemm/step.hpp"
#include "diagonal_block.hpp"
#include "scratch_panel.hpp"
#include "stair_product.hpp"

namespace clgemm::detail {

/// B = alpha * A * B for a triangular A on either side, or the same with A's inverse. It is given
/// as a product whose C is its other factor.
struct TriangularProblem : GemmProblem {
  void check(const Target& target) {
    const bool is_left = static_cast<bool>(a.triangle);
    Operand& triangle = is_left ? a : b;
    target.check_supports(format());
    target.check("A", triangle, Access::read);
    target.check("B", c, alpha == 0.0 ? Access::write : Access::read_write);
    (is_left ? b : a) = c;
    check_product(is_left ? "A" : "B", a, is_left ? "B" : "A", b);
    check_apart("B", c, "A", triangle);
  }

  /// The same work with A on the left of a B that is not conjugated.
  GemmProblem folded() const {
    GemmProblem p = a.triangle ? GemmProblem(*this) : transposed();
    if (c.conjugated) p.alpha = std::conj(alpha);
    p.a.conjugated = p.a.conjugated != c.conjugated;
    p.c.conjugated = false;
    p.a.forget_unused_ld();
    p.c.forget_unused_ld();
    p.b = p.c;
    return p;
  }
};

/// Halves the triangle until it is small. Most of the work is then in the products between halves.
/// Those add to B, unless that has 16 bits: then they add to sums in scratch, for a panel of its
/// columns at a time, and the diagonal blocks take those in.
template <bool Solves>
class TriangularPlan {
 public:
  using Problem = TriangularProblem;
  using Params = GemmChoice;

  TriangularPlan(Planning& planning, const TriangularProblem& problem, const GemmChoice* custom)
      : problem_(problem.folded()) {
    if (problem.c.empty()) return;
    const Rows all{0, problem_.m()};
    // The main kernel is GEMM's.
    if (problem.alpha == 0.0 || planning.purpose() == Planning::Purpose::source) {
      whole_ = {planning, problem.alpha == 0.0 ? problem_ : between({all, all, 1, 1}), custom};
      scratch_bytes_ = whole_.scratch_bytes();
      return;
    }
    if constexpr (!Solves) {
      // The many small launches of the halving would leave a GPU mostly idle.
      if (custom == nullptr && uses_gpu_tiles(planning.device)) stairs_ = {planning, problem_};
      scratch_bytes_ = stairs_.scratch_bytes();
      if (stairs_.has_work()) return;
    }
    if (is_narrow() && all.count > DiagonalBlock::order_for(planning.device, problem_.format()))
      panel_ = ScratchPanel::for_sums(planning, problem_, custom != nullptr);
    diagonal_ = {planning, panel_of_b(0),
                 Solves ? DiagonalBlock::Work::solve : DiagonalBlock::Work::product};
    if (is_narrow() && !panel_)
      check_item_terms(planning.device,
                       (all.count - diagonal_.order()) * diagonal_.item_elements());
    divide(all, true);
    if (panel_) panel_.plan_beside(planning, [&] { return plan_products(planning, custom); });
    scratch_bytes_ = panel_ ? panel_.scratch_bytes() : plan_products(planning, custom);
  }

  Index scratch_bytes() const { return scratch_bytes_; }

  void launch(Chain& chain, cl_mem scratch) const {
    whole_.launch(chain, scratch);
    if (!Solves && stairs_.has_work()) stairs_.launch(chain, scratch);
    launch_panel(chain, scratch, 0);
    for (Index col = panel_.width(); panel_ && col < problem_.n(); col += panel_.width())
      launch_panel(chain, scratch, col);
  }

 private:
  struct Rows {
    Index first, count;
  };

  /// B[to] = alpha * A[to, from] * B[from] + beta * B[to], or with no `from`, a diagonal block.
  struct Step {
    Rows to, from;
    AnyScalar alpha, beta;
  };

  bool is_narrow() const { return problem_.format().is_16_bit(); }
  bool is_lower() const { return problem_.a.triangle.side > 0; }
  Index last_col() const { return panel_ ? panel_.last_col() : 0; }
  Operand panel_of_b(Index col) const { return panel_ ? panel_.in_c(col) : problem_.c; }

  static Operand rows_of(const Operand& x, Rows rows) {
    return x.block(rows.first, 0, rows.count, x.cols);
  }

  GemmProblem between(const Step& step, Index col = 0, cl_mem scratch = nullptr) const {
    Operand a = problem_.a.block(step.to.first, step.from.first, step.to.count, step.from.count);
    a.triangle = {};
    const Operand b = panel_of_b(col);
    const Operand c = rows_of(panel_ ? panel_.in_scratch(col, scratch) : b, step.to);
    return {step.alpha, a, rows_of(b, step.from), step.beta, c, problem_.products, problem_.units};
  }

  /// Those of the first panel, and then those of the last.
  Index plan_products(Planning& planning, const GemmChoice* custom) {
    Index bytes = 0;
    for (Index col = 0; col <= last_col(); col += larger(last_col(), 1)) {
      for (const Step& step : steps_) {
        if (step.from.count == 0) continue;
        products_.emplace_back(planning, between(step, col), custom);
        bytes = larger(bytes, products_.back().scratch_bytes());
      }
    }
    return bytes;
  }

  void launch_panel(Chain& chain, cl_mem scratch, Index col) const {
    const GemmStep* product = products_.data();
    if (col > 0 && col == last_col()) product += products_.size() / 2;
    for (const Step& step : steps_) {
      const auto [first, count] = step.to;
      const auto multiply = [&] {
        product++->launch(chain, scratch, between(step, col, scratch), false);
      };
      if (step.from.count > 0) {
        panel_ ? chain.fill_scratch(multiply) : multiply();
        continue;
      }
      diagonal_.launch(chain, step.alpha, problem_.a.block(first, first, count, count),
                       rows_of(panel_of_b(col), step.to),
                       col == last_col() && &step == &steps_.back(),
                       panel_ ? rows_of(panel_.in_scratch(col, scratch), step.to) : Operand{},
                       is_lower() ? first : problem_.m() - first - count);
    }
  }

  /// `is_first` says that no product has yet added to these rows.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the order
  void divide(Rows rows, bool is_first) {
    // A solve scales each element of B once, by the first step that writes it.
    const AnyScalar alpha = Solves && !is_first && !is_narrow() ? 1 : problem_.alpha;
    const Index blocks = ceil_div(rows.count, diagonal_.order());
    if (blocks == 1) return steps_.push_back({rows, {0, 0}, alpha, 0});

    const Rows top{rows.first, blocks / 2 * diagonal_.order()};
    const Rows bottom{top.first + top.count, rows.count - top.count};
    const Rows free = is_lower() ? top : bottom;  // of the other half
    const Rows dependent = is_lower() ? bottom : top;
    const Step into_sums{dependent, free, 1, is_first ? 0. : 1.};
    if (Solves) divide(free, is_first);
    if (panel_) steps_.push_back(into_sums);
    if (Solves && !is_narrow()) steps_.push_back({dependent, free, -1, alpha});
    divide(dependent, false);
    if (!Solves && !is_narrow()) steps_.push_back({dependent, free, alpha, 1});
    if (!Solves) divide(free, is_first);
  }

  GemmProblem problem_;
  GemmStep whole_;  // for an alpha of zero
  StairProduct stairs_;
  ScratchPanel panel_;
  DiagonalBlock diagonal_;
  std::vector<Step> steps_;
  std::vector<GemmStep> products_;
  Index scratch_bytes_ = 0;
};

}  // namespace clgemm::detail

#pragma once

#include <utility>

#include "../gemm/step.hpp"
#include "diagonal_block.hpp"

namespace clgemm::detail {

/// B = alpha * A * B for a triangular A, in two launches for each panel of B's columns. The first
/// multiplies by all the diagonal blocks, and leaves the panel's old elements in scratch. The
/// second is one GEMM with the stair of blocks that remains.
class StairProduct {
 public:
  StairProduct() = default;

  /// Stays empty if the triangle is small or scratch is short.
  StairProduct(Planning& planning, const GemmProblem& problem) : problem_(problem) {
    const Index order = DiagonalBlock::order_for(planning.device, problem.format());
    if (problem.m() <= 2 * order || order < least_stair) return;
    choose_width(planning);
    if (width_ == 0) return;
    diagonal_ = {planning, panel_of_b(0), DiagonalBlock::Work::products_and_copy};
    const Index rest = (planning.scratch_limit - panel_bytes()) / alignment * alignment;
    const Index limit = std::exchange(planning.scratch_limit, rest);
    body_ = {planning, product(0, nullptr), nullptr};
    last_ = {planning, product(last_col(), nullptr), nullptr};
    planning.scratch_limit = limit;
    panel_start_ = round_up(
        larger(larger(body_.scratch_bytes(), last_.scratch_bytes()), room_for_maps()), alignment);
  }

  bool has_work() const { return width_ > 0; }
  Index scratch_bytes() const { return has_work() ? panel_start_ + panel_bytes() : 0; }

  void launch(Chain& chain, cl_mem scratch) const {
    for (Index col = 0; col < problem_.n(); col += width_) {
      const bool is_last = col == last_col();
      diagonal_.launch(chain, problem_.alpha, problem_.a, panel_of_b(col), false,
                       copy(col, scratch));
      (is_last ? last_ : body_).launch(chain, scratch, product(col, scratch), is_last);
    }
  }

 private:
  static constexpr Index alignment = 128;
  /// Panels are whole tiles wide, so that all are aligned alike.
  static constexpr Index grain = 128;
  /// Lower steps would leave GEMM only its smallest tiles.
  static constexpr Index least_stair = 64;

  Index padded(Index extent) const {
    return round_up(extent, alignment / problem_.format().bytes());
  }
  Index panel_bytes() const {
    return padded(problem_.m()) * padded(width_) * problem_.format().bytes();
  }
  Index last_col() const { return (problem_.n() - 1) / width_ * width_; }

  /// For the tensor maps of wgmma.
  Index room_for_maps() const {
    return problem_.units != nullptr && !problem_.format().is_double() ? Index{1} << 17 : 0;
  }

  /// The panels are equal.
  void choose_width(const Planning& planning) {
    const Index room = planning.usual_scratch() - room_for_maps();
    width_ = problem_.n();
    if (panel_bytes() <= room) return;
    const Index most = room / (padded(problem_.m()) * problem_.format().bytes()) / grain * grain;
    width_ = most <= 0 ? 0 : round_up(ceil_div(problem_.n(), ceil_div(problem_.n(), most)), grain);
  }

  Operand panel_of_b(Index col) const {
    return problem_.c.block(0, col, problem_.m(), smaller(width_, problem_.n() - col));
  }

  Operand copy(Index col, cl_mem scratch) const {
    const Operand b = panel_of_b(col);
    const Index ld = padded(b.row_major ? width_ : b.rows);
    return {
        {b.rows, b.cols, ld, panel_start_ / b.format.bytes(), b.row_major}, scratch, b.format, {}};
  }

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

    const Operand b = panel_of_b(col);
    GemmProblem part = problem_;
    part.a = problem_.a.block(row, first_k, height, depth);
    part.a.triangle = {};
    part.b = copy(col, scratch).block(first_k, 0, depth, b.cols);
    part.beta = 1;
    part.c = b.block(row, 0, height, b.cols);
    part.extras.stairs = Dimension::rows;
    part.extras.stair = is_lower ? order : -order;
    return part;
  }

  GemmProblem problem_{};
  Index width_ = 0;  // of a panel, or 0 if there are none
  Index panel_start_ = 0;
  DiagonalBlock diagonal_;
  GemmStep body_;
  GemmStep last_;
};

}  // namespace clgemm::detail

#pragma once

#include "../gemm/gemm.hpp"
#include "../sequence.hpp"

namespace clgemm::detail {

/// Cuts C's columns into panels, which a sequence takes one at a time, and reserves room for one in
/// scratch. All but the last have the same width. Without room, C is one panel.
class Panels {
 public:
  /// With no room.
  explicit Panels(const Operand& c) : c_(c), width_(c.cols) {}

  /// Room for C's own elements, if whole tiles fit.
  static Panels for_copy(Sequence& sequence, const Planner& planner, const GemmProblem& problem) {
    return {sequence,
            problem,
            problem.c.format,
            planner.limits().scratch_bytes,
            planner.usual_scratch(),
            tile};
  }

  /// Room for the partial sums of a 16-bit C, in float. The user's own parameters may need scratch
  /// too.
  static Panels for_sums(Sequence& sequence, const Planner& planner, const GemmProblem& problem) {
    const bool on_units = !portable_capabilities.has(planner.device().capabilities);
    const Index budget = on_units ? planner.limits().scratch_bytes : planner.usual_scratch();
    const Index most = on_units ? Index{1} << 30 : most_scratch_bytes / 2;
    return {sequence,
            problem,
            problem.c.format.accumulator(),
            budget,
            smaller(most, planner.custom() != nullptr ? budget / 2 : budget),
            tile / 4};
  }

  bool has_room() const { return room_.is_reserved(); }
  Index width() const { return width_; }

  Operand in_c(Index col) const {
    return c_.block(0, col, c_.rows, smaller(width_, c_.cols - col));
  }

  /// Empty if there is no room.
  Operand in_scratch(Index col) const {
    if (!has_room()) return room_;
    const Operand c = in_c(col);
    Operand x = room_.block(0, 0, c.rows, c.cols);
    x.triangle = c.triangle;
    return x;
  }

 private:
  static constexpr Index tile = 128;

  /// Panels are whole tiles wide, or else multiples of `least_width`, so all are aligned alike.
  Panels(Sequence& sequence, const GemmProblem& problem, const Format& format, Index budget,
         Index most_bytes, Index least_width)
      : Panels(problem.c) {
    const bool may_use_wgmma = problem.families->has_matrix_units() && !format.is_double();
    const Index tensor_maps = may_use_wgmma ? Index{1} << 17 : 0;
    const Index elements = larger(smaller(most_bytes, budget - tensor_maps), 0) / format.bytes();
    const Index column = Sequence::ld_for(c_.rows, format);
    const Index whole =
        c_.row_major ? c_.rows * Sequence::ld_for(c_.cols, format) : column * c_.cols;
    if (whole > elements) {
      const Index step = elements / column >= tile ? tile : least_width;
      const Index most = elements / column / step * step;
      if (most == 0) return;
      width_ = round_up(ceil_div(c_.cols, ceil_div(c_.cols, most)), step);
    }
    room_ = sequence.reserve(c_.rows, width_, c_.row_major, format, budget);
    sequence.leave_room(tensor_maps);
  }

  Operand c_;
  Index width_;
  Operand room_{};
};

}  // namespace clgemm::detail

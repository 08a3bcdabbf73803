#pragma once

#include <utility>

#include "../gemm/problem.hpp"
#include "../planning.hpp"

namespace clgemm::detail {

/// Room in scratch for a panel of C's columns, behind what the products on that panel take.
class ScratchPanel {
 public:
  ScratchPanel() = default;

  /// For C's own elements. Stays empty if whole tiles do not fit.
  static ScratchPanel for_copy(const Planning& planning, const GemmProblem& problem) {
    return {problem, problem.c.format, planning.scratch_limit, planning.usual_scratch(), tile};
  }

  /// For the partial sums of a 16-bit C, in float. The user's own parameters may need scratch too.
  static ScratchPanel for_sums(const Planning& planning, const GemmProblem& problem,
                               bool is_custom) {
    const bool on_units = planning.device.matrix_units != MatrixUnits::none;
    const Index limit = on_units ? planning.scratch_limit : planning.usual_scratch();
    const Index most = on_units ? Index{1} << 30 : most_scratch_bytes / 2;
    return {problem, problem.c.format.sum(), limit, smaller(most, is_custom ? limit / 2 : limit),
            tile / 4};
  }

  explicit operator bool() const { return width_ > 0; }

  /// The panels are equal, but for the last. Without room, C is one panel.
  Index width() const { return width_ > 0 ? width_ : c_.cols; }
  Index last_col() const { return (c_.cols - 1) / width() * width(); }
  Index scratch_bytes() const { return width_ > 0 ? start_ + bytes(width_) : 0; }

  Operand in_c(Index col) const {
    return c_.block(0, col, c_.rows, smaller(width(), c_.cols - col));
  }

  Operand in_scratch(Index col, cl_mem scratch) const {
    const Operand c = in_c(col);
    const Index ld = padded(c.row_major ? width_ : c.rows);
    return {{c.rows, c.cols, ld, start_ / format_.bytes(), c.row_major},
            scratch,
            format_,
            {},
            c.triangle};
  }

  /// Calls `plan_products`, which returns the scratch that they take, under the limit that remains.
  template <class PlanProducts>
  void plan_beside(Planning& planning, PlanProducts plan_products) {
    const Index rest = (limit_ - bytes(width_)) / alignment * alignment;
    const Index limit = std::exchange(planning.scratch_limit, rest);
    start_ = round_up(larger(plan_products(), room_for_maps_), alignment);
    planning.scratch_limit = limit;
  }

 private:
  static constexpr Index alignment = 128;
  static constexpr Index tile = 128;

  /// Panels are whole tiles wide, or else multiples of `least_width`, so all are aligned alike.
  ScratchPanel(const GemmProblem& problem, const Format& format, Index limit, Index room,
               Index least_width)
      : c_(problem.c),
        format_(format),
        limit_(limit),
        room_for_maps_(problem.units != nullptr && !format.is_double() ? Index{1} << 17 : 0) {
    room = smaller(room, limit - room_for_maps_);
    const Index fitting = larger(room, 0) / (padded(c_.rows) * format.bytes());
    const Index grain = fitting >= tile ? tile : least_width;
    const Index most = fitting / grain * grain;
    if (most > 0) width_ = round_up(ceil_div(c_.cols, ceil_div(c_.cols, most)), grain);
    if (bytes(c_.cols) <= room) width_ = c_.cols;
  }

  Index padded(Index extent) const { return round_up(extent, alignment / format_.bytes()); }
  Index bytes(Index width) const {
    return (c_.row_major ? c_.rows * padded(width) : padded(c_.rows) * width) * format_.bytes();
  }

  Operand c_{};
  Format format_{};
  Index limit_ = 0;
  Index room_for_maps_ = 0;  // those of wgmma
  Index width_ = 0;
  Index start_ = 0;
};

}  // namespace clgemm::detail

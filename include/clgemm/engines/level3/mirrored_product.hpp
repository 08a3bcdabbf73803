#pragma once

#include <utility>

#include "../gemm/step.hpp"
#include "copy.hpp"

namespace clgemm::detail {

/// A product in which one factor stores a triangle. That one is called A, wherever it stands.
struct MirroredProblem : GemmProblem {
  void check(const Target& target) {
    GemmProblem::check(target, a.triangle ? "A" : "B", a.triangle ? "B" : "A");
  }
};

/// The reshaped kernel mirrors as it packs or reads. The others load whole lines, so for them a
/// panel of rows at a time is written out in scratch.
class MirroredPlan {
 public:
  using Problem = MirroredProblem;
  using Params = GemmChoice;

  MirroredPlan(Planning& planning, const GemmProblem& problem, const GemmChoice* custom)
      : problem_(problem.a.triangle ? problem : problem.transposed()) {
    const bool has_product = !problem.c.empty() && problem.alpha != 0.0;
    if (has_product &&
        (custom != nullptr ? custom->reshaped() == nullptr : uses_gpu_tiles(planning.device))) {
      choose_height(planning, custom);
    }
    if (height_ == 0) {
      body_ = {planning, problem, custom};
      return;
    }

    const Index rest = (planning.usual_scratch() - panel_bytes()) / alignment * alignment;
    const Index limit = std::exchange(planning.scratch_limit, rest);
    body_ = {planning, product(0, nullptr), custom};
    last_ = {planning, product(last_row(), nullptr), custom};
    planning.scratch_limit = limit;
    panel_start_ = round_up(larger(body_.scratch_bytes(), last_.scratch_bytes()), alignment);
    expansion_ = {planning, expansion(0, nullptr), nullptr};
  }

  Index scratch_bytes() const {
    return height_ == 0 ? body_.scratch_bytes() : panel_start_ + panel_bytes();
  }

  void launch(Chain& chain, cl_mem scratch) const {
    if (height_ == 0) return body_.launch(chain, scratch);
    for (Index row = 0; row < order(); row += height_) {
      const bool is_last = row == last_row();
      chain.fill_scratch([&] { expansion_.launch(chain, expansion(row, scratch), false); });
      (is_last ? last_ : body_).launch(chain, scratch, product(row, scratch), is_last);
    }
  }

 private:
  static constexpr Index alignment = 128;
  /// Panels start at multiples of this many rows, so that all are aligned alike.
  static constexpr Index grain = 16;

  Index order() const { return problem_.m(); }
  Index row_bytes() const { return round_up(order() * problem_.format().bytes(), alignment); }
  Index panel_bytes() const { return height_ * row_bytes(); }
  Index last_row() const { return (order() - 1) / height_ * height_; }

  /// A quarter of the rows, if that fills a GPU and fits. Zero if too few do.
  Index height_within(Index bytes) const {
    const Index wanted = smaller(order(), round_up(larger(order() / 4, 256), 128));
    const Index most = smaller(bytes, most_scratch_bytes / 2) / row_bytes();
    if (wanted <= most) return wanted;
    return most < grain ? 0 : power_of_two_within(most);
  }

  /// Of scarce scratch, the product keeps what it wants, up to a half.
  void choose_height(const Planning& planning, const GemmChoice* custom) {
    const Index limit = planning.usual_scratch();
    height_ = height_within(limit);
    if (height_ > 0 && limit < most_scratch_bytes) {
      Planning ample(planning.target(), Planning::Purpose::scratch);
      const auto size = [&] {
        ample.scratch_limit = most_scratch_bytes - panel_bytes();
        return GemmStep(ample, product(0, nullptr), custom).scratch_bytes();
      };
      const Index wanted = ample.survive_tuning(size);
      height_ = height_within(limit - smaller(round_up(wanted, alignment), limit / 2));
    }
    if (height_ == 0 && custom != nullptr) {
      const Index rows = smaller(order(), grain);
      fail<DeviceError>({"these parameters need scratch for ", rows, " rows of A (",
                         rows * row_bytes(),
                         " bytes) beside their product's own, which is more than can be had"});
    }
  }

  /// Its lines run along k, which every kind of matrix unit can read.
  Operand panel(Index row, cl_mem scratch) const {
    const Format& format = problem_.format();
    return {{smaller(height_, order() - row), order(), row_bytes() / format.bytes(),
             panel_start_ / format.bytes(), true},
            scratch,
            format,
            {}};
  }

  CopyProblem expansion(Index row, cl_mem scratch) const {
    const Operand rows = panel(row, scratch);
    return {1, problem_.a.block(row, 0, rows.rows, order()), rows};
  }

  GemmProblem product(Index row, cl_mem scratch) const {
    const Operand rows = panel(row, scratch);
    GemmProblem part = problem_.block({row, 0, rows.rows, problem_.n()});
    part.a = rows;
    return part;
  }

  GemmProblem problem_;
  Index height_ = 0;  // of a panel, or 0 if there are none
  Index panel_start_ = 0;
  GemmStep body_;
  GemmStep last_;
  CopyPlan expansion_;
};

}  // namespace clgemm::detail

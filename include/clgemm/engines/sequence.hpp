#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "planner.hpp"

namespace clgemm::detail {

/// A plan made of other plans, which run in order and take turns with the same scratch. A step may
/// be a sequence itself.
class Sequence final : public Plan {
 public:
  /// In bytes, of each reserved matrix and of each of its lines.
  static constexpr Index alignment = 128;

  explicit Sequence(const Planner& planner) : planner_(planner) {}

  /// The leading dimension of a reserved matrix whose lines have that length.
  static Index ld_for(Index length, const Format& format) {
    return round_up(length, alignment / format.bytes());
  }

  /// Room in scratch for a matrix that passes from step to step. The steps that are added
  /// afterwards have what is left of `budget` bytes.
  Operand reserve(Index rows, Index cols, bool row_major, const Format& format, Index budget) {
    Operand x{{rows, cols, ld_for(row_major ? cols : rows, format), 0, row_major}, nullptr, format};
    const Index bytes = x.lines() * x.ld * format.bytes();
    planner_ = planner_.with_scratch((budget - bytes) / alignment * alignment, bytes);
    reserved_bytes_ += bytes;
    x.reserved_at = planner_.reserved_bytes();
    return x;
  }

  /// Any problem that has a `plan` function. It is not checked.
  template <class Problem>
  void add(const Problem& problem) {  // NOLINT(misc-no-recursion): a step may be a sequence
    std::unique_ptr<Plan> step = plan(planner_, problem);
    if (!step) return;
    step_bytes_ = larger(step_bytes_, step->scratch_bytes());
    steps_.push_back(std::move(step));
  }

  /// A step that calls `launch(chain, scratch, is_last)`. The caller requests its kernel.
  template <class Launch>
  void add_launch(const Launch& launch) {
    steps_.push_back(make_plan<Launching<Launch>>(launch));
  }

  /// Keeps at least that much scratch for the steps.
  void leave_room(Index bytes) { step_bytes_ = larger(step_bytes_, bytes); }

  Index scratch_bytes() const override {
    return reserved_bytes_ == 0 ? step_bytes_ : round_up(step_bytes_, alignment) + reserved_bytes_;
  }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    for (const auto& step : steps_) step->launch(chain, scratch, is_last && step == steps_.back());
  }

 private:
  template <class Launch>
  struct Launching final : Plan {
    explicit Launching(Launch function) : call(std::move(function)) {}
    void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
      call(chain, scratch, is_last);
    }
    Launch call;
  };

  Planner planner_;
  std::vector<std::unique_ptr<Plan>> steps_;
  Index step_bytes_ = 0;
  Index reserved_bytes_ = 0;
};

}  // namespace clgemm::detail

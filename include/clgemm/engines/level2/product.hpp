#pragma once

#include "../../kernels/level2/gemv.hpp"
#include "../planning.hpp"
#include "choose.hpp"
#include "multiplier.hpp"

namespace clgemm::detail {

/// A product of a matrix and a vector. One kernel multiplies. If it cannot write the results, as
/// they have several parts or are still needed as input, it gathers sums for a second kernel.
class ProductPlan {
 public:
  using Problem = ProductProblem;
  using Params = params::Gemv;

  ProductPlan(Planning& planning, const ProductProblem& problem, const Params* custom)
      : problem_(problem) {
    if (problem.is_idle()) return;
    job_ = problem.job();
    pass_ = job_.count;
    if (problem.alpha == 0.0) {
      job_.diagonal = Diagonal::none;
      build_combine(planning);
      limit_pass(planning.device);
      return;
    }

    const DeviceFacts& device = planning.device;
    const Index allowed = custom != nullptr ? planning.scratch_limit : planning.usual_scratch();
    const auto given = planning.given(custom, shape(), problem.a.is_rectangle());
    plan_for(planning, given ? *given : choose_product(planning, problem, job_));
    if (scratch_bytes() > allowed) {
      if (custom != nullptr && !custom->general) {
        fail<DeviceError>({"these parameters need at least ", scratch_bytes(),
                           " bytes of scratch, which is more than can be had"});
      }
      multiplier_ = {device, problem, job_, custom != nullptr ? *custom : general_product(device)};
      pass_ = job_.count;
      gathers_ = false;
    }
    multiplies_ = true;
    multiplier_.build(planning, problem, problem.in_place() && !gathers_);
    if (gathers_) build_combine(planning);
    limit_pass(device);
  }

  const Params& params() const { return multiplier_.params(); }

  Index scratch_bytes() const {
    return gathers_ ? problem_.repetition.count * pass_ * multiplier_.sums() * sum_bytes() : 0;
  }

  Index items_per_member() const {
    return larger(multiplies_ ? multiplier_.items_for(job_.count) : 0,
                  job_.count * combine_layers_);
  }

  void launch(Chain& chain, cl_mem scratch, const BatchPass& members = {}) const {
    // In place, each pass overwrites only what no later one reads.
    const bool from_the_end = (problem_.goes_down() ? job_.a.below : job_.a.above) > 0;
    const Index passes = ceil_div(job_.count, pass_);
    for (Index turn = 0; turn < passes; ++turn) {
      const Index first = (from_the_end ? passes - 1 - turn : turn) * pass_;
      GemvArgs job =
          problem_.narrowed(job_, first, smaller(pass_, job_.count - first), 0, problem_.a.cols);
      if (problem_.a.is_mirrored()) job.a = job_.a;
      const bool is_last = turn == passes - 1;
      if (multiplies_)
        multiplier_.launch(chain, problem_, job, scratch, is_last && !gathers_, members);
      if (combine_ != nullptr) {
        const Index groups =
            ceil_div(job.count * members.count(), combine_items_ / combine_layers_);
        problem_.launch(chain, *combine_, groups, combine_items_, job, scratch, is_last, members);
      }
    }
  }

 private:
  Index sum_bytes() const { return problem_.a.format.sum_bytes(); }

  CallShape shape() const {
    const MatrixOperand& a = problem_.a;
    return {{Tunable::gemv, {a.format, problem_.y.format}, {a.row_major}},
            {a.rows, a.cols, 1, problem_.repetition.count}};
  }

  /// Where scratch is short it takes fewer slices, and then works in passes if it can.
  void plan_for(const Planning& planning, const params::Gemv& params) {
    const Index room = planning.usual_scratch() / sum_bytes();
    multiplier_ = {planning.device, problem_, job_, params};
    multiplier_.limit_sums(room / job_.count / problem_.repetition.count);
    gathers_ = multiplier_.sums() > 1 || problem_.in_place();
    if (problem_.in_place() && room < job_.count) {
      constexpr Index least_pass = 64 * window_grain;
      pass_ = smaller(larger(room, least_pass) / window_grain * window_grain, job_.count);
    }
  }

  /// Passes also keep launches within the device's limit. The tiles of a mirrored matrix cannot be
  /// cut so, and a product in place without scratch is one work-group.
  void limit_pass(const DeviceFacts& device) {
    if (multiplies_ && (gathers_ ? problem_.a.is_mirrored() : problem_.in_place())) return;
    const auto items = [&] {
      return larger(multiplies_ ? multiplier_.items_for(pass_) : 0, pass_ * combine_layers_);
    };
    while (items() > device.max_grid_items / 2 && pass_ > window_grain)
      pass_ = round_up(pass_ / 2, window_grain);
  }

  void build_combine(Planning& planning) {
    const DeviceFacts& device = planning.device;
    combine_items_ = power_of_two_within(smaller(256, device.max_group_items));
    // On a GPU, one item's long chain of loads would take longer than the product.
    if (!device.is_cpu && multiplier_.sums() > 16) {
      combine_layers_ = smaller(multiplier_.sums() > 256 ? 32 : 8, combine_items_);
    }
    Recipe recipe("gemv_reduce", kernels::gemv_reduce);
    recipe.define("group_size", combine_items_)
        .define("sliced_k", combine_layers_)
        .define("vector_width", 1);
    problem_.repetition.define(define_accessor(recipe, device, {}, problem_.a, problem_.y.format));
    combine_ = planning.kernel(recipe, problem_.a.format, combine_items_);
  }

  const ProductProblem& problem_;
  GemvArgs job_{};
  Index pass_ = 1;  // results
  bool multiplies_ = false;
  bool gathers_ = false;
  Multiplier multiplier_;
  Kernel* combine_ = nullptr;
  Index combine_items_ = 1;
  Index combine_layers_ = 1;
};

}  // namespace clgemm::detail

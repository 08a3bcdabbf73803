#pragma once

#include "../../kernels/level2/trsv.hpp"
#include "../../params/trsv.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "choose.hpp"
#include "multiplier.hpp"

namespace clgemm::detail {

/// A triangular solve, block by block. The whole device multiplies a block's rows by the unknowns
/// found so far, and one work-group substitutes within it. A narrow band is all one block, and so
/// is any triangle without scratch.
class SolvePlan {
 public:
  using Problem = ProductProblem;
  using Params = params::Trsv;

  SolvePlan(Planning& planning, const ProductProblem& problem, const Params* custom)
      : problem_(problem) {
    if (problem.a.empty()) return;
    const DeviceFacts& device = planning.device;
    job_ = problem.job();
    params_ = custom != nullptr ? *custom : choose(device);
    build_substitute(planning);

    block_ = round_up(larger(params_.group_size, device.is_cpu ? 128 : 256), window_grain);
    const Index room = planning.usual_scratch() / (block_ * problem.a.format.sum_bytes());
    // In one block, each work-item sees all the unknowns, and takes its share of the equations.
    const Index terms = advanced(job_.count, job_.count / params_.group_size, longest_row(job_.a));
    if ((diagonals_of(job_.a) <= block_ && terms <= device.max_item_terms) || room == 0) {
      check_item_terms(device, terms);
      block_ = job_.count;
      return;
    }
    const GemvArgs panel = problem.narrowed(job_, 0, block_, 0, job_.count);
    multiplier_ = {device, problem, panel, choose_product(planning, problem, panel)};
    multiplier_.limit_sums(smaller(room, 32));  // one item adds them up
    multiplier_.build(planning, problem);
  }

  Index scratch_bytes() const {
    return block_ < job_.count ? block_ * multiplier_.sums() * problem_.a.format.sum_bytes() : 0;
  }

  void launch(Chain& chain, cl_mem scratch) const {
    const bool from_the_end = (problem_.goes_down() ? job_.a.above : job_.a.below) > 0;
    const Index blocks = ceil_div(job_.count, block_);
    const auto job_for = [&](Index turn) {
      const Index first = (from_the_end ? blocks - 1 - turn : turn) * block_;
      const Index count = smaller(block_, job_.count - first);
      return from_the_end ? problem_.narrowed(job_, first, count, first + count, job_.count)
                          : problem_.narrowed(job_, first, count, 0, first);
    };
    // Should the driver refuse this kernel, the call can start again only while x is unchanged.
    if (blocks > 1 && !multiplier_.has_run()) {
      GemvArgs trial = job_for(1);
      multiplier_.launch(chain, problem_, trial, scratch, false);
    }
    for (Index turn = 0; turn < blocks; ++turn) {
      GemvArgs job = job_for(turn);
      if (turn > 0) multiplier_.launch(chain, problem_, job, scratch, false);
      problem_.launch(chain, *substitute_, 1, params_.group_size, job, scratch, turn == blocks - 1);
    }
  }

 private:
  Index local_bytes(const params::Trsv& p) const {
    return Index{p.step} * (p.group_size + 10) * problem_.a.format.sum_bytes();
  }

  params::Trsv choose(const DeviceFacts& device) const {
    params::Trsv p{natural_group(device, 512), 64 / problem_.a.format.sum_bytes()};
    while (p.group_size > 1 && local_bytes(p) > device.local_bytes) p.group_size /= 2;
    p.step = static_cast<int>(smaller(p.step, p.group_size));
    return p;
  }

  void build_substitute(Planning& planning) {
    const Format& format = problem_.a.format;
    Recipe recipe("trsv_diagonal", kernels::trsv_diagonal);
    recipe.define_fields(params_)
        .define("vector_width", 1)
        .define("across", problem_.goes_across())
        .define("banded", problem_.a.scheme == Scheme::band);
    define_accessor(recipe, planning.device, {}, problem_.a, format);
    substitute_ = planning.kernel(recipe, format, params_.group_size, local_bytes(params_));
  }

  const ProductProblem& problem_;
  GemvArgs job_{};
  params::Trsv params_;
  Index block_ = 1;
  Multiplier multiplier_;
  Kernel* substitute_ = nullptr;
};

}  // namespace clgemm::detail

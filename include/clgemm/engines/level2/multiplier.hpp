#pragma once

#include "../../kernels/level2/gemv.hpp"
#include "../../params/gemv.hpp"
#include "../planning.hpp"
#include "cut.hpp"
#include "product_problem.hpp"

namespace clgemm::detail {

/// The kernel of a product that reads the matrix, for jobs up to the size of the one it is made
/// for.
class Multiplier {
 public:
  Multiplier() = default;

  Multiplier(const DeviceFacts& device, const ProductProblem& problem, const GemvArgs& job,
             const params::Gemv& params)
      : params_(params),
        cut_(cut_product(device, problem, job, params)),
        terms_(item_terms(problem, job.a, params, cut_)) {
    if (params.general) params_.vector_width = 1;
    if (problem.a.is_mirrored() && !params.general) {
      crossed_ =
          smaller(ceil_div(job.count, cut_.extent), ceil_div(diagonals_of(job.a), cut_.extent) + 1);
    }
  }

  const params::Gemv& params() const { return params_; }

  /// The sums that it leaves for each result, if it gathers them.
  Index sums() const { return cut_.slices + crossed_; }

  /// Takes fewer slices to leave at most that many sums, as far as it can.
  void limit_sums(Index most) { cut_.slices = clamped(most - crossed_, 1, cut_.slices); }

  void build(Planning& planning, const ProductProblem& problem, bool in_place = false) {
    in_place_ = in_place;
    const Index turns = in_place ? ceil_div(problem.a.rows, params_.group_size) : 1;
    check_item_terms(planning.device, advanced(0, turns, terms_ / cut_.slices));
    Recipe program = recipe(planning.device, problem);
    kernel_ = planning.kernel(problem.repetition.define(program), problem.a.format,
                              params_.group_size, local_bytes(problem, params_, cut_));
  }

  /// The work-items for the results of one product. In the general kernel, several can share a
  /// group.
  Index items_for(Index results) const {
    return params_.general ? results
                           : ceil_div(results, cut_.extent) * cut_.slices * params_.group_size;
  }

  /// Adds the cut to the job, for the kernel that follows.
  void launch(Chain& chain, const ProductProblem& problem, GemvArgs& job, cl_mem scratch,
              bool is_last, const BatchPass& members = {}) const {
    job.tiles = ceil_div(job.count, cut_.extent);
    job.extent = cut_.extent;
    job.splits = cut_.slices;
    job.to_scratch = scratch != nullptr ? 1 : 0;
    const Index groups = ceil_div(items_for(job.count) * members.count(), params_.group_size);
    const auto enqueue = [&] {
      problem.launch(chain, *kernel_, in_place_ ? 1 : groups, params_.group_size, job, scratch,
                     is_last, members);
    };
    scratch != nullptr ? chain.fill_scratch(enqueue) : enqueue();
  }

  bool has_run() const { return kernel_->has_run(); }

 private:
  Recipe recipe(const DeviceFacts& device, const ProductProblem& problem) const {
    const bool general = params_.general;
    Recipe recipe = general ? Recipe("gemv_general", kernels::gemv_general)
                            : Recipe("gemv_tiles", kernels::gemv_tiles);
    recipe.define_fields(params_)
        .define("down", problem.goes_down())
        .define("across", problem.goes_across());
    if (general) {
      return define_accessor(recipe.define("in_place", in_place_), device, {}, problem.a,
                             problem.y.format);
    }
    const Index run_bytes = Index{params_.vector_width} * problem.a.format.bytes();
    const Runs runs{params_.vector_width, cut_.span,
                    problem.a.aligned_to(run_bytes) &&
                        problem.repetition.keeps_alignment(params_.vector_width)};
    return define_tiles(recipe.define("stripes", cut_.stripes), device, runs, problem.a,
                        problem.y.format, params_.group_size);
  }

  params::Gemv params_;
  ProductCut cut_;
  Index terms_ = 0;
  Index crossed_ = 0;
  bool in_place_ = false;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail

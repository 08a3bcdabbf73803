#pragma once

#include "../../kernels/matvec_general.hpp"
#include "../../kernels/matvec_result.hpp"
#include "../../kernels/matvec_tiles.hpp"
#include "../../kernels/stored_tiles.hpp"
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

  Multiplier(const DeviceFacts& device, const ProductProblem& problem, const Job& job,
             const params::Gemv& params)
      : params_(params), cut_(cut_product(device, problem, job, params)) {
    if (params.general) params_.vector_width = 1;
    if (problem.a.is_mirrored() && !params.general) {
      crossed_ =
          smaller(ceil_div(job.count, cut_.extent), ceil_div(job.a.diagonals(), cut_.extent) + 1);
    }
  }

  /// The sums that it leaves for each result, if it gathers them.
  Index sums() const { return cut_.slices + crossed_; }

  /// Takes fewer slices to leave at most that many sums, as far as it can.
  void limit_sums(Index most) { cut_.slices = clamped(most - crossed_, 1, cut_.slices); }

  void build(Planning& planning, const ProductProblem& problem, bool in_place = false) {
    const Format& format = problem.a.format;
    const bool aligned = problem.a.aligned_to(Index{params_.vector_width} * format.bytes());
    const Runs runs{params_.vector_width, cut_.span, aligned && !params_.general};
    Recipe recipe =
        params_.general
            ? Recipe("matvec_general", {kernels::lanes, kernels::vector_runs, kernels::stored,
                                        kernels::matvec_result, kernels::matvec_general})
            : Recipe("matvec_tiles",
                     {kernels::lanes, kernels::vector_runs, kernels::stored, kernels::stored_tiles,
                      kernels::matvec_result, kernels::matvec_tiles});
    recipe.define_fields(params_)
        .define("stripes", cut_.stripes)
        .define("down", problem.goes_down())
        .define("across", problem.goes_across())
        .define("in_place", in_place);
    define_tiles(recipe, planning.device, runs, problem.a, problem.y.format, params_.group_size);
    kernel_ =
        planning.kernel(recipe, format, params_.group_size, local_bytes(problem, params_, cut_));
    in_place_ = in_place;
  }

  /// Adds the cut to the job, for the kernel that follows.
  void launch(Chain& chain, const ProductProblem& problem, Job& job, cl_mem scratch,
              bool is_last) const {
    job.tiles = ceil_div(job.count, cut_.extent);
    job.extent = cut_.extent;
    job.slices = cut_.slices;
    job.gathers = scratch != nullptr ? 1 : 0;
    problem.launch(chain, *kernel_, in_place_ ? 1 : job.tiles * job.slices, params_.group_size, job,
                   scratch, is_last);
  }

 private:
  params::Gemv params_;
  ProductCut cut_;
  Index crossed_ = 0;
  bool in_place_ = false;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail

#pragma once

#include "../../kernels/gemm/split_k.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/device.hpp"
#include "problem.hpp"
#include "sizes.hpp"

namespace clgemm::detail {

/// Adds the slices of a split product into C, or with no slices scales C.
class Combiner {
 public:
  Combiner(const DeviceFacts& device, const GemmProblem& problem, Index slices)
      : problem_(problem), slices_(slices), group_items_(smaller(256, device.max_group_items)) {
    // On a GPU, one item's long chain of loads would take longer than the product.
    constexpr Index layers = 8;
    if (!device.is_cpu && slices > 16 && divides(layers, group_items_)) layers_ = layers;
  }

  Index group_items() const { return group_items_; }

  Recipe recipe() const {
    GemmHooks hooks = problem_.hooks();
    hooks.a = hooks.b = Form::stored;
    Recipe recipe = hooks.recipe("gemm_split_k_reduce", kernels::gemm_split_k_reduce);
    recipe.define("group_size", group_items_).define("sliced_k", layers_);
    return hooks.define(recipe, problem_.format().sum(), problem_.c.format);
  }

  void launch(Chain& chain, Kernel& kernel, cl_mem sums, bool is_last) const {
    const Index groups = ceil_div(problem_.m() * problem_.n(), group_items_ / layers_);
    GemmArgs sizes = sizes_of(problem_, 1);
    sizes.k = static_cast<cl_int>(slices_);
    chain.launch(kernel, {{groups, problem_.count(), 1}, {group_items_, 1, 1}},
                 with_result({sums}, problem_, sizes), is_last);
  }

 private:
  const GemmProblem& problem_;
  Index slices_;
  Index group_items_;
  Index layers_ = 1;
};

}  // namespace clgemm::detail

#pragma once

#include "../../kernels/gemm_combine.hpp"
#include "../../kernels/gemm_result.hpp"
#include "../../kernels/triangle.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/device.hpp"
#include "problem.hpp"
#include "sizes.hpp"

namespace clgemm::detail {

/// Adds the slices of a split product into C, or with no slices scales C.
class Combiner {
 public:
  Combiner(const DeviceFacts& device, const Operand& c, Index slices)
      : output_(c.format),
        is_masked_(c.triangle),
        slices_(slices),
        group_items_(smaller(256, device.max_group_items)) {
    // On a GPU, one item's long chain of loads would take longer than the product.
    constexpr Index layers = 8;
    if (!device.is_cpu && slices > 16 && divides(layers, group_items_)) layers_ = layers;
  }

  Index group_items() const { return group_items_; }

  Recipe recipe() const {
    return Recipe("gemm_combine", {kernels::triangle, kernels::gemm_result, kernels::gemm_combine})
        .define("group_size", group_items_)
        .define("layers", layers_)
        .define("masked", is_masked_)
        .define_formats(output_.sum(), output_);
  }

  void launch(Chain& chain, Kernel& kernel, cl_mem sums, const GemmProblem& block,
              bool is_last) const {
    const Index groups = ceil_div(block.m() * block.n(), group_items_ / layers_);
    Sizes sizes = sizes_of(block, 1);
    sizes.k = static_cast<cl_int>(slices_);
    chain.launch(kernel, {{groups, 1, 1}, {group_items_, 1, 1}},
                 {sums,
                  block.c.buffer,
                  Argument::of_struct(sizes),
                  {block.alpha, output_},
                  {block.beta, output_}},
                 is_last);
  }

 private:
  Format output_;
  bool is_masked_;
  Index slices_;
  Index group_items_;
  Index layers_ = 1;
};

}  // namespace clgemm::detail

#pragma once

#include "../../kernels/gemm_combine.hpp"
#include "../../kernels/gemm_result.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/device.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// Adds the slices of a split product into C, or with no slices scales C.
class Combiner {
 public:
  Combiner(const DeviceFacts& device, const Format& output, Index slices)
      : output_(output), slices_(slices), group_items_(smaller(256, device.max_group_items)) {
    // On a GPU, one item's long chain of loads would take longer than the product.
    constexpr Index layers = 8;
    if (!device.is_cpu && slices > 16 && divides(layers, group_items_)) layers_ = layers;
  }

  Index group_items() const { return group_items_; }

  Recipe recipe() const {
    return Recipe("gemm_combine", {kernels::gemm_result, kernels::gemm_combine})
        .define("group_size", group_items_)
        .define("layers", layers_)
        .define_formats(output_.sum(), output_);
  }

  void launch(Chain& chain, Kernel& kernel, AnyScalar alpha, cl_mem sums, AnyScalar beta,
              const Operand& c, bool is_last) const {
    const Index groups = ceil_div(c.rows * c.cols, group_items_ / layers_);
    chain.launch(kernel, {{groups, 1, 1}, {group_items_, 1, 1}},
                 {static_cast<int>(c.rows),
                  static_cast<int>(c.cols),
                  static_cast<int>(slices_),
                  sums,
                  c.buffer,
                  c.offset,
                  c.row_stride(),
                  c.col_stride(),
                  Index{0},
                  {alpha, output_},
                  {beta, output_}},
                 is_last);
  }

 private:
  Format output_;
  Index slices_;
  Index group_items_;
  Index layers_ = 1;
};

}  // namespace clgemm::detail

#pragma once

// `Omatcopy` of quantized weights, which is also a step of their large products.

#include <memory>

#include "../../kernels/quantized/dequantize.hpp"
#include "../execute.hpp"
#include "../gemm/args.hpp"
#include "weights.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, DequantizeProblem& p) {
  handle.check_supports(p.b.format);
  const BatchRanges a = check_weights("A", p.a, handle);
  check_operand("B", p.b, handle, Access::write);
  if (p.b.rows != p.a.rows || p.b.cols != p.a.cols)
    fail({"B is ", p.b.rows, " x ", p.b.cols, " but A is ", p.a.rows, " x ", p.a.cols});
  check_apart({"B", {range_of(p.b)}}, a);
}

template <class = void>
class DequantizePlan final : public Plan {
 public:
  /// For a row-major A. If it is a batch, B is what `BatchLayout::copied` makes of it.
  DequantizePlan(const Planner& planner, const DequantizeProblem& problem)
      : problem_(problem), most_items_(planner.device().max_grid_items) {
    const DeviceInfo& device = planner.device();
    const Format& output = problem.b.format;
    width_ = device.is_cpu ? 16 : output.is_16_bit() ? 8 : 4;
    group_size_ = natural_group(device);
    turns_ = device.is_cpu ? 1024 : 2;
    Recipe recipe("dequantize", kernels::dequantize);
    recipe.define("group_size", group_size_)
        .define("turns", turns_)
        .define("adjacent", problem.b.row_major);
    define_loader(recipe, device, problem.a, problem.b, width_, output.accumulator(), output);
    kernel_ = planner.kernel(recipe, output, group_size_);
  }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    const Chain::ScratchOnly scope(chain, problem_.b.is_reserved());
    const Operand& a = problem_.a;
    const Operand b = scratch.located(problem_.b);
    const Index steps = a.cols / 2 / width_;
    const Index most_rows = larger(most_items_ / 2 / b.batch.period / steps, 1);
    for (Index row = 0; row < a.rows; row += most_rows) {
      const Index all_steps = smaller(most_rows, a.rows - row) * steps;
      const DequantizeArgs args{a.base_bytes,
                                a.offset + row * a.ld,
                                a.ld,
                                b.offset + row * b.row_stride(),
                                b.row_stride(),
                                b.col_stride(),
                                b.batch.stride,
                                a.batch.args_to_copy(),
                                divider_of(steps),
                                static_cast<cl_uint>(all_steps)};
      chain.launch(
          *kernel_,
          {{ceil_div(all_steps, turns_ * group_size_), b.batch.period, 1}, {group_size_, 1, 1}},
          {a.buffer,
           b.buffer,
           Argument::of_struct(args),
           {problem_.alpha, b.format},
           problem_.features != nullptr ? problem_.features->table() : nullptr},
          is_last && row + most_rows >= a.rows);
    }
  }

 private:
  DequantizeProblem problem_;
  Index most_items_;
  Index width_ = 0;
  Index group_size_ = 0;
  Index turns_ = 0;
  Kernel* kernel_ = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, DequantizeProblem p) {
  if (p.a.empty()) return nullptr;
  if (!p.a.row_major) {
    p.a = p.a.transposed();
    p.b = p.b.transposed();
  }
  p.b.forget_unused_ld();
  return make_plan<DequantizePlan<>>(planner, p);
}

}  // namespace clgemm::detail

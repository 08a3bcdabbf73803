#pragma once

#include "../../kernels/level3/trsm_diagonal.hpp"
#include "../sequence.hpp"
#include "../vectors.hpp"

namespace clgemm::detail {

/// Multiplies by a small triangle, or solves with it, in place.
class DiagonalKernel {
 public:
  /// `all_products` takes all the diagonal blocks of a large triangle at once.
  enum class Work { product, solve, all_products };

  /// For a triangle on the left of matrices that lie like this B.
  DiagonalKernel(const Planner& planner, const Operand& b, Work work) : format_(b.format) {
    const DeviceInfo& device = planner.device();
    choose_shape(device);
    Recipe recipe("trsm_diagonal", kernels::trsm_diagonal);
    recipe.define("solves", work == Work::solve)
        .define("copies", work == Work::all_products && !format_.is_16_bit())
        .define("row_major", b.row_major)
        .define("order", order_)
        .define("rows", rows_)
        .define("vectors", vectors_)
        .define("vector_width", width_)
        .define("group_m", group_m_)
        .define("group_n", group_n_)
        .define("pitch", pitch())
        .define("group_size", group_size())
        .define_registers(registers_for_loads(device, group_size(), 128));
    VectorLoads{width_}.define(require_small_sub_groups(recipe, device), device, format_, format_);
    kernel_ = planner.kernel(recipe, format_, group_size(), local_bytes());

    // Each work-group must first stage its triangle, so it takes many strips if the device is full.
    const Index blocks = work == Work::all_products ? ceil_div(b.rows, order_) : 1;
    Index groups = device.is_cpu ? device.compute_units : Index{1} << 20;
    if (blocks > 1) groups = larger(1, 2 * Index{device.compute_units} / blocks);
    group_columns_ = round_up(ceil_div(b.cols, groups), strip());
  }

  /// Of the largest triangle that it takes.
  Index order() const { return order_; }

  Index item_elements() const { return order_ * strip() / group_size(); }

  static Index order_for(const DeviceInfo& device, const Format& format) {
    DiagonalKernel block;
    block.format_ = format;
    block.choose_shape(device);
    return block.order_;
  }

  /// `spare` is in scratch, with B's layout. It holds B's copy, or a 16-bit B's partial sums.
  /// `outer_terms` counts the columns of the whole triangle beside this block.
  void add_to(Sequence& sequence, AnyScalar alpha, const Operand& a, const Operand& b,
              const Operand& spare, Index outer_terms = 0) const {
    sequence.add_launch([=, self = *this](Chain& chain, const Scratch& scratch, bool is_last) {
      const Chain::ScratchOnly scope(chain, b.is_reserved());
      self.launch(chain, alpha, scratch.located(a), scratch.located(b), scratch.located(spare),
                  outer_terms, is_last);
    });
  }

 private:
  DiagonalKernel() = default;

  void launch(Chain& chain, AnyScalar alpha, const Operand& a, const Operand& b,
              const Operand& spare, Index outer_terms, bool is_last) const {
    const TrsmDiagonalArgs args{a.offset,
                                a.row_stride(),
                                a.col_stride(),
                                b.offset,
                                b.ld,
                                spare.offset,
                                spare.empty() ? 0 : spare.ld,
                                b.cols,
                                group_columns_,
                                outer_terms,
                                static_cast<cl_int>(a.rows),
                                a.triangle.side < 0 ? 1 : 0,
                                a.triangle.shift != 0 ? 1 : 0,
                                a.conjugated ? -1 : 1};
    chain.launch(
        *kernel_,
        {{ceil_div(b.cols, group_columns_), ceil_div(a.rows, order_), 1}, {group_size(), 1, 1}},
        {a.buffer, b.buffer, spare.buffer, Argument::of_struct(args), {alpha, format_}}, is_last);
  }

  Index group_size() const { return group_m_ * group_n_; }
  Index strip() const { return group_n_ * vectors_ * width_; }

  /// An odd pitch spreads a column of the strip over a GPU's banks of local memory.
  Index pitch() const { return strip() + (group_n_ > 1 ? 1 : 0); }

  Index local_bytes() const {
    constexpr Index divisor = 3;
    constexpr Index alignment = 128;
    return order_ * ((order_ + rows_) / 2 + pitch() + divisor) * format_.accumulator_bytes() +
           alignment;
  }

  /// Hopper's larger local memory is not promised, so it is used only where GEMM uses it.
  static Index local_limit(const DeviceInfo& device) {
    if (device.is_cpu) return device.local_bytes;
    const bool is_hopper =
        device.capabilities.has(Capability::wgmma) && allowed_capabilities().has(Capability::wgmma);
    return smaller(device.local_bytes, is_hopper ? 128 << 10 : nvidia_local_bytes);
  }

  void choose_shape(const DeviceInfo& device) {
    if (device.is_cpu) {
      // The accumulators fill half of the vector registers, and the strip the first cache.
      order_ = 256;
      rows_ = device.vector_bits >= 512 ? 8 : 4;
      vectors_ = 2;
      width_ = natural_width(device, format_);
    } else {
      group_n_ = natural_group(device, 32);
      if (device.vendor == Vendor::intel && format_.accumulator_bytes() > 8) rows_ = 4;  // 8 spill
    }
    const Index limit = local_limit(device);
    while (local_bytes() > limit && order_ > rows_) order_ /= 2;
    while (local_bytes() > limit && strip() > 1)
      (group_n_ > 1 ? group_n_ : vectors_ > 1 ? vectors_ : width_) /= 2;
    group_m_ = smaller(order_ / rows_, natural_group(device, 512) / group_n_);
  }

  Format format_{};
  Index order_ = 128;
  Index rows_ = 8;
  Index vectors_ = 1;
  Index width_ = 1;
  Index group_m_ = 1;
  Index group_n_ = 1;
  Index group_columns_ = 0;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail

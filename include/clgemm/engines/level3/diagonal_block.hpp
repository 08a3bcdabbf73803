#pragma once

#include "../../kernels/level3/trsm_diagonal.hpp"
#include "../gemm/units/setting.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "../runs.hpp"

namespace clgemm::detail {

/// Multiplies by a small triangle, or solves with it, in place.
class DiagonalBlock {
 public:
  /// The last takes all the diagonal blocks of a large triangle; see `StairProduct`.
  enum class Work { product, solve, all_products };

  DiagonalBlock() = default;

  /// For a triangle on the left of matrices that lie like this B.
  DiagonalBlock(Planning& planning, const Operand& b, Work work) : format_(b.format) {
    const DeviceFacts& device = planning.device;
    choose_shape(device);
    Recipe recipe("trsm_diagonal", kernels::trsm_diagonal);
    recipe.define("solves", work == Work::solve)
        .define("copies", work == Work::all_products && !format_.is_16_bit())
        .define("row_major", b.row_major)
        .define("order", order_)
        .define("rows", rows_)
        .define("vectors", runs_)
        .define("vector_width", width_)
        .define("group_m", layers_)
        .define("group_n", across_)
        .define("pitch", pitch())
        .define("group_size", items())
        .define_registers(registers_for_loads(device, items(), 128));
    Runs{width_}.define(recipe, device, format_, format_);
    kernel_ = planning.kernel(recipe, format_, items(), local_bytes());

    // Each work-group must first stage its triangle, so it takes many strips if the device is full.
    const Index blocks = work == Work::all_products ? ceil_div(b.rows, order_) : 1;
    Index groups = device.is_cpu ? device.compute_units : Index{1} << 20;
    if (blocks > 1) groups = larger(1, 2 * Index{device.compute_units} / blocks);
    group_columns_ = round_up(ceil_div(b.cols, groups), strip());
  }

  /// The largest that it takes.
  Index order() const { return order_; }

  Index item_elements() const { return order_ * strip() / items(); }

  static Index order_for(const DeviceFacts& device, const Format& format) {
    DiagonalBlock block;
    block.format_ = format;
    block.choose_shape(device);
    return block.order_;
  }

  /// `spare` lies like B, in scratch: the place for its copy, or if it has 16 bits, its sums.
  /// `outer_terms` counts the columns of the whole triangle beside this block.
  void launch(Chain& chain, AnyScalar alpha, const Operand& a, const Operand& b, bool is_last,
              const Operand& spare, Index outer_terms = 0) const {
    const TrsmDiagonalArgs job{a.offset,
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
    chain.launch(*kernel_,
                 {{ceil_div(b.cols, group_columns_), ceil_div(a.rows, order_), 1}, {items(), 1, 1}},
                 {a.buffer, b.buffer, spare.buffer, Argument::of_struct(job), {alpha, format_}},
                 is_last);
  }

 private:
  Index items() const { return layers_ * across_; }
  Index strip() const { return across_ * runs_ * width_; }

  /// An odd pitch spreads a column of the strip over a GPU's banks of local memory.
  Index pitch() const { return strip() + (across_ > 1 ? 1 : 0); }

  Index local_bytes() const {
    constexpr Index divisor = 3;
    constexpr Index alignment = 128;
    return order_ * ((order_ + rows_) / 2 + pitch() + divisor) * format_.sum_bytes() + alignment;
  }

  /// Hopper's larger local memory is not promised, so it is used only where GEMM uses it.
  static Index local_limit(const DeviceFacts& device) {
    if (device.is_cpu) return device.local_bytes;
    const bool is_hopper =
        device.matrix_units == MatrixUnits::wgmma && allowed_units() == MatrixUnits::wgmma;
    return smaller(device.local_bytes, is_hopper ? 128 << 10 : nvidia_local_bytes);
  }

  void choose_shape(const DeviceFacts& device) {
    if (device.is_cpu) {
      // The sums fill half of the vector registers, and the strip the first cache.
      order_ = 256;
      rows_ = device.vector_bits >= 512 ? 8 : 4;
      runs_ = 2;
      width_ = natural_width(device, format_);
    } else {
      across_ = natural_group(device, 32);
    }
    const Index limit = local_limit(device);
    while (local_bytes() > limit && order_ > rows_) order_ /= 2;
    while (local_bytes() > limit && strip() > 1)
      (across_ > 1 ? across_ : runs_ > 1 ? runs_ : width_) /= 2;
    layers_ = smaller(order_ / rows_, natural_group(device, 512) / across_);
  }

  Format format_{};
  Index order_ = 128;
  Index rows_ = 8;
  Index runs_ = 1;
  Index width_ = 1;
  Index layers_ = 1;
  Index across_ = 1;
  Index group_columns_ = 0;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail

#pragma once

#include <numeric>

#include "../../core/outlined.hpp"
#include "../../kernels/gemm/pack.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/device.hpp"
#include "../../runtime/operand.hpp"
#include "packing_job.hpp"

namespace clgemm::detail {

/// The real numbers in a vector, for runs of that many elements.
inline int lanes_for(int elements, const Format& format) {
  return std::gcd(elements * format.parts, format.is_double() ? 8 : 16);
}

inline PackedLayout layout_of_a(const params::GemmReshaped& p) {
  return {p.block_m, p.block_k, p.panels_a, p.interleave_a, !p.transpose_a};
}

inline PackedLayout layout_of_b(const params::GemmReshaped& p) {
  return {p.block_n, p.block_k, p.panels_b, p.interleave_b, p.transpose_b};
}

/// Packs p x k operands: A as it is, and B transposed. The output is sums, or their own format.
class Packer {
 public:
  CLGEMM_DETAIL_OUTLINED Packer(const DeviceFacts& device, const PackedLayout& layout,
                                const Operand& source, const Format& output)
      : job_(source),
        layout_(layout),
        format_(source.format),
        output_(output),
        source_k_fast_(source.row_major),
        is_mirrored_(source.triangle) {
    if (device.is_cpu) {
      // An item is a thread's turn, so it reads long runs of a few lines.
      // A mirror image's lines run the other way, so it takes a square.
      item_panels_ = ceil_div(is_mirrored_ ? 128 : source_k_fast_ ? 1 : 1024, layout.block_p);
      item_blocks_ = ceil_div(is_mirrored_ ? 128 : source_k_fast_ ? 1024 : 16, layout.block_k);
    } else {
      group_items_ = smaller(64, device.max_group_items);
    }
  }

  Index group_items() const { return group_items_; }

  Recipe recipe() const {
    return job_.recipe("gemm_pack", kernels::gemm_pack)
        .define("components", lanes_for(layout_.block_p, format_))
        .define("block_p", layout_.block_p)
        .define("block_k", layout_.block_k)
        .define("panels", layout_.panels)
        .define("interleave", layout_.interleave)
        .define("packed_k_fast", layout_.k_fast)
        .define("k_fast", source_k_fast_)
        .define("mirrored", is_mirrored_)
        .define("group_size", group_items_)
        .define("panels_per_item", item_panels_)
        .define("blocks_per_item", item_blocks_)
        .define_formats(format_, output_);
  }

  /// Returns the packed operand. Its ld is the pitch.
  Operand launch(Chain& chain, Kernel& kernel, const Operand& source, const CopyPlace& place,
                 int sign = 1, bool is_last = false) const {
    Operand packed{source, nullptr, output_, {}, source.triangle};
    packed.ld = pitch_of(layout_, source.cols);
    const Index panels = ceil_div(source.rows, row_extent(layout_)) * layout_.panels;
    const Index items =
        ceil_div(panels, item_panels_) * ceil_div(source.cols, item_blocks_ * layout_.block_k);
    PackingJob::launch(chain, kernel, items, group_items_, source, packed,
                       packed_elements(layout_, source.rows, source.cols), place, sign, is_last);
    return packed;
  }

 private:
  PackingJob job_;
  PackedLayout layout_;
  Format format_;
  Format output_;
  bool source_k_fast_;
  bool is_mirrored_;
  Index group_items_ = 1;
  Index item_panels_ = 1;
  Index item_blocks_ = 1;
};

}  // namespace clgemm::detail

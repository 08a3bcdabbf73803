#pragma once

#include <numeric>

#include "../../core/outlined.hpp"
#include "../../kernels/gemm_pack.hpp"
#include "../../kernels/lanes.hpp"
#include "../../kernels/packed_layout.hpp"
#include "../../kernels/triangle.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/device.hpp"
#include "../../runtime/operand.hpp"

namespace clgemm::detail {

/// The real numbers in a vector, for runs of that many elements.
inline int lanes_for(int elements, const Format& format) {
  return std::gcd(elements * format.parts, format.is_double() ? 8 : 16);
}

/// The reshaped layout of one operand. p is A's row or B's column.
struct PackedLayout {
  int block_p;
  int block_k;
  int panels;
  bool interleave;
  bool k_fast;

  Index rows(Index extent) const { return ceil_div(extent, Index{block_p} * panels); }

  /// Elements from one packed row to the next.
  Index pitch(Index depth) const { return round_up(depth, block_k) * block_p * panels; }

  CLGEMM_DETAIL_OUTLINED Index elements(Index extent, Index depth) const {
    return rows(extent) * pitch(depth);
  }
};

inline PackedLayout layout_of_a(const params::GemmReshaped& p) {
  return {p.block_m, p.block_k, p.panels_a, p.interleave_a, !p.transpose_a};
}

inline PackedLayout layout_of_b(const params::GemmReshaped& p) {
  return {p.block_n, p.block_k, p.panels_b, p.interleave_b, p.transpose_b};
}

/// Packs p x k operands: A as it is, and B transposed.
class Packer {
 public:
  CLGEMM_DETAIL_OUTLINED Packer(const DeviceFacts& device, const PackedLayout& layout,
                                const Operand& source)
      : layout_(layout),
        format_(source.format),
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
    return Recipe("gemm_pack",
                  {kernels::lanes, kernels::packed_layout, kernels::triangle, kernels::gemm_pack})
        .define("lanes", lanes_for(layout_.block_p, format_))
        .define("block_p", layout_.block_p)
        .define("block_k", layout_.block_k)
        .define("panels", layout_.panels)
        .define("interleave", layout_.interleave)
        .define("packed_k_fast", layout_.k_fast)
        .define("k_fast", source_k_fast_)
        .define("mirrored", is_mirrored_)
        .define("group_size", group_items_)
        .define("item_panels", item_panels_)
        .define("item_blocks", item_blocks_)
        .define_formats(format_, format_.sum());
  }

  /// Returns the packed operand, which starts that many bytes into the scratch. Its ld is the
  /// pitch.
  Operand launch(Chain& chain, Kernel& kernel, const Operand& source, cl_mem scratch,
                 Index start) const {
    Operand packed = source;
    packed.buffer = scratch;
    packed.offset = start / format_.sum_bytes();
    packed.ld = layout_.pitch(source.cols);

    const Index items = ceil_div(layout_.rows(source.rows) * layout_.panels, item_panels_) *
                        ceil_div(source.cols, item_blocks_ * layout_.block_k);
    const Packing job{source.offset,
                      source.ld,
                      packed.offset,
                      packed.ld,
                      static_cast<cl_int>(source.rows),
                      static_cast<cl_int>(source.cols),
                      source.triangle};
    chain.launch(kernel, {{ceil_div(items, group_items_), 1, 1}, {group_items_, 1, 1}},
                 {source.buffer, scratch, Argument::of_struct(job)}, false);
    return packed;
  }

 private:
  /// The kernel's struct of the same name.
  struct Packing {
    cl_long source_offset, ld, packed_offset, pitch;
    cl_int extent, depth;
    Triangle triangle;
    cl_int padding = 0;  // which not every host would add
  };

  PackedLayout layout_;
  Format format_;
  bool source_k_fast_;
  bool is_mirrored_;
  Index group_items_ = 1;
  Index item_panels_ = 1;
  Index item_blocks_ = 1;
};

}  // namespace clgemm::detail

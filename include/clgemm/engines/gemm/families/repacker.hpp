#pragma once

#include "../../../kernels/gemm/nvidia/split_float.hpp"
#include "../../../params/gemm_matrix_units.hpp"
#include "../packer.hpp"

namespace clgemm::detail {

/// The halves from one piece of a split operand to the next: its lines, and then room for its
/// scales.
constexpr Index piece_elements(Index in_lines, Index p) {
  return round_up(in_lines + p * Index{sizeof(PieceScale) / 2}, 64);
}

/// Copies a p x k operand that the matrix units' loaders cannot take where it lies, or only slowly.
/// It also splits floats.
class Repacker final : public Packer {
 public:
  Repacker(const params::GemmMatrixUnits& p, const GemmShape& shape, Role role)
      : Packer(shape.input(role), pieces(shape.arithmetic()) > 1 ? 512 : 256),
        format_(shape.format()),
        // Only 16-bit numbers are transposed on their way to the units, and larger ones by
        // mma.sync.
        transposes_(!source().row_major && !piece_format(shape.arithmetic()).is_16_bit() &&
                    (p.wgmma || format_.is_narrow())),
        splits_(pieces(shape.arithmetic()) > 1) {
    const OperandShape& x = source();
    // mma.sync's loader also copies single elements, from 4 bytes. TMA takes no planes.
    const bool is_misaligned = x.alignment < 16 && (p.wgmma || format_.is_narrow());
    const bool is_uneven = p.wgmma && x.planes != Dimension::none;
    // Patches are gathered in whichever order is wanted.
    const bool is_unreadable =
        !x.is_gathered() && (splits_ || transposes_ || is_misaligned || is_uneven);
    is_optional_ = !is_unreadable && p.wgmma &&
                   repays_aligning(x, shape.input(role == Role::a ? Role::b : Role::a).rows);
    copies_ = is_unreadable || is_optional_;
  }

  bool copies() const { return copies_; }
  bool is_optional() const { return is_optional_; }

  /// The operand that the main loop reads, whether copied or not.
  OperandShape loaded() const {
    OperandShape x = source();
    x.row_major = k_fast();
    if (!copies_) return x;
    x.form = Form::stored;
    x.alignment = 16;
    x.ld_alignment = 128;
    return x;
  }

  Recipe recipe() const override {
    Recipe recipe =
        splits_
            ? start_recipe("gemm_split_floats", kernels::gemm_split_floats)
                  .define("lines", split_lines())
                  .define("low_piece_scale", low_piece_scale)
            : start_recipe("gemm_repack", kernels::gemm_repack).define("transposes", transposes_);
    return recipe.define("group_size", group_size())
        .define("k_fast", k_fast())
        .define_formats(format_, format_.accumulator());
  }

 private:
  /// TMA is slow on lines that cut the cache's sectors. So in a product that outlasts another
  /// launch, it pays to copy an operand that is much the smaller.
  static bool repays_aligning(const OperandShape& x, Index other_extent) {
    constexpr Index least_products = Index{1} << 32;
    return x.ld_alignment == 16 && other_extent >= 8 * x.rows &&
           x.rows * x.cols >= least_products / larger(other_extent, 1);
  }

  bool k_fast() const { return source().row_major || transposes_; }

  /// Few enough that L2 still has them when they are read again.
  Index split_lines() const { return k_fast() ? 4 : 16; }

  /// Long lines start on a cache line. Short ones would waste too much on that.
  Copy copy_of(Index p, Index k) const override {
    const Format format = splits_ ? format_of<half>() : format_;
    const Index lines = k_fast() ? p : k;
    const Index line_bytes = format.bytes_for(k_fast() ? k : p);
    const Index ld = round_up(line_bytes, line_bytes > 512 ? 128 : 32) / format.bytes();
    if (splits_) {
      return {format, k_fast(), ld, 2 * piece_elements(lines * ld, p),
              ceil_div(p, split_lines()) * group_size()};
    }
    return {format, k_fast(), ld, lines * ld, lines * ceil_div(line_bytes, transposes_ ? 32 : 16)};
  }

  Format format_;
  bool transposes_;
  bool splits_;
  bool is_optional_;
  bool copies_;
};

}  // namespace clgemm::detail

#pragma once

#include "../../../kernels/gemm/nvidia/split_float.hpp"
#include "../../../params/gemm_matrix_units.hpp"
#include "../packer.hpp"

namespace clgemm::detail {

/// Copies a p x k operand that the matrix units' loaders cannot take where it lies, or splits it.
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
    is_needed_ = !x.is_gathered() && (splits_ || transposes_ || is_misaligned || is_uneven);
  }

  bool is_needed() const { return is_needed_; }

  /// The operand that the main loop reads, whether copied or not.
  OperandShape loaded() const {
    OperandShape x = source();
    x.row_major = k_fast();
    if (!is_needed_) return x;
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
            : start_recipe("gemm_repack", kernels::gemm_repack).define("transposes", transposes_);
    return recipe.define("group_size", group_size())
        .define("k_fast", k_fast())
        .define_formats(format_, format_.accumulator());
  }

 private:
  bool k_fast() const { return source().row_major || transposes_; }

  /// Few enough that L2 still has them when they are read again.
  Index split_lines() const { return k_fast() ? 4 : 16; }

  /// Long lines start on a cache line. Short ones would waste too much on that. Each piece of a
  /// split operand is followed by room for its scales.
  Copy copy_of(Index p, Index k) const override {
    const Format format = splits_ ? format_of<half>() : format_;
    const Index lines = k_fast() ? p : k;
    const Index line_bytes = format.bytes_for(k_fast() ? k : p);
    const Index ld = round_up(line_bytes, line_bytes > 512 ? 128 : 32) / format.bytes();
    if (splits_) {
      return {format, k_fast(), ld, 2 * round_up(lines * ld + 4 * p, 64),
              ceil_div(p, split_lines()) * group_size()};
    }
    return {format, k_fast(), ld, lines * ld, lines * ceil_div(line_bytes, transposes_ ? 32 : 16)};
  }

  Format format_;
  bool transposes_;
  bool splits_;
  bool is_needed_;
};

}  // namespace clgemm::detail

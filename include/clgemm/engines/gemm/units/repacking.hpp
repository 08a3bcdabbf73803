#pragma once

#include "../../../core/outlined.hpp"
#include "../../../kernels/gemm/pack.hpp"
#include "../../../params/gemm_matrix_units.hpp"
#include "../../../runtime/chain.hpp"
#include "../../../runtime/operand.hpp"
#include "../packing_job.hpp"

namespace clgemm::detail {

/// Copies a p x k operand that the matrix units' loaders cannot take where it lies: A as it is, and
/// B transposed.
class Repacker {
 public:
  CLGEMM_DETAIL_OUTLINED Repacker(const params::GemmMatrixUnits& p, const Arithmetic& arithmetic,
                                  const Operand& source)
      : job_(source),
        source_format_(source.format),
        format_(piece_format(arithmetic)),
        pieces_(pieces(arithmetic)),
        aligned_(source.aligned_to(16)),
        // Only 16-bit numbers are transposed on their way to the units, and larger ones by
        // mma.sync.
        transposes_(!source.row_major && !format_.is_16_bit() && (p.wgmma || format_.is_narrow())),
        k_fast_(source.row_major || transposes_),
        // mma.sync's loader also copies single elements, from 4 bytes.
        is_needed_(pieces_ > 1 || transposes_ || (!aligned_ && (p.wgmma || format_.is_narrow()))) {
    // The copy engine takes only even strides, and patches are gathered in whichever order is
    // wanted.
    if (p.wgmma && (source.planes || source.members.is_listed())) is_needed_ = true;
    if (source.is_gathered()) is_needed_ = false;
  }

  bool is_needed() const { return is_needed_; }

  // Of the operand that the main loop reads, whether copied or not.
  bool k_fast() const { return k_fast_; }
  bool aligned() const { return aligned_ || is_needed_; }

  /// Whether its elements pass through registers, four at a time.
  bool is_gathered_singly() const { return !aligned() && format_.is_narrow(); }

  CLGEMM_DETAIL_OUTLINED Index bytes(Index extent, Index depth) const {
    if (!is_needed_) return 0;
    const Geometry copy = copy_of(extent, depth);
    return pieces_ * copy.lines() * copy.ld * format_.bytes();
  }

  static Index group_items() { return 256; }

  Recipe recipe() const {
    return job_.recipe("gemm_repack", kernels::gemm_repack)
        .define("group_size", group_items())
        .define("aligned", aligned_)
        .define("k_fast", k_fast_)
        .define("transposes", transposes_)
        .define("pieces", pieces_)
        .define_formats(source_format_, source_format_.sum());
  }

  /// Returns the copy.
  Operand launch(Chain& chain, Kernel& kernel, const Operand& source,
                 const CopyPlace& place) const {
    Operand copy{copy_of(source.rows, source.cols), nullptr, format_, {}};
    const Index items =
        copy.lines() * ceil_div(copy.line_length() * format_.bytes(), transposes_ ? 32 : 16);
    PackingJob::launch(chain, kernel, items, group_items(), source, copy,
                       pieces_ * copy.lines() * copy.ld, place);
    return copy;
  }

  /// For a trial of the main loop on a stored operand, which must be aligned if it is narrow.
  Repacker for_trial() const {
    Repacker x = *this;
    x.aligned_ = aligned_ || format_.is_narrow();
    return x;
  }

 private:
  /// Long lines start on a cache line. Short ones would waste too much on that.
  Geometry copy_of(Index extent, Index depth) const {
    const Index line_bytes = (k_fast_ ? depth : extent) * format_.bytes();
    const Index pitch = round_up(line_bytes, line_bytes > 512 ? 128 : 32);
    return {extent, depth, pitch / format_.bytes(), 0, k_fast_};
  }

  PackingJob job_;
  Format source_format_;
  Format format_;
  int pieces_;
  bool aligned_;
  bool transposes_;
  bool k_fast_;
  bool is_needed_;
};

}  // namespace clgemm::detail

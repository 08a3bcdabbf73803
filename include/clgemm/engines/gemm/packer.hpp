#pragma once

#include "../../kernels/gemm/pack.hpp"
#include "../../runtime/chain.hpp"
#include "shape.hpp"

namespace clgemm::detail {

/// Where a launch puts its copy of an operand.
struct CopyPlace {
  cl_mem buffer;
  Index start;             // in bytes
  Index entries = 1;       // of the pass, which may be more than the operand has
  cl_mem table = nullptr;  // with the source's offsets
};

/// Copies a p x k operand into the layout that a main kernel reads; see kernels/gemm/pack.hpp.
class Packer {
 public:
  virtual ~Packer() = default;

  virtual Recipe recipe() const = 0;
  Index group_size() const { return group_size_; }

  /// Of the copy of one p x k matrix.
  Index bytes(Index p, Index k) const {
    const Copy copy = copy_of(p, k);
    return copy.format.bytes_for(copy.elements);
  }

  /// Copies each different matrix of a batch, and returns the copy. With a `sign` of -1 that is
  /// conjugated.
  CLGEMM_DETAIL_OUTLINED Operand launch(Chain& chain, Kernel& kernel, const Operand& source,
                                        const CopyPlace& place, int sign = 1,
                                        bool is_last = false) const {
    const Copy x = copy_of(source.rows, source.cols);
    Operand copy{{source.rows, source.cols, x.ld, place.start / x.format.bytes(), x.k_fast,
                  source.conjugated},
                 place.buffer,
                 x.format,
                 {},
                 source.triangle};
    copy.batch = source.batch.copied(place.entries, x.elements);
    const PackArgs args{source.start(),
                        source.ld,
                        copy.offset,
                        x.ld,
                        x.elements,
                        source.batch.args_to_copy(),
                        source.plane_gaps(),
                        static_cast<cl_int>(source.rows),
                        static_cast<cl_int>(source.cols),
                        sign,
                        source.triangle};
    chain.launch(kernel,
                 {{ceil_div(x.work_items, group_size_), copy.batch.period, 1}, {group_size_, 1, 1}},
                 {source.buffer, place.buffer, Argument::of_struct(args), place.table}, is_last);
    return copy;
  }

 protected:
  struct Copy {
    Format format;
    bool k_fast;
    Index ld;
    Index elements;
    Index work_items;  // that write it
  };

  Packer(const OperandShape& source, Index group_size) : source_(source), group_size_(group_size) {}

  virtual Copy copy_of(Index p, Index k) const = 0;

  const OperandShape& source() const { return source_; }

  Recipe start_recipe(const char* kernel, const Source& main) const {
    return Recipe(kernel, main)
        .define("batched", source_.matrices > 1 || source_.has_list)
        .define("has_planes", source_.planes != Dimension::none);
  }

 private:
  OperandShape source_;
  Index group_size_;
};

}  // namespace clgemm::detail

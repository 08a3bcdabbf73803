#pragma once

#include "../../core/outlined.hpp"
#include "../../kernels/gemm/pack.hpp"
#include "../../runtime/chain.hpp"
#include "../../runtime/operand.hpp"

namespace clgemm::detail {

/// Where a launch puts its copy of an operand.
struct CopyPlace {
  cl_mem buffer;
  Index start;             // in bytes
  Index members = 1;       // of the pass, which may be more than the operand has
  cl_mem table = nullptr;  // with the source's offsets
};

/// What the kernels share that copy a p x k operand; see kernels/gemm/pack.hpp.
class PackingJob {
 public:
  explicit PackingJob(const Operand& source)
      : is_batch_(source.members.period > 1 || source.members.is_listed()),
        is_in_planes_(source.planes) {}

  CLGEMM_DETAIL_OUTLINED Recipe recipe(const char* kernel, const Source& main) const {
    return Recipe(kernel, main).define("batched", is_batch_).define("has_planes", is_in_planes_);
  }

  /// Copies each different member. `copy` is the first's place, and gains those of the others.
  CLGEMM_DETAIL_OUTLINED static void launch(Chain& chain, Kernel& kernel, Index items,
                                            Index group_items, const Operand& source, Operand& copy,
                                            Index copy_elements, const CopyPlace& place,
                                            int sign = 1, bool is_last = false) {
    copy.buffer = place.buffer;
    copy.offset = place.start / copy.format.bytes();
    copy.members.period = smaller(source.members.period, place.members);
    copy.members.stride = copy_elements;
    const PackArgs job{source.start(),
                       source.ld,
                       copy.offset,
                       copy.ld,
                       copy_elements,
                       source.members.places(),
                       source.plane_places(),
                       static_cast<cl_int>(source.rows),
                       static_cast<cl_int>(source.cols),
                       sign,
                       source.triangle};
    chain.launch(kernel,
                 {{ceil_div(items, group_items), copy.members.period, 1}, {group_items, 1, 1}},
                 {source.buffer, place.buffer, Argument::of_struct(job), place.table}, is_last);
  }

 private:
  bool is_batch_;
  bool is_in_planes_;
};

}  // namespace clgemm::detail

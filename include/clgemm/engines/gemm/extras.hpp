#pragma once

#include "../../kernels/gemm/args.hpp"
#include "../../runtime/argument.hpp"
#include "hooks.hpp"

namespace clgemm::detail {

struct GemmProblem;

/// The buffers and numbers of a call's hooks. The engine reaches them only through this, so that a
/// file with plain products alone does not compile them.
class HookedCall {
 public:
  /// The batch's lists, or null.
  virtual cl_mem table() const = 0;
  /// Completes the sizes and the arguments of one launch.
  virtual void supply(GemmArgs& sizes, Arguments& arguments, const GemmProblem& pass) const = 0;

  HookedCall(const HookedCall&) = delete;
  HookedCall& operator=(const HookedCall&) = delete;

 protected:
  HookedCall() = default;
  ~HookedCall() = default;
};

/// What a product has beside its operands and scalars.
struct GemmExtras {
  Batching batching = Batching::none;
  bool has_listed_factors = false;
  EpilogueForm epilogue{};
  /// The most pixels whose windows one launch can address.
  Index most_pixels = largest_index;
  /// A (for rows) or B counts as zero beyond its diagonal blocks of order |stair|; see
  /// kernels/gemm/args.hpp. That is a multiple of the tile, and the product takes one pass.
  Dimension stairs = Dimension::none;
  Index stair = 0;
  /// Valid only while the call lasts, so a plan that is remembered must not use it.
  const HookedCall* call = nullptr;

  cl_mem table() const { return call != nullptr ? call->table() : nullptr; }

  /// Whether a result is more than the same alpha * sum + beta * C throughout.
  bool shapes_results() const { return epilogue.is_present || has_listed_factors; }

  GemmExtras transposed() const {
    GemmExtras x = *this;
    x.epilogue = epilogue.transposed();
    x.stairs = transposed_dimension(stairs);
    return x;
  }
};

}  // namespace clgemm::detail

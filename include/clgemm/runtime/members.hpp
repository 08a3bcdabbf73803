#pragma once

#include "../core/batch.hpp"
#include "../core/error.hpp"
#include "../core/opencl.hpp"

namespace clgemm::detail {

/// The struct `Members` of kernels/members.hpp.
struct MemberPlaces {
  cl_long stride, list;
  cl_uint first, period;
};

/// How an operand repeats in a batch. One that is no batch serves every member.
struct Members {
  bool is_batch = false;
  Index count = 1;
  Index stride = 0;
  Index period = 1;
  const Index* offsets = nullptr;  // in place of the stride, unless null
  Index list = -1;                 // where a `MemberTable` has the offsets
  Index first = 0;                 // the member that a launch starts with
  /// Every power of two that divides this divides each member's offset. Set by `check`.
  Index grain = 0;

  static Members of(const Spacing& x) {
    return {true, x.count, x.stride, x.period, x.offsets ? x.offsets->data() : nullptr};
  }

  bool is_listed() const { return offsets != nullptr; }

  /// Below `period`, once checked.
  Index offset_of(Index member) const { return is_listed() ? offsets[member] : member * stride; }

  /// Lowers the period to the count of different places. Returns the farthest member's offset.
  Index check(const char* name) {
    if (count < 0) fail({name, " is a batch with a negative count (", count, ")"});
    if (stride < 0) fail({name, " is a batch with a negative stride (", stride, ")"});
    if (period < 1) fail({name, " is a batch with a period of ", period, ", which is below 1"});
    period = is_listed() || stride > 0 ? clamped(count, 1, period) : 1;
    if (period == 1) stride = 0;
    grain = stride;
    Index farthest = advanced(0, period - 1, stride);
    for (Index z = 0; is_listed() && z < count; ++z) {
      if (offsets[z] < 0) fail({name, " has a negative offset (", offsets[z], ") for member ", z});
      farthest = larger(farthest, offsets[z]);
      grain |= offsets[z];
    }
    return farthest;
  }

  /// For a launch of fewer than 2^31 members.
  MemberPlaces places() const {
    return {stride, list, static_cast<cl_uint>(first < period ? first : first % period),
            static_cast<cl_uint>(period)};
  }
};

}  // namespace clgemm::detail

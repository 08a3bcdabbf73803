#pragma once

#include "../core/batch.hpp"
#include "../core/error.hpp"
#include "../core/opencl.hpp"
#include "../kernels/common/batch.hpp"

namespace clgemm::detail {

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
  BatchOffsets places() const {
    return {stride, list, static_cast<cl_uint>(first < period ? first : first % period),
            static_cast<cl_uint>(period)};
  }
};

/// Whether each member of x is that of y. Both are checked.
template <class View>
bool same_members(const View& x, const Members& xs, const View& y, const Members& ys) {
  const Index telling = xs.is_listed() || ys.is_listed() ? ys.period : smaller(ys.period, 2);
  bool same = xs.period == ys.period;
  for (Index z = 0; same && z < telling; ++z) {
    View from = x;
    View to = y;
    from.offset += xs.offset_of(z);
    to.offset += ys.offset_of(z);
    same = coincide(from, to);
  }
  return same;
}

/// The kernels count members in 32 bits.
inline constexpr Index most_members = (Index{1} << 31) - 1;

/// Checks that an operand has as many members as the output, unless it serves them all.
inline void check_count(const char* name, const Members& x, const char* output_name,
                        const Members& output) {
  if (output.count > most_members)
    fail({output_name, " has ", output.count, " members, but a batch must have fewer than 2^31"});
  if (x.is_batch && x.count != output.count)
    fail({name, " has ", x.count, " members but ", output_name, " has ", output.count});
}

}  // namespace clgemm::detail

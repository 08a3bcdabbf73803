#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "argument.hpp"
#include "buffer.hpp"
#include "factors.hpp"
#include "members.hpp"

namespace clgemm::detail {

/// A call's lists of offsets and scalars, on their way to the device.
class MemberTable {
 public:
  /// By these, `DummyArguments` knows a table from the operands.
  static constexpr cl_mem_flags flags =
      CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR;

  void add(Members& x) {
    if (!x.is_listed()) return;
    x.list = reserve(x.count);
    std::memcpy(at(x.list), x.offsets, static_cast<std::size_t>(x.count) * sizeof(Index));
  }

  /// Returns the list's place, or -1 if there is none.
  Index add(const Factors& x, const Format& format) {
    if (x.each.empty()) return -1;
    const Index list = reserve(2 * static_cast<Index>(x.each.size()));
    for (std::size_t z = 0; z < x.each.size(); ++z) {
      const Argument scalar(x.each[z], format);
      std::memcpy(at(list) + 2 * z, scalar.data(), scalar.size());
    }
    return list;
  }

  /// The place of that member's scalar in a list, or -1 again.
  static Index from_member(Index list, Index member) { return list < 0 ? list : list + 2 * member; }

  /// Null if there are no lists. Kernels that were enqueued keep the buffer alive.
  cl::Buffer upload(cl_context context) const {
    if (words_.empty()) return {};
    return make_buffer(context, flags, words_.size() * sizeof(Index),
                       const_cast<Index*>(words_.data()));
  }

 private:
  /// Lists start at multiples of 16 bytes.
  Index reserve(Index count) {
    const auto place = static_cast<Index>(words_.size());
    words_.resize(static_cast<std::size_t>(place + round_up(count, 2)));
    return place;
  }

  Index* at(Index place) { return words_.data() + place; }

  std::vector<Index> words_;
};

}  // namespace clgemm::detail

#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

#include "device_state.hpp"

namespace clgemm::detail {

/// A call's lists of offsets, scalars and indices, which kernels take as one buffer.
class BatchTable {
 public:
  /// Adjacent int32 that are on the device already.
  struct DeviceList {
    cl_mem buffer = nullptr;
    Index offset = 0;
    Index count = 0;
    Index place = -1;  // in the table, in int32
  };
  using DeviceLists = std::array<DeviceList, 3>;

  // These return the list's place, or -1 if there is none.

  Index add(const Index* offsets, Index count) {
    if (offsets == nullptr || count == 0) return -1;
    const Index list = reserve(count);
    std::memcpy(at(list), offsets, static_cast<std::size_t>(count) * sizeof(Index));
    return list;
  }

  Index add(const std::vector<AnyScalar>& scalars, const Format& format) {
    if (scalars.empty()) return -1;
    const Index list = reserve(2 * static_cast<Index>(scalars.size()));
    for (std::size_t z = 0; z < scalars.size(); ++z) {
      const Argument scalar(scalars[z], format);
      std::memcpy(at(list) + 2 * z, scalar.data(), scalar.size());
    }
    return list;
  }

  /// These come last, and are returned with their places. If all of a call's lists lie in one of
  /// the caller's buffers, that is the table.
  const DeviceLists& add(const DeviceLists& lists) {
    bool is_one_buffer = words_.empty();
    for (const DeviceList& x : lists) {
      if (x.count == 0) continue;
      is_one_buffer = is_one_buffer && (callers_ == nullptr || callers_ == x.buffer);
      callers_ = x.buffer;
    }
    if (!is_one_buffer) callers_ = nullptr;
    device_lists_ = lists;
    for (DeviceList& x : device_lists_) {
      if (x.count == 0) continue;
      x.place = is_one_buffer ? x.offset : bytes_ / int_bytes;
      if (!is_one_buffer) bytes_ += x.count * int_bytes;
    }
    return device_lists_;
  }

  /// The place of that entry's scalar in a list, or -1 again.
  static Index from_entry(Index list, Index entry) { return list < 0 ? list : list + 2 * entry; }

  /// Sends the lists to a buffer of the pool, and calls `launch` with it. That is null if there are
  /// no lists.
  template <class Launch>
  void upload(DeviceState& state, Chain& chain, Launch launch) const {
    if (bytes_ == 0) return launch(callers_);
    const auto on = [&](cl_mem table, cl_mem /*image*/ = nullptr, cl_mem /*counters*/ = nullptr) {
      if (!words_.empty()) chain.write(table, words_);
      for (const DeviceList& x : device_lists_) {
        if (x.count > 0)
          chain.copy(x.buffer, x.offset * int_bytes, table, x.place * int_bytes,
                     x.count * int_bytes);
      }
      launch(table);
    };
    if (!state.tables().lend(bytes_, {}, chain, on))
      on(make_buffer(state.context(), CL_MEM_READ_ONLY, static_cast<std::size_t>(bytes_))());
  }

 private:
  static constexpr Index int_bytes = sizeof(cl_int);

  /// Lists start at multiples of 16 bytes.
  Index reserve(Index count) {
    const auto place = static_cast<Index>(words_.size());
    words_.resize(static_cast<std::size_t>(place + round_up(count, 2)));
    bytes_ = static_cast<Index>(words_.size() * sizeof(Index));
    return place;
  }

  Index* at(Index place) { return words_.data() + place; }

  std::vector<Index> words_;
  DeviceLists device_lists_{};
  cl_mem callers_ = nullptr;
  Index bytes_ = 0;
};

}  // namespace clgemm::detail

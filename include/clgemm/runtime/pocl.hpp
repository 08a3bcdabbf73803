#pragma once

// Faults of PoCL that would crash a correct program.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "argument.hpp"
#include "maker.hpp"
#include "member_table.hpp"
#include "status.hpp"

namespace clgemm::detail {

inline bool is_pocl(cl_device_id device) {
  return platform_name(device) == "Portable Computing Language";
}

inline bool is_pocl_cache_off() {
  const char* setting = std::getenv("POCL_KERNEL_CACHE");
  return setting != nullptr && *setting != '1';
}

/// On a CPU, PoCL compiles a kernel's machine code at its first launch, on a thread of its own,
/// which crashes if the process meanwhile exits. So each kernel first has a dry run: a launch of
/// its first work-groups on dummy buffers.
CLGEMM_DETAIL_RARE inline bool needs_dry_runs(cl_device_id device) {
  return is_pocl(device) &&
         (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

/// PoCL has separate code for grids of this many work-items along an axis, or more.
inline constexpr Index pocl_wide_grid = 65535;

/// Before version 6, PoCL's threaded driver loads a kernel again for each grid that is wider than
/// any before, and aborts if another launch of that kernel is then running.
CLGEMM_DETAIL_RARE inline bool needs_widest_grid_first(cl_device_id device) {
  const auto name = info<std::string>(device, CL_DEVICE_NAME);
  return driver_major_version(device) < 6 &&
         (begins_with(name.c_str(), "pthread") ||
          (begins_with(name.c_str(), "cpu-") && !begins_with(name.c_str(), "cpu-minimal")));
}

/// The work-groups of a grid wider than any real one. Those versions run only the first, as they
/// multiply the counts in a size_t, where (1 + x) * (1 - x) is 1.
constexpr std::array<Index, 3> pocl_widest_groups() {
  constexpr Index x = Index{1} << (4 * sizeof(std::size_t));
  return {1, 1 + x, 1 - x};
}

/// A launch's arguments with one buffer of zeros for all the caller's. A `MemberTable`'s stays, as
/// it decides addresses. Pages that the launch does not write take no memory.
class DummyArguments {
 public:
  static constexpr cl_mem_flags flags = CL_MEM_USE_HOST_PTR | CL_MEM_HOST_NO_ACCESS;

  CLGEMM_DETAIL_RARE DummyArguments(cl_context context, const Arguments& real) : arguments_(real) {
    constexpr std::size_t alignment = 128;
    const auto is_replaced = [](const Argument& x) {
      return x.buffer() != nullptr &&
             info<cl_mem_flags>(x.buffer(), CL_MEM_FLAGS) != MemberTable::flags;
    };
    std::size_t bytes = 1;
    for (const Argument& x : real) {
      if (is_replaced(x)) bytes = (std::max)(bytes, info<std::size_t>(x.buffer(), CL_MEM_SIZE));
    }
    std::size_t room = bytes + alignment;
    zeros_.reset(std::calloc(room, 1));
    void* start = zeros_.get();
    if (start == nullptr) return;
    buffer_() =
        clCreateBuffer(context, flags, bytes, std::align(alignment, bytes, start, room), nullptr);
    for (Argument& x : arguments_) x = is_replaced(x) ? buffer_() : x;
  }

  /// Null if there was no room.
  const Arguments* get() const { return buffer_() != nullptr ? &arguments_ : nullptr; }

  /// Gives up the memory to a launch that has yet to run.
  void abandon() { [[maybe_unused]] const void* const in_use = zeros_.release(); }

 private:
  std::unique_ptr<void, void (*)(void*)> zeros_{nullptr, std::free};
  cl::Buffer buffer_;
  Arguments arguments_;
};

}  // namespace clgemm::detail

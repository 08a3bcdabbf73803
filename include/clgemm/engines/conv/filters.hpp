#pragma once

// The checks of filters, and `Convolution::pack`.

#include <memory>
#include <optional>

#include "depthwise.hpp"
#include "reorder.hpp"

namespace clgemm::detail {

inline void check_groups(Index groups, Index count, const char* owner, const char* what) {
  if (groups < 1) fail({"there are ", groups, " groups, but there must be at least 1"});
  if (count % groups != 0)
    fail({owner, count, what, ", which do not divide into ", groups, " groups"});
}

inline void check_filters(const Handle& handle, ImagesOperand& filters, Index groups,
                          const std::optional<FilterPacking>& packing) {
  handle.check_supports(filters.format);
  check_images("the filters", filters, handle, Access::read);
  if (filters.other_channels > 0)
    fail({"the filters cannot be a range of channels (", filters.description(), ")"});
  if (packing && packing->groups != groups)
    fail(
        {"the filters were packed for ", packing->groups, " groups, but the sliding has ", groups});
  check_groups(groups, filters.count, "there are ", " filters");
  if (filters.count > most_entries) fail({"there are 2^31 filters or more"});
}

/// The kernels' C has its adjacent elements along its columns, so in nchw the filters become B.
inline Role role_of(const ImagesOperand& filters) {
  return filters.channels_last ? Role::a : Role::b;
}

inline FilterPacking packing_for(const Call& call, const ImagesOperand& filters, Index groups) {
  const DeviceInfo& device = call.handle.device_info();
  PackedLayout layout;
  // As B, a CPU's kernel reads the filters' lines as they are.
  if (call.custom != nullptr) {
    layout = custom_layout(*call.custom, role_of(filters));
  } else if (!is_depthwise(filters, groups) && (filters.channels_last || !device.is_cpu)) {
    layout = natural_layout(device, filters.format, role_of(filters));
  }
  return {layout, groups, layout == PackedLayout() && prefers_reordering(device, filters)};
}

/// Into a buffer of the right size.
struct FilterPackProblem {
  ImagesOperand filters;
  FilterPacking packing;
  cl_mem buffer = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const FilterPackProblem& problem) {
  const PackedLayout& layout = problem.packing.layout;
  const ImagesOperand& filters = problem.filters;
  if (!problem.packing.is_reordered) {
    // Where each filter is a packed row, the groups need no launches of their own.
    const Index groups = row_extent(layout) == 1 ? 1 : problem.packing.groups;
    return plan(planner, PackProblem{matrix_of_filters(filters, groups), layout, problem.buffer});
  }
  const Reorderer reorderer(planner, filters, pitch_of(layout, filters.image_elements()));
  auto sequence = std::make_unique<Sequence>(planner);
  sequence->add_launch([=](Chain& chain, const Scratch& /*scratch*/, bool is_last) {
    reorderer.copy(chain, 0, problem.filters.count, problem.buffer, 0, is_last);
  });
  return sequence;
}

template <class>
FilterBuffer pack_filters(const Call& call, ImagesOperand filters, Index groups) {
  return naming_errors(call.routine, [&] {
    check_filters(call.handle, filters, groups, {});
    const FilterPacking packing = packing_for(call, filters, groups);
    const Index elements =
        packed_elements(packing.layout, filters.count / groups, filters.image_elements());
    auto [buffer, ready] =
        pack_into_new_buffer(call, FilterPackProblem{filters, packing},
                             filters.format.bytes_for(advanced(0, groups, elements)));
    return FilterBuffer{released(buffer), released(ready), packing};
  });
}

}  // namespace clgemm::detail

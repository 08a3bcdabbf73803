#pragma once

// `Gemm::pack_a` and `pack_b`.

#include <cstddef>
#include <memory>

#include "../execute.hpp"
#include "../sequence.hpp"
#include "families/reshaped.hpp"
#include "zero_points.hpp"

namespace clgemm::detail {

/// Kernels that do not pack get aligned lines along k.
inline PackedLayout custom_layout(const ParamValues& custom, Role role) {
  if (!custom.is<params::GemmReshaped>()) return {};
  const auto p = custom.as<params::GemmReshaped>();
  return (role == Role::a ? p.reshape_a : p.reshape_b) ? packed_layout(p, role) : PackedLayout();
}

/// A CPU loads a packed operand as vectors, whichever input it is.
inline PackedLayout natural_layout(const DeviceInfo& device, const Format& format, Role role) {
  if (device.is_cpu) return packed_layout(cpu_preset(preset_vector_bits(device), format), Role::a);
  return uses_gpu_tiles(device) ? PackedLayout()
                                : packed_layout(mobile_preset(device, format), role);
}

/// Packs a p x k operand, whose checks are done, into a buffer of the right size. The different
/// matrices of a batch follow one another there.
struct PackProblem {
  Operand source;
  PackedLayout layout;
  cl_mem buffer = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const PackProblem& problem) {
  Operand source = problem.source;
  source.batch = {};
  source.format = as_signed(source.format);
  const PackedLayout& layout = problem.layout;
  if (source.empty() || problem.source.batch.count == 0) return nullptr;
  const PanelPacker packer(planner.device(), layout, OperandShape::of(source), source.format);
  Kernel* const kernel = planner.kernel(packer.recipe(), source.format, packer.group_size());

  // The kernel counts in 32 bits, so a vast operand takes several launches.
  constexpr Index most = Index{1} << 30;
  const Index extent = row_extent(layout);
  const Index pitch = pitch_of(layout, source.cols);
  const Index height = larger(most / pitch, 1) * extent;
  const Index depth = most / extent / layout.block_k * layout.block_k;

  auto sequence = std::make_unique<Sequence>(planner);
  for (Index z = 0; z < problem.source.batch.period; ++z) {
    source.offset = problem.source.offset + problem.source.batch.offset_of(z);
    const Index start = z * packed_elements(layout, source.rows, source.cols);
    for (Index p = 0; p < source.rows; p += height) {
      for (Index k = 0; k < source.cols; k += depth) {
        const Operand part =
            source.block(p, k, smaller(height, source.rows - p), smaller(depth, source.cols - k));
        const CopyPlace place{problem.buffer,
                              source.format.bytes_for(start + p / extent * pitch + k * extent)};
        sequence->add_launch([=](Chain& chain, const Scratch& /*scratch*/, bool is_last) {
          packer.launch(chain, *kernel, part, place, part.conjugated ? -1 : 1, is_last);
        });
      }
    }
  }
  return sequence;
}

struct NewBuffer {
  cl::Buffer buffer;
  cl::Event ready;
};

/// Makes a buffer of that size, and launches a problem that fills its own `buffer`.
template <class Problem>
NewBuffer pack_into_new_buffer(Call call, Problem problem, Index bytes) {
  const Handle& handle = call.handle;
  const DeviceInfo& device = handle.device_info();
  if (bytes > device.max_buffer_bytes) {
    fail<DeviceError>({"the packed operand needs ", bytes,
                       " bytes, but the device's largest buffer has ", device.max_buffer_bytes});
  }
  NewBuffer x;
  if (bytes > 0)
    x.buffer =
        make_buffer(handle.context(), device.buffer_flags(), static_cast<std::size_t>(bytes));
  call.custom = nullptr;
  problem.buffer = x.buffer();
  x.ready = launch_checked(call, problem);
  check(clFlush(handle.queue()), "clFlush");  // or a call on another queue could not wait for it
  handle.end_call(x.ready);
  return x;
}

template <class>
PackedBuffer pack_operand(const Call& call, Operand matrix, Role role) {
  return naming_errors(call.routine, [&] {
    const Handle& handle = call.handle;
    handle.check_supports(matrix.format);
    check_general(role == Role::a ? "A" : "B", matrix, handle, Access::read);
    const BatchLayout& batch = matrix.batch;

    const PackedLayout layout = call.custom != nullptr
                                    ? custom_layout(*call.custom, role)
                                    : natural_layout(handle.device_info(), matrix.format, role);
    const Operand source = role == Role::a ? matrix : matrix.transposed();
    const Index elements = packed_elements(layout, source.rows, source.cols);
    auto [buffer, ready] =
        pack_into_new_buffer(call, PackProblem{source, layout},
                             matrix.format.bytes_for(advanced(0, batch.listed(), elements)));
    return PackedBuffer{released(buffer),
                        released(ready),
                        layout,
                        {batch.count, elements, batch.period, {}, batch.repeat}};
  });
}

}  // namespace clgemm::detail

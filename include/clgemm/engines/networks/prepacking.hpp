#pragma once

#include <cstddef>

#include "../../core/packed.hpp"
#include "../../runtime/buffer.hpp"
#include "../gemm/choose.hpp"
#include "../gemm/packing.hpp"
#include "../planning.hpp"

namespace clgemm::detail {

inline PackedLayout custom_layout(const GemmChoice& choice, Role role) {
  const params::GemmReshaped* p = choice.reshaped();
  if (p == nullptr || !(role == Role::a ? p->reshape_a : p->reshape_b)) return {};
  return role == Role::a ? layout_of_a(*p) : layout_of_b(*p);
}

/// A CPU loads a packed operand as vectors, whichever factor it is. Tiles in local memory are
/// loaded best from aligned lines along k.
inline PackedLayout natural_layout(const DeviceFacts& device, const Format& format, Role role) {
  if (device.is_cpu) return layout_of_a(cpu_preset(preset_vector_bits(device), format));
  if (uses_gpu_tiles(device)) return {};
  return custom_layout({mobile_preset(device, format)}, role);
}

/// Packs a p x k operand, whose checks are done, into a buffer of the right size.
struct PrepackProblem {
  Operand source;
  PackedLayout layout;
  cl_mem buffer;

  static void check(const Target& /*target*/) {}
};

class PrepackPlan {
 public:
  using Problem = PrepackProblem;
  using Params = GemmChoice;

  PrepackPlan(Planning& planning, const PrepackProblem& problem, const GemmChoice* /*custom*/)
      : problem_(problem),
        packer_(planning.device, problem.layout, problem.source, problem.source.format) {
    if (!problem.source.empty())
      kernel_ = planning.kernel(packer_.recipe(), problem.source.format, packer_.group_items());
  }

  static Index scratch_bytes() { return 0; }

  /// The kernel counts in 32 bits, so a vast operand takes several launches.
  void launch(Chain& chain, cl_mem /*scratch*/) const {
    if (kernel_ == nullptr) return;
    constexpr Index most = Index{1} << 30;
    const Operand& source = problem_.source;
    const Index extent = row_extent(problem_.layout);
    const Index pitch = pitch_of(problem_.layout, source.cols);
    const Index height = larger(most / pitch, 1) * extent;
    const Index depth = most / extent / problem_.layout.block_k * problem_.layout.block_k;
    for (Index p = 0; p < source.rows; p += height) {
      for (Index k = 0; k < source.cols; k += depth) {
        const Operand part =
            source.block(p, k, smaller(height, source.rows - p), smaller(depth, source.cols - k));
        const Index start = (p / extent * pitch + k * extent) * source.format.bytes();
        packer_.launch(chain, *kernel_, part, {problem_.buffer, start}, source.conjugated ? -1 : 1,
                       true);
      }
    }
  }

 private:
  const PrepackProblem& problem_;
  Packer packer_;
  Kernel* kernel_ = nullptr;
};

template <class T>
Packed<T> prepack(const Target& target, Operand matrix, Role role, const GemmChoice* custom,
                  const Events& after) {
  target.check_supports(matrix.format);
  check_operand(role == Role::a ? "A" : "B", matrix, target.context(), Access::read);
  const PackedLayout layout = custom != nullptr
                                  ? custom_layout(*custom, role)
                                  : natural_layout(target.facts(), matrix.format, role);
  const Operand source = role == Role::a ? matrix : matrix.transposed();
  const Index bytes =
      advanced(0, packed_elements(layout, source.rows, source.cols), matrix.format.bytes());
  if (bytes > target.facts().max_buffer_bytes) {
    fail<DeviceError>({"the packed operand needs ", bytes,
                       " bytes, but the device's largest buffer has ",
                       target.facts().max_buffer_bytes});
  }
  cl::Buffer buffer;
  if (bytes > 0)
    buffer = make_buffer(target.context(), target.facts().buffer_flags(),
                         static_cast<std::size_t>(bytes));
  cl::Event ready = execute<PrepackPlan>(target, {source, layout, buffer()}, nullptr, after);
  check(clFlush(target.queue()), "clFlush");  // or a call on another queue could not wait for it
  target.end_call(ready);
  return PackedAccess::make<T>(role, buffer, matrix.rows, matrix.cols, layout, std::move(ready));
}

}  // namespace clgemm::detail

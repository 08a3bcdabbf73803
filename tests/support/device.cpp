#include "device.hpp"

#include <array>

namespace test {

const cl::CommandQueue& queue() {
  static const cl::CommandQueue& shared = *new cl::CommandQueue(clgemm::default_queue());
  return shared;
}

cl::Device device() { return queue().getInfo<CL_QUEUE_DEVICE>(); }

const clgemm::detail::DeviceInfo& facts() {
  static const auto known = clgemm::detail::info_of(device()());
  return known;
}

cl::Context context_of(const cl::CommandQueue& queue) { return queue.getInfo<CL_QUEUE_CONTEXT>(); }

bool is_llvmpipe() { return facts().max_item_terms < clgemm::detail::DeviceInfo().max_item_terms; }

bool runs_on_cpu() { return facts().is_cpu || is_llvmpipe(); }

bool has_float_denormals() {
  return (device().getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) != 0;
}

cl::CommandQueue cold_queue() {
  // Intel's runtime forgets a context that only a queue holds.
  thread_local std::array<cl::Context, 2> latest;
  latest = {clgemm::detail::make_context(device()()), latest[0]};
  return {latest[0], device()};
}

cl::CommandQueue sibling_of(const cl::CommandQueue& queue, cl_command_queue_properties properties) {
  return {context_of(queue), device(), properties};
}

}  // namespace test

#include "timing.hpp"

#include <algorithm>
#include <clgemm/runtime/handle.hpp>

#include "backend.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;

constexpr detail::Source empty_source({}, {"timing.cpp", __LINE__, "kernel void empty(void) {}"});

constexpr detail::Source copy_source({}, {"timing.cpp", __LINE__, R"(
#if WIDE
typedef uint16 copied;
#else
typedef uint4 copied;
#endif

kernel void plain_copy(global const copied* restrict from, global copied* restrict to) {
  const size_t first = get_global_id(0) * PER_ITEM;
  for (size_t i = 0; i < PER_ITEM; ++i) to[first + i] = from[first + i];
}
)"});

/// A recipe starts with the library's prelude, which needs these.
detail::Recipe recipe(const char* kernel, const detail::Source& source) {
  return detail::Recipe(kernel, source)
      .define_formats(detail::format_of<float>(), detail::format_of<float>());
}

double median_seconds(const cl::CommandQueue& queue, detail::Kernel& kernel,
                      const detail::Grid& grid, const detail::Arguments& arguments, Index rounds) {
  const auto launch = [&] { kernel.enqueue(queue(), grid, arguments, {}, nullptr); };
  const auto wait = [&] { detail::check(queue.finish(), "clFinish"); };
  launch();  // may compile, and first touches the memory
  wait();
  Timer timer(launch, wait);
  for (Index round = 0; round < rounds; ++round) timer.run_round();
  return timer.median_seconds();
}

}  // namespace

double empty_launch_seconds(const cl::CommandQueue& queue) {
  const detail::Handle handle(queue);
  detail::Kernel& kernel = handle.state().kernel(recipe("empty", empty_source));
  return median_seconds(queue, kernel, {{1, 1, 1}, {1, 1, 1}}, {}, 9);
}

CopySpeed copy_speed(const cl::CommandQueue& queue, Index rounds) {
  const detail::Handle handle(queue);
  const bool is_cpu = handle.device_info().is_cpu;
  const auto memory = static_cast<Index>(
      detail::info<cl_ulong>(queue.getInfo<CL_QUEUE_DEVICE>()(), CL_DEVICE_GLOBAL_MEM_SIZE));
  Index bytes = Index{is_cpu ? 256 : 1024} << 20;
  while (bytes > std::min(handle.device_info().max_buffer_bytes, memory / 4)) bytes /= 2;

  // A GPU wants neighbouring work-items on neighbouring addresses, and a CPU long stretches for
  // each core.
  const Index element_bytes = is_cpu ? 64 : 16;
  const Index per_item = is_cpu ? std::min<Index>(bytes, 1 << 20) / element_bytes : 1;
  detail::Kernel& kernel = handle.state().kernel(
      recipe("plain_copy", copy_source).define("wide", is_cpu).define("per_item", per_item));
  Index group = is_cpu ? 1 : 256;
  while (group > handle.device_info().max_group_size) group /= 2;
  const detail::Grid grid = {{bytes / element_bytes / per_item / group, 1, 1}, {group, 1, 1}};

  const auto size = static_cast<std::size_t>(bytes);
  const cl::Buffer from = device_buffer(queue, size);
  const cl::Buffer to = device_buffer(queue, size);
  // Pages that were never written can all be one page of zeros.
  const cl_uint4 pattern = {{0x9E3779B9, 0x7F4A7C15, 0x85EBCA6B, 0xC2B2AE35}};
  detail::check(queue.enqueueFillBuffer(from, pattern, 0, size), "clEnqueueFillBuffer");
  const double seconds = median_seconds(queue, kernel, grid, {from(), to()}, rounds);
  return {2e-9 * static_cast<double>(bytes) / seconds, bytes};
}

}  // namespace cli

#include "device.hpp"

#include "placement.hpp"
#include "routines.hpp"
#include "settings.hpp"

namespace blas {
namespace {

template <class Kind>
const Kind* as(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error);
}

bool came_before_any_kernel(const std::exception& error) {
  return as<clgemm::ArgumentError>(error) != nullptr || as<clgemm::DeviceError>(error) != nullptr ||
         as<clgemm::BuildError>(error) != nullptr;
}

bool is_out_of_memory(const std::exception& error) {
  const auto* failure = as<clgemm::OpenClError>(error);
  return failure != nullptr && clgemm::detail::is_out_of_memory(failure->status());
}

}  // namespace

// The other half of the memory is for scratch, and for other programs.
Device::Device(Precision precision, Progress& progress)
    : Processor(precision),
      progress_(progress),
      memory_bytes_(settings().memory_bytes.value_or(Connection::get().memory_bytes() / 2)) {}

std::optional<Number> Device::run_if_it_fits(const Call& call) {
  if (!settings().memory_bytes) {
    try {
      return attempt(call, true);
    } catch (const clgemm::ArgumentError&) {
      // An output overlaps an input, which copies do not. Any other cause comes up again.
    }
  }
  return attempt(call, false);
}

std::optional<Number> Device::attempt(const Call& call, bool may_share) {
  Placement placement(call, may_share);
  if (!placement.fits(memory_bytes_)) return std::nullopt;

  const cl::CommandQueue& queue = Connection::get().queue();
  bool may_have_written = false;
  Number answer;
  try {
    const Call placed = placement.send(progress_);
    may_have_written = placement.shares_output();
    answer = run_routine(queue, precision(), placed, placement.buffers());
  } catch (const std::exception& error) {
    queue.finish();  // no kernel may still use the caller's memory
    if (came_before_any_kernel(error)) throw;
    progress_.has_written = progress_.has_written || may_have_written;
    // Other programs may hold much of the memory.
    memory_bytes_ = placement.copied_bytes() / 2;
    if (may_have_written || !is_out_of_memory(error) || memory_bytes_ < least_memory_bytes) throw;
    return std::nullopt;
  }
  progress_.has_written = progress_.has_written || may_have_written;
  placement.fetch(progress_);
  ++progress_.tiles;
  return answer;
}

}  // namespace blas

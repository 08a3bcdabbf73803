#pragma once

#include <chrono>
#include <exception>

#include "call.hpp"

namespace blas {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// What a call has done so far.
struct Progress {
  bool has_written = false;  // to the caller's memory, or may have
  Index tiles = 0;
  Index shared_bytes = 0;
  Index sent_bytes = 0;
  Index fetched_bytes = 0;
  double kernel_seconds = 0;  // at most: it includes the copies that ran beside the kernels
};

struct Result {
  Number answer{};
  const char* obstacle = nullptr;  // why the device has left the call alone
  std::exception_ptr error{};
  Progress progress{};
  bool has_compiled = false;  // or has waited for another call that did
};

/// Runs a call on the driver's thread, and waits for it. Calls take turns there, so each can count
/// on all of the device's memory.
Result compute_on_device(Precision precision, const Call& call);

}  // namespace blas

#pragma once

#include <cfenv>
#include <mutex>
#include <optional>

#include "call.hpp"

namespace blas {

/// What a call has done so far.
struct Progress {
  bool has_written = false;  // to the caller's memory, or may have
  Index tiles = 0;
  Index shared_bytes = 0;
  Index sent_bytes = 0;
  Index fetched_bytes = 0;
};

/// The OpenCL device, for the length of one call. Threads take turns, so that each can count on all
/// of its memory.
class Device {
 public:
  Device(Precision precision, Progress& progress);

  Precision precision() const { return precision_; }

  /// Runs the call to its end, and returns a reduction's answer or else zero. Returns nothing, with
  /// the operands untouched, if the call is too large; then it has a size that can be halved.
  std::optional<Number> run_if_it_fits(const Call& call);

 private:
  /// Drivers' compilers raise floating-point exceptions, which callers would report or trap.
  class HeldExceptions {
   public:
    HeldExceptions() { std::feholdexcept(&before_); }
    HeldExceptions(const HeldExceptions&) = delete;
    HeldExceptions& operator=(const HeldExceptions&) = delete;
    ~HeldExceptions() { std::fesetenv(&before_); }

   private:
    std::fenv_t before_{};
  };

  std::optional<Number> attempt(const Call& call, bool may_share);

  HeldExceptions held_exceptions_;
  std::unique_lock<std::mutex> turn_;
  Precision precision_;
  Progress& progress_;
  Index memory_bytes_;  // for copies of operands
};

}  // namespace blas

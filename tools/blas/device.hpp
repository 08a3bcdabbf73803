#pragma once

#include "processor.hpp"

namespace blas {

/// What a call has done so far.
struct Progress {
  bool has_written = false;  // to the caller's memory, or may have
  Index tiles = 0;
  Index shared_bytes = 0;
  Index sent_bytes = 0;
  Index fetched_bytes = 0;
};

/// The OpenCL device, for the length of one call, on the driver's thread. Calls take turns there,
/// so each can count on all of its memory.
class Device final : public Processor {
 public:
  Device(Precision precision, Progress& progress);

  std::optional<Number> run_if_it_fits(const Call& call) override;

 private:
  std::optional<Number> attempt(const Call& call, bool may_share);

  Progress& progress_;
  Index memory_bytes_;  // for copies of operands
};

}  // namespace blas

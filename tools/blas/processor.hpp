#pragma once

#include <optional>

#include "call.hpp"

namespace blas {

/// What computes the tiles of one call: the device, or the host's loops.
class Processor {
 public:
  Precision precision() const { return precision_; }

  /// Runs the call to its end, and returns a reduction's answer or else zero. Returns nothing, with
  /// the operands untouched, if the call is too large; then it has a size that can be halved.
  virtual std::optional<Number> run_if_it_fits(const Call& call) = 0;

 protected:
  explicit Processor(Precision precision) : precision_(precision) {}
  ~Processor() = default;

 private:
  Precision precision_;
};

}  // namespace blas

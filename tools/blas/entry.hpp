#pragma once

#include <atomic>
#include <optional>

#include "reader.hpp"

namespace blas {

/// One exported routine. It decides who serves a call: the device, or the BLAS behind.
class Entry {
 public:
  constexpr explicit Entry(const char* symbol) : symbol_(symbol) {}

  /// Computes the call or reports its bad argument, and returns a reduction's answer or else zero.
  /// Returns nothing, with the operands untouched, if the call must go to `behind()`.
  std::optional<Number> take(const Reader& arguments, const Call& call);

  /// Whether calls of this size are left to the BLAS behind.
  bool passes_on(double size);

  /// The same routine in the BLAS behind; null if there is none.
  void* behind();

 private:
  std::optional<Number> compute(Precision precision, const Call& call) noexcept;

  // Atomics and no lock: a call may come from a constructor that runs under the loader's lock.
  const char* symbol_;
  std::atomic<void*> behind_{nullptr};
  std::atomic<bool> has_searched_{false};
  std::atomic<bool> has_failed_{false};
};

}  // namespace blas

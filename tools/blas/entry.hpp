#pragma once

#include <atomic>
#include <optional>

#include "reader.hpp"

namespace blas {

/// One exported routine. It decides who serves a call: the device, the BLAS behind, or the host's
/// loops.
class Entry {
 public:
  constexpr explicit Entry(const char* symbol) : symbol_(symbol) {}

  /// Computes the call or reports its bad argument, and returns a reduction's answer or else zero.
  /// Returns nothing, with the operands untouched, if the call must go to `behind()`.
  std::optional<Number> take(const Reader& arguments, const Call& call);

  /// Whether the least calls, and so all of levels 1 and 2, are left to the BLAS behind.
  bool passes_on_small_calls();

  /// The same routine in the BLAS behind; null if there is none, or none can be sought now.
  void* behind() {
    if (!has_searched_) search();
    return behind_;
  }

 private:
  void search();
  Index threshold();
  std::optional<Number> compute_on_device(Precision precision, const Call& call) noexcept;

  // Atomics and no lock: a call may come under the loader's lock, or in a fork.
  const char* symbol_;
  std::atomic<void*> behind_{nullptr};
  std::atomic<bool> has_searched_{false};
  std::atomic<bool> has_failed_{false};
};

}  // namespace blas

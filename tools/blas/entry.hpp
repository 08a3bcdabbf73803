#pragma once

#include <atomic>
#include <optional>

#include "calibration.hpp"
#include "naming.hpp"
#include "reader.hpp"

namespace blas {

/// Comes after BLAS's three.
inline constexpr int lapack_level = 4;

struct Answer {
  /// A reduction's answer, LAPACK's info, or else zero. Empty if the call must go to the BLAS
  /// behind.
  std::optional<Number> value{};
  Choice choice{};  // which then wants to know that call's time
};

/// One exported routine. It decides who serves a call: the device, the BLAS behind, or the host's
/// loops.
class Entry {
 public:
  constexpr Entry(const Symbol& symbol, int level) : symbol_(symbol), level_(level) {}

  /// Computes the call or reports its bad argument. If the answer has no value, the operands are
  /// untouched.
  Answer take(const Reader& arguments, const Call& call);

  /// Whether every call with so short a side is left to the BLAS behind. Levels 1 and 2 count as 0.
  bool passes_on(Index side) {
    if (!has_searched_) search();
    return is_known_to_pass_on(side);
  }

  /// The same, but false before the first call.
  bool is_known_to_pass_on(Index side) const { return least_side_ > 0 && side < least_side_; }
  void* known_behind() const { return behind_; }

  /// The same routine in the BLAS behind; null if there is none, or none can be sought now.
  void* behind() {
    if (!has_searched_) search();
    return behind_;
  }

 private:
  void search();
  Index threshold() const;
  Answer try_device(Precision precision, const Call& call) noexcept;

  // Atomics and no lock: a call may come under the loader's lock, or in a fork.
  Symbol symbol_;
  int level_;
  std::atomic<void*> behind_{nullptr};
  std::atomic<Index> least_side_{0};
  std::atomic<bool> has_searched_{false};
  std::atomic<bool> has_failed_{false};
};

}  // namespace blas

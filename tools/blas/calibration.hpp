#pragma once

// Chooses between the device and the BLAS behind, by timing both.

#include <atomic>

#include "call.hpp"
#include "device.hpp"
#include "naming.hpp"

namespace blas {

/// The seconds for each multiply-add that one side took in calls of some kind.
class Pace {
 public:
  void note(double seconds) {
    before_ = last_.exchange(seconds);
    sum_ = sum_ + seconds;
    if (calls_++ == 0 || seconds < best_) best_ = seconds;
  }

  /// After a call that the host had to repeat, this side sits out others, twice as many each time.
  void note_waste() { calls_to_sit_out_ = Index{8} << std::min<Index>(wasted_calls_++, 20); }
  bool sits_out() { return calls_to_sit_out_ > 0 && calls_to_sit_out_-- > 0; }

  double calls() const { return static_cast<double>(calls_); }

  double best() const { return best_; }

  /// The better of the last two, or 0 until there have been two. The mean counts too, so that a
  /// slow spell may use up what earlier calls have gained.
  double usual() const { return std::min<double>({last_, before_, sum_ / std::max(calls(), 1.0)}); }

 private:
  std::atomic<double> best_{0};
  std::atomic<double> sum_{0};
  std::atomic<double> last_{0};
  std::atomic<double> before_{0};
  std::atomic<Index> calls_{0};
  std::atomic<Index> wasted_calls_{0};
  std::atomic<Index> calls_to_sit_out_{0};
};

/// The side that is to take a call.
struct Choice {
  const char* obstacle = nullptr;  // why it is not the device
  Pace* pace = nullptr;            // of that side, if the call's time is wanted
  double multiply_adds = 0;
  Clock::time_point start{};
  Clock::time_point counts_from{};  // a call that ends sooner is not noted

  /// For when that side has done the call.
  void note_time() const {
    if (pace == nullptr) return;
    const Clock::time_point end = Clock::now();
    if (end < counts_from) return;
    pace->note(std::chrono::duration<double>(end - start).count() / multiply_adds);
  }
};

/// For a large call of level 3 or of LAPACK. It first times a GEMM of about that size on both
/// sides, if it has not yet, and throws if the device fails at that.
Choice choose_by_timing(Naming naming, Precision precision, const Call& call);

}  // namespace blas

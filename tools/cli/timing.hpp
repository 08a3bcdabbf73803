#pragma once

// How calls are timed, and what the device can do at best, by kernels of the benchmark's own.

#include <algorithm>
#include <chrono>
#include <clgemm/core/index.hpp>
#include <clgemm/core/opencl.hpp>
#include <functional>
#include <utility>
#include <vector>

namespace cli {

/// Times calls by the wall clock, in rounds of back-to-back calls that end with one wait.
class Timer {
 public:
  /// Makes a few calls, to learn how many fill a round. Any `restore` gets their count before the
  /// clock starts, and returns once they all have fresh operands.
  Timer(std::function<void()> call, std::function<void()> wait,
        std::function<void(int)> restore = {}, int most_calls = 1024)
      : call_(std::move(call)), wait_(std::move(wait)), restore_(std::move(restore)) {
    while (calls_ < most_calls && seconds_per_call(calls_) * calls_ < round_seconds / 2)
      calls_ = std::min(4 * calls_, most_calls);
  }

  void run_round() {
    if (calls_ > 1) seconds_per_call((calls_ + 3) / 4);  // wakes threads and warms caches
    rounds_.push_back(seconds_per_call(calls_));
  }

  double median_seconds() const {
    std::vector<double> sorted = rounds_;
    std::sort(sorted.begin(), sorted.end());
    return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
  }

 private:
  static constexpr double round_seconds = 0.01;

  double seconds_per_call(int calls) const {
    if (restore_) restore_(calls);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call_();
    wait_();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  }

  std::function<void()> call_;
  std::function<void()> wait_;
  std::function<void(int)> restore_;
  int calls_ = 1;
  std::vector<double> rounds_;
};

/// The floor under every call's time.
double empty_launch_seconds(const cl::CommandQueue& queue);

struct CopySpeed {
  double gbps;          // read plus written
  clgemm::Index bytes;  // each way
};

/// Of a plain copy between two buffers that are far larger than the caches.
CopySpeed copy_speed(const cl::CommandQueue& queue, clgemm::Index rounds);

}  // namespace cli

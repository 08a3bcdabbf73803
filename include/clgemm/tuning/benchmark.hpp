#pragma once

// Checks a candidate setting, and times it against a baseline.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

#include "../core/text.hpp"
#include "../params/tunable.hpp"
#include "../runtime/default_queue.hpp"
#include "../runtime/device.hpp"
#include "test_problem.hpp"

namespace clgemm::detail {

/// Seconds on the host's clock. Events are not used, as some drivers give them wrong times.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A time or a speedup with that many digits after the point, whatever the locale.
inline std::string decimal(double number, std::size_t digits) {
  std::string all = text({std::llround(number * std::pow(10., static_cast<double>(digits)))});
  if (all.size() <= digits) all.insert(0, digits + 1 - all.size(), '0');
  return digits == 0 ? all : all.insert(all.size() - digits, ".");
}

/// The times of a baseline and a candidate, measured in pairs. The ratio within a pair cancels
/// drift in the machine's speed, and the median of the ratios ignores outliers.
class AbTiming {
 public:
  static constexpr std::size_t most_rounds = 61;

  /// Adds a round: the seconds of one call with each setting.
  void add(double baseline, double candidate) {
    baselines_.at(rounds_) = baseline;
    speedups_.at(rounds_++) = baseline / candidate;
    std::sort(baselines_.begin(), baselines_.begin() + static_cast<std::ptrdiff_t>(rounds_));
    std::sort(speedups_.begin(), speedups_.begin() + static_cast<std::ptrdiff_t>(rounds_));
  }

  std::size_t rounds() const { return rounds_; }
  double baseline_seconds() const { return median(baselines_); }
  double candidate_seconds() const { return baseline_seconds() / speedup(); }
  double speedup() const { return median(speedups_); }

  /// The sign test's confidence interval. From 7 rounds on, each bound holds to about 99%.
  double least_speedup() const { return speedups_[outliers()]; }
  double most_speedup() const { return speedups_[rounds_ - 1 - outliers()]; }

  /// Whether more rounds are unlikely to change which is faster.
  bool is_conclusive() const {
    const double margin = rounds_ >= 5 ? 1 : 1.3;
    return rounds_ >= 2 && (least_speedup() > margin || most_speedup() < 1 / margin);
  }

  /// Whether the candidate is faster by more than the noise, and by enough to matter.
  bool is_improvement() const {
    return rounds_ >= 5 && least_speedup() > (rounds_ >= 7 ? 1.01 : 1.1) && speedup() > 1.03;
  }

  /// Needs no significance, as keeping the baseline is safe.
  bool is_regression() const { return speedup() < 0.98; }

 private:
  using Rounds = std::array<double, most_rounds>;

  double median(const Rounds& sorted) const {
    return (sorted[rounds_ / 2] + sorted[(rounds_ - 1) / 2]) / 2;
  }

  std::size_t outliers() const {
    const auto count = static_cast<double>(rounds_);
    return static_cast<std::size_t>((std::max)(0., count / 2 - 1.25 * std::sqrt(count)));
  }

  Rounds baselines_{};
  Rounds speedups_{};
  std::size_t rounds_ = 0;
};

/// Two settings to compare on one call. An empty one stands for the built-in choice.
struct AbTest {
  CallShape call;
  std::optional<ParamValues> baseline;
  std::optional<ParamValues> candidate;
  /// After the minimum of rounds, timing stops once it has taken this long.
  double seconds = 0;
  /// A confirmation run has enough rounds for the sign test, and also checks the timed shape.
  bool is_confirmation = false;
};

/// All that the search needs from a device. A failure throws an `Error`. So does passing the
/// `deadline`, if the runner can enforce it.
class BenchmarkRunner {
 public:
  BenchmarkRunner() = default;
  BenchmarkRunner(const BenchmarkRunner&) = delete;
  BenchmarkRunner& operator=(const BenchmarkRunner&) = delete;
  virtual ~BenchmarkRunner() = default;

  /// The device's heading in the tuning file.
  virtual std::string title() const = 0;
  virtual DeviceInfo device() const = 0;
  virtual ParamValues built_in_choice(const CallShape& call, double deadline) = 0;

  /// Checks the candidate's result on a ragged shape, and then times both settings.
  virtual AbTiming run(const AbTest& test, double deadline) = 0;
};

/// Runs each setting as an entry of the tuning file, so it times what programs will get. It has a
/// context of its own, so the candidates' programs are freed with it.
class InProcessRunner : public BenchmarkRunner {
 public:
  explicit InProcessRunner(cl_device_id device)
      : context_(make_context(device)), handle_(make_queue(context_, device)) {
    release(context_);
  }

  std::string title() const override { return title_of(handle_.state().device()); }

  DeviceInfo device() const override {
    DeviceInfo info = handle_.device_info();
    info.capabilities = info.capabilities & allowed_capabilities();
    return info;
  }

  ParamValues built_in_choice(const CallShape& call, double /*deadline*/) override {
    prepare(call);
    use(std::nullopt);
    return timed_->chosen();
  }

  AbTiming run(const AbTest& test, double /*deadline*/) override {
    prepare(test.call);
    use(test.candidate);
    ragged_->verify();
    if (test.is_confirmation) timed_->verify();

    const int baseline_calls = calls_in_a_round(test.baseline);
    const int candidate_calls = calls_in_a_round(test.candidate);
    const double end = now() + test.seconds;
    AbTiming timing;
    while (needs_another_round(timing, test.is_confirmation, end)) {
      // They take turns to go first, as the second finds warm caches and a higher clock rate.
      const bool baseline_first = timing.rounds() % 2 == 0;
      double baseline = baseline_first ? seconds_per_call(test.baseline, baseline_calls) : 0;
      const double candidate = seconds_per_call(test.candidate, candidate_calls);
      if (!baseline_first) baseline = seconds_per_call(test.baseline, baseline_calls);
      timing.add(baseline, candidate);
    }
    return timing;
  }

 private:
  static constexpr double round_seconds = 0.004;

  static bool needs_another_round(const AbTiming& timing, bool is_confirmation, double end) {
    const std::size_t least_rounds = is_confirmation ? 7 : 2;
    if (timing.rounds() < least_rounds) return true;
    if (timing.rounds() >= AbTiming::most_rounds || now() >= end) return false;
    return (is_confirmation && timing.rounds() < 25) || !timing.is_conclusive();
  }

  void prepare(const CallShape& call) {
    if (ragged_ && timed_->call().kind == call.kind && timed_->call().sizes == call.sizes) return;
    ragged_.reset();
    timed_.emplace(handle_, call);
    ragged_.emplace(timed_->ragged());
  }

  void use(const std::optional<ParamValues>& setting) {
    const TuningEntry entry{{timed_->call().kind, {}}, setting.value_or(ParamValues{})};
    handle_.state().tune_to(setting ? &entry : nullptr);
  }

  double seconds_of(int calls) const {
    const double start = now();
    for (int call = 0; call < calls; ++call) timed_->enqueue();
    check(clFinish(handle_.queue()), "clFinish");
    return now() - start;
  }

  int calls_in_a_round(const std::optional<ParamValues>& setting) {
    use(setting);
    // A slow call is timed twice, as the first may have compiled.
    if (seconds_of(1) > round_seconds && seconds_of(1) > round_seconds) return 1;
    int calls = 2;
    while (calls < 1024 && seconds_of(calls) < round_seconds / 2) calls *= 2;
    return calls;
  }

  double seconds_per_call(const std::optional<ParamValues>& setting, int calls) {
    use(setting);
    if (calls > 1) seconds_of(1);  // the first call also plans, which would distort short ones
    return seconds_of(calls) / calls;
  }

  cl::Context context_;
  Handle handle_;
  std::optional<TestProblem> timed_;
  std::optional<TestProblem> ragged_;
};

}  // namespace clgemm::detail

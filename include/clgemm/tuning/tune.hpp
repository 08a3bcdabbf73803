#pragma once

// The search of `clgemm tune`, in this process; see docs/reference/tuner.md.

#include <array>
#include <vector>

#include "../core/bindings.hpp"
#include "benchmark.hpp"
#include "cases.hpp"
#include "options.hpp"
#include "search.hpp"

namespace clgemm::tuning {

/// A call to be tuned. Its output is column-major, and so is each input that is not transposed.
class Case {
 public:
  template <class Precision>
  static Case gemm(Index m, Index n, Index k, bool trans_a = false, bool trans_b = false,
                   Index batch = 1) {
    return of<detail::Tunable::gemm, Precision>({m, n, k, batch}, {trans_a, trans_b});
  }

  template <class Precision>
  static Case gemv(Index m, Index n, bool trans_a = false) {
    return of<detail::Tunable::gemv, Precision>({m, n, 1, 1}, {trans_a});
  }

  template <class T>
  static Case ger(Index m, Index n) {
    return of<detail::Tunable::ger, T>({m, n, 1, 1});
  }

  template <class T>
  static Case axpy(Index n) {
    return of<detail::Tunable::axpy, T>({1, n, 1, 1});
  }

  template <class T>
  static Case dot(Index n) {
    return of<detail::Tunable::dot, T>({1, n, 1, 1});
  }

  template <class T>
  static Case omatcopy(Index m, Index n, bool trans_a = false) {
    return of<detail::Tunable::omatcopy, T>({m, n, 1, 1}, {trans_a});
  }

  /// The classes of shapes that `clgemm tune` takes by default.
  template <class Precision>
  static std::vector<Case> usual(const detail::Retained<cl::CommandQueue>& queue) {
    std::vector<Case> cases;
    for (const detail::TuningCase& each :
         usual_cases(detail::info_of(device_of(queue.object)), detail::arithmetic_of<Precision>))
      cases.push_back(Case(each));
    return cases;
  }

 private:
  friend std::vector<Result> tune(const detail::Retained<cl::CommandQueue>&,
                                  const std::vector<Case>&, const Options&);

  explicit Case(const detail::TuningCase& tuning_case) : case_(tuning_case) {}

  template <detail::Tunable Routine, class Precision>
  static Case of(const std::array<Index, 4>& sizes, std::array<bool, 2> row_major = {}) {
    constexpr detail::Arithmetic precision = detail::arithmetic_of<Precision>;
    static_assert(info_of(Routine).has(precision), "clgemm: this routine lacks that precision");
    return Case(detail::TuningCase::exactly({{Routine, precision, row_major}, sizes}));
  }

  static cl_device_id device_of(const cl::CommandQueue& queue) {
    if (queue() == nullptr) detail::fail({"the command queue is null"});
    return detail::info<cl_device_id>(queue(), CL_QUEUE_DEVICE);
  }

  detail::TuningCase case_;
};

/// Tunes the cases on the queue's device, and saves the winners. Returns a result for each distinct
/// case. Unlike the command, it cannot survive a driver that crashes or hangs.
inline std::vector<Result> tune(const detail::Retained<cl::CommandQueue>& queue,
                                const std::vector<Case>& cases, const Options& options = {}) {
  std::vector<detail::TuningCase> tuning_cases;
  tuning_cases.reserve(cases.size());
  for (const Case& each : cases) tuning_cases.push_back(each.case_);
  detail::InProcessRunner runner(Case::device_of(queue.object));
  return tune_cases(runner, tuning_cases, options);
}

}  // namespace clgemm::tuning

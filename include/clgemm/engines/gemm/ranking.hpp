#pragma once

#include <algorithm>
#include <limits>

#include "../../params/gemm_presets.hpp"
#include "../../runtime/scratch.hpp"
#include "architecture.hpp"
#include "choice.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// However fast its kernels, a call takes this many of a GPU's cycles to enqueue.
constexpr float enqueue_cycles(int launches) { return 7500 + 10500 * static_cast<float>(launches); }

/// Two kinds of work side by side: the lesser is not quite hidden by the greater.
inline float overlapped(float first, float second) {
  const float greater = (std::max)(first, second);
  const float ratio = (std::min)(first, second) / greater;
  return greater * (1 + 0.26F * ratio * ratio * ratio);
}

/// Keeps the choice that is expected to be fastest on a GPU. Of equals it keeps the first, so that
/// small products, which all wait for the host, mostly share one program.
class Ranking {
 public:
  Ranking(const DeviceFacts& device, const GemmProblem& problem, bool with_scratch)
      : device_(device),
        problem_(problem),
        most_slices_(with_scratch && problem.extras.stair == 0
                         ? most_scratch_bytes / problem.format().sum_bytes() /
                               (problem.m() * problem.n() * problem.count())
                         : 1) {}

  const GemmChoice& best() const { return best_; }
  float cycles() const { return cycles_; }

  /// Tries k whole, and the splits that give every compute unit the same number of work-groups.
  /// Returns whether the parameters can run at all.
  template <class Params, class Model>
  bool offer(const Params& p, const Model& model) {
    if (!GemmChoice{p}.fits(device_, problem_.arithmetic())) return false;
    const GemmExtras& extras = problem_.extras;
    if (extras.stair % (extras.stairs == Dimension::rows ? p.tile_m : p.tile_n) != 0) return false;
    const auto consider = [&](Index slices) {
      const float cycles = model.cycles(p, slices);
      if (cycles >= cycles_) return;
      best_ = {p, slices};
      cycles_ = cycles;
    };
    consider(1);
    const Index tiles = larger(1, problem_.tiles(p.tile_m, p.tile_n) * problem_.count());
    for (const Index groups_per_unit : {1, 2, 3, 4, 6, 8, 12}) {
      const Index slices = groups_per_unit * gpu_cores(device_) / tiles;
      if (slices > most_slices_ || slices * larger(64, 2 * Index{p.tile_k}) > problem_.k()) break;
      if (slices > 1) consider(slices);
    }
    return true;
  }

 private:
  const DeviceFacts& device_;
  const GemmProblem& problem_;
  Index most_slices_;
  GemmChoice best_{params::GemmMinimal()};
  float cycles_ = std::numeric_limits<float>::infinity();
};

}  // namespace clgemm::detail

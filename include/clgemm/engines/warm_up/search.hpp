#pragma once

// `warm_up_to`: looks for the programs that smaller calls need.

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../execute.hpp"
#include "builds.hpp"
#include "shrink.hpp"

namespace clgemm::detail {

/// Takes smaller problems through the loop of a call. All combinations of sizes would be too many,
/// so it starts from a scattering of them, and then looks around each that needs a new kernel.
template <class Problem>
class SizeSearch {
 public:
  SizeSearch(const Call& call, const Problem& largest, Builds<>& builds)
      : call_(call), largest_(largest), builds_(builds) {
    Sample sample;
    Problem problem = largest;
    shrink(problem, sample);
    limits_ = sample.limits();
    for (const Index limit : limits_) ladders_.push_back(ladder_to(limit));
  }

  void run() {
    draws_ = 0;
    visit(limits_);
    visit_tuned_sizes();
    for (int turn = 0; turn < scattered_samples; ++turn) visit(varied(limits_, 2, 3));
    while (!finds_.empty()) {
      const Numbers find = std::move(finds_.back());
      finds_.pop_back();
      look_around(find);
    }
  }

 private:
  using Numbers = std::vector<Index>;

  static constexpr int scattered_samples = 2000;
  static constexpr int nearby_samples = 100;

  /// Varies each number over its whole ladder, and then several at once.
  void look_around(const Numbers& find) {
    for (std::size_t i = 0; i < find.size(); ++i) {
      Numbers neighbour = find;
      for (const Index rung : ladders_[i]) {
        neighbour[i] = rung;
        visit(neighbour);
      }
    }
    for (int turn = 0; turn < nearby_samples; ++turn) visit(varied(find, 1, 2));
  }

  void visit(const Numbers& numbers) {
    Sample sample(numbers);
    Problem problem = largest_;
    shrink(problem, sample);
    const std::size_t seen = builds_.seen();
    try {
      Chain chain = call_.handle.chain({});
      Execution(call_.handle, call_.custom, &chain, {}, &builds_).run(problem);
    } catch (const DeviceError&) {  // such a call would be refused, so it needs no program
    }
    if (builds_.seen() > seen) finds_.push_back(numbers);
  }

  /// An entry of the tuning file may be for one size alone. GEMM's are among its candidates.
  void visit_tuned_sizes() {
    for (const Tunable routine :
         {Tunable::gemv, Tunable::ger, Tunable::axpy, Tunable::dot, Tunable::omatcopy}) {
      for (const TuningTable::Row& row : call_.handle.state().tuning().rows(routine)) {
        const auto& [m, n, k, count] = row.coverage.ranges;
        for (const Index rows : {m.least, m.most}) {
          for (const Index cols : {n.least, n.most}) {
            Numbers numbers(limits_.size(), 1);
            numbers[0] = rows;
            numbers[1] = cols;
            visit(numbers);
            std::swap(numbers[0], numbers[1]);
            visit(numbers);
          }
        }
      }
    }
  }

  /// Replaces about `some` in `all` of the numbers, by a rung, a size a little below one, or any
  /// size.
  Numbers varied(Numbers numbers, Index some, Index all) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (draw(all) >= some) continue;
      const Numbers& ladder = ladders_[i];
      const Index rung = ladder[static_cast<std::size_t>(draw(static_cast<Index>(ladder.size())))];
      const Index kind = draw(4);
      numbers[i] = kind == 0 ? draw(limits_[i]) : kind == 1 ? rung - draw(rung / 3) : rung;
    }
    return numbers;
  }

  /// Below `end`, or else 0. Every run draws the same.
  Index draw(Index end) { return static_cast<Index>(digest_of(++draws_, 0) >> 1) % larger(end, 1); }

  const Call& call_;
  const Problem& largest_;
  Builds<>& builds_;
  Numbers limits_;
  std::vector<Numbers> ladders_;
  std::vector<Numbers> finds_;
  std::uint64_t draws_ = 0;
};

}  // namespace clgemm::detail

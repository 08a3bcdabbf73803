#pragma once

// The sizes at which `warm_up_to` plans a call.

#include <cstddef>
#include <utility>
#include <vector>

#include "../../core/index.hpp"

namespace clgemm::detail {

/// Sizes from 0 to `most`. Rules change at round numbers, so it has those and their neighbours,
/// and near the top both odd sizes and whole vectors.
inline std::vector<Index> ladder_to(Index most) {
  std::vector<Index> ladder;
  const auto add = [&](Index size) {
    for (const Index rung : ladder) {
      if (rung == size) return;
    }
    if (0 <= size && size <= most) ladder.push_back(size);
  };
  add(0);
  for (Index power = 1; power <= most && power <= largest_index / 2; power *= 2) {
    for (const Index size : {power, power + 1, power + power / 2}) add(size);
  }
  for (const Index step : {16, 8, 4, 2}) add(most / step * step);
  add(most - 1);
  add(most);
  return ladder;
}

/// One smaller call, as the numbers that `shrink` asks for in turn. For one problem it always asks
/// the same questions.
class Sample {
 public:
  /// Numbers that are missing or too large are as large as they may be.
  explicit Sample(std::vector<Index> numbers = {}) : numbers_(std::move(numbers)) {}

  Index up_to(Index most) {
    const std::size_t turn = limits_.size();
    limits_.push_back(most);
    return turn < numbers_.size() ? smaller(numbers_[turn], most) : most;
  }

  bool either() { return up_to(1) == 1; }

  /// The most that each number so far could have been.
  const std::vector<Index>& limits() const { return limits_; }

  /// A list of offsets for a batch, whose operands all have the same count.
  const Index* zeros(Index count) {
    zeros_.resize(static_cast<std::size_t>(count) + 1);
    return zeros_.data();
  }

 private:
  std::vector<Index> numbers_;
  std::vector<Index> limits_;
  std::vector<Index> zeros_;
};

}  // namespace clgemm::detail

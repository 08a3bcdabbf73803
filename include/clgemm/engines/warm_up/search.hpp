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
/// so it starts from a scattering of them. From each that needs a new kernel, it then varies one
/// number at a time over its whole ladder.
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
    visit(limits_);
    visit_tuned_sizes();
    for (std::uint64_t seed = 0; seed < scattered_samples; ++seed) visit(scattered(seed));
    while (!finds_.empty()) {
      const Numbers find = std::move(finds_.back());
      finds_.pop_back();
      for (std::size_t i = 0; i < find.size(); ++i) {
        Numbers neighbour = find;
        for (const Index rung : ladders_[i]) {
          neighbour[i] = rung;
          visit(neighbour);
        }
      }
    }
  }

 private:
  using Numbers = std::vector<Index>;

  static constexpr std::uint64_t scattered_samples = 1000;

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

  /// A third of the numbers are at their limits, as some choices take several large sizes.
  Numbers scattered(std::uint64_t seed) const {
    Numbers numbers;
    for (const Numbers& ladder : ladders_) {
      const std::uint64_t bits = digest_of(numbers.size() + 1, digest_of(seed, 1));
      numbers.push_back(bits % 3 == 0 ? limits_[numbers.size()] : ladder[bits / 3 % ladder.size()]);
    }
    return numbers;
  }

  const Call& call_;
  const Problem& largest_;
  Builds<>& builds_;
  Numbers limits_;
  std::vector<Numbers> ladders_;
  std::vector<Numbers> finds_;
};

}  // namespace clgemm::detail

#pragma once

#include <cstddef>
#include <vector>

#include "../core/error.hpp"
#include "../params/coverage.hpp"
#include "../runtime/device.hpp"

namespace clgemm::detail {

/// What one search is about.
struct Subject {
  /// The call that the search times.
  CallShape call;
  /// The calls that its winner will serve.
  Coverage coverage;
  /// Its share of the time.
  double weight = 1;

  static Subject exactly(const CallShape& call) {
    Subject subject{call, {call.kind}};
    for (std::size_t i = 0; i < call.sizes.size(); ++i) {
      const Index size = call.sizes[i];
      if (size < 1) fail({size_names[i], " is ", size, ", but a tuner needs at least 1"});
      subject.coverage.ranges[i] = {size, size};
    }
    return subject;
  }

  /// Ragged shapes at both ends of a class, on which a winner must not lose.
  std::vector<CallShape> witnesses() const {
    CallShape small = call;
    CallShape large = call;
    for (std::size_t i = 0; i < call.sizes.size(); ++i) {
      const auto [least, most] = coverage.ranges[i];
      small.sizes[i] = smaller(least | 1, most);
      large.sizes[i] = most < largest_index ? most : (call.sizes[i] * 5 / 4) | 1;
    }
    if (small.sizes == large.sizes) return {};
    return {small, large};
  }
};

}  // namespace clgemm::detail

#pragma once

#include <algorithm>
#include <atomic>
#include <clgemm/core/index.hpp>
#include <functional>
#include <thread>
#include <vector>

namespace cli {

using clgemm::Index;

/// Calls `work(first, end)` on ranges that cover [0, count), on every core if there is enough to
/// do. Each index stands for about `elements_each` elements. `work` must not throw.
inline void in_parallel(Index count, Index elements_each,
                        const std::function<void(Index, Index)>& work) {
  constexpr Index least_elements = 1 << 16;
  const Index cores = std::max(std::thread::hardware_concurrency(), 1U);
  // Several ranges a core, since a triangle's are unequal.
  const Index step = std::max(clgemm::detail::ceil_div(count, 4 * cores),
                              clgemm::detail::ceil_div(least_elements, elements_each));
  std::atomic<Index> next = 0;
  const auto take_ranges = [&] {
    for (Index first = 0; (first = next.fetch_add(step)) < count;) {
      work(first, std::min(first + step, count));
    }
  };
  std::vector<std::thread> threads;
  for (Index i = 1; i < cores && i * step < count; ++i) threads.emplace_back(take_ranges);
  take_ranges();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace cli

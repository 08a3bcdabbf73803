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
/// do. Each index stands for about `elements_each` elements. `work` must not throw. A call
/// from within shared work stays on its thread.
inline void in_parallel(Index count, Index elements_each,
                        const std::function<void(Index, Index)>& work) {
  constexpr Index least_elements = 1 << 16;
  static const Index cores = std::max(std::thread::hardware_concurrency(), 1U);
  static thread_local bool is_shared = false;
  // Several ranges a core, since a triangle's are unequal.
  const Index step = std::max(clgemm::detail::ceil_div(count, 4 * cores),
                              clgemm::detail::ceil_div(least_elements, elements_each));
  if (is_shared || count <= step) return work(0, count);
  std::atomic<Index> next = 0;
  const auto take_ranges = [&] {
    is_shared = true;
    for (Index first = 0; (first = next.fetch_add(step)) < count;) {
      work(first, std::min(first + step, count));
    }
    is_shared = false;
  };
  std::vector<std::thread> threads;
  for (Index i = 1; i < cores && i * step < count; ++i) threads.emplace_back(take_ranges);
  take_ranges();
  for (std::thread& thread : threads) thread.join();
}

template <class IsRight>
bool all_in_parallel(Index count, Index elements_each, IsRight is_right) {
  std::atomic<bool> right = true;
  in_parallel(count, elements_each, [&](Index first, Index end) {
    Index i = first;
    while (i < end && is_right(i)) ++i;
    if (i < end) right = false;
  });
  return right;
}

}  // namespace cli

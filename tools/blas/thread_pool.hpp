#pragma once

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>

namespace blas {

/// Shares the steps of a loop among threads, which never end. So it must never be destroyed.
class ThreadPool {
 public:
  /// The caller counts as one, and no more run than the process has processors.
  explicit ThreadPool(std::size_t most_threads) {
    cpu_set_t processors;
    const bool is_known = sched_getaffinity(0, sizeof processors, &processors) == 0;
    const auto count = is_known ? static_cast<std::size_t>(CPU_COUNT(&processors)) : most_threads;
    unstarted_ = std::min(count, most_threads) - 1;
  }

  /// Calls `step` on each index below `count`. It must not throw.
  void run(std::size_t count, const std::function<void(std::size_t)>& step) {
    if (count > 1) start_threads();
    std::unique_lock<std::mutex> lock(mutex_);
    step_ = &step;
    next_ = 0;
    count_ = unfinished_ = count;
    if (count > 1) has_steps_.notify_all();
    take_steps(lock);
    is_done_.wait(lock, [&] { return unfinished_ == 0; });
  }

 private:
  void start_threads() {
    try {
      for (; unstarted_ > 0; --unstarted_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      unstarted_ = 0;  // those that there are will do
    }
  }

  [[noreturn]] void serve() {
    for (std::unique_lock<std::mutex> lock(mutex_);;) {
      has_steps_.wait(lock, [&] { return next_ < count_; });
      take_steps(lock);
    }
  }

  void take_steps(std::unique_lock<std::mutex>& lock) {
    while (next_ < count_) {
      const std::size_t index = next_++;
      lock.unlock();
      (*step_)(index);
      lock.lock();
      if (--unfinished_ == 0) is_done_.notify_one();
    }
  }

  std::size_t unstarted_ = 0;
  std::mutex mutex_;
  std::condition_variable has_steps_;
  std::condition_variable is_done_;
  const std::function<void(std::size_t)>* step_ = nullptr;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  std::size_t unfinished_ = 0;
};

}  // namespace blas

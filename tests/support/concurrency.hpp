#pragma once

#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "device.hpp"

namespace test {

/// A user event that a failing test does not leave unset, which would hang the next.
class Gate {
 public:
  ~Gate() { open(); }

  const cl::Event& event() const { return event_; }
  void open() {
    if (!is_open_) event_.setStatus(CL_COMPLETE);
    is_open_ = true;
  }

 private:
  cl::UserEvent event_{context_of(queue())};
  bool is_open_ = false;
};

inline bool is_pending(const cl::Event& event) {
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
}

/// How many of eight threads, which start together, return true.
template <class Work>
int successes_of_8_threads(Work work) {
  std::atomic<int> ready{0};
  std::array<std::future<bool>, 8> results;
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] {
      const int index = ready++;
      while (ready < 8) std::this_thread::yield();
      return work(index);
    });
  }
  int successes = 0;
  for (auto& result : results) successes += result.get() ? 1 : 0;
  return successes;
}

}  // namespace test

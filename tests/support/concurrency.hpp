#pragma once

#include <array>
#include <atomic>
#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "catch.hpp"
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

  /// Replaces the buffer by one of NaN, into which `supplier` copies it once the gate is open.
  cl::Event delay(cl::Buffer& buffer, const cl::CommandQueue& supplier) const {
    const std::size_t bytes = buffer.getInfo<CL_MEM_SIZE>();
    const cl::Buffer original = std::exchange(buffer, dirty_scratch(bytes));
    const clgemm::Events held = {event_};
    cl::Event copied;
    supplier.enqueueCopyBuffer(original, buffer, 0, 0, bytes, &held, &copied);
    supplier.flush();
    return copied;
  }

 private:
  cl::UserEvent event_{context_of(queue())};
  bool is_open_ = false;
};

/// Runs the calling test twice: in order, and out of order. Null if the device cannot.
inline cl::CommandQueue queue_of_each_kind() {
  const bool out_of_order = GENERATE(false, true);
  return sibling_of(queue(), out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
}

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

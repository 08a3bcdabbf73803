#pragma once

// Buffers, and the commands of one Python call. Nothing here touches Python, so all of it can run
// without the GIL.

#include <clgemm/engines/problems.hpp>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace clgemm::python {

class Buffer {
 public:
  explicit Buffer(cl::Buffer buffer) : buffer_(std::move(buffer)) {}
  Buffer(Buffer&&) = default;
  Buffer& operator=(Buffer&&) = delete;
  ~Buffer();

  cl_mem get() const { return buffer_(); }

  /// Its parent and its place in that, which tell whether two buffers share memory.
  detail::BufferInfo memory() const;

 private:
  cl::Buffer buffer_;
};

/// Commands that run one after another, on any kind of queue.
class Stream {
 public:
  /// Errors name the routine. A null queue stands for the default one.
  Stream(std::string routine, cl_command_queue queue);

  const char* routine() const { return routine_.c_str(); }
  bool has_doubles() const;
  bool shares_context_with(const Buffer& buffer) const;

  /// Holds back the next command.
  void wait_for(cl_event event);

  Buffer allocate(std::size_t bytes) const;
  /// It never waits for the caller's own queue.
  Buffer upload(const void* from, std::size_t bytes) const;
  /// All earlier commands must have ended.
  void download(const Buffer& buffer, std::size_t offset, void* to, std::size_t bytes) const;

  /// `enqueue` is an engine's.
  template <class Enqueue, class Problem>
  void run(Enqueue enqueue, const Problem& problem, const detail::ParamValues* custom = nullptr) {
    follow(enqueue({routine(), *handle_, custom, wait_list()}, problem));
  }

  /// Submits the commands so far, and returns an event for all of them. The stream owns it.
  cl_event flush();
  /// Flushes, and tells whether the commands have ended. It throws if one has failed.
  bool ends_within(double seconds);

 private:
  detail::WaitList wait_list() const {
    return {after_.empty() ? nullptr : &after_.front()(), after_.size()};
  }
  void follow(cl_event done);

  std::string routine_;
  bool has_default_queue_;
  std::shared_ptr<const detail::Handle> handle_;
  std::vector<cl::Event> after_;
  bool has_own_event_ = false;  // and no other, in `after_`
};

}  // namespace clgemm::python

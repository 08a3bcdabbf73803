#pragma once

#include <memory>
#include <string>
#include <utility>

#include "api.hpp"
#include "buffer.hpp"
#include "chain.hpp"
#include "queue.hpp"
#include "registry.hpp"
#include "scratch.hpp"

namespace clgemm::detail {

/// Where a routine object's calls go: a queue, its device's state, and a source of scratch memory.
class Handle {
 public:
  explicit Handle(cl::CommandQueue queue) : queue_(std::move(queue)) {
    if (queue_() == nullptr) fail({"the command queue is null"});
    in_order_ = (info<cl_command_queue_properties>(queue_(), CL_QUEUE_PROPERTIES) &
                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    state_ = Registry::instance().find(queue_);
  }

  /// A null buffer means no scratch at all.
  void use_scratch(cl::Buffer buffer) {
    scratch_memory_ = buffer() != nullptr
                          ? check_buffer("scratch", buffer(), context(), Access::read_write)
                          : BufferInfo();
    if (scratch_memory_.address % scratch_alignment != 0)
      fail({"scratch must be aligned to ", scratch_alignment, " bytes"});
    // Drivers have their own rules of alignment for an image over a sub-buffer or host memory.
    const Index image_bytes = scratch_memory_.space == buffer() ? device_info().image_bytes() : 0;
    callers_scratch_ =
        std::make_shared<ScratchPool>(std::move(buffer), scratch_memory_.bytes, image_bytes);
  }

  /// From now on calls only make their kernels ready. What else they enqueue, such as the marker
  /// that ends a chain, goes to a new queue.
  void only_warm_up() {
    queue_ = make_queue(cl::Context(context(), true), state_->device());
    callers_scratch_ = scratch().idle_twin(device_info());
    warms_up_ = true;
  }

  DeviceState& state() const { return *state_; }
  cl_command_queue queue() const { return queue_(); }
  cl_context context() const { return state_->context(); }
  const DeviceInfo& device_info() const { return state_->device_info(); }
  ScratchPool& scratch() const { return callers_scratch_ ? *callers_scratch_ : state_->scratch(); }

  /// The caller's own scratch, if there is any.
  const BufferInfo& scratch_memory() const { return scratch_memory_; }

  void check_supports(const Format& format) const {
    if (format.is_double() && !device_info().has_double) {
      fail<DeviceError>({info<std::string>(state_->device(), CL_DEVICE_NAME),
                         " has no double precision (cl_khr_fp64)"});
    }
  }

  Chain chain(const WaitList& after) const {
    for (const cl_event& event : after) {
      if (event != nullptr && info<cl_context>(event, CL_EVENT_CONTEXT) != context()) {
        fail({"event ", &event - after.first,
              " of the wait list is from another context than the queue"});
      }
    }
    if (warms_up_) return Chain::for_warm_up(queue_());
    return {queue_(), in_order_, after, state_->on_pocl()};
  }

  /// Comes after all that a call enqueues or flushes.
  void end_call(const cl::Event& done) const {
    if (state_->on_rusticl()) follow_call_on_rusticl(queue_(), state_->driver_version(), done);
  }

 private:
  static constexpr Index scratch_alignment = 16;

  cl::CommandQueue queue_;
  bool in_order_ = true;
  bool warms_up_ = false;
  std::shared_ptr<DeviceState> state_;
  std::shared_ptr<ScratchPool> callers_scratch_;
  BufferInfo scratch_memory_{};
};

/// Does an entry point's work, and puts "routine: " before the message of any error.
template <class Work>
auto naming_errors(const char* routine, Work work) {
  try {
    check_not_forked();
    return work();
  } catch (Error& error) {
    name_routine(error, routine);
    throw;
  }
}

/// The plain handle, whose reference passes to the caller.
template <class Object>
auto released(Object&& object) {
  return std::exchange(object(), nullptr);
}

template <class T>
std::shared_ptr<const Handle> Runtime<T>::make_handle(const char* routine, cl_command_queue queue) {
  return naming_errors(
      routine, [&] { return std::make_shared<const Handle>(cl::CommandQueue(queue, true)); });
}

template <class T>
std::shared_ptr<const Handle> Runtime<T>::with_scratch(const char* routine, const Handle& handle,
                                                       cl_mem buffer) {
  Handle copy = handle;
  naming_errors(routine, [&] { copy.use_scratch(cl::Buffer(buffer, true)); });
  return std::make_shared<const Handle>(std::move(copy));
}

template <class T>
std::shared_ptr<const Handle> Runtime<T>::for_warm_up(const char* routine, const Handle& handle) {
  Handle copy = handle;
  naming_errors(routine, [&] { copy.only_warm_up(); });
  return std::make_shared<const Handle>(std::move(copy));
}

}  // namespace clgemm::detail

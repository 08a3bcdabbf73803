#pragma once

#include <memory>
#include <utility>

#include "chain.hpp"
#include "operand.hpp"
#include "overlap.hpp"
#include "queue.hpp"
#include "registry.hpp"
#include "scratch.hpp"

namespace clgemm::detail {

/// Where a routine object's calls go: a queue, its device's state, and a source of scratch memory.
class Target {
 public:
  explicit Target(cl::CommandQueue queue) : queue_(std::move(queue)) {
    if (queue_() == nullptr) fail({"the command queue is null"});
    in_order_ = (info<cl_command_queue_properties>(queue_(), CL_QUEUE_PROPERTIES) &
                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    state_ = Registry::instance().find(queue_);
  }

  /// A null buffer means no scratch at all.
  void use_scratch(cl::Buffer buffer) {
    scratch_footprint_ = {};
    if (buffer() != nullptr) {
      const BufferFacts facts = check_buffer("scratch", buffer(), context(), Access::read_write);
      if (facts.address % scratch_alignment != 0) {
        fail({"scratch must be aligned to ", scratch_alignment, " bytes"});
      }
      scratch_footprint_ = footprint_of(facts);
    }
    callers_scratch_ = std::make_shared<ScratchPool>(std::move(buffer), scratch_footprint_.length);
  }

  /// From now on calls only make their kernels ready. What else they enqueue, such as the marker
  /// that ends a chain, goes to a new queue.
  void only_warm_up() {
    queue_ = make_queue(cl::Context(context(), true), state_->device());
    callers_scratch_ = scratch().idle_twin(facts());
    warms_up_ = true;
  }

  DeviceState& state() const { return *state_; }
  cl_command_queue queue() const { return queue_(); }
  cl_context context() const { return state_->context(); }
  const DeviceFacts& facts() const { return state_->facts(); }
  Kernel& kernel(const Recipe& recipe) const { return state_->kernel(recipe); }
  ScratchPool& scratch() const { return callers_scratch_ ? *callers_scratch_ : state_->scratch(); }

  /// The caller's own scratch, if there is any.
  const Footprint& scratch_footprint() const { return scratch_footprint_; }

  template <class View>
  void check_apart_from_scratch(const char* name, const View& operand) const {
    check_apart("scratch", scratch_footprint_, name, operand);
  }

  void check(const char* name, Operand& operand, Access access) const {
    check_operand(name, operand, context(), access);
    check_apart_from_scratch(name, operand);
  }

  void check_supports(const Format& format) const {
    if (format.is_double() && !facts().has_double) {
      fail<DeviceError>({info<std::string>(state_->device(), CL_DEVICE_NAME),
                         " has no double precision (cl_khr_fp64)"});
    }
  }

  Chain chain(const Events& after) const {
    for (const cl::Event& event : after) {
      if (event() != nullptr && info<cl_context>(event(), CL_EVENT_CONTEXT) != context()) {
        fail({"event ", &event - after.data(),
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
  Footprint scratch_footprint_{};
};

}  // namespace clgemm::detail

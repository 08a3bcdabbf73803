#pragma once

#include <utility>
#include <vector>

#include "../core/outlined.hpp"
#include "kernel.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// The kernels of one call. The first waits for the caller's events and each other for the one
/// before it, so the last one's event covers them all, on any kind of queue.
class Chain {
 public:
  Chain(cl_command_queue queue, bool in_order, const Events& after)
      : queue_(queue), in_order_(in_order) {
    for (const cl::Event& event : after) {
      if (event() != nullptr) waits_.push_back(event());
    }
  }

  /// A chain whose kernels are made ready and not enqueued.
  static Chain for_warm_up(cl_command_queue queue) {
    Chain chain(queue, true, {});
    chain.warms_up_ = true;
    return chain;
  }

  cl_command_queue queue() const { return queue_; }
  bool in_order() const { return in_order_; }
  bool started() const { return started_; }

  /// Holds back the first kernel for the last user of its scratch, in place of any named before.
  void wait_for(const cl::Event& event) {
    if (scratch_user_() != nullptr) waits_.pop_back();
    scratch_user_ = event;
    waits_.push_back(event());
  }

  /// Whether the next kernel waits for a user event that is not yet set.
  bool waits_for_host() const {
    bool waits = false;
    for (cl_event event : waits_) {
      waits = waits || (info<cl_command_type>(event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER &&
                        info<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);
    }
    return waits;
  }

  /// Events cost time, and on an in-order queue only the last kernel needs one.
  CLGEMM_DETAIL_OUTLINED void launch(Kernel& kernel, const Grid& grid, const Arguments& arguments,
                                     bool is_last) {
    if (warms_up_) return kernel.warm_up(grid, arguments);
    cl::Event done;
    kernel.enqueue(queue_, grid, arguments, waits_, is_last || !in_order_ ? &done() : nullptr);
    started_ = true;
    last_ = std::move(done);
    waits_.clear();
    if (!in_order_) waits_.push_back(last_());
  }

  /// An event for all that was launched, or for the caller's events if nothing was.
  cl::Event& finish() {
    if (last_() == nullptr) {
      check(clEnqueueMarkerWithWaitList(queue_, static_cast<cl_uint>(waits_.size()),
                                        waits_.empty() ? nullptr : waits_.data(), &last_()),
            "clEnqueueMarkerWithWaitList");
    }
    return last_;
  }

 private:
  cl_command_queue queue_;
  bool in_order_;
  bool warms_up_ = false;
  bool started_ = false;
  std::vector<cl_event> waits_;
  cl::Event scratch_user_;
  cl::Event last_;
};

}  // namespace clgemm::detail

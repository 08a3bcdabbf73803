#pragma once

#include <cstddef>
#include <list>
#include <utility>
#include <vector>

#include "../core/outlined.hpp"
#include "api.hpp"
#include "drivers.hpp"
#include "kernel.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// The kernels of one call. The first waits for the caller's events and each other for the one
/// before it, so the last one's event covers them all, on any kind of queue.
class Chain {
 public:
  Chain(cl_command_queue queue, bool in_order, const WaitList& after, bool on_pocl = false)
      : queue_(queue), in_order_(in_order), on_pocl_(on_pocl) {
    for (cl_event event : after) {
      if (event != nullptr) waits_.push_back(event);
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

  /// The events that the next kernel waits for, beside the queue's order.
  const std::vector<cl_event>& waits() const { return waits_; }

  /// The launches so far that write more than scratch. While there are none, a call can start
  /// again.
  Index writes() const { return writes_; }

  /// After an error, the kernel whose launch it came from, or null.
  Kernel* take_refused() { return std::exchange(refused_, nullptr); }
  bool has_refused() const { return refused_ != nullptr; }

  /// Holds back the next kernel for the last user of its scratch.
  void wait_for(const cl::Event& event) {
    scratch_users_.push_back(event);
    waits_.push_back(event());
  }

  /// Events cost time, and on an in-order queue only the last kernel needs one.
  CLGEMM_DETAIL_OUTLINED void launch(Kernel& kernel, const Grid& grid, const Arguments& arguments,
                                     bool is_last) {
    refused_ = &kernel;
    if (warms_up_ || on_pocl_) kernel.warm_up(grid, arguments);
    if (!warms_up_ && !has_failed_wait()) {
      cl::Event done;
      kernel.enqueue(queue_, grid, arguments, waits_,
                     is_last || !in_order_ || on_pocl_ ? &done() : nullptr);
      started_ = true;
      ++writes_;
      follow(std::move(done));
    }
    refused_ = nullptr;
  }

  /// The same for work-groups in a row, of which one launch may have only so many work-items.
  /// `first_group` is the field of an argument that tells the kernel where its launch starts.
  void launch_row(Kernel& kernel, Index groups, Index group_size, Index most_items,
                  cl_long& first_group, const Arguments& arguments, bool is_last) {
    const Index most = most_items / group_size;
    for (first_group = 0; first_group < groups; first_group += most) {
      launch(kernel, {{smaller(most, groups - first_group), 1, 1}, {group_size, 1, 1}}, arguments,
             is_last && first_group + most >= groups);
    }
  }

  /// Fills the start of a buffer that only this call uses.
  void write(cl_mem to, std::vector<Index> words) {
    transfer("clEnqueueWriteBuffer", [&](cl_uint count, const cl_event* waits, cl::Event& done) {
      const cl_int status =
          clEnqueueWriteBuffer(queue_, to, CL_FALSE, 0, words.size() * sizeof(Index), words.data(),
                               count, waits, &done());
      if (status == CL_SUCCESS) HeldEvents::instance().add(done, std::move(words));
      return status;
    });
  }

  /// Copies to such a buffer. The places count bytes.
  void copy(cl_mem from, Index from_place, cl_mem to, Index to_place, Index bytes) {
    transfer("clEnqueueCopyBuffer", [&](cl_uint count, const cl_event* waits, cl::Event& done) {
      return clEnqueueCopyBuffer(queue_, from, to, static_cast<std::size_t>(from_place),
                                 static_cast<std::size_t>(to_place),
                                 static_cast<std::size_t>(bytes), count, waits, &done());
    });
  }

  /// Launches within its scope write only scratch, so they do not count as `writes`. It has no
  /// effect unless it `holds`.
  class ScratchOnly {
   public:
    explicit ScratchOnly(Chain& chain, bool holds = true)
        : chain_(holds ? &chain : nullptr), writes_(chain.writes_) {}
    ScratchOnly(const ScratchOnly&) = delete;
    ScratchOnly& operator=(const ScratchOnly&) = delete;
    ~ScratchOnly() {
      if (chain_ != nullptr) chain_->writes_ = writes_;
    }

   private:
    Chain* chain_;
    Index writes_;
  };

  /// An event for all that was launched, or for the caller's events if nothing was.
  CLGEMM_DETAIL_OUTLINED cl::Event& finish() {
    if (last_() == nullptr && !has_failed_wait()) {
      cl::Event marker;
      check(clEnqueueMarkerWithWaitList(queue_, static_cast<cl_uint>(waits_.size()),
                                        waits_.empty() ? nullptr : waits_.data(), &marker()),
            "clEnqueueMarkerWithWaitList");
      follow(std::move(marker));
    }
    return last_;
  }

 private:
  template <class Enqueue>
  void transfer(const char* function, Enqueue enqueue) {
    if (warms_up_ || has_failed_wait()) return;
    cl::Event done;
    check(enqueue(static_cast<cl_uint>(waits_.size()), waits_.empty() ? nullptr : waits_.data(),
                  done),
          function);
    started_ = true;
    follow(std::move(done));
  }

  CLGEMM_DETAIL_OUTLINED void follow(cl::Event done) {
    if (on_pocl_) HeldEvents::instance().add(done);
    last_ = std::move(done);
    waits_.clear();
    if (!in_order_) waits_.push_back(last_());
  }

  /// PoCL before 7 would wait for ever for an event that has failed, so that becomes the call's.
  CLGEMM_DETAIL_OUTLINED bool has_failed_wait() {
    for (std::size_t i = 0; on_pocl_ && i < waits_.size(); ++i) {
      if (status_of(waits_[i]) >= CL_COMPLETE) continue;
      last_ = cl::Event(waits_[i], true);
      return true;
    }
    return false;
  }

  cl_command_queue queue_;
  bool in_order_;
  bool on_pocl_;
  bool warms_up_ = false;
  bool started_ = false;
  Index writes_ = 0;
  Kernel* refused_ = nullptr;
  std::vector<cl_event> waits_;
  std::list<cl::Event> scratch_users_;
  cl::Event last_;
};

}  // namespace clgemm::detail

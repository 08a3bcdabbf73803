#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include "../core/few.hpp"
#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "chain.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// The most scratch that a call takes, unless it runs on matrix units or a user's struct needs
/// more. Larger work is done in passes.
inline constexpr Index most_scratch_bytes = Index{64} << 20;

/// Lends buffers to calls, and sees that two calls in flight never use one at the same time.
class ScratchPool {
 public:
  /// The library's own pool: a fixed set of slots, 232 MiB in all, each allocated on first need,
  /// and a last one that grows to any larger request.
  CLGEMM_DETAIL_RARE explicit ScratchPool(cl_context context) : context_(context) {
    constexpr std::array<std::size_t, 5> counts = {32, 16, 8, 3, 2};
    Index bytes = most_scratch_bytes >> 8;
    for (const std::size_t count : counts) {
      for (std::size_t i = 0; i < count; ++i) slots_.add().bytes = bytes;
      bytes *= 4;
    }
    slots_.add().bytes = largest_index;
  }

  /// A pool of just the caller's buffer.
  ScratchPool(cl::Buffer buffer, Index bytes) {
    Slot& slot = slots_.add();
    slot.buffer = std::move(buffer);
    slot.bytes = slot.allocated = bytes;
  }

  /// A pool with the same limits and no calls in flight. It may share a buffer with this one, so it
  /// serves only a warm-up, whose kernels never touch theirs.
  std::shared_ptr<ScratchPool> idle_twin() const {
    return is_own() ? std::make_shared<ScratchPool>(context_)
                    : std::make_shared<ScratchPool>(slots_.back().buffer, most_bytes());
  }

  Index most_bytes() const { return slots_.back().bytes; }

  /// Calls `launch(buffer)`, which adds kernels to the chain, and finishes the chain. Returns
  /// false, with nothing enqueued, if no buffer of that size can be had.
  template <class Launch>
  bool lend(Index bytes, Chain& chain, Launch launch) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Slot* slot = find(bytes, chain);
    if (slot == nullptr || !allocate(*slot, bytes)) return false;

    const bool busy = is_busy(*slot);
    if (busy && !follows_in_order(*slot, chain)) chain.wait_for(slot->last_use);
    const bool held_by_host = (busy && slot->held_by_host) || chain.waits_for_host();
    const auto record_use = [&] {
      slot->last_use = chain.finish();
      slot->queue = chain.queue();
      slot->held_by_host = held_by_host;
      check(clFlush(chain.queue()), "clFlush");  // or another queue could not wait for that event
    };
    try {
      launch(slot->buffer());
      record_use();
    } catch (const OpenClError& error) {
      // Kernels that were enqueued keep the buffer alive, and no later call may run beside them.
      if (is_own()) {
        slot->vacate();
      } else if (chain.started()) {
        record_use();
      }
      // Some drivers allocate only when a kernel first uses a buffer.
      if (!chain.started() && is_out_of_memory(error.status())) return false;
      throw;
    }
    return true;
  }

 private:
  struct Slot {
    Index bytes = 0;
    cl::Buffer buffer{};
    cl::Event last_use{};
    cl_command_queue queue = nullptr;
    bool held_by_host = false;  // its last use waits for a user event
    Index allocated = 0;

    void vacate() {
      buffer = cl::Buffer();
      last_use = cl::Event();
      queue = nullptr;
      allocated = 0;
    }
  };

  static bool is_busy(const Slot& slot) {
    return slot.last_use() != nullptr &&
           info<cl_int>(slot.last_use(), CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
  }

  static bool follows_in_order(const Slot& slot, const Chain& chain) {
    return chain.in_order() && slot.queue == chain.queue();
  }

  bool is_own() const { return context_ != nullptr; }

  /// The smallest free slot that suffices, or else a busy one to wait for. Of the library's own,
  /// never one held by the host, which may set its event only after this call is complete.
  Slot* find(Index bytes, const Chain& chain) {
    Slot* to_wait_for = nullptr;
    for (Slot& slot : slots_) {
      if (slot.bytes < bytes) continue;
      if (slot.bytes == largest_index && bytes <= most_scratch_bytes) break;
      if (follows_in_order(slot, chain) || !is_busy(slot)) return &slot;
      if (to_wait_for == nullptr && !(slot.held_by_host && is_own())) to_wait_for = &slot;
    }
    return to_wait_for;
  }

  bool allocate(Slot& slot, Index bytes) const {
    if (slot.allocated >= bytes) return true;
    // Calls in flight keep outgrown buffers alive. Growing by a quarter bounds the sum of those.
    const Index size =
        slot.bytes == largest_index ? larger(bytes, slot.allocated / 4 * 5) : slot.bytes;
    slot.vacate();
    slot.buffer() = clCreateBuffer(context_, CL_MEM_READ_WRITE, static_cast<std::size_t>(size),
                                   nullptr, nullptr);
    if (slot.buffer() != nullptr) slot.allocated = size;
    return slot.buffer() != nullptr;
  }

  std::mutex mutex_;
  cl_context context_ = nullptr;
  Few<Slot, 62> slots_;
};

}  // namespace clgemm::detail

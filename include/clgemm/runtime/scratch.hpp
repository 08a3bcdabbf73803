#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "buffer.hpp"
#include "chain.hpp"
#include "device.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// The most scratch that a call takes, unless it runs on matrix units or a user's struct needs
/// more. Larger work is done in passes.
inline constexpr Index most_scratch_bytes = Index{64} << 20;

/// Kernels may count in these, and must leave them at zero. Unlike a scratch buffer, they can
/// therefore be used without a launch that clears them.
inline constexpr Index scratch_counters = 4096;

/// What a call needs with its scratch buffer.
struct ScratchNeeds {
  bool image = false;
  bool counters = false;

  void add(const ScratchNeeds& other) {
    image |= other.image;
    counters |= other.counters;
  }
};

/// Lends buffers to calls, and sees that two calls in flight never use one at the same time.
class ScratchPool {
 public:
  /// The library's own pool, which allocates on need.
  ScratchPool(cl_context context, const DeviceInfo& device, cl_mem_flags access = CL_MEM_READ_WRITE,
              Index least_bytes = Index{256} << 10)
      : context_(context),
        flags_(device.buffer_flags(access)),
        least_bytes_(least_bytes),
        most_bytes_(device.max_buffer_bytes),
        image_bytes_(device.image_bytes()) {}

  /// A pool of just the caller's buffer, of which an image may cover up to `image_bytes`.
  ScratchPool(cl::Buffer buffer, Index bytes, Index image_bytes)
      : callers_buffer_(std::move(buffer)), most_bytes_(bytes), image_bytes_(image_bytes) {
    slots_.push_back({bytes, callers_buffer_});
  }

  /// A pool with the same limits and no calls in flight. It may share a buffer with this one, so it
  /// serves only a warm-up, whose kernels never touch theirs.
  std::shared_ptr<ScratchPool> idle_twin(const DeviceInfo& device) const {
    auto twin = is_own() ? std::make_shared<ScratchPool>(context_, device)
                         : std::make_shared<ScratchPool>(callers_buffer_, most_bytes_, 0);
    twin->image_bytes_ = image_bytes_.load();
    return twin;
  }

  Index most_bytes() const { return most_bytes_; }
  /// False for good once the driver has refused one.
  bool makes_images() const { return image_bytes_ > 0; }

  /// For the library's own pool. Kernels that were enqueued keep their buffers alive.
  CLGEMM_DETAIL_RARE void clear() {
    const std::lock_guard<std::mutex> lock(mutex_);
    slots_.clear();
  }

  /// Calls `launch(buffer, image, counters)`, which adds kernels to the chain, and finishes the
  /// chain. Returns false, with nothing enqueued, if no buffer of that size can be had, or not what
  /// is needed with it.
  template <class Launch>
  bool lend(Index bytes, ScratchNeeds needs, Chain& chain, Launch launch) {
    if (bytes > most_bytes_) return false;
    std::unique_lock<std::mutex> lock(mutex_);
    if (!is_own()) {
      Slot& slot = slots_.front();
      if (!equip(slot, needs)) return false;
      if (availability(slot, chain) > Availability::ordered) chain.wait_for(slot.last_use);
      try {
        launch(slot.buffer(), slot.image(), slot.counters());
      } catch (const Error&) {
        record_use(slot, chain);
        throw;
      }
      record_use(slot, chain);
      return true;
    }

    // It is out of the pool meanwhile, and after an error it never returns.
    Slots lent = take(bytes, chain);
    if (lent.empty() || !equip(lent.front(), needs)) return false;
    // A flush costs a tenth of a small call. Without it, a second queue takes one buffer more.
    const bool flushes = !slots_.empty() || lent.front().queue != chain.queue();
    lock.unlock();
    launch(lent.front().buffer(), lent.front().image(), lent.front().counters());
    record_use(lent.front(), chain, flushes);
    lock.lock();
    auto place = slots_.begin();
    while (place != slots_.end() && place->bytes > lent.front().bytes) ++place;
    slots_.splice(place, lent);
    return true;
  }

 private:
  /// What the pool keeps while it is idle, beside its largest buffer.
  static constexpr Index kept_bytes = 2 * most_scratch_bytes;
  /// The calls on an out-of-order queue that may overlap, and the calls that may be held back.
  static constexpr std::size_t most_overlapping = 8;
  static constexpr std::size_t most_slots = 1024;

  enum class Availability {
    failed,  // a use before the last may still be running
    idle,
    ordered,  // the call follows the last use anyway
    soon,     // the last use waits for nothing that the call does not
    held      // the host may hold the last use back until this call is complete
  };

  struct Slot {
    Index bytes = 0;
    cl::Buffer buffer{};
    cl::Buffer image{};  // over the buffer
    cl::Buffer counters{};
    cl::Event last_use{};
    cl_command_queue queue = nullptr;
    std::list<cl::Event> waits{};  // of its last use, on an out-of-order queue
    Availability state = Availability::idle;
  };
  using Slots = std::list<Slot>;

  bool is_own() const { return context_ != nullptr; }

  /// Makes what the slot still lacks. Returns whether it has all that is needed.
  CLGEMM_DETAIL_OUTLINED bool equip(Slot& slot, ScratchNeeds needs) {
    const auto context = [&] { return info<cl_context>(slot.buffer(), CL_MEM_CONTEXT); };
    if (needs.image && slot.image() == nullptr && makes_images()) {
      const Index pixels = smaller(slot.bytes, image_bytes_) / pixel_bytes;
      slot.image = image_over(context(), slot.buffer(), static_cast<std::size_t>(pixels));
      if (slot.image() == nullptr) image_bytes_ = 0;
    }
    if (needs.counters && slot.counters() == nullptr) {
      std::array<cl_uint, scratch_counters> zeros{};
      slot.counters = cl::Buffer(
          clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros.data(), nullptr));
    }
    return (!needs.image || slot.image() != nullptr) &&
           (!needs.counters || slot.counters() != nullptr);
  }

  static bool is_among(const cl::Event& event, const Chain& chain) {
    return std::find(chain.waits().begin(), chain.waits().end(), event()) != chain.waits().end();
  }

  CLGEMM_DETAIL_OUTLINED static Availability availability(const Slot& slot, const Chain& chain) {
    const cl_int status = slot.last_use() != nullptr ? status_of(slot.last_use()) : CL_COMPLETE;
    if (status <= CL_COMPLETE) return status < 0 ? Availability::failed : Availability::idle;
    const bool shares_queue = slot.queue == chain.queue();
    if ((shares_queue && chain.in_order()) || is_among(slot.last_use, chain))
      return Availability::ordered;
    bool is_held = !shares_queue;
    for (const cl::Event& event : slot.waits)
      is_held = is_held || (!is_among(event, chain) && status_of(event()) != CL_COMPLETE);
    return is_held ? Availability::held : Availability::soon;
  }

  CLGEMM_DETAIL_OUTLINED static void record_use(Slot& slot, Chain& chain, bool flushes = true) {
    if (!chain.started()) return;
    slot.last_use = chain.finish();
    slot.queue = chain.queue();
    // Until its queue is flushed, the buffer would look busy to other queues.
    if (flushes) check(clFlush(chain.queue()), "clFlush");
  }

  /// Prefers the smallest buffer that needs no wait, then a new one while the pool is small, then
  /// one that is safe to wait for, then a new one regardless. Empty if there is none.
  CLGEMM_DETAIL_OUTLINED Slots take(Index bytes, Chain& chain) {
    const Index total = survey(chain);
    const Index size = smaller(rounded(bytes), most_bytes_);
    const bool has_room = total + size <= kept_bytes && slots_.size() < most_overlapping;
    auto best = slots_.end();
    for (const Availability worst : {Availability::ordered, Availability::soon}) {
      for (auto slot = slots_.begin(); slot != slots_.end() && slot->bytes >= bytes; ++slot) {
        if (slot->state <= worst) best = slot;
      }
      if (best != slots_.end() || has_room) break;
    }

    Slots taken;
    if (best != slots_.end()) {
      taken.splice(taken.end(), slots_, best);
    } else {
      taken = allocate(size);
    }
    for (Slot& slot : taken) {
      slot.waits.clear();
      for (std::size_t i = 0; !chain.in_order() && i < chain.waits().size(); ++i)
        slot.waits.emplace_back(chain.waits()[i], true);
      if (slot.state == Availability::soon) chain.wait_for(slot.last_use);
    }
    return taken;
  }

  /// Notes each buffer's state for this call, and drops the surplus. Returns the bytes that remain.
  Index survey(const Chain& chain) {
    Index total = 0;
    for (auto slot = slots_.begin(); slot != slots_.end();) {
      slot->state = availability(*slot, chain);
      const bool is_surplus = slot->state == Availability::idle &&
                              total + slot->bytes - slots_.front().bytes > kept_bytes;
      if (slot->state == Availability::failed || is_surplus) {
        slot = slots_.erase(slot);
      } else {
        total += slot++->bytes;
      }
    }
    return total;
  }

  /// Calls in flight keep outgrown buffers alive. Growing in steps bounds the sum of those.
  Index rounded(Index bytes) const {
    const Index power = power_of_two_within(larger(bytes, least_bytes_));
    return round_up(bytes, bytes > most_scratch_bytes ? power / 4 : power);
  }

  /// The new buffer replaces those that the call could have had, were they large enough.
  CLGEMM_DETAIL_RARE Slots allocate(Index size) {
    slots_.remove_if([](const Slot& slot) { return slot.state <= Availability::ordered; });
    Index total = size;
    for (const Slot& slot : slots_) total += slot.bytes;
    if (total > most_bytes_ || slots_.size() >= most_slots) return {};
    cl::Buffer buffer(
        clCreateBuffer(context_, flags_, static_cast<std::size_t>(size), nullptr, nullptr));
    Slots slots;
    if (buffer() != nullptr) slots.push_back({size, std::move(buffer)});
    return slots;
  }

  std::mutex mutex_;
  cl_context context_ = nullptr;
  cl_mem_flags flags_ = 0;
  Index least_bytes_ = 0;
  cl::Buffer callers_buffer_;
  Index most_bytes_;
  std::atomic<Index> image_bytes_;
  Slots slots_;  // the largest first, and of equals the latest
};

}  // namespace clgemm::detail

#pragma once

// Two faults of Mesa's Rusticl that would break a correct program.

#include <thread>

#include "../core/outlined.hpp"
#include "fork.hpp"
#include "held_events.hpp"
#include "queue.hpp"
#include "status.hpp"

namespace clgemm::detail {

inline const std::thread::id main_thread = std::this_thread::get_id();

/// Rusticl compiles as it launches, on a thread that crashes if the compiler's static objects are
/// meanwhile destroyed. The main thread's own objects are destroyed before those.
struct ExitWait {
  ~ExitWait() {
    constexpr int patience_seconds = 10;
    if (fork_watch.has_lost_driver) return;
    for (const cl::Event& event : HeldEvents::instance().take_pending()) {
      if (!ends_within(patience_seconds, event)) return;
    }
  }
};

CLGEMM_DETAIL_RARE inline void follow_call_on_rusticl(cl_command_queue queue, int mesa_version,
                                                      const cl::Event& done) {
  if (std::this_thread::get_id() == main_thread) {
    thread_local const ExitWait exit_wait;
    HeldEvents::instance().add(done);
  }
  // Mesa 22's clFinish waits only if a command has been enqueued since the last flush.
  if (mesa_version < 24)
    check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr), "clEnqueueMarkerWithWaitList");
}

}  // namespace clgemm::detail

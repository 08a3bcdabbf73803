#pragma once

#include <functional>

namespace blas {

/// Runs a job, which must not throw, on the one thread that uses OpenCL, and waits for it. The
/// caller's signal mask, stacks and floating-point environment thus never meet the driver, and its
/// handlers run meanwhile. A handler may jump out of the wait, so the job must own its state.
///
/// Returns null, or else why the driver cannot be used now; then the job has not run.
const char* run_on_driver_thread(std::function<void()> job);

/// Whether this is that thread, or one that the driver has started from it.
bool is_driver_thread();

/// Makes `exit` finish the current job and refuse others, before it runs the destructors that have
/// been registered so far.
void close_driver_at_exit();

}  // namespace blas

// The client's steps with forks and threads.

#include <dlfcn.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <future>

#include "start_opencl.hpp"
#include "steps.hpp"

namespace {

int status_of_child() {
  int status = 0;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 100;
}

/// The child takes the remaining steps.
std::string continue_in_child() {
  if (fork() != 0) _exit(status_of_child());
  return "child";
}

/// The child finds the loader as if another thread had been in the midst of a `dlopen`.
std::string fork_during_loading() {
  auto& loader = *static_cast<r_debug*>(dlsym(RTLD_DEFAULT, "_r_debug"));
  loader.r_state = r_debug::RT_ADD;
  if (fork() == 0) _exit(multiplies(20) ? 0 : 1);
  loader.r_state = r_debug::RT_CONSISTENT;
  return verdict(status_of_child() == 0);
}

/// From before the other thread's first call until after its third.
std::string fork_during_calls() {
  std::atomic<bool> is_done{false};
  auto other = std::async(std::launch::async, [&] {
    const bool is_right = multiplies(20) && multiplies(21) && multiplies(22);
    is_done = true;
    return is_right;
  });
  bool is_right = true;
  do {
    if (fork() == 0) _exit(multiplies(20) ? 0 : 1);
    is_right = status_of_child() == 0 && is_right;
  } while (!is_done);
  return verdict(other.get() && is_right);
}

}  // namespace

Steps process_steps() {
  return {
      {"fork", continue_in_child},
      {"fork_during_calls", fork_during_calls},
      {"fork_during_loading", fork_during_loading},
      {"start_opencl", [] { return start_opencl() ? "started" : "no device"; }},
      {"on_thread", [] { return verdict(std::async(std::launch::async, multiplies, 20).get()); }}};
}

#include "log.hpp"

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <clgemm/runtime/log.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace blas {
namespace {

using clgemm::detail::logging;

std::atomic<std::intmax_t> calls_taken{0};
std::atomic<bool> has_been_called{false};
std::atomic<const char*> last_obstacle{nullptr};

void say(const char* subject, const char* cause, const char* outcome) {
  std::fprintf(stderr, "clgemm: %s: %s\nclgemm: %s.\n", subject, cause, outcome);
}

const char* why_none() {
  if (const char* obstacle = last_obstacle) return obstacle;
  if (has_been_called) return "all that came here were of level 1 or 2, or below the threshold";
  return "none came here: the program made none, or its BLAS is static or has other names";
}

__attribute__((constructor)) void count_anew_in_forks() {
  pthread_atfork(nullptr, nullptr, [] { calls_taken = 0; });
}

/// It names the program, since a preloaded library also gets into the commands that one runs.
__attribute__((destructor)) void summarise() {
  if (!logging()) return;
  const std::intmax_t count = calls_taken;
  if (count > 0) {
    std::fprintf(stderr, "clgemm: %s: the device took %jd call%s\n", program_invocation_short_name,
                 count, count > 1 ? "s" : "");
  } else {
    std::fprintf(stderr, "clgemm: %s: the device took 0 calls, because %s\n",
                 program_invocation_short_name, why_none());
  }
}

}  // namespace

void stop(const char* subject, const char* cause, const char* outcome) {
  say(subject, cause, outcome);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

void log_failure(const char* symbol, const char* cause, const char* outcome) {
  static std::atomic<bool> has_warned{false};
  last_obstacle = "it failed, as said above";
  if (!has_warned.exchange(true) || logging()) say(symbol, cause, outcome);
}

void log_call(const char* symbol, const Progress& done) {
  ++calls_taken;
  if (!logging()) return;
  std::fprintf(stderr, "clgemm: %s: tiles %jd, bytes shared %jd, sent %jd, fetched %jd\n", symbol,
               std::intmax_t{done.tiles}, std::intmax_t{done.shared_bytes},
               std::intmax_t{done.sent_bytes}, std::intmax_t{done.fetched_bytes});
}

void log_obstacle(const char* symbol, const char* obstacle) {
  last_obstacle = obstacle;
  if (logging()) std::fprintf(stderr, "clgemm: %s: stays on the host, as %s\n", symbol, obstacle);
}

void log_first_call() { has_been_called = true; }

}  // namespace blas

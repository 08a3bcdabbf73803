#pragma once

#include <atomic>
#include <clgemm/runtime/log.hpp>
#include <cstdio>
#include <cstdlib>

#include "device.hpp"

namespace blas {

inline void say(const char* subject, const char* cause, const char* outcome) {
  std::fprintf(stderr, "clgemm: %s: %s\nclgemm: %s.\n", subject, cause, outcome);
}

/// BLAS has no way to return an error. Other threads may be running, so no destructor may.
[[noreturn]] inline void stop(const char* subject, const char* cause, const char* outcome) {
  say(subject, cause, outcome);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

inline void warn_once(const char* subject, const char* cause, const char* outcome) {
  static std::atomic<bool> has_warned{false};
  if (!has_warned.exchange(true) || clgemm::detail::logging()) say(subject, cause, outcome);
}

inline void log_obstacle(const char* symbol, const char* obstacle) {
  if (clgemm::detail::logging()) say(symbol, obstacle, "The call stays on the host");
}

inline void log_call(const char* symbol, const Progress& done) {
  if (!clgemm::detail::logging()) return;
  std::fprintf(stderr, "clgemm: %s: tiles %jd, bytes shared %jd, sent %jd, fetched %jd\n", symbol,
               std::intmax_t{done.tiles}, std::intmax_t{done.shared_bytes},
               std::intmax_t{done.sent_bytes}, std::intmax_t{done.fetched_bytes});
}

}  // namespace blas

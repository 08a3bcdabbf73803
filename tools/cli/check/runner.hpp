#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "markdown.hpp"

namespace cli {

/// Asks the default device in a child process. Throws if that fails.
DeviceFacts device_facts();

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class LoggedChild;

/// Runs cases in a child process, which may crash or hang. A new one follows any fault, so that no
/// case inherits a spoilt context or the library's memory of what has failed.
class CaseRunner {
 public:
  /// See `CheckOptions::timeout`.
  CaseRunner(const std::vector<Case>& cases, double timeout);
  CaseRunner(const CaseRunner&) = delete;
  CaseRunner& operator=(const CaseRunner&) = delete;
  ~CaseRunner();

  /// Returns at once on a `stop_signal`.
  Finding run(std::size_t index, Index side, bool in_clblast);

 private:
  const std::vector<Case>& cases_;
  double timeout_;
  std::unique_ptr<LoggedChild> child_;
};

}  // namespace cli

#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "../core/source.hpp"
#include "../core/text.hpp"

namespace clgemm::detail {

/// Empty where the variable is not set.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

CLGEMM_DETAIL_OUTLINED inline bool logging() {
  const std::string_view setting = environment("CLGEMM_LOG");
  return !setting.empty() && setting != "0";
}

inline bool logs_every_call() { return environment("CLGEMM_LOG") == "2"; }

CLGEMM_DETAIL_RARE inline std::string log_text(Pieces message) {
  return text({"clgemm: ", text(message), "\n"});
}

/// One write a line, so that the lines of threads do not mix.
CLGEMM_DETAIL_RARE inline void log_line(Pieces message) {
  std::fputs(log_text(message).c_str(), stderr);
}

/// What the log has said of one device, so that it need not repeat itself.
class LogHistory {
 public:
  CLGEMM_DETAIL_RARE bool is_new(const std::string& subject) {
    const auto digest = static_cast<Index>(digest_of(subject.c_str()));
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const Index known : digests_) {
      if (known == digest) return false;
    }
    if (digests_.size() == most_subjects) digests_.clear();
    digests_.push_back(digest);
    return true;
  }

 private:
  static constexpr std::size_t most_subjects = 4096;

  std::mutex mutex_;
  std::vector<Index> digests_;
};

}  // namespace clgemm::detail

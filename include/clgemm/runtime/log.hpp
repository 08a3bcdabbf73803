#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "../core/outlined.hpp"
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

CLGEMM_DETAIL_RARE inline std::string log_text(Pieces message) {
  return text({"clgemm: ", text(message), "\n"});
}

/// One write a line, so that the lines of threads do not mix.
CLGEMM_DETAIL_RARE inline void log_line(Pieces message) {
  std::fputs(log_text(message).c_str(), stderr);
}

}  // namespace clgemm::detail

#pragma once

// The report of `clgemm check`.

#include <string>
#include <vector>

#include "cases.hpp"

namespace cli {

struct DeviceFacts {
  clgemm::detail::DeviceInfo info;
  /// What the driver says of itself. Each line has a label, a tab and a value.
  std::string lines;
};

/// What a report must not show, wherever a driver may have put it.
struct Personal {
  Words names;
  /// These may have spaces, and so not look like one path.
  Words folders;

  /// The names of this user and this host, and the folders in which drivers keep files.
  static Personal of_this_process();

  /// Also takes out all other paths, and long hexadecimal numbers such as UUIDs.
  std::string removed_from(std::string words) const;
};

const char* name_of(Verdict verdict);

/// Why `Auto` gave up its first choice, according to that log. Empty if it did not.
std::string fallback_in(const std::string& log);

/// Such as "40 passed, 2 skipped".
std::string tally(const std::vector<Case>& cases);

std::string markdown_report(const DeviceFacts& device, const std::vector<Case>& cases,
                            const Personal& personal);

}  // namespace cli

#pragma once

#include <functional>
#include <map>
#include <string>

#include "precisions.hpp"
#include "usage.hpp"

namespace cli {

/// What to do with each option of a command.
struct Flags {
  std::map<std::string, std::function<void(const std::string&)>> with_value;
  std::map<std::string, bool*> switches;

  /// Takes "--flag value" and "--flag=value". Throws `UsageError`.
  void apply(const Words& words) const;
};

Arithmetic parse_precision(const std::string& name);
double parse_positive(const std::string& text);

}  // namespace cli

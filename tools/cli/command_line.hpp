#pragma once

#include <string>
#include <variant>

#include "bench.hpp"
#include "check/check.hpp"
#include "tune_options.hpp"

namespace cli {

struct Help {
  std::string text;
};

struct ListDevices {};

using Command = std::variant<Help, ListDevices, BenchOptions, CheckOptions, TuneOptions>;

/// Takes the words after the program's name. Throws `UsageError`.
Command parse_command_line(const Words& words);

}  // namespace cli

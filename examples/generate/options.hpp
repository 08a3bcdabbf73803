#pragma once

// The command line.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

struct Options {
  std::string prompt;
  std::string model;
  std::int64_t tokens = 128;
  std::optional<std::int64_t> context;
  std::int64_t chunk = 256;
  std::optional<std::int64_t> buffer_limit;
  std::optional<std::string> logits;
  bool ignores_end = false;
  bool only_tokenizes = false;
};

/// After printing the help or an error, it returns the exit status instead.
std::variant<Options, int> parse_options(int count, char** words);

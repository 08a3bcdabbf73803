#pragma once

// Reads the words of flags and of files.

#include <clgemm/core/index.hpp>
#include <string>
#include <utility>
#include <vector>

namespace cli {

using clgemm::Index;

/// Splits at a separator outside double quotes, and trims each cell.
std::vector<std::string> split(const std::string& line, char separator);

/// All that the peers take.
inline constexpr Index largest_count = 2147483647;

/// A whole number from `least` to `largest_count`. `what` names it in errors.
Index parse_count(const std::string& text, const std::string& what, Index least = 1);

/// The count of "COUNT:rest" or else the default, and the rest.
std::pair<Index, std::string> split_count(const std::string& text, Index default_count);

}  // namespace cli

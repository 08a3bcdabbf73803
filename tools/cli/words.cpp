#include "words.hpp"

#include <algorithm>
#include <charconv>
#include <clgemm/core/text.hpp>
#include <stdexcept>

namespace cli {
namespace {

std::string trimmed(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of(" \t");
  if (first == std::string::npos) return "";
  return cell.substr(first, cell.find_last_not_of(" \t") - first + 1);
}

}  // namespace

std::vector<std::string> split(const std::string& line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  std::transform(cells.begin(), cells.end(), cells.begin(), trimmed);
  return cells;
}

Index parse_count(const std::string& text, const std::string& what, Index least) {
  std::int32_t count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || stop != end || count < least) {
    throw std::runtime_error(
        clgemm::detail::text({what, " is '", text, "', but must be a whole number from ", least,
                              " to ", largest_count, ", in plain digits"}));
  }
  return count;
}

std::pair<Index, std::string> split_count(const std::string& text, Index default_count) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return {default_count, text};
  return {parse_count(text.substr(0, colon), "the count"), text.substr(colon + 1)};
}

}  // namespace cli

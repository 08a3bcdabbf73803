#pragma once

#include <algorithm>
#include <clgemm/core/text.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "words.hpp"

namespace cli {

using Words = std::vector<std::string>;

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Blames the flag for whatever `read` throws.
template <class Read>
auto reading_flag(const std::string& flag, Read read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    throw UsageError(flag + ": " + error.what());
  }
}

/// The places among `known` of words between commas, in any case.
inline std::vector<std::size_t> parse_places(const std::string& list, const Words& known) {
  std::vector<std::size_t> places;
  for (const std::string& word : split(list, ',')) {
    const auto match = std::find_if(known.begin(), known.end(), [&](const std::string& name) {
      return clgemm::detail::in_capitals(name) == clgemm::detail::in_capitals(word);
    });
    if (match == known.end()) {
      std::string message = "'" + word + "' is not one of its values: ";
      for (const std::string& name : known) message += name + (name == known.back() ? "" : ", ");
      throw std::runtime_error(message);
    }
    places.push_back(static_cast<std::size_t>(match - known.begin()));
  }
  return places;
}

/// Those words, as `known` spells them.
inline Words parse_list(const std::string& list, const Words& known) {
  Words chosen;
  for (const std::size_t place : parse_places(list, known)) chosen.push_back(known[place]);
  return chosen;
}

template <class Table>
Words names_in(const Table& table) {
  Words names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace cli

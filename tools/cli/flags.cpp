#include "flags.hpp"

#include <clgemm/params/coverage.hpp>
#include <cmath>
#include <cstdlib>

namespace cli {

void Flags::apply(const Words& words) const {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (const auto found = switches.find(*word); found != switches.end()) {
      *found->second = true;
      continue;
    }
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const auto flag = with_value.find(name);
    if (flag == with_value.end()) throw UsageError("unknown option '" + *word + "'");
    if (equals == std::string::npos && ++word == words.end())
      throw UsageError(name + " needs a value");
    const std::string value = equals == std::string::npos ? *word : word->substr(equals + 1);
    reading_flag(name, [&] { flag->second(value); });
  }
}

Arithmetic parse_precision(const std::string& name) {
  for (const Arithmetic& precision : clgemm::detail::all_precisions) {
    if (name == precision.name()) return precision;
  }
  throw std::runtime_error("there is no precision '" + name + "'");
}

double parse_positive(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(number > 0) || std::isinf(number))
    throw std::runtime_error("'" + text + "' is not a positive number");
  return number;
}

}  // namespace cli

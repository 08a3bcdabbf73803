#include "options.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include "selection.hpp"

namespace cli {
namespace {

std::vector<RoutineFacts> parse_routines(const std::string& list) {
  Words names;
  names.reserve(routines.size());
  for (const RoutineFacts& facts : routines) names.emplace_back(facts.name);
  std::vector<RoutineFacts> chosen;
  for (const std::string& name : parse_list(list, names)) {
    const auto place = std::find(names.begin(), names.end(), name) - names.begin();
    chosen.push_back(routines[static_cast<std::size_t>(place)]);
  }
  return chosen;
}

Arithmetic parse_precision(const std::string& name) {
  Arithmetic precision{};
  if (!visit_precision(
          name, [&](auto value) { precision = clgemm::detail::arithmetic_of<decltype(value)>; })) {
    throw std::runtime_error("there is no precision '" + name + "'");
  }
  return precision;
}

double parse_positive(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(number > 0))
    throw std::runtime_error("'" + text + "' is not a positive number");
  return number;
}

using Flags = std::map<std::string, std::function<void(const std::string&)>>;

/// Takes "--flag value" and "--flag=value", and sets `csv` on "--csv".
void apply(const Flags& flags, const Words& words, bool& csv) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--csv") {
      csv = true;
      continue;
    }
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const auto flag = flags.find(name);
    if (flag == flags.end()) throw UsageError("unknown option '" + *word + "'");
    if (equals == std::string::npos && ++word == words.end())
      throw UsageError(name + " needs a value");
    const std::string value = equals == std::string::npos ? *word : word->substr(equals + 1);
    reading_flag(name, [&] { flag->second(value); });
  }
}

}  // namespace

BenchOptions parse_bench_options(const Words& words) {
  BenchOptions options;
  Selection selection;
  const Flags flags = {
      {"--routine", [&](auto& value) { selection.routines = parse_routines(value); }},
      {"--shape", [&](auto& value) { selection.shapes.push_back(value); }},
      {"--shapes", [&](auto& value) { selection.files.push_back(value); }},
      {"--trans", [&](auto& value) { selection.trans = value; }},
      {"--side", [&](auto& value) { selection.side = value; }},
      {"--uplo", [&](auto& value) { selection.uplo = value; }},
      {"--order", [&](auto& value) { selection.order = value; }},
      {"--batch", [&](auto& value) { selection.batch = parse_count(value, "the count"); }},
      {"--diagonals", [&](auto& value) { selection.diagonals = parse_count(value, "the count"); }},
      {"--precision", [&](auto& value) { options.precision = parse_precision(value); }},
      {"--peers",
       [&](auto& value) {
         options.peers =
             value == "none" ? Words{} : parse_list(value, {"OpenBLAS", "CLBlast", "cuBLAS"});
       }},
      {"--rounds", [&](auto& value) { options.rounds = parse_count(value, "the count"); }},
      {"--max-gflop", [&](auto& value) { selection.max_gflop = parse_positive(value); }},
  };
  apply(flags, words, options.csv);
  options.problems = select_problems(selection, options.precision);
  return options;
}

}  // namespace cli

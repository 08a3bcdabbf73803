#include "options.hpp"

#include <algorithm>

#include "flags.hpp"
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

}  // namespace

BenchOptions parse_bench_options(const Words& words) {
  BenchOptions options;
  Selection selection;
  Flags flags;
  flags.switches = {{"--csv", &options.csv}};
  flags.with_value = {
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
  flags.apply(words);
  options.problems = select_problems(selection, options.precision);
  return options;
}

}  // namespace cli

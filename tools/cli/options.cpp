#include "options.hpp"

#include "flags.hpp"
#include "selection.hpp"

namespace cli {
namespace {

std::vector<RoutineFacts> parse_routines(const std::string& list) {
  std::vector<RoutineFacts> chosen;
  for (const std::size_t place : parse_places(list, names_in(routines)))
    chosen.push_back(routines[place]);
  return chosen;
}

void check_one_unit(const std::vector<RoutineFacts>& chosen) {
  for (const RoutineFacts& facts : chosen) {
    if (facts.is_product() == chosen.front().is_product()) continue;
    throw UsageError(
        "the products and solves of level 3 are rated in GFLOP/s, and the other routines in GB/s: "
        "run them separately");
  }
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
  check_one_unit(selection.routines);
  options.problems = select_problems(selection, options.precision);
  return options;
}

}  // namespace cli

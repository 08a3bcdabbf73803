#include "options.hpp"

#include <algorithm>
#include <clgemm/core/text.hpp>
#include <cstdlib>
#include <functional>
#include <limits>
#include <map>

namespace cli {
namespace {

using Words = std::vector<std::string>;

Words parse_list(const std::string& list, const Words& known) {
  Words chosen;
  for (const std::string& word : split(list, ',')) {
    const auto match = std::find_if(known.begin(), known.end(), [&](const std::string& name) {
      return clgemm::detail::in_capitals(name) == clgemm::detail::in_capitals(word);
    });
    if (match == known.end()) throw std::runtime_error("'" + word + "' is not one of its values");
    chosen.push_back(*match);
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
    try {
      flag->second(equals == std::string::npos ? *word : word->substr(equals + 1));
    } catch (const std::runtime_error& error) {
      throw UsageError(name + ": " + error.what());
    }
  }
}

}  // namespace

BenchOptions parse_bench_options(const Words& words) {
  BenchOptions options;
  std::vector<Shape> sizes;
  Words files;
  const Words every_trans = {"NN", "NT", "TN", "TT"};
  Words trans;
  double max_gflop = std::numeric_limits<double>::infinity();
  const Flags flags = {
      {"--shape", [&](auto& value) { sizes.push_back(parse_shape(value)); }},
      {"--shapes", [&](auto& value) { files.push_back(value); }},
      {"--trans",
       [&](auto& value) { trans = value == "all" ? every_trans : parse_list(value, every_trans); }},
      {"--precision", [&](auto& value) { options.precision = parse_precision(value); }},
      {"--peers",
       [&](auto& value) {
         options.peers =
             value == "none" ? Words{} : parse_list(value, {"OpenBLAS", "CLBlast", "cuBLAS"});
       }},
      {"--rounds", [&](auto& value) { options.rounds = parse_count(value, "the count"); }},
      {"--max-gflop", [&](auto& value) { max_gflop = parse_positive(value); }},
  };
  apply(flags, words, options.csv);
  if (sizes.empty() && files.empty()) throw UsageError("bench needs --shape or --shapes");
  if (sizes.empty() && !trans.empty()) {
    throw UsageError("--trans goes with --shape: a file has the columns trans_a and trans_b");
  }

  const auto add = [&](const Shape& shape) {
    if (shape.flop(options.precision.input.parts) <= max_gflop * 1e9)
      options.shapes.push_back(shape);
  };
  for (const Shape& size : sizes) {
    for (const std::string& pair : trans.empty() ? Words{"NN"} : trans) {
      add({size.m, size.n, size.k, pair[0] == 'T', pair[1] == 'T'});
    }
  }
  for (const std::string& file : files) {
    for (const Shape& shape : read_shapes(file)) add(shape);
  }
  if (options.shapes.empty()) throw UsageError("--max-gflop leaves no shape");
  return options;
}

}  // namespace cli

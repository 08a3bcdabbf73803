#pragma once

// Problems and their operands, from the options of `clgemm bench`.

#include <cli/command_line.hpp>
#include <cli/workload.hpp>
#include <string>
#include <vector>

namespace test {

inline cli::BenchOptions bench_options(const std::string& line) {
  return std::get<cli::BenchOptions>(cli::parse_command_line(cli::split("bench " + line, ' ')));
}

inline std::vector<cli::Problem> problems(const std::string& line) {
  return bench_options(line).problems;
}

/// What `property` gives for each problem.
template <class Property>
auto of_each(const std::string& line, Property property) {
  std::vector<decltype(property(cli::Problem{}))> all;
  for (const cli::Problem& problem : problems(line)) all.push_back(property(problem));
  return all;
}

inline cli::Workload workload_of(const std::string& line) {
  const cli::BenchOptions options = bench_options(line);
  return {options.precisions.front(), options.problems, 1 << 21};
}

}  // namespace test

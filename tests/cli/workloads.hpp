#pragma once

// Problems and their operands, from the command's flags.

#include <cli/options.hpp>
#include <cli/workload.hpp>
#include <string>
#include <vector>

namespace test {

inline std::vector<cli::Problem> problems(const std::string& line) {
  return cli::parse_bench_options(cli::split(line, ' ')).problems;
}

template <class Precision>
cli::Workload workload_of(const std::string& line) {
  const cli::Arithmetic precision = clgemm::detail::arithmetic_of<Precision>;
  return {precision, problems(line + " --precision " + precision.name()), 1 << 20};
}

}  // namespace test

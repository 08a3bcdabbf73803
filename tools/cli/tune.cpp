#include "tune.hpp"

#include <algorithm>
#include <clgemm/tuning/search.hpp>
#include <iomanip>
#include <iostream>
#include <limits>

#include "child_runner.hpp"
#include "report.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;
using clgemm::tuning::Result;

/// After a signal, a candidate may still finish if it is quick, which spares the confirmation run a
/// new process and its builds.
class Cutoff {
 public:
  explicit Cutoff(double last) : last_(last) {}

  double operator()(bool is_confirmation) {
    if (stop_signal() != 0) stopped_ = std::min(stopped_, detail::now());
    return std::min(last_, stopped_ + (is_confirmation ? 9 : 2));
  }

 private:
  double last_;
  double stopped_ = std::numeric_limits<double>::infinity();
};

std::string remark(const Result& result) {
  if (!result.failure.empty()) return result.failure;
  if (result.improved)
    return result.seconds_best < result.seconds_before ? "faster" : "replaces an entry that fails";
  if (result.seconds_best == result.seconds_before) return "nothing beat the present choice";
  return "not kept: the best other was " +
         detail::decimal(result.seconds_before / result.seconds_best, 2) + "x";
}

void print_table(std::ostream& out, const std::vector<Result>& results) {
  std::size_t width = 0;
  for (const Result& result : results) width = std::max(width, result.name.size());
  const auto print = [&](const std::string& name, const Words& cells, const std::string& last) {
    out << std::left << std::setw(static_cast<int>(width)) << name << std::right;
    for (const std::string& cell : cells) out << std::setw(11) << cell;
    out << (last.empty() ? "" : "  ") << last << "\n";
  };
  print("case", {"before, ms", "after, ms", "gain", "tried"}, "");
  for (const Result& result : results) {
    const double before = result.seconds_before;
    const double after = result.improved ? result.seconds_best : before;
    Words cells = {"-", "-", "-", std::to_string(result.candidates)};
    if (before > 0)
      cells = {figure(before * 1e3), figure(after * 1e3), detail::decimal(before / after, 2) + "x",
               cells.back()};
    print(result.name, cells, remark(result));
  }
}

void print_structs(const std::vector<Result>& results, const std::string& device) {
  for (const Result& result : results) {
    if (!result.failure.empty()) continue;
    std::cout << "// " << result.name << " on " << device << ": "
              << detail::decimal(result.seconds_before / result.seconds_best, 2)
              << " times the speed of params::Auto.\n"
              << result.text;
  }
}

void print_summary(const std::vector<Result>& results, const std::string& path) {
  const auto saved =
      std::count_if(results.begin(), results.end(), [](auto& x) { return x.improved; });
  if (saved == 0) {
    std::cout << "Nothing to save: " << path << " is unchanged.\n";
    return;
  }
  std::cout << "Saved " << saved << (saved == 1 ? " entry" : " entries") << " in " << path << ".\n";
  if (path != detail::tuning_path()) std::cout << "Programs use it if CLGEMM_TUNING names it.\n";
}

}  // namespace

int tune(TuneOptions options) {
  const double start = detail::now();
  const std::string path = detail::tuning_file_for(options.search);
  stop_on_signals();
  ChildProcessRunner runner{Cutoff(start + options.search.seconds + detail::tuner_grace_seconds)};
  std::cerr << "Tuning " << runner.title() << " for " << options.search.seconds
            << " s. Ctrl-C stops and saves.\n";
  options.search.progress = [](const std::string& line) { std::cerr << line + "\n"; };
  options.search.should_stop = [] { return stop_signal() != 0; };
  const std::vector<Result> results =
      tune_cases(runner, options.cases(runner.device()), options.search, start);

  print_table(options.search.emit_struct ? std::cerr : std::cout, results);
  if (options.search.emit_struct) {
    print_structs(results, runner.title());
  } else {
    print_summary(results, path);
  }
  if (stop_signal() != 0) return 128 + stop_signal();
  const bool measured_any =
      std::any_of(results.begin(), results.end(), [](auto& x) { return x.seconds_before > 0; });
  if (!measured_any)
    throw std::runtime_error("no case could be measured: " + results.front().failure);
  return 0;
}

}  // namespace cli

#include "tune_options.hpp"

#include <algorithm>
#include <clgemm/tuning/cases.hpp>
#include <optional>

#include "flags.hpp"
#include "selection.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;
using detail::Tunable;
using detail::TuningCase;

constexpr double seconds_for_a_shape = 60;

std::vector<Tunable> parse_tunables(const std::string& list) {
  std::vector<Tunable> chosen;
  for (const std::size_t place : parse_places(list, names_in(detail::tunables)))
    chosen.push_back(static_cast<Tunable>(place));
  return chosen;
}

/// The shapes mean what they do to the benchmark's routine of the same name.
void add_named(TuneOptions& options, Selection selection, const Arithmetic& precision) {
  selection.routines.clear();
  for (const Tunable routine : options.routines) {
    if (routine != Tunable::gemm && !selection.files.empty())
      throw UsageError("--shapes is only for gemm");
    selection.routines.push_back(
        routines[parse_places(facts_of(routine).name, names_in(routines))[0]]);
  }
  for (const Problem& p : select_problems(selection, precision)) {
    const Tunable routine = parse_tunables(p.facts().name)[0];
    const detail::TunableFacts& facts = facts_of(routine);
    const Index m = facts.first_size > 0 ? 1 : p.m;
    const Index k = routine == Tunable::gemm ? p.k : 1;
    // The update of a row-major matrix is that of its transpose.
    const bool swaps = routine == Tunable::ger && p.trans_a;
    options.named.push_back(
        TuningCase::exactly({{routine, precision, {p.trans_a && !swaps, p.trans_b}},
                             {swaps ? p.n : m, swaps ? m : p.n, k, p.batch}}));
  }
}

void check_precisions(const TuneOptions& options) {
  for (const Tunable routine : options.routines) {
    for (const Arithmetic& precision : options.precisions) {
      if (!facts_of(routine).has(precision))
        throw UsageError(detail::text({facts_of(routine).name, " has no ", precision.name()}));
    }
  }
}

}  // namespace

std::vector<TuningCase> TuneOptions::cases(const detail::DeviceFacts& device) const {
  if (!named.empty()) return named;
  std::vector<TuningCase> all;
  for (const Arithmetic& precision : precisions) {
    for (const TuningCase& tuning_case : usual_cases(device, precision)) {
      if (routines.empty() ||
          std::count(routines.begin(), routines.end(), tuning_case.call.kind.routine) > 0)
        all.push_back(tuning_case);
    }
  }
  return all;
}

TuneOptions parse_tune_options(Words words) {
  TuneOptions options;
  if (!words.empty() && words.front().rfind('-', 0) != 0) {
    options.routines = reading_flag("tune", [&] { return parse_tunables(words.front()); });
    words.erase(words.begin());
  }

  Selection selection;
  std::optional<double> seconds;
  bool hides_presets = false;
  const auto set_output = [&](const std::string& path) {
    if (path.empty()) throw std::runtime_error("the name is empty");
    options.search.file = path;
  };
  const auto add_precisions = [&](const std::string& list) {
    for (const std::string& name : split(list, ','))
      options.precisions.push_back(parse_precision(name));
  };
  const Flags flags = {
      {{"--precision", add_precisions},
       {"--shape", [&](auto& value) { selection.shapes.push_back(value); }},
       {"--shapes", [&](auto& value) { selection.files.push_back(value); }},
       {"--trans", [&](auto& value) { selection.trans = value; }},
       {"--seconds", [&](auto& value) { seconds = parse_positive(value); }},
       {"--output", set_output}},
      {{"--emit-struct", &options.search.emit_struct}, {"--no-presets", &hides_presets}}};
  flags.apply(words);
  options.search.presets = !hides_presets;
  if (options.precisions.empty()) options.precisions = {detail::arithmetic_of<float>};
  check_precisions(options);
  if (options.search.emit_struct && !options.search.file.empty())
    throw UsageError(
        "--emit-struct prints its structs and writes no file, so it takes no --output");

  if (!selection.shapes.empty() || !selection.files.empty()) {
    if (options.routines.empty()) options.routines = {Tunable::gemm};
    for (const Arithmetic& precision : options.precisions) add_named(options, selection, precision);
    options.search.seconds = std::min(
        options.search.seconds, seconds_for_a_shape * static_cast<double>(options.named.size()));
  } else if (selection.trans) {
    throw UsageError("--trans goes with --shape");
  }
  options.search.seconds = seconds.value_or(options.search.seconds);
  return options;
}

}  // namespace cli

#include "tune_options.hpp"

#include <algorithm>
#include <clgemm/tuning/cases.hpp>

namespace cli {
namespace {

namespace detail = clgemm::detail;
using detail::Tunable;
using detail::TuningCase;

constexpr double seconds_for_a_shape = 60;

Tunable tunable_named(const std::string& name) {
  const Words names = tunable_names();
  return static_cast<Tunable>(std::find(names.begin(), names.end(), name) - names.begin());
}

/// The shapes mean what they do to the benchmark's routine of the same name.
void add_named(TuneOptions& options, Selection selection, const Arithmetic& precision) {
  if (selection.routines.empty()) selection.routines = {"gemm"};
  for (const Problem& p : select_problems(selection, precision)) {
    const Tunable routine = tunable_named(p.routine->names.real);
    const detail::TunableInfo& info = info_of(routine);
    const Index m = info.first_size > 0 ? 1 : p.m;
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
      if (!info_of(routine).has(precision))
        throw UsageError(text({info_of(routine).name, " has no ", precision.name()}));
    }
  }
}

}  // namespace

std::vector<TuningCase> TuneOptions::cases(const detail::DeviceInfo& device) const {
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

void TuneOptions::select(const Selection& selection) {
  for (const std::string& name : selection.routines) routines.push_back(tunable_named(name));
  check_precisions(*this);
  if (selection.shapes.empty() && selection.files.empty()) {
    if (!selection.trans.empty()) throw UsageError("--trans goes with --shape");
    return;
  }
  for (const Arithmetic& precision : precisions) add_named(*this, selection, precision);
  search.seconds =
      std::min(search.seconds, seconds_for_a_shape * static_cast<double>(named.size()));
}

Words tunable_names() {
  Words names;
  for (const auto& routine : detail::tunables) names.emplace_back(routine.name);
  return names;
}

}  // namespace cli

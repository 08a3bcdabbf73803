#pragma once

// The search: hill climbing, its use on one case, and the run over all cases.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "../runtime/tuning_table.hpp"
#include "benchmark.hpp"
#include "cases.hpp"
#include "options.hpp"
#include "search_space.hpp"
#include "store.hpp"

namespace clgemm::detail {

/// Picks the next candidate by hill climbing. It keeps the best setting of each parameter struct,
/// and tries the neighbours of the most promising one. A step that helps is repeated.
class HillClimber {
 public:
  explicit HillClimber(const SearchSpace& space) : space_(space) {}

  /// Marks the setting as tried. Returns false if it already was, or is outside the space.
  bool visit(const ParamValues& setting) {
    if (!space_.contains(setting)) return false;
    const ParamValues canonical = space_.canonical(setting);
    return visited_.emplace(canonical.info, canonical.values).second;
  }

  /// Speeds may have any unit, as they are only compared.
  void start_from(const ParamValues& setting, double speed) {
    for (Position& position : positions_) {
      if (position.setting.info != setting.info) continue;
      if (speed > position.speed) position = {setting, speed};
      return;
    }
    positions_.push_back({setting, speed});
  }

  /// None once each struct is at a local optimum.
  std::optional<ParamValues> next_candidate() {
    while ((active_ = most_promising()) != nullptr) {
      Position& position = *active_;
      for (; position.steps_left > 0; position.next_step()) {
        const auto neighbour = space_.neighbour(position.setting, position.steps[position.step]);
        if (neighbour && visit(*neighbour)) return neighbour;
      }
    }
    return std::nullopt;
  }

  /// The setting that the last candidate is a neighbour of.
  const ParamValues& baseline() const { return active_->setting; }

  /// Takes the last candidate's speedup over the baseline, or 0 if it failed.
  void report(const ParamValues& candidate, double speedup) {
    Position& position = *active_;
    ++position.candidates;
    if (speedup <= least_speedup) return position.next_step();
    position.setting = candidate;
    position.speed *= speedup;
    position.steps_left = position.steps.size();
    // After a large speedup, the first steps are likelier to help than the rest of the list.
    position.restarts = position.restarts || speedup > 1.25;
  }

  std::optional<ParamValues> best() const {
    const Position* best = nullptr;
    for (const Position& position : positions_) {
      if (best == nullptr || position.speed > best->speed) best = &position;
    }
    return best != nullptr ? std::optional(best->setting) : std::nullopt;
  }

  double best_speed() const {
    double speed = 0;
    for (const Position& position : positions_) speed = (std::max)(speed, position.speed);
    return speed;
  }

 private:
  static constexpr double least_speedup = 1.015;

  /// The best setting of one struct so far, and which of its neighbours comes next.
  struct Position {
    ParamValues setting;
    double speed;
    std::vector<NeighbourStep> steps = neighbour_steps(*setting.info);
    std::size_t step = 0;
    std::size_t steps_left = steps.size();
    int candidates = 0;
    bool restarts = false;

    void next_step() {
      --steps_left;
      step = (step + 1) % steps.size();
      if (std::exchange(restarts, false)) {
        step = 0;
        steps_left = steps.size();
      }
    }

    /// A struct that has had few candidates gets a bonus, as it may be far from its optimum.
    double priority() const { return speed * (1 + 2. / (1 + candidates)); }
  };

  Position* most_promising() {
    Position* best = nullptr;
    for (Position& position : positions_) {
      if (position.steps_left > 0 && (best == nullptr || position.priority() > best->priority()))
        best = &position;
    }
    return best;
  }

  const SearchSpace& space_;
  std::set<std::pair<const ParamsInfo*, std::array<int, most_fields>>> visited_;
  std::vector<Position> positions_;
  Position* active_ = nullptr;
};

/// What the cases of one run share.
struct TuningRun {
  BenchmarkRunner& runner;
  const tuning::Options& options;
  /// The entries that programs have now.
  TuningTable& entries;
  /// Nothing may run past this time.
  double deadline;
  /// Later cases start from these. The latest comes first.
  std::vector<TuningEntry> winners{};

  bool is_stopped() const { return options.should_stop && options.should_stop(); }
  void say(Pieces line) const {
    if (options.progress) options.progress(text(line));
  }
};

/// Tunes one case: hill climbing, and then a confirmation run against the present choice.
class Search {
 public:
  Search(TuningRun& tuning_run, const TuningCase& tuning_case, double seconds)
      : run_(tuning_run),
        case_(tuning_case),
        space_(tuning_run.runner.device(), tuning_case, tuning_run.options.emit_struct),
        climber_(space_),
        seconds_(seconds),
        end_(now() + seconds) {}

  tuning::Result run() {
    result_.name = name_of(case_.call);
    try {
      time_baseline();
      climb();
      confirm_best();
      if (!result_.improved && failing_ && !run_.options.emit_struct) replace_failing_entry();
    } catch (const Error& error) {
      result_.failure = first_line(error);
      run_.say({"  ", result_.failure});
    }
    return result_;
  }

  const std::optional<ParamValues>& best() const { return best_; }

 private:
  /// A candidate that takes longer has hung, or is of no use.
  static constexpr double most_candidate_seconds = 30;

  static std::string first_line(const Error& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }

  static bool is_same(const ParamValues& x, const ParamValues& y) {
    return x.info == y.info && x.values == y.values;
  }

  /// The entry that programs use for the call now, unless it has failed.
  std::optional<ParamValues> present_entry(const CallShape& call) const {
    const TuningTable::Row* row = run_.entries.find(call);
    if (row == nullptr || (failing_ && is_same(row->values, *failing_))) return std::nullopt;
    return row->values;
  }

  /// For the baseline and the confirmation runs, which may overrun the case's time.
  double extended_deadline() const {
    return (std::min)(run_.deadline, (std::max)(end_, now()) + most_candidate_seconds);
  }

  /// Times the present choice. If that is an entry that fails, the built-in one takes its place.
  void time_baseline() {
    built_in_ = run_.runner.built_in_choice(case_.call, extended_deadline());
    baseline_ = present_entry(case_.call);
    const auto measure = [&] {
      result_.seconds_before = result_.seconds_best =
          run_.runner.run({case_.call, baseline_, baseline_}, extended_deadline())
              .baseline_seconds();
    };
    try {
      measure();
    } catch (const Error& error) {
      if (!baseline_ || run_.is_stopped()) throw;
      run_.say({"  the file's entry fails: ", first_line(error)});
      failing_ = std::exchange(baseline_, std::nullopt);
      measure();
    }
    const ParamValues present = baseline_.value_or(built_in_);
    if (run_.options.presets && climber_.visit(present)) climber_.start_from(present, 1);
  }

  std::vector<ParamValues> starts() const {
    const CallKind& kind = case_.call.kind;
    if (!run_.options.presets) return generic_starts(run_.runner.device(), kind);
    std::vector<ParamValues> all = {baseline_.value_or(built_in_), built_in_};
    for (const TuningEntry& winner : run_.winners) {
      const CallKind& other = winner.coverage.kind;
      if (other.routine == kind.routine && other.precision == kind.precision && all.size() < 4)
        all.push_back(winner.values);
    }
    for (const ParamValues& preset : preset_starts(run_.runner.device(), kind))
      all.push_back(preset);
    return all;
  }

  /// The time to keep for the confirmation runs, on the timed shape and the validation shapes.
  double reserved_seconds() const {
    const double pair = result_.seconds_before * (1 + 1 / (std::max)(climber_.best_speed(), 0.25));
    const double runs = case_.validation_shapes().empty() ? 1 : 4;
    return (std::min)(seconds_ / 2, runs * (10 * pair + confirmation_seconds() / 2));
  }

  double confirmation_seconds() const { return std::clamp(seconds_ / 15, 0.5, 3.); }
  bool has_time() const { return now() < end_ - reserved_seconds() && !run_.is_stopped(); }

  void climb() {
    for (const ParamValues& given : starts()) {
      const ParamValues start = space_.fitted(given);
      if ((climber_.best() && !has_time()) || !climber_.visit(start)) continue;
      const double speed = speedup_of(baseline_, start);
      if (speed > 0) climber_.start_from(start, speed);
    }
    while (has_time()) {
      const auto candidate = climber_.next_candidate();
      if (!candidate) return;
      climber_.report(*candidate, speedup_of(climber_.baseline(), *candidate));
    }
  }

  /// Zero if the candidate fails.
  double speedup_of(const std::optional<ParamValues>& baseline, const ParamValues& candidate) {
    const ParamValues from = baseline.value_or(built_in_);
    const std::string name = words_of(candidate, &from);
    const double limit = now() + most_candidate_seconds + 20 * result_.seconds_before;
    ++result_.candidates;
    try {
      // A candidate that hangs must leave time for the confirmation run.
      const double deadline = (std::min)({limit, end_ + 3, run_.deadline});
      const double speedup =
          run_.runner.run({case_.call, baseline, candidate, 0.4}, deadline).speedup();
      run_.say({"  ", decimal(speedup, 2), "x  ", name});
      return speedup;
    } catch (const Error& error) {
      run_.say({"  fails  ", name, ": ", first_line(error)});
      return 0;
    }
  }

  /// Times the best again, as the best of many noisy timings looks better than it is.
  void confirm_best() {
    best_ = climber_.best();
    if (!best_) fail<DeviceError>({"no candidate works"});
    const TuningEntry entry{case_.coverage, *best_};
    result_.text = run_.options.emit_struct ? struct_of(case_.call, *best_) : words_of(entry);
    if (is_same(baseline_.value_or(built_in_), *best_)) return;

    const AbTiming timing = run_.runner.run(
        {case_.call, baseline_, best_, confirmation_seconds(), true}, extended_deadline());
    result_.seconds_before = timing.baseline_seconds();
    result_.seconds_best = timing.candidate_seconds();
    run_.say({"  the best is ", decimal(timing.speedup(), 2), "x the present choice (",
              decimal(timing.least_speedup(), 2), " to ", decimal(timing.most_speedup(), 2), ")"});
    if (!timing.is_improvement()) return;
    // A struct is for the timed shape alone.
    result_.improved = run_.options.emit_struct || passes_validation();
  }

  bool passes_validation() const {
    const std::vector<CallShape> shapes = case_.validation_shapes();
    return std::none_of(shapes.begin(), shapes.end(), [&](const CallShape& call) {
      const AbTest test{call, present_entry(call), best_, confirmation_seconds() / 2, true};
      const AbTiming timing = run_.runner.run(test, extended_deadline());
      run_.say({"  and ", decimal(timing.speedup(), 2), "x on ", name_of(call)});
      return timing.is_regression();
    });
  }

  /// Programs do not check results, so they would go on with an entry that gives wrong ones.
  void replace_failing_entry() {
    best_ = built_in_;
    result_.text = words_of(TuningEntry{case_.coverage, built_in_});
    result_.seconds_best = result_.seconds_before;
    result_.improved = true;
  }

  TuningRun& run_;
  const TuningCase& case_;
  SearchSpace space_;
  HillClimber climber_;
  double seconds_;
  double end_;
  ParamValues built_in_;
  std::optional<ParamValues> baseline_;  // none for the built-in choice
  std::optional<ParamValues> failing_;   // the present entry, if it fails
  std::optional<ParamValues> best_;
  tuning::Result result_;
};

/// How far past its time the tuner may go, to finish a confirmation run.
inline constexpr double tuner_grace_seconds = 8;

/// The file to read and write. It is empty if there is none, which only `emit_struct` allows.
inline std::string tuning_file_for(const tuning::Options& options) {
  std::string path = options.file.empty() ? tuning_path() : options.file;
  if (path.empty() && !options.emit_struct)
    fail({"name a tuning file: CLGEMM_TUNING is off, or there is no folder for configuration"});
  return path;
}

inline std::vector<TuningCase> without_repeats(const std::vector<TuningCase>& cases) {
  std::vector<TuningCase> distinct;
  std::set<std::string> seen;
  for (const TuningCase& tuning_case : cases) {
    if (seen.insert(words_of(tuning_case.coverage)).second) distinct.push_back(tuning_case);
  }
  return distinct;
}

/// Tunes each case in its share of the time that is left. Each winner is saved at once, as the run
/// may be stopped.
inline std::vector<tuning::Result> tune_cases(BenchmarkRunner& runner,
                                              const std::vector<TuningCase>& given,
                                              const tuning::Options& options,
                                              double start = now()) {
  if (!(options.seconds > 0)) fail({"a tuner needs more than 0 seconds"});
  const double end = start + options.seconds;
  const std::string path = tuning_file_for(options);
  const TuningStore store(path, runner.title());
  if (!options.emit_struct) store.check();
  TuningTable entries;
  if (!path.empty()) entries.load(path, runner.title(), false);
  TuningRun run{runner, options, entries, end + tuner_grace_seconds};

  const std::vector<TuningCase> cases = without_repeats(given);
  double weight_left = 0;
  for (const TuningCase& tuning_case : cases) weight_left += tuning_case.weight;
  std::vector<tuning::Result> results;
  for (const TuningCase& tuning_case : cases) {
    const double left = end - now();
    // In under 4 seconds, a case would time only its baseline.
    const double seconds =
        (std::max)(left * tuning_case.weight / weight_left, (std::min)(left, 4.));
    weight_left -= tuning_case.weight;
    if (run.is_stopped() || (left <= 0 && !results.empty())) {
      results.push_back({name_of(tuning_case.call), "not reached", 0, 0, false, 0, ""});
      continue;
    }
    run.say({"[", results.size() + 1, "/", cases.size(), "] ", name_of(tuning_case.call), ", for ",
             decimal((std::max)(seconds, 0.), 0), " s"});
    Search search(run, tuning_case, seconds);
    const tuning::Result& result = results.emplace_back(search.run());
    if (!result.improved) continue;

    const TuningEntry winner{tuning_case.coverage, *search.best()};
    run.winners.insert(run.winners.begin(), winner);
    if (options.emit_struct) continue;
    entries.add(winner, 0);
    const std::string gain = decimal(result.seconds_before / result.seconds_best, 2);
    store.save(tuning_case.coverage, text({result.text, "  # ", gain, "x"}));
  }
  return results;
}

}  // namespace clgemm::detail

#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../runtime/tuning/table.hpp"
#include "climb.hpp"
#include "notation.hpp"
#include "options.hpp"
#include "referee.hpp"
#include "starts.hpp"

namespace clgemm::detail {

/// What the searches of one tuner share.
struct Tournament {
  Referee& referee;
  const tuning::Options& options;
  /// The entries that programs have now.
  TuningTable& entries;
  /// Nothing may run past this time.
  double deadline;
  /// The latest first.
  std::vector<TuningEntry> winners{};

  bool is_stopped() const { return options.should_stop && options.should_stop(); }
  void say(Pieces line) const {
    if (options.progress) options.progress(text(line));
  }
};

/// Tunes one subject: a climb, and then a final against the present choice.
class Search {
 public:
  Search(Tournament& tournament, const Subject& subject, double seconds)
      : tournament_(tournament),
        subject_(subject),
        space_(tournament.referee.device(), subject, tournament.options.emit_struct),
        climb_(space_),
        seconds_(seconds),
        end_(now() + seconds) {}

  tuning::Result run() {
    result_.name = name_of(subject_.call);
    try {
      open();
      climb();
      hold_final();
      if (!result_.improved && failing_ && !tournament_.options.emit_struct) replace_failing();
    } catch (const Error& error) {
      result_.failure = first_line(error);
      tournament_.say({"  ", result_.failure});
    }
    return result_;
  }

  const std::optional<Setting>& best() const { return best_; }

 private:
  /// A candidate that takes longer has hung, or is of no use.
  static constexpr double most_candidate_seconds = 30;

  static std::string first_line(const Error& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }

  static bool is_same(const Setting& x, const Setting& y) {
    return x.family == y.family && x.values == y.values;
  }

  Referee& referee() const { return tournament_.referee; }

  std::optional<Setting> present(const CallShape& call) const {
    const TuningTable::Row* row = tournament_.entries.find(call);
    if (row == nullptr || (failing_ && is_same(row->setting, *failing_))) return std::nullopt;
    return row->setting;
  }

  /// For what a search cannot do without.
  double last_deadline() const {
    return (std::min)(tournament_.deadline, (std::max)(end_, now()) + most_candidate_seconds);
  }

  /// Times the present choice. If that is an entry that fails, the built-in one takes its place.
  void open() {
    built_in_ = referee().built_in_choice(subject_.call, last_deadline());
    holder_ = present(subject_.call);
    const auto measure = [&] {
      result_.seconds_before = result_.seconds_best =
          referee().run({subject_.call, holder_, holder_}, last_deadline()).holder_seconds();
    };
    try {
      measure();
    } catch (const Error& error) {
      if (!holder_ || tournament_.is_stopped()) throw;
      tournament_.say({"  the file's entry fails: ", first_line(error)});
      failing_ = std::exchange(holder_, std::nullopt);
      measure();
    }
    const Setting now_chosen = holder_.value_or(built_in_);
    if (tournament_.options.presets && climb_.claim(now_chosen)) climb_.start_from(now_chosen, 1);
  }

  std::vector<Setting> starts() const {
    const CallKind& kind = subject_.call.kind;
    if (!tournament_.options.presets) return bare_starts(referee().device(), kind);
    std::vector<Setting> all = {holder_.value_or(built_in_), built_in_};
    for (const TuningEntry& winner : tournament_.winners) {
      const CallKind& other = winner.coverage.kind;
      if (other.routine == kind.routine && other.precision == kind.precision && all.size() < 4)
        all.push_back(winner.setting);
    }
    for (const Setting& preset : preset_starts(referee().device(), kind)) all.push_back(preset);
    return all;
  }

  /// The time that the final and its witnesses will need.
  double reserve() const {
    const double pair = result_.seconds_before * (1 + 1 / (std::max)(climb_.best_speed(), 0.25));
    const double matches = subject_.witnesses().empty() ? 1 : 4;
    return (std::min)(seconds_ / 2, matches * (10 * pair + final_seconds() / 2));
  }

  double final_seconds() const { return std::clamp(seconds_ / 15, 0.5, 3.); }
  bool has_time() const { return now() < end_ - reserve() && !tournament_.is_stopped(); }

  void climb() {
    for (const Setting& given : starts()) {
      const Setting start = space_.fitted(given);
      if ((climb_.best() && !has_time()) || !climb_.claim(start)) continue;
      const double speed = gain_of(holder_, start);
      if (speed > 0) climb_.start_from(start, speed);
    }
    while (has_time()) {
      const auto step = climb_.next();
      if (!step) return;
      climb_.report(*step, gain_of(step->from, step->to));
    }
  }

  /// Zero if it fails.
  double gain_of(const std::optional<Setting>& holder, const Setting& challenger) {
    const Setting from = holder.value_or(built_in_);
    const std::string name = words_of(challenger, &from);
    const double limit = now() + most_candidate_seconds + 20 * result_.seconds_before;
    ++result_.candidates;
    try {
      // One that hangs must leave time for the final.
      const double deadline = (std::min)({limit, end_ + 3, tournament_.deadline});
      const double gain = referee().run({subject_.call, holder, challenger, 0.4}, deadline).gain();
      tournament_.say({"  ", decimal(gain, 2), "x  ", name});
      return gain;
    } catch (const Error& error) {
      tournament_.say({"  fails  ", name, ": ", first_line(error)});
      return 0;
    }
  }

  /// Timed afresh, as the best of many noisy timings looks better than it is.
  void hold_final() {
    best_ = climb_.best();
    if (!best_) fail<DeviceError>({"no candidate works"});
    const TuningEntry entry{subject_.coverage, *best_};
    result_.text =
        tournament_.options.emit_struct ? struct_of(subject_.call, *best_) : words_of(entry);
    if (is_same(holder_.value_or(built_in_), *best_)) return;

    const Duel duel =
        referee().run({subject_.call, holder_, best_, final_seconds(), true}, last_deadline());
    result_.seconds_before = duel.holder_seconds();
    result_.seconds_best = duel.challenger_seconds();
    tournament_.say({"  the best is ", decimal(duel.gain(), 2), "x the present choice (",
                     decimal(duel.least_gain(), 2), " to ", decimal(duel.most_gain(), 2), ")"});
    if (!duel.is_won()) return;
    for (const CallShape& call :
         tournament_.options.emit_struct ? std::vector<CallShape>() : subject_.witnesses()) {
      const Duel witness =
          referee().run({call, present(call), best_, final_seconds() / 2, true}, last_deadline());
      tournament_.say({"  and ", decimal(witness.gain(), 2), "x on ", name_of(call)});
      if (witness.is_lost()) return;
    }
    result_.improved = true;
  }

  /// Programs do not check results, so they would go on with an entry that gives wrong ones.
  void replace_failing() {
    best_ = built_in_;
    result_.text = words_of(TuningEntry{subject_.coverage, built_in_});
    result_.seconds_best = result_.seconds_before;
    result_.improved = true;
  }

  Tournament& tournament_;
  const Subject& subject_;
  Space space_;
  Climb climb_;
  double seconds_;
  double end_;
  Setting built_in_;
  std::optional<Setting> holder_;  // none for the built-in choice
  std::optional<Setting> failing_;
  std::optional<Setting> best_;
  tuning::Result result_;
};

}  // namespace clgemm::detail

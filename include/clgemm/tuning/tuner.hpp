#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "search.hpp"
#include "store.hpp"

namespace clgemm::detail {

/// How far past its time a tuner may run, to finish a final.
inline constexpr double tuner_grace_seconds = 8;

/// The file that the options mean; empty if there is none, which only `emit_struct` allows.
inline std::string tuning_file_for(const tuning::Options& options) {
  std::string path = options.file.empty() ? tuning_path() : options.file;
  if (path.empty() && !options.emit_struct)
    fail({"name a tuning file: CLGEMM_TUNING is off, or there is no folder for configuration"});
  return path;
}

inline std::vector<Subject> without_repeats(const std::vector<Subject>& subjects) {
  std::vector<Subject> distinct;
  std::set<std::string> seen;
  for (const Subject& subject : subjects) {
    if (seen.insert(words_of(subject.coverage)).second) distinct.push_back(subject);
  }
  return distinct;
}

/// Searches each subject in its share of the time that is left, and saves each winner at once.
inline std::vector<tuning::Result> tune_subjects(Referee& referee,
                                                 const std::vector<Subject>& given,
                                                 const tuning::Options& options,
                                                 double start = now()) {
  if (!(options.seconds > 0)) fail({"a tuner needs more than 0 seconds"});
  const double end = start + options.seconds;
  const std::string path = tuning_file_for(options);
  const TuningStore store(path, referee.title());
  if (!options.emit_struct) store.check();
  TuningTable entries;
  if (!path.empty()) entries.load(path, referee.title(), false);
  Tournament tournament{referee, options, entries, end + tuner_grace_seconds};

  const std::vector<Subject> subjects = without_repeats(given);
  double weight_left = 0;
  for (const Subject& subject : subjects) weight_left += subject.weight;
  std::vector<tuning::Result> results;
  for (const Subject& subject : subjects) {
    const double left = end - now();
    // Less time would go into the present choice alone.
    const double seconds = (std::max)(left * subject.weight / weight_left, (std::min)(left, 4.));
    weight_left -= subject.weight;
    if (tournament.is_stopped() || (left <= 0 && !results.empty())) {
      results.push_back({name_of(subject.call), "not reached", 0, 0, false, 0, ""});
      continue;
    }
    tournament.say({"[", results.size() + 1, "/", subjects.size(), "] ", name_of(subject.call),
                    ", for ", decimal((std::max)(seconds, 0.), 0), " s"});
    Search search(tournament, subject, seconds);
    const tuning::Result& result = results.emplace_back(search.run());
    if (!result.improved) continue;

    const TuningEntry winner{subject.coverage, *search.best()};
    tournament.winners.insert(tournament.winners.begin(), winner);
    if (options.emit_struct) continue;
    entries.add(winner, 0);
    const std::string gain = decimal(result.seconds_before / result.seconds_best, 2);
    store.save(subject.coverage, text({result.text, "  # ", gain, "x"}));
  }
  return results;
}

}  // namespace clgemm::detail

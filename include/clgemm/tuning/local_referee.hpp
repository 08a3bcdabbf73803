#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include "../runtime/default_queue.hpp"
#include "referee.hpp"
#include "specimen.hpp"

namespace clgemm::detail {

/// Runs matches in this process. A setting runs as an entry of the tuning file would, in a context
/// of the referee's own, which takes the candidates' programs with it.
class LocalReferee : public Referee {
 public:
  explicit LocalReferee(cl_device_id device)
      : context_(make_context(device)), target_(make_queue(context_, device)) {
    release(context_);
  }

  std::string title() const override { return title_of(target_.state().device()); }

  DeviceFacts device() const override {
    DeviceFacts facts = target_.facts();
    facts.matrix_units = (std::min)(facts.matrix_units, allowed_units());
    return facts;
  }

  Setting built_in_choice(const CallShape& call, double /*deadline*/) override {
    prepare(call);
    adopt(std::nullopt);
    return timed_->chosen();
  }

  Duel run(const Match& match, double /*deadline*/) override {
    prepare(match.call);
    adopt(match.challenger);
    ragged_->examine();
    if (match.is_final) timed_->examine();

    const int holder_calls = calls_in_a_round(match.holder);
    const int challenger_calls = calls_in_a_round(match.challenger);
    const std::size_t least_rounds = match.is_final ? 7 : 2;
    const double end = now() + match.seconds;
    Duel duel;
    while (duel.rounds() < least_rounds ||
           (duel.rounds() < Duel::most_rounds && now() < end &&
            (match.is_final ? duel.rounds() < 25 || !duel.is_decided() : !duel.is_decided()))) {
      // They take turns to go first, as the second finds the caches and the clock warmer.
      const bool holder_first = duel.rounds() % 2 == 0;
      double holder = holder_first ? round(match.holder, holder_calls) : 0;
      const double challenger = round(match.challenger, challenger_calls);
      if (!holder_first) holder = round(match.holder, holder_calls);
      duel.add(holder, challenger);
    }
    return duel;
  }

 private:
  static constexpr double round_seconds = 0.004;

  void prepare(const CallShape& call) {
    if (ragged_ && timed_->call().kind == call.kind && timed_->call().sizes == call.sizes) return;
    ragged_.reset();
    timed_.emplace(target_, call);
    ragged_.emplace(timed_->ragged());
  }

  void adopt(const std::optional<Setting>& setting) {
    const TuningEntry entry{{timed_->call().kind, {}}, setting.value_or(Setting{})};
    target_.state().tune_to(setting ? &entry : nullptr);
  }

  double seconds_of(int calls) const {
    const double start = now();
    for (int call = 0; call < calls; ++call) timed_->enqueue();
    check(clFinish(target_.queue()), "clFinish");
    return now() - start;
  }

  int calls_in_a_round(const std::optional<Setting>& setting) {
    adopt(setting);
    // The first call may compile.
    if (seconds_of(1) > round_seconds && seconds_of(1) > round_seconds) return 1;
    int calls = 2;
    while (calls < 1024 && seconds_of(calls) < round_seconds / 2) calls *= 2;
    return calls;
  }

  /// Returns the seconds of one call.
  double round(const std::optional<Setting>& setting, int calls) {
    adopt(setting);
    if (calls > 1) seconds_of(1);  // it plans, which only short calls would feel
    return seconds_of(calls) / calls;
  }

  cl::Context context_;
  Target target_;
  std::optional<Specimen> timed_;
  std::optional<Specimen> ragged_;
};

}  // namespace clgemm::detail

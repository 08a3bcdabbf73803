#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "../params/coverage.hpp"
#include "../runtime/device.hpp"
#include "duel.hpp"

namespace clgemm::detail {

/// Seconds on the wall clock, from some fixed time. Some drivers' events have wrong times.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Match {
  CallShape call;
  /// None for the built-in choice.
  std::optional<Setting> holder;
  std::optional<Setting> challenger;
  /// For timing, beyond the least rounds.
  double seconds = 0;
  /// A final also checks the timed shape's result, and has enough rounds to be won.
  bool is_final = false;
};

/// All that a search asks of a device. A failure is an `Error`, and so is passing the `deadline`
/// where a referee can enforce that.
class Referee {
 public:
  Referee() = default;
  Referee(const Referee&) = delete;
  Referee& operator=(const Referee&) = delete;
  virtual ~Referee() = default;

  virtual std::string title() const = 0;
  virtual DeviceFacts device() const = 0;
  virtual Setting built_in_choice(const CallShape& call, double deadline) = 0;

  /// Checks the challenger on a ragged shape, and then times both.
  virtual Duel run(const Match& match, double deadline) = 0;
};

}  // namespace clgemm::detail

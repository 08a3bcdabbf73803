#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "space.hpp"

namespace clgemm::detail {

/// Says which setting to try next. It keeps the best setting of each struct, and steps outward
/// from the most promising of those. A move that gains is made again.
class Climb {
 public:
  struct Step {
    Setting from;
    Setting to;
  };

  explicit Climb(const Space& space) : space_(space) {}

  /// Returns false if the setting was tried before, or may not be.
  bool claim(const Setting& setting) {
    if (!space_.holds(setting)) return false;
    const Setting essence = space_.essence(setting);
    return tried_.emplace(essence.family, essence.values).second;
  }

  /// Speeds are in any one unit.
  void start_from(const Setting& setting, double speed) {
    for (Climber& climber : climbers_) {
      if (climber.setting.family != setting.family) continue;
      if (speed > climber.speed) climber = {setting, speed};
      return;
    }
    climbers_.push_back({setting, speed});
  }

  /// None once no move from any struct's best is left.
  std::optional<Step> next() {
    while ((active_ = most_promising()) != nullptr) {
      Climber& climber = *active_;
      for (; climber.moves_left > 0; climber.pass_over_move()) {
        const auto to = space_.after(climber.setting, climber.moves[climber.move]);
        if (to && claim(*to)) return Step{climber.setting, *to};
      }
    }
    return std::nullopt;
  }

  /// How many times as fast the last step's setting was; 0 if it failed.
  void report(const Step& step, double gain) {
    Climber& climber = *active_;
    ++climber.steps;
    if (gain <= least_gain) return climber.pass_over_move();
    climber.setting = step.to;
    climber.speed *= gain;
    climber.moves_left = climber.moves.size();
    // After a leap, the leading moves are worth more than the rest of the list.
    climber.starts_over = climber.starts_over || gain > 1.25;
  }

  std::optional<Setting> best() const {
    const Climber* best = nullptr;
    for (const Climber& climber : climbers_) {
      if (best == nullptr || climber.speed > best->speed) best = &climber;
    }
    return best != nullptr ? std::optional(best->setting) : std::nullopt;
  }

  double best_speed() const {
    double speed = 0;
    for (const Climber& climber : climbers_) speed = (std::max)(speed, climber.speed);
    return speed;
  }

 private:
  static constexpr double least_gain = 1.015;

  struct Climber {
    Setting setting;
    double speed;
    std::vector<Move> moves = moves_of(setting.family);
    std::size_t move = 0;
    std::size_t moves_left = moves.size();
    int steps = 0;
    bool starts_over = false;

    void pass_over_move() {
      --moves_left;
      move = (move + 1) % moves.size();
      if (std::exchange(starts_over, false)) {
        move = 0;
        moves_left = moves.size();
      }
    }

    /// A struct that has had few steps may be far from its best.
    double promise() const { return speed * (1 + 2. / (1 + steps)); }
  };

  Climber* most_promising() {
    Climber* best = nullptr;
    for (Climber& climber : climbers_) {
      if (climber.moves_left > 0 && (best == nullptr || climber.promise() > best->promise()))
        best = &climber;
    }
    return best;
  }

  const Space& space_;
  std::set<std::pair<Family, std::array<int, most_fields>>> tried_;
  std::vector<Climber> climbers_;
  Climber* active_ = nullptr;
};

}  // namespace clgemm::detail

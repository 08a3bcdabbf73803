#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace clgemm::detail {

/// The seconds that a call took with each of two settings, in rounds that alternate between them.
/// Ratios within a round hold while a machine's speed drifts, and their order ignores outliers.
class Duel {
 public:
  static constexpr std::size_t most_rounds = 61;

  void add(double holder, double challenger) {
    holder_.at(rounds_) = holder;
    gains_.at(rounds_++) = holder / challenger;
    std::sort(holder_.begin(), holder_.begin() + static_cast<std::ptrdiff_t>(rounds_));
    std::sort(gains_.begin(), gains_.begin() + static_cast<std::ptrdiff_t>(rounds_));
  }

  std::size_t rounds() const { return rounds_; }
  double holder_seconds() const { return median(holder_); }
  double challenger_seconds() const { return holder_seconds() / gain(); }

  /// How many times as fast the challenger is.
  double gain() const { return median(gains_); }

  /// The sign test's bounds on the gain, each wrong about once in a hundred from 7 rounds on.
  double least_gain() const { return gains_[outliers()]; }
  double most_gain() const { return gains_[rounds_ - 1 - outliers()]; }

  /// Whether more rounds are unlikely to change who is ahead.
  bool is_decided() const {
    const double margin = rounds_ >= 5 ? 1 : 1.3;
    return rounds_ >= 2 && (least_gain() > margin || most_gain() < 1 / margin);
  }

  /// Whether the challenger wins by more than the noise, and by enough to matter.
  bool is_won() const {
    return rounds_ >= 5 && least_gain() > (rounds_ >= 7 ? 1.01 : 1.1) && gain() > 1.03;
  }

  /// Whether it may well be slower.
  bool is_lost() const { return gain() < 0.98; }

 private:
  using Rounds = std::array<double, most_rounds>;

  double median(const Rounds& sorted) const {
    return (sorted[rounds_ / 2] + sorted[(rounds_ - 1) / 2]) / 2;
  }

  std::size_t outliers() const {
    const auto count = static_cast<double>(rounds_);
    return static_cast<std::size_t>((std::max)(0., count / 2 - 1.25 * std::sqrt(count)));
  }

  Rounds holder_{};
  Rounds gains_{};
  std::size_t rounds_ = 0;
};

}  // namespace clgemm::detail

#pragma once

// What `clgemm check` runs, and what it can find.

#include <clgemm/runtime/device.hpp>
#include <functional>
#include <string>
#include <vector>

#include "../problem.hpp"

namespace cli {

enum class Verdict {
  passed,
  fell_back,
  wrong,
  failed,
  crashed,
  hung,
  unfinished,
  skipped,
  left_out
};

/// What came of a case, in clgemm or in CLBlast.
struct Finding {
  Verdict verdict = Verdict::left_out;
  /// For a case that has not passed. For CLBlast's pass, its version.
  std::string reason{};
  /// clgemm's log, and whatever the driver printed.
  std::string log{};
  /// If it was timed, the side that it was given and the time of a call.
  Index side = 0;
  double seconds = 0;
  /// Of the whole case. Some drivers do most of their compiling at the first launch.
  double all_seconds = 0;

  bool is_fault() const { return verdict != Verdict::passed && verdict < Verdict::unfinished; }
};

struct Case {
  /// All are checked. The `first_timed` has a fixed size, and its time sets that of the `timed`.
  enum class Kind { checked, first_timed, timed };

  std::string name;
  Kind kind;
  Arithmetic precision;
  /// A timed case takes about as long as a square product of that side, or less.
  std::function<Problem(Index side)> problem;
  Finding ours{};
  Finding clblast{};

  bool is_timed() const { return kind != Kind::checked; }
};

inline constexpr Index first_side = 256;

/// The most telling come first. Those that the device cannot run are already marked as skipped.
std::vector<Case> cases_for(const clgemm::detail::DeviceInfo& device);

/// See `CheckOptions::only`. Throws `UsageError` where one matches nothing.
std::vector<Case> selected(const std::vector<Case>& cases, const Words& only);

/// The side for the timed cases, from the seconds of a call of the first.
Index side_for(const clgemm::detail::DeviceInfo& device, double first_seconds);

/// The device's capabilities, and the families on matrix units that those allow.
Words capability_names(const clgemm::detail::DeviceInfo& device);

}  // namespace cli

#pragma once

#include <functional>
#include <string>

namespace clgemm::tuning {

struct Options {
  /// For all cases together. A search that runs out of candidates ends sooner.
  double seconds = 300;

  /// The tuning file. By default it is the one that `params::Auto` reads.
  std::string file;

  /// Finds structs to paste into a program, and writes no file.
  bool emit_struct = false;

  /// If false, the search starts as it would on a device for which there is no preset.
  bool presets = true;

  /// Gets a line for each case and each candidate.
  std::function<void(const std::string&)> progress;

  /// Asked between candidates. Once it is true, the tuner saves what it has and returns.
  std::function<bool()> should_stop;
};

struct Result {
  /// Such as "gemm float NT 150x170x130".
  std::string name;

  /// Why the case could not be finished; empty if it was.
  std::string failure;

  /// Of one call, with the choice before tuning and with the best that the search found.
  double seconds_before = 0;
  double seconds_best = 0;

  /// Whether that was kept: it won by more than the noise, or it replaces an entry that fails.
  bool improved = false;

  int candidates = 0;

  /// The best, as a line of the tuning file, or with `emit_struct` as C++.
  std::string text;
};

}  // namespace clgemm::tuning

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "log.hpp"
#include "tuning_file.hpp"

namespace clgemm::detail {

/// Each context reads the file anew, but a process says each thing once, and only so much.
CLGEMM_DETAIL_RARE inline void warn_once(Pieces message) {
  constexpr int most_warnings = 100;
  struct Said {
    std::mutex mutex;
    std::string lines;
    int count = 0;
  };
  static Said& said = *new Said;  // never destroyed: a static destructor may call a routine

  const std::string warning = text(message);
  const std::lock_guard<std::mutex> lock(said.mutex);
  if (said.count > most_warnings || said.lines.find(warning + '\n') != std::string::npos) return;
  said.lines += warning + '\n';
  log_line({++said.count > most_warnings ? "further warnings on tuning are left out" : warning});
}

/// One device's entries of a tuning file. Any threads may look them up, and give them up.
class TuningTable {
 public:
  struct Row : TuningEntry {
    Index line = 0;  // or 0 for a tuner's candidate, which has no fallback
    mutable std::atomic<bool> given_up{false};
  };

  /// Whatever is wrong with the file is only a warning.
  CLGEMM_DETAIL_RARE void load(const std::string& path, std::string_view device, bool must_exist) {
    path_ = path;
    try {
      std::string bytes;
      const bool exists = read_tuning_file(path, bytes);
      if (!exists && must_exist) fail({"there is no such file"});
      read({std::move(bytes), device});
      if (exists && logging()) log_line({"entries in ", path, " for [", device, "]: ", size()});
    } catch (const ArgumentError& error) {
      clear();
      warn_once({"the tuning file ", path, " is ignored: ", error.what()});
    }
  }

  CLGEMM_DETAIL_RARE void add(const TuningEntry& entry, Index line) {
    Row& row = rows_[static_cast<std::size_t>(entry.coverage.kind.routine)].emplace_back();
    static_cast<TuningEntry&>(row) = entry;
    row.line = line;
  }

  CLGEMM_DETAIL_RARE void clear() {
    for (auto& rows : rows_) rows.clear();
  }

  const std::string& path() const { return path_; }
  std::size_t size() const {
    std::size_t count = 0;
    for (const auto& rows : rows_) count += rows.size();
    return count;
  }

  const std::list<Row>& rows(Tunable routine) const {
    return rows_[static_cast<std::size_t>(routine)];
  }

  /// The narrowest entry that covers the call, or null. A tie goes to the last.
  CLGEMM_DETAIL_OUTLINED const Row* find(const CallShape& call) const {
    const Row* found = nullptr;
    for (const Row& row : rows(call.kind.routine)) {
      if (!row.coverage.covers(call) || row.given_up) continue;
      if (found == nullptr || row.coverage.breadth() <= found->coverage.breadth()) found = &row;
    }
    return found;
  }

  /// For an entry that the device turns out not to run.
  CLGEMM_DETAIL_RARE void give_up(const Row& row, std::string_view reason) const {
    if (!row.given_up.exchange(true)) skip(row.line, reason.substr(0, reason.find('\n')));
  }

 private:
  void read(TuningLines lines) {
    while (lines.advance()) {
      if (lines.kind() == TuningLines::Kind::damaged) skip(lines.number(), lines.fault());
      if (lines.kind() != TuningLines::Kind::own_entry) continue;
      try {
        add(EntryReader::read(lines.line()), lines.number());
      } catch (const ArgumentError& error) {
        skip(lines.number(), error.what());
      }
    }
  }

  CLGEMM_DETAIL_RARE void skip(Index line, std::string_view reason) const {
    warn_once({path_, ", line ", line, " is skipped: ", reason});
  }

  std::string path_;
  std::array<std::list<Row>, tunables.size()> rows_;
};

}  // namespace clgemm::detail

#pragma once

// Writes to a tuning file, which people and other tuners also write to.

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "../runtime/tuning/file.hpp"
#include "notation.hpp"

namespace clgemm::detail {

inline bool is_entry_for(std::string_view line, const Coverage& coverage) {
  try {
    return words_of(EntryReader::read(line).coverage) == words_of(coverage);
  } catch (const ArgumentError&) {
    return false;
  }
}

/// The file's text with the entry's line in the device's section, in place of any for the same
/// calls. All other lines stay as they are, damaged ones too.
inline std::string merged(std::string bytes, const std::string& device, const Coverage& coverage,
                          const std::string& line) {
  using Kind = TuningLines::Kind;
  std::vector<std::string> kept;
  std::size_t place = 0;  // or 0 if the device has no section
  bool has_version = false;
  bool has_words = false;
  bool replaces = false;
  for (TuningLines lines(std::move(bytes), device); lines.advance();) {
    const Kind kind = lines.kind();
    has_version = has_version || kind == Kind::version;
    has_words = has_words || kind != Kind::blank;
    if (kind == Kind::own_entry && is_entry_for(lines.line(), coverage)) {
      replaces = true;
      place = kept.size();
      continue;
    }
    kept.emplace_back(lines.line());
    if (lines.in_own_section() && kind != Kind::blank && !replaces) place = kept.size();
  }
  if (has_words && !has_version && place == 0) fail({"it is not a tuning file"});

  if (place == 0) {
    kept.insert(kept.end(), {"", "[" + device + "]"});
    place = kept.size();
  }
  kept.insert(kept.begin() + static_cast<std::ptrdiff_t>(place), line);
  std::string all = has_version ? "" : text({"clgemm tuning ", tuning_version, "\n"});
  for (const std::string& each : kept) all += each + "\n";
  if (all.size() > most_tuning_bytes) fail({"it would be larger than 16 MB"});
  return all;
}

/// Takes turns with other writers of a file. A folder serves as the lock, as making one is atomic
/// on every system.
class WritersLock {
 public:
  explicit WritersLock(std::filesystem::path file) : folder_(std::move(file += ".lock")) {
    namespace fs = std::filesystem;
    constexpr int patience = 400;  // waits of 10 ms; a writer needs less than one
    fs::file_time_type holder;
    std::error_code fault;
    for (int waits = 0; !fs::create_directory(folder_, fault); ++waits) {
      if (fault && fault != std::errc::file_exists) fail({"cannot lock it: ", fault.message()});
      const auto made = fs::last_write_time(folder_, fault);
      if (std::exchange(holder, made) != made) waits = 0;
      // Its holder has died.
      if (waits > patience && !fs::remove(folder_, fault) && fault)
        fail({"cannot remove ", folder_.string(), ": ", fault.message()});
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  WritersLock(const WritersLock&) = delete;
  WritersLock& operator=(const WritersLock&) = delete;

  ~WritersLock() {
    std::error_code ignored;
    std::filesystem::remove(folder_, ignored);
  }

 private:
  std::filesystem::path folder_;
};

/// One device's part of a tuning file. Its errors are `ArgumentError`s that name the file.
class TuningStore {
 public:
  TuningStore(std::string path, std::string device)
      : path_(std::move(path)), device_(std::move(device)) {}

  /// Finds out, before any time is spent, whether `save` could work.
  void check() const { write({}, "", false); }

  void save(const Coverage& coverage, const std::string& line) const {
    write(coverage, line, true);
  }

 private:
  void write(const Coverage& coverage, const std::string& line, bool keeps) const {
    namespace fs = std::filesystem;
    try {
      const fs::path file = behind_links(path_);
      if (fs::exists(file) && !fs::is_regular_file(file)) fail({"it is not a plain file"});
      fs::create_directories(file.parent_path());
      const WritersLock lock(file);
      std::string bytes;
      const bool exists = read_tuning_file(file.string(), bytes);
      const Draft draft(file, merged(std::move(bytes), device_, coverage, line));
      if (exists) fs::permissions(draft.path, fs::status(file).permissions());
      if (keeps) fs::rename(draft.path, file);
    } catch (const fs::filesystem_error& error) {
      fail({"cannot write the tuning file ", path_, ": ", error.code().message()});
    } catch (const ArgumentError& error) {
      fail({"cannot write the tuning file ", path_, ": ", error.what()});
    }
  }

  /// A link to the file must outlast its replacement.
  static std::filesystem::path behind_links(const std::string& path) {
    std::filesystem::path file = std::filesystem::absolute(path);
    for (int links = 0; links < 40 && is_symlink(file); ++links)
      file = file.parent_path() / read_symlink(file);
    return file;
  }

  /// A whole new file beside the old one, so that readers never see a part.
  struct Draft {
    Draft(std::filesystem::path file, const std::string& bytes)
        : path(std::move(file += text({".", std::random_device()(), ".new"}))) {
      std::FILE* const stream = std::fopen(path.string().c_str(), "wb");
      if (stream == nullptr) fail({std::strerror(errno)});
      const bool is_whole = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
      if (std::fclose(stream) == 0 && is_whole) return;
      const std::string reason = std::strerror(errno);
      discard();
      fail({reason});
    }

    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { discard(); }

    void discard() const {
      std::error_code ignored;
      std::filesystem::remove(path, ignored);
    }

    std::filesystem::path path;
  };

  std::string path_;
  std::string device_;
};

}  // namespace clgemm::detail

#pragma once

// Writes a winner out: as an entry that is merged into the tuning file, or as a C++ struct.

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "../core/text.hpp"
#include "../runtime/tuning_file.hpp"
#include "cases.hpp"

namespace clgemm::detail {

/// The struct's name and fields. If `before` is of the same struct, only the fields that differ.
inline std::string words_of(const ParamValues& setting, const ParamValues* before = nullptr) {
  const ParamsInfo& info = *setting.info;
  const bool is_whole = before == nullptr || before->info != setting.info;
  std::string words = is_whole ? info.name : "";
  for (std::size_t i = 0; i < info.count; ++i) {
    if (is_whole || setting.values[i] != before->values[i])
      words += text({words.empty() ? "" : " ", info.fields[i].name, "=", setting.values[i]});
  }
  return words;
}

inline std::string words_of(const TuningEntry& entry) {
  return words_of(entry.coverage) + ": " + words_of(entry.values);
}

/// Such as TunedGemmFloatNT150x170x130.
inline std::string struct_name_of(const CallShape& call) {
  std::string name = "Tuned";
  bool starts_word = true;
  for (const char letter : name_of(call)) {
    const bool is_gap = letter == ' ' || letter == '-';
    if (!is_gap)
      name += letter == ':' ? "of" : starts_word ? in_capitals({&letter, 1}) : std::string{letter};
    starts_word = is_gap;
  }
  return name;
}

inline std::string struct_of(const CallShape& call, const ParamValues& setting) {
  const ParamsInfo& info = *setting.info;
  const std::string name = struct_name_of(call);
  std::string code =
      text({"struct ", name, " : clgemm::params::", info.name, " {\n  constexpr ", name, "() {\n"});
  for (std::size_t i = 0; i < info.own_count; ++i) {
    const int value = setting.values[i];
    const Piece truth = value != 0 ? "true" : "false";
    code += text(
        {"    ", info.fields[i].name, " = ", info.fields[i].is_flag ? truth : Piece(value), ";\n"});
  }
  return code + "  }\n};\n";
}

inline bool is_entry_for(std::string_view line, const Coverage& coverage) {
  try {
    return words_of(EntryReader::read(line).coverage) == words_of(coverage);
  } catch (const ArgumentError&) {
    return false;
  }
}

/// Puts the line in the device's section, in place of any entry for the same calls. Users edit the
/// file too, so all other lines stay as they are, even damaged ones.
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

/// Keeps other tuners out. The lock is a folder, as making one is atomic on every system.
class FileLock {
 public:
  explicit FileLock(std::filesystem::path file) : folder_(std::move(file += ".lock")) {
    namespace fs = std::filesystem;
    constexpr int most_waits = 400;  // of 10 ms; a writer needs less than one
    fs::file_time_type locked_at;
    std::error_code fault;
    for (int waits = 0; !fs::create_directory(folder_, fault); ++waits) {
      if (fault && fault != std::errc::file_exists) fail({"cannot lock it: ", fault.message()});
      const auto made = fs::last_write_time(folder_, fault);
      if (std::exchange(locked_at, made) != made) waits = 0;
      // A lock this old was left by a writer that died.
      if (waits > most_waits && !fs::remove(folder_, fault) && fault)
        fail({"cannot remove ", folder_.string(), ": ", fault.message()});
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  ~FileLock() {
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

  /// Throws if `save` would, so that a run can fail before it spends its time.
  void check() const { write({}, "", false); }

  void save(const Coverage& coverage, const std::string& line) const {
    write(coverage, line, true);
  }

 private:
  void write(const Coverage& coverage, const std::string& line, bool commits) const {
    namespace fs = std::filesystem;
    try {
      const fs::path file = link_target(path_);
      if (fs::exists(file) && !fs::is_regular_file(file)) fail({"it is not a plain file"});
      fs::create_directories(file.parent_path());
      const FileLock lock(file);
      std::string bytes;
      const bool exists = read_tuning_file(file.string(), bytes);
      const TemporaryFile replacement(file, merged(std::move(bytes), device_, coverage, line));
      if (exists) fs::permissions(replacement.path, fs::status(file).permissions());
      if (commits) fs::rename(replacement.path, file);
    } catch (const fs::filesystem_error& error) {
      fail({"cannot write the tuning file ", path_, ": ", error.code().message()});
    } catch (const ArgumentError& error) {
      fail({"cannot write the tuning file ", path_, ": ", error.what()});
    }
  }

  /// Renaming onto a symbolic link would replace the link, not the file.
  static std::filesystem::path link_target(const std::string& path) {
    std::filesystem::path file = std::filesystem::absolute(path);
    for (int links = 0; links < 40 && is_symlink(file); ++links)
      file = file.parent_path() / read_symlink(file);
    return file;
  }

  /// Written beside the tuning file and then renamed, so that readers never see half a file.
  struct TemporaryFile {
    TemporaryFile(std::filesystem::path file, const std::string& bytes)
        : path(std::move(file += text({".", std::random_device()(), ".new"}))) {
      std::FILE* const stream = std::fopen(path.string().c_str(), "wb");
      if (stream == nullptr) fail({std::strerror(errno)});
      const bool is_whole = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
      if (std::fclose(stream) == 0 && is_whole) return;
      const std::string reason = std::strerror(errno);
      discard();
      fail({reason});
    }

    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile() { discard(); }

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

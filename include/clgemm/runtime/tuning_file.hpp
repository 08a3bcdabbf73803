#pragma once

// Finds and parses the tuning file; docs/reference/file-formats.md has the format.

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "../core/error.hpp"
#include "../core/index.hpp"
#include "../core/lines.hpp"
#include "../core/outlined.hpp"
#include "../core/text.hpp"
#include "../params/tunable.hpp"
#include "../params/values.hpp"
#include "log.hpp"
#include "status.hpp"

namespace clgemm::detail {

inline constexpr Index tuning_version = 1;
inline constexpr std::size_t most_tuning_bytes = std::size_t{16} << 20;

/// Empty if tuning is off, or the user has no folder for it.
CLGEMM_DETAIL_RARE inline std::string tuning_path() {
  const std::string_view named = environment("CLGEMM_TUNING");
  if (!named.empty()) return in_capitals(named) == "OFF" ? "" : text({named});
#ifdef _WIN32
  const std::string folder = text({environment("APPDATA")});
#else
  std::string folder = text({environment("XDG_CONFIG_HOME")});
  if (folder.empty() || folder[0] != '/')
    folder = environment("HOME").empty() ? "" : text({environment("HOME"), "/.config"});
#endif
  return folder.empty() ? "" : text({folder, "/clgemm/tuning.txt"});
}

/// The device's name, and its platform's: one device can have two drivers.
CLGEMM_DETAIL_RARE inline std::string title_of(cl_device_id device) {
  auto* const platform = info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  return text({info<std::string>(device, CL_DEVICE_NAME), " (",
               info<std::string>(platform, CL_PLATFORM_NAME), ")"});
}

/// Returns false if there is no such file.
CLGEMM_DETAIL_RARE inline bool read_tuning_file(const std::string& path, std::string& bytes) {
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  if (file == nullptr && (errno == ENOENT || errno == ENOTDIR)) return false;
  if (file == nullptr) fail({"cannot open it: ", std::strerror(errno)});
  std::array<char, 4096> block{};
  while (bytes.size() <= most_tuning_bytes && std::feof(file) == 0 && std::ferror(file) == 0)
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  const int fault = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (fault != 0) fail({"cannot read it: ", std::strerror(fault)});
  if (bytes.size() > most_tuning_bytes) fail({"it is larger than 16 MB"});
  return true;
}

/// Reads a line of the tuning file word by word, in any case and with any spacing. A mark, which
/// is `=`, `:` or `..`, is a word of its own.
class Words {
 public:
  CLGEMM_DETAIL_RARE explicit Words(std::string_view line) : rest_(line.substr(0, line.find('#'))) {
    advance();
  }

  bool at_end() const { return word_.empty(); }

  /// Passes over the next word if it is this one.
  CLGEMM_DETAIL_RARE bool take(std::string_view wanted) {
    const bool is_next = word_.size() == wanted.size() && in_capitals(word_) == in_capitals(wanted);
    if (is_next) advance();
    return is_next;
  }

  CLGEMM_DETAIL_RARE void expect(const char* wanted) {
    if (!take(wanted)) refuse({"'", wanted, "'"});
  }

  bool has_number() const { return !at_end() && is_digit(word_[0]); }

  CLGEMM_DETAIL_RARE Index number(Index least, Index most) {
    Index value = at_end() ? -1 : 0;
    for (const char letter : word_)
      value = is_digit(letter) && value >= 0 ? advanced(letter - '0', value, 10) : -1;
    if (value < least || value > most) {
      refuse({"a whole number from ", least, most < largest_index ? text({" to ", most}) : ""});
    }
    advance();
    return value;
  }

  [[noreturn]] CLGEMM_DETAIL_RARE void refuse(Pieces wanted) const {
    std::string shown(word_.substr(0, 40));
    for (char& letter : shown) letter = letter < ' ' || letter > '~' ? '?' : letter;
    fail({"expected ", text(wanted), at_end() ? ", but the line ends" : ", but found '", shown,
          at_end() ? "" : "'"});
  }

 private:
  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static bool is_space(char letter) { return letter == ' ' || letter == '\t'; }
  static bool is_mark(char letter) { return letter == '=' || letter == ':' || letter == '.'; }

  CLGEMM_DETAIL_RARE void advance() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
    std::size_t size = 0;
    while (size < rest_.size() && !is_space(rest_[size]) && !is_mark(rest_[size])) ++size;
    word_ = rest_.substr(0, size > 0 ? size : rest_.substr(0, 2) == ".." ? 2 : 1);
    rest_.remove_prefix(word_.size());
  }

  std::string_view rest_;
  std::string_view word_;
};

/// Walks through a tuning file on behalf of one device.
class TuningLines : public Lines {
 public:
  enum class Kind { blank, version, heading, own_entry, other_entry, damaged };

  TuningLines(std::string bytes, std::string_view device)
      : Lines(std::move(bytes)), device_(squeezed(device)) {}

  /// Throws at a version that this release cannot read.
  CLGEMM_DETAIL_RARE bool advance() {
    if (!Lines::advance()) return false;
    kind_ = classify();
    return true;
  }

  Kind kind() const { return kind_; }
  bool in_own_section() const { return entries_ == Kind::own_entry; }

  /// Of a damaged line.
  const char* fault() const { return fault_; }

 private:
  CLGEMM_DETAIL_RARE static std::string squeezed(std::string_view words) {
    std::string letters;
    for (const char letter : in_capitals(words)) {
      if (letter != ' ' && letter != '\t') letters += letter;
    }
    return letters;
  }

  CLGEMM_DETAIL_RARE Kind classify() {
    Words words(line());
    if (words.at_end()) return Kind::blank;
    if (line().substr(0, line().find('#')).find_first_of("[]") != std::string_view::npos)
      return heading();
    if (words.take("clgemm") && words.take("tuning") && words.has_number()) {
      if (!words.take("1")) words.refuse({"version ", tuning_version, " of the format"});
      return Kind::version;
    }
    fault_ = "expected 'clgemm tuning 1', or a device's name in [ and ]";
    return entries_;
  }

  /// The entries under a damaged heading are no device's.
  CLGEMM_DETAIL_RARE Kind heading() {
    const std::string letters = squeezed(line());
    const std::size_t end = letters.find(']');
    if (letters[0] != '[' || end == std::string::npos) {
      entries_ = Kind::other_entry;
      fault_ = "a device's name must stand in [ and ]; its entries are skipped too";
      return Kind::damaged;
    }
    // A name may itself hold brackets.
    const bool is_own = letters.compare(1, device_.size() + 1, device_ + ']') == 0;
    entries_ = is_own ? Kind::own_entry : Kind::other_entry;
    return Kind::heading;
  }

  std::string device_;
  Kind kind_ = Kind::blank;
  Kind entries_ = Kind::damaged;
  const char* fault_ = "";
};

struct TuningEntry {
  Coverage coverage;
  ParamValues values;
};

class EntryReader {
 public:
  /// Throws an `ArgumentError` that says what is wrong with the line.
  CLGEMM_DETAIL_RARE static TuningEntry read(std::string_view line) {
    EntryReader reader(line);
    reader.read_kind();
    reader.read_ranges();
    reader.read_struct();
    reader.read_fields();
    const TuningEntry& entry = reader.entry_;
    if (const char* rule = entry.values.broken_rule(entry.coverage.kind.precision)) fail({rule});
    return entry;
  }

 private:
  explicit EntryReader(std::string_view line) : words_(line) {}

  const TunableInfo& routine() const { return info_of(entry_.coverage.kind.routine); }

  CLGEMM_DETAIL_RARE void read_kind() {
    CallKind& kind = entry_.coverage.kind;
    std::size_t i = 0;
    while (i < tunables.size() && !words_.take(tunables[i].name)) ++i;
    if (i == tunables.size()) words_.refuse({"gemm, gemv, ger, axpy, dot or omatcopy"});
    kind.routine = static_cast<Tunable>(i);

    for (i = 0; i < routine().precisions && !words_.take(all_precisions[i].name());) ++i;
    if (i == routine().precisions) words_.refuse({"a precision of ", routine().name});
    kind.precision = all_precisions[i];

    constexpr std::array<const char*, 4> layouts = {"NN", "TN", "NT", "TT"};
    const std::size_t letters = routine().letters;
    if (letters == 0) return;
    for (i = 0; i < 2 * letters && !words_.take({layouts[i], letters});) ++i;
    if (i == 2 * letters) words_.refuse({letters == 1 ? "N or T" : "NN, NT, TN or TT"});
    kind.row_major = {i % 2 == 1, i / 2 == 1};
  }

  CLGEMM_DETAIL_RARE void read_ranges() {
    std::array<bool, size_names.size()> seen{};
    while (!words_.take(":")) {
      std::size_t i = routine().first_size;
      while (i < routine().end_size && !words_.take(size_names[i])) ++i;
      if (i == routine().end_size) words_.refuse({"a size of ", routine().name, ", or ':'"});
      assign(size_names[i], seen[i]);
      Range& range = entry_.coverage.ranges[i];
      range.least = range.most = words_.number(1, largest_index);
      if (words_.take(".."))
        range.most =
            words_.has_number() ? words_.number(range.least, largest_index) : largest_index;
    }
  }

  CLGEMM_DETAIL_RARE void read_struct() {
    for (const ParamsInfo* info : routine().structs) {
      if (!words_.take(info->name)) continue;
      entry_.values = default_values(*info);
      return;
    }
    words_.refuse({"a struct of ", routine().name, ", such as ", routine().structs.back()->name});
  }

  CLGEMM_DETAIL_RARE void read_fields() {
    constexpr Index largest_value = 1 << 20;  // so that no rule overflows
    const ParamsInfo& info = *entry_.values.info;
    std::array<bool, most_fields> seen{};
    while (!words_.at_end()) {
      std::size_t i = 0;
      while (i < info.count && !words_.take(info.fields[i].name)) ++i;
      if (i == info.count) words_.refuse({"a field of ", info.name});
      assign(info.fields[i].name, seen[i]);
      entry_.values.values[i] =
          static_cast<int>(info.fields[i].is_flag ? flag() : words_.number(0, largest_value));
    }
  }

  Index flag() {
    if (words_.take("true")) return 1;
    return words_.take("false") ? 0 : words_.number(0, 1);
  }

  void assign(const char* name, bool& seen) {
    if (seen) fail({name, " is given twice"});
    seen = true;
    words_.expect("=");
  }

  Words words_;
  TuningEntry entry_;
};

}  // namespace clgemm::detail

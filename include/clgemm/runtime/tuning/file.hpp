#pragma once

// Where the tuning file is, and how its lines are grouped.

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "../../core/error.hpp"
#include "../../core/lines.hpp"
#include "../log.hpp"
#include "../status.hpp"
#include "words.hpp"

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

  Kind classify() {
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
  Kind heading() {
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

}  // namespace clgemm::detail

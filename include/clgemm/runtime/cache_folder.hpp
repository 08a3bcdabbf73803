#pragma once

// The disk cache's files; docs/reference/file-formats.md describes their bytes.

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <list>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "../core/error.hpp"
#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "../core/text.hpp"

namespace clgemm::detail {

/// Every version of the format starts so.
inline constexpr std::string_view entry_magic = "clgemmPB";
inline constexpr std::uint64_t entry_version = 1;

/// The CRC-64 of xz.
CLGEMM_DETAIL_RARE inline std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t crc = ~std::uint64_t{0};
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((0 - (crc & 1)) & 0xC96C5795D7870F42);
  }
  return ~crc;
}

CLGEMM_DETAIL_RARE inline void append_word(std::string& bytes, std::uint64_t word) {
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>((word >> shift) & 0xFF);
}

CLGEMM_DETAIL_RARE inline std::uint64_t word_at(std::string_view bytes, std::size_t place) {
  std::uint64_t word = 0;
  for (std::size_t i = 8; i-- > 0;) word = word << 8 | static_cast<unsigned char>(bytes[place + i]);
  return word;
}

CLGEMM_DETAIL_RARE inline std::string entry_of(std::string_view key, std::string_view binary) {
  std::string entry(entry_magic);
  append_word(entry, entry_version);
  append_word(entry, key.size());
  append_word(entry, binary.size());
  entry += key;
  entry += binary;
  append_word(entry, checksum(entry));
  return entry;
}

/// The part of `entry` that is its binary. Empty unless it is a whole entry for exactly that key.
CLGEMM_DETAIL_RARE inline std::string_view binary_in(std::string_view entry, std::string_view key) {
  constexpr std::size_t head = 32;
  constexpr std::size_t tail = 8;
  if (entry.size() < head + key.size() + tail) return {};
  const std::string_view body = entry.substr(0, entry.size() - tail);
  const std::string_view binary = body.substr(head + key.size());
  const bool is_sound =
      body.substr(0, entry_magic.size()) == entry_magic && word_at(body, 8) == entry_version &&
      word_at(body, 16) == key.size() && word_at(body, 24) == binary.size() &&
      body.substr(head, key.size()) == key && word_at(entry, body.size()) == checksum(body);
  return is_sound ? binary : std::string_view();
}

/// The files of the disk cache. Threads and processes share them without locks: an entry appears
/// whole, by renaming, and any file may vanish at any moment.
struct CacheFolder {
  static constexpr Index most_entry_bytes = Index{64} << 20;

  std::string path;
  Index most_bytes = 0;

  std::string file_for(std::string_view key) const { return file_named(checksum(key), ".bin"); }

  /// Empty if there is no sound entry.
  CLGEMM_DETAIL_RARE std::string load(std::string_view key) const {
    const std::string file = file_for(key);
    const Path place = path_of(file);
    if (size_of(place) > std::uintmax_t{most_entry_bytes}) return {};
    const std::string entry = start_of(file.c_str(), most_entry_bytes);
    const std::string_view binary = binary_in(entry, key);
    std::error_code ignored;
    if (!binary.empty()) std::filesystem::last_write_time(place, Time::clock::now(), ignored);
    return text({binary});
  }

  /// Throws the cause if it cannot.
  CLGEMM_DETAIL_RARE void store(std::string_view key, std::string_view binary) const {
    const std::string entry = entry_of(key, binary);
    const Index room = smaller(most_bytes, most_entry_bytes);
    if (static_cast<Index>(entry.size()) > room)
      fail<Error>({"its entry has ", entry.size(), " bytes, and the limit is ", room});
    const Path folder = path_of(path);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error) {
      error = replace(file_for(key), entry);
      trim(folder);  // also after a failure, as the disk may be full of stale files
    }
    if (error) fail<Error>({error.message()});
  }

  void remove(std::string_view key) const { std::remove(file_for(key).c_str()); }

 private:
  using Path = std::filesystem::path;
  using Time = std::filesystem::file_time_type;

  static constexpr const char* digits = "0123456789abcdef";

  CLGEMM_DETAIL_RARE static Path path_of(const std::string& name) { return name; }

  /// The largest number for all but a plain file. Opening a pipe could block.
  static std::uintmax_t size_of(const Path& place) {
    std::error_code ignored;
    return std::filesystem::file_size(place, ignored);
  }

  CLGEMM_DETAIL_RARE std::string file_named(std::uint64_t number, const char* suffix) const {
    std::string file = text({path, "/clgemm-"});
    for (int shift = 60; shift >= 0; shift -= 4) file += digits[(number >> shift) & 15];
    file += suffix;
    return file;
  }

  /// Whether `file_named` could have given this name, which follows a folder's.
  CLGEMM_DETAIL_RARE static bool is_named(std::string_view file, std::string_view suffix) {
    constexpr std::string_view stem = "/clgemm-################";
    if (file.size() < stem.size() + suffix.size()) return false;
    const char* letter = file.data() + file.size() - stem.size() - suffix.size();
    for (const char wanted : stem) {
      const char found = *letter++;
      const bool is_digit = (found >= '0' && found <= '9') || (found >= 'a' && found <= 'f');
      const bool is_separator = wanted == '/' && found == char{Path::preferred_separator};
      if (wanted == '#' ? !is_digit : found != wanted && !is_separator) return false;
    }
    return std::string_view(letter, suffix.size()) == suffix;
  }

  /// The size is that of the opened file, as its name may meanwhile pass to another.
  CLGEMM_DETAIL_RARE static std::string start_of(const char* file, Index most) {
    std::string bytes;
    const Stream stream{std::fopen(file, "rb")};
    if (stream.file == nullptr || std::fseek(stream.file, 0, SEEK_END) != 0) return bytes;
    bytes.resize(static_cast<std::size_t>(smaller(larger(std::ftell(stream.file), 0), most)));
    std::fseek(stream.file, 0, SEEK_SET);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.file));
    return bytes;
  }

  struct Stream {
    std::FILE* file;
    ~Stream() {
      if (file != nullptr) std::fclose(file);
    }
  };

  /// It does not wait for the disk, as the checksum shows what a power cut has left unwritten.
  CLGEMM_DETAIL_RARE std::error_code replace(const std::string& file,
                                             const std::string& entry) const {
#ifdef _WIN32
    const char* const mode = "wb";  // the older C library there refuses an x
#else
    const char* const mode = "wbx";
#endif
    // The address tells threads apart, and with the time, processes.
    const auto now = static_cast<Index>(Time::clock::now().time_since_epoch().count());
    const std::string temporary =
        file_named(checksum(text({file, now, reinterpret_cast<std::uintptr_t>(&now)})), ".tmp");
    std::FILE* stream = std::fopen(temporary.c_str(), mode);
    if (stream == nullptr) return last_error();
    std::error_code error;
    if (std::fwrite(entry.data(), 1, entry.size(), stream) != entry.size()) error = last_error();
    if (std::fclose(stream) != 0) error = last_error();
    if (!error) std::filesystem::rename(path_of(temporary), path_of(file), error);
    if (error) std::remove(temporary.c_str());
    return error;
  }

  static std::error_code last_error() {
    return {errno != 0 ? errno : EIO, std::generic_category()};
  }

  struct Listed {
    std::string file;
    Index bytes;
    Time::rep used;
  };

  /// Lists an entry, and deletes a stale temporary. A file is ours only if it is no link, and both
  /// its name and its first bytes say so. A writer that died may have left fewer of those.
  CLGEMM_DETAIL_RARE static void inspect(const Path& place, std::list<Listed>& entries) {
    std::string file = place.string();
    const bool is_entry = is_named(file, ".bin");
    if (!is_entry && !is_named(file, ".tmp")) return;
    std::error_code error;
    if (std::filesystem::symlink_status(place, error).type() != std::filesystem::file_type::regular)
      return;
    const auto size = static_cast<Index>(size_of(place));
    const Time::rep used =
        std::filesystem::last_write_time(place, error).time_since_epoch().count();
    if (error || size < 0) return;
    const auto marked = static_cast<std::size_t>(smaller(size, Index{entry_magic.size()}));
    if (start_of(file.c_str(), entry_magic.size()) != std::string_view(entry_magic.data(), marked))
      return;

    constexpr Time::rep hour = Time::duration(std::chrono::hours(1)).count();
    if (is_entry) {
      entries.push_back({std::move(file), size, used});
    } else if (used < Time::clock::now().time_since_epoch().count() - hour) {
      std::remove(file.c_str());
    }
  }

  /// Deletes the least recently used entries until the rest fit.
  CLGEMM_DETAIL_RARE void trim(const Path& folder) const {
    std::list<Listed> entries;
    std::error_code error;
    const std::filesystem::directory_iterator end;
    std::filesystem::directory_iterator next(folder, error);
    for (; !error && next != end; next.increment(error)) inspect(next->path(), entries);

    Index bytes = 0;
    for (const Listed& entry : entries) bytes += entry.bytes;
    while (bytes > most_bytes) {
      auto oldest = entries.begin();
      for (auto entry = oldest; entry != entries.end(); ++entry) {
        if (entry->used < oldest->used) oldest = entry;
      }
      std::remove(oldest->file.c_str());
      bytes -= oldest->bytes;
      entries.erase(oldest);
    }
  }
};

}  // namespace clgemm::detail

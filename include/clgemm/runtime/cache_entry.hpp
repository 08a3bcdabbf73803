#pragma once

// The bytes of a file in the disk cache; docs/start-up.md describes them. Nothing here does I/O.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "../core/outlined.hpp"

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

}  // namespace clgemm::detail

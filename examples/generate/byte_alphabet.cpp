#include "byte_alphabet.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace {

/// Latin-1's visible characters stand for themselves. The other bytes count up from U+0100.
constexpr std::array<UChar32, 256> alphabet = [] {
  std::array<UChar32, 256> characters{};
  UChar32 next = 0x100;
  for (std::size_t byte = 0; byte < characters.size(); ++byte) {
    const bool is_visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    characters[byte] = is_visible ? static_cast<UChar32>(byte) : next++;
  }
  return characters;
}();

}  // namespace

std::string spelling_of(std::string_view bytes) {
  icu::UnicodeString characters;
  for (const char byte : bytes) characters.append(alphabet[static_cast<unsigned char>(byte)]);
  std::string spelling;
  characters.toUTF8String(spelling);
  return spelling;
}

std::string bytes_of(std::string_view spelling) {
  const auto characters = icu::UnicodeString::fromUTF8(spelling);
  std::string bytes;
  for (std::int32_t i = 0; i < characters.length(); i = characters.moveIndex32(i, 1)) {
    const UChar32 character = characters.char32At(i);
    const auto byte = std::find(alphabet.begin(), alphabet.end(), character) - alphabet.begin();
    if (byte < 256) {
      bytes += static_cast<char>(byte);
    } else {
      icu::UnicodeString(character).toUTF8String(bytes);
    }
  }
  return bytes;
}

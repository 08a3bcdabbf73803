#pragma once

// A byte-level vocabulary spells each byte as a printable character, so a space is "Ġ".

#include <string>
#include <string_view>

/// Returns UTF-8.
std::string spelling_of(std::string_view bytes);

/// The inverse. A character that stands for no byte stands for itself.
std::string bytes_of(std::string_view spelling);

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "outlined.hpp"

namespace clgemm::detail {

/// Some words or a whole number.
class Piece {
 public:
  Piece(const char* words) : words_(words) {}
  Piece(std::string_view words) : words_(words) {}
  Piece(const std::string& words) : words_(words) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Piece(Integer number) : number_(static_cast<long long>(number)), is_number_(true) {}

  void append_to(std::string& text) const {
    if (is_number_) {
      text += std::to_string(number_);
    } else {
      text += words_;
    }
  }

 private:
  std::string_view words_;
  long long number_ = 0;
  bool is_number_ = false;
};

using Pieces = std::initializer_list<Piece>;

/// Joins the pieces. Unlike a stream it ignores the locale, whose digit grouping breaks a kernel.
CLGEMM_DETAIL_OUTLINED inline std::string text(Pieces pieces) {
  std::string joined;
  for (const Piece& piece : pieces) piece.append_to(joined);
  return joined;
}

/// ASCII only, again to stay clear of the locale.
inline std::string in_capitals(std::string_view words) {
  std::string capitals(words);
  for (char& letter : capitals) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return capitals;
}

}  // namespace clgemm::detail

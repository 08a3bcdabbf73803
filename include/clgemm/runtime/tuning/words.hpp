#pragma once

#include <cstddef>
#include <string_view>

#include "../../core/error.hpp"
#include "../../core/index.hpp"
#include "../../core/outlined.hpp"
#include "../../core/text.hpp"

namespace clgemm::detail {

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

}  // namespace clgemm::detail

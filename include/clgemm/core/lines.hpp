#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "index.hpp"
#include "outlined.hpp"

namespace clgemm::detail {

/// The lines of a file that a person saved, whatever their ends, without a byte-order mark. UTF-16
/// becomes UTF-8, and a no-break space a plain one.
class Lines {
 public:
  CLGEMM_DETAIL_RARE explicit Lines(std::string bytes) : text_(std::move(bytes)) {
    const bool is_little = text_.compare(0, 2, "\xFF\xFE") == 0;
    if (is_little || text_.compare(0, 2, "\xFE\xFF") == 0) text_ = from_utf16(text_, is_little);
    std::size_t size = 0;
    for (std::size_t i = text_.compare(0, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0; i < text_.size(); ++i) {
      const bool is_no_break = text_[i] == '\xC2' && text_[i + 1] == '\xA0';
      text_[size++] = is_no_break ? ' ' : text_[i];
      if (is_no_break) ++i;
    }
    text_.resize(size);
  }

  /// Moves to the next line, unless there is none.
  CLGEMM_DETAIL_RARE bool advance() {
    if (next_ >= text_.size()) return false;
    first_ = next_;
    for (end_ = first_; end_ < text_.size() && text_[end_] != '\r' && text_[end_] != '\n';) ++end_;
    next_ = end_ + (text_.compare(end_, 2, "\r\n") == 0 ? 2 : 1);
    ++number_;
    return true;
  }

  std::string_view line() const { return {text_.data() + first_, end_ - first_}; }
  Index number() const { return number_; }

 private:
  CLGEMM_DETAIL_RARE static std::string from_utf16(const std::string& bytes, bool is_little) {
    const auto unit = [&](std::size_t at) {
      const auto byte = [&](bool is_second) -> unsigned {
        return static_cast<unsigned char>(bytes[is_second ? at + 1 : at]);
      };
      return at + 1 < bytes.size() ? byte(is_little) << 8 | byte(!is_little) : 0;
    };
    std::string utf8;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
      unsigned code = unit(at);
      if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {  // a surrogate pair
        at += 2;
        code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
      }
      int followers = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
      utf8 += static_cast<char>((followers > 0 ? 0xF80U >> followers : 0) | code >> 6 * followers);
      while (followers-- > 0) utf8 += static_cast<char>(0x80 | (code >> 6 * followers & 0x3F));
    }
    return utf8;
  }

  std::string text_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t next_ = 0;
  Index number_ = 0;
};

}  // namespace clgemm::detail

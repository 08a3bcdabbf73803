#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "index.hpp"
#include "outlined.hpp"

namespace clgemm::detail {

/// The lines of a file that a person saved, whatever their ends, without a byte-order mark. Only
/// ASCII matters to us, so UTF-16 needs no more than its zero bytes dropped.
class Lines {
 public:
  CLGEMM_DETAIL_RARE explicit Lines(std::string bytes) : text_(std::move(bytes)) {
    const std::string_view start = std::string_view(text_).substr(0, 3);
    if (start == "\xEF\xBB\xBF") next_ = 3;
    if (start.substr(0, 2) != "\xFF\xFE" && start.substr(0, 2) != "\xFE\xFF") return;
    std::size_t size = 0;
    for (std::size_t i = 2; i < text_.size(); ++i) {
      if (text_[i] != '\0') text_[size++] = text_[i];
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
  std::string text_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t next_ = 0;
  Index number_ = 0;
};

}  // namespace clgemm::detail

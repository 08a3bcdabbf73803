// Reads tables of shapes, as spreadsheets and scripts save them.

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <clgemm/core/lines.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "shapes.hpp"

namespace cli {
namespace {

/// UTF-16 is known by its byte-order mark.
std::string in_utf8(std::string bytes, const std::string& source) {
  if (bytes.rfind("\xFF\xFE", 0) != 0 && bytes.rfind("\xFE\xFF", 0) != 0) return bytes;
  std::string utf8(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = utf8.data();
  std::size_t unread = bytes.size();
  std::size_t unused = utf8.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &unused);
  iconv_close(converter);
  if (unread > 0) throw std::runtime_error(source + " cannot be read as UTF-16");
  return utf8.substr(0, utf8.size() - unused);
}

/// A spreadsheet's errors, such as #N/A and #REF!, start like a comment but stand for a lost value.
bool is_comment(const std::string& line) {
  if (line.rfind('#', 0) != 0) return false;
  const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  const bool ends_in_mark = end > 1 && end < line.size() && (line[end] == '!' || line[end] == '?');
  return !ends_in_mark && line.rfind("#N/A", 0) != 0;
}

/// Also reads 64.0, 64,00 and 1.024E+03. Three zeros could mean thousands.
Index parse_size(const std::string& cell, const char* name) {
  const std::size_t mark = std::min(cell.find_first_of("eE"), cell.size());
  const std::size_t point = std::min(cell.find_first_of(".,"), mark);
  const std::string whole = cell.substr(0, point);
  const std::string decimals = point < mark ? cell.substr(point + 1, mark - point - 1) : "";
  if (mark == cell.size())
    return parse_count(decimals == "0" || decimals == "00" ? whole : cell, name);

  // The exponent must not stand for digits: a spreadsheet saves 1024 as 1.02E+03 if it shows that.
  std::size_t shift = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, error] =
      std::from_chars(&cell[mark + (cell[mark + 1] == '+' ? 2 : 1)], end, shift);
  const bool is_exact = error == std::errc() && stop == end && shift <= decimals.size() &&
                        decimals.find_first_not_of('0', shift) == std::string::npos;
  return parse_count(is_exact ? whole + decimals.substr(0, shift) : cell, name);
}

/// The column that a heading stands for, or none. Case, spaces, `_` and `-` do not count.
std::string column_named(std::string heading) {
  static const std::map<std::string, Words> spellings = {
      {"m", {"M"}},
      {"n", {"N"}},
      {"k", {"K"}},
      {"trans_a", {"TRANSA", "TRANSPOSEA", "ATRANS", "ATRANSPOSE", "AT", "TA", "OPA"}},
      {"trans_b", {"TRANSB", "TRANSPOSEB", "BTRANS", "BTRANSPOSE", "BT", "TB", "OPB"}},
      {"batch", {"BATCH", "BATCHCOUNT"}}};
  const auto is_filler = [](char letter) { return std::strchr(" _-", letter) != nullptr; };
  heading.erase(std::remove_if(heading.begin(), heading.end(), is_filler), heading.end());
  for (const auto& [column, words] : spellings) {
    if (std::count(words.begin(), words.end(), in_capitals(heading)) > 0) return column;
  }
  return "";
}

class Header {
 public:
  static std::optional<Header> of(const std::string& line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      const Header header(line, separator);
      if (header.has("m") && header.has("n") && header.has("k")) return header;
    }
    return std::nullopt;
  }

  /// The columns that are not read, as a list.
  const std::string& unused() const { return unused_; }

  /// Whether a comment has the cells to be a row.
  bool fits(const std::string& line) const { return split(line, separator_).size() >= 3; }

  /// None for a row of empty cells.
  std::optional<Shape> read(const std::string& line, Index default_batch) const {
    Words cells = split(line, separator_);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) return std::nullopt;
    if (cells.size() > names_.size()) {
      throw std::runtime_error(text({cells.size(), " cells, but the header has ", names_.size()}));
    }
    cells.resize(names_.size());
    const auto size = [&](const char* name) { return parse_size(cells[column(name)], name); };
    const auto flag = [&](const char* name) {
      return has(name) && is_transposed(cells[column(name)], name);
    };
    const Index batch = has("batch") ? size("batch") : default_batch;
    return Shape{size("m"), size("n"), size("k"), flag("trans_a"), flag("trans_b"), batch};
  }

 private:
  Header(const std::string& line, char separator) : separator_(separator) {
    for (const std::string& heading : split(line, separator)) {
      names_.push_back(column_named(heading));
      if (!names_.back().empty()) continue;
      unused_ += unused_.empty() ? "" : ", ";
      unused_ += heading.empty() ? text({"number ", names_.size()}) : text({"'", heading, "'"});
    }
  }

  /// Conjugating changes no time, so BLAS's C counts as T.
  static bool is_transposed(const std::string& cell, const char* name) {
    const std::string word = in_capitals(cell);
    if (word == "T" || word == "C" || word == "TRUE" || word == "1") return true;
    if (word == "N" || word == "FALSE" || word == "0") return false;
    throw std::runtime_error(text({name, " is '", cell, "', but must be N, T or C"}));
  }

  std::size_t column(const char* name) const {
    if (std::count(names_.begin(), names_.end(), name) > 1) {
      throw std::runtime_error(text({"two columns are named ", name}));
    }
    return static_cast<std::size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin());
  }

  bool has(const char* name) const { return column(name) < names_.size(); }

  char separator_;
  Words names_;
  std::string unused_;
};

/// Takes the next line of a table. Returns what it has passed over that may have been data.
std::string take(const std::string& line, Index default_batch, std::optional<Header>& header,
                 std::vector<Shape>& shapes) {
  const bool is_marked = is_comment(line);
  if (is_marked && header) {
    if (!header->fits(line)) return "";
    return text({"'", line, "' as a comment; if it is a row, put its first cell in quotes"});
  }
  // NumPy puts a # before the header.
  if (auto found = Header::of(is_marked ? line.substr(1) : line)) {
    header = std::move(found);
    return header->unused().empty() ? "" : "these columns: " + header->unused();
  }
  if (!header) {
    const bool is_blank = line.find_first_not_of(" \t,;|\"") == std::string::npos;
    return is_marked || is_blank ? "" : text({"'", line, "', which is above the header"});
  }
  if (const auto shape = header->read(line, default_batch)) shapes.push_back(*shape);
  return "";
}

}  // namespace

std::vector<Shape> read_shapes(std::istream& bytes, const std::string& source, std::ostream& notes,
                               Index default_batch) {
  std::optional<Header> header;
  std::vector<Shape> shapes;
  std::string held;  // until a header shows that this is a table at all
  clgemm::detail::Lines lines(in_utf8({std::istreambuf_iterator<char>(bytes), {}}, source));
  while (lines.advance()) {
    const std::string place = text({source, ", line ", lines.number(), ": "});
    try {
      const std::string unread = take(std::string(lines.line()), default_batch, header, shapes);
      if (!unread.empty()) held += text({place, "passed over ", unread, "\n"});
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(place + error.what());
    }
    if (header) notes << std::exchange(held, "");
  }
  if (!header) throw std::runtime_error(source + " has no header with the columns m, n and k");
  if (shapes.empty()) throw std::runtime_error(source + " lists no shapes");
  return shapes;
}

std::vector<Shape> read_shapes(const std::string& path, Index default_batch) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error(path + " is a folder");
  std::ifstream table(path, std::ios::binary);
  if (!table) throw std::runtime_error("cannot open " + path + ": " + std::strerror(errno));
  return read_shapes(table, path, std::cerr, default_batch);
}

}  // namespace cli

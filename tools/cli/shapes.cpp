#include "shapes.hpp"

#include <algorithm>
#include <cerrno>
#include <clgemm/core/lines.hpp>
#include <clgemm/core/text.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <stdexcept>

namespace cli {
namespace {

using clgemm::detail::in_capitals;
using clgemm::detail::text;

/// A spreadsheet's errors, such as #N/A and #REF!, start like a comment but stand for a lost value.
bool is_comment(const std::string& line) {
  if (line.rfind('#', 0) != 0) return false;
  const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  const bool ends_in_mark = end > 1 && end < line.size() && (line[end] == '!' || line[end] == '?');
  return !ends_in_mark && line.rfind("#N/A", 0) != 0;
}

/// A column of numbers may be saved as 64.0 or 64,00. Three zeros could mean thousands.
std::string without_zero_decimals(const std::string& cell) {
  const std::size_t point = cell.find_first_of(".,");
  const std::string decimals = point == std::string::npos ? "" : cell.substr(point + 1);
  return decimals == "0" || decimals == "00" ? cell.substr(0, point) : cell;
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

  /// None for a row of empty cells.
  std::optional<Shape> read(const std::string& line, Index default_batch) const {
    std::vector<std::string> cells = split(line, separator_);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) return std::nullopt;
    if (cells.size() > names_.size()) {
      throw std::runtime_error(text({cells.size(), " cells, but the header has ", names_.size()}));
    }
    cells.resize(names_.size());
    const auto size = [&](const char* name) {
      return parse_count(without_zero_decimals(cells[column(name)]), name);
    };
    const auto flag = [&](const char* name) {
      return has(name) && is_transposed(cells[column(name)], name);
    };
    const Index batch = has("batch") ? size("batch") : default_batch;
    return Shape{size("m"), size("n"), size("k"), flag("trans_a"), flag("trans_b"), batch};
  }

 private:
  Header(const std::string& line, char separator) : separator_(separator) {
    for (const std::string& name : split(line, separator)) names_.push_back(plain(name));
  }

  /// "Trans A", "transa" and "trans_a" are one name.
  static std::string plain(std::string name) {
    const auto is_filler = [](char letter) { return std::strchr(" _-", letter) != nullptr; };
    name.erase(std::remove_if(name.begin(), name.end(), is_filler), name.end());
    return in_capitals(name);
  }

  static bool is_transposed(const std::string& cell, const char* name) {
    const std::string word = in_capitals(cell);
    if (word == "T" || word == "TRUE" || word == "1") return true;
    if (word == "N" || word == "FALSE" || word == "0") return false;
    throw std::runtime_error(text({name, " is '", cell, "', but must be N or T"}));
  }

  std::size_t column(const char* name) const {
    if (std::count(names_.begin(), names_.end(), plain(name)) > 1) {
      throw std::runtime_error(text({"two columns are named ", name}));
    }
    return static_cast<std::size_t>(std::find(names_.begin(), names_.end(), plain(name)) -
                                    names_.begin());
  }

  bool has(const char* name) const { return column(name) < names_.size(); }

  char separator_;
  std::vector<std::string> names_;
};

}  // namespace

std::string Shape::name() const {
  const std::string count = is_batch() ? text({batch, ":"}) : "";
  return text({count, m, "x", n, "x", k, " ", trans_a ? "T" : "N", trans_b ? "T" : "N"});
}

Shape parse_shape(const std::string& text, Index default_batch) {
  const auto [batch, rest] = split_count(text, default_batch);
  std::vector<std::string> sizes = split(in_capitals(rest), 'X');
  if (sizes.size() == 1) sizes.resize(3, sizes[0]);
  if (sizes.size() != 3) throw std::runtime_error("'" + rest + "' is not of the form MxNxK");
  Shape shape = {parse_count(sizes[0], "m"), parse_count(sizes[1], "n"),
                 parse_count(sizes[2], "k")};
  shape.batch = batch;
  return shape;
}

std::vector<Shape> read_shapes(std::istream& table, const std::string& source,
                               Index default_batch) {
  std::optional<Header> header;
  std::vector<Shape> shapes;
  clgemm::detail::Lines lines({std::istreambuf_iterator<char>(table), {}});
  while (lines.advance()) {
    const std::string line(lines.line());
    if (is_comment(line)) continue;
    try {
      if (const auto found = Header::of(line)) {
        header = found;
      } else if (const auto shape = header ? header->read(line, default_batch) : std::nullopt) {
        shapes.push_back(*shape);
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(text({source, ", line ", lines.number(), ": ", error.what()}));
    }
  }
  if (!header) throw std::runtime_error(source + " has no header with the columns m, n and k");
  if (shapes.empty()) throw std::runtime_error(source + " lists no shapes");
  return shapes;
}

std::vector<Shape> read_shapes(const std::string& path, Index default_batch) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error(path + " is a folder");
  std::ifstream table(path, std::ios::binary);
  if (!table) throw std::runtime_error("cannot open " + path + ": " + std::strerror(errno));
  return read_shapes(table, path, default_batch);
}

}  // namespace cli

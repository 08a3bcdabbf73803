#include "shapes.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <utility>

namespace cli {
namespace {

constexpr Index largest_count = 2147483647;

Index volume(Index first, Index second, Index third) {
  return advanced(0, advanced(0, first, second), third);
}

/// Those of a convolution's settings that are given.
std::array<std::optional<Index>, 7> parse_settings(const Words& settings) {
  const Words names = {"filters", "size",          "stride",    "groups",
                       "padding", "extra_padding", "zero_point"};
  constexpr std::size_t positive = 4;  // the first names cannot be 0
  std::array<std::optional<Index>, 7> values;
  for (const std::string& setting : settings) {
    const Words sides = split(setting, '=');
    if (sides.size() != 2)
      throw std::runtime_error("'" + setting + "' is not of the form NAME=NUMBER");
    std::size_t i = 0;
    while (i < names.size() && in_capitals(names[i]) != in_capitals(sides[0])) ++i;
    if (i == names.size())
      throw std::runtime_error(
          "'" + sides[0] +
          "' is none of filters, size, stride, groups, padding, extra_padding and zero_point");
    if (values[i]) throw std::runtime_error(names[i] + " is given twice");
    values[i] = parse_count(sides[1], names[i], i < positive ? 1 : 0);
  }
  return values;
}

}  // namespace

std::string Shape::name() const {
  const std::string count = is_batch() ? text({batch, ":"}) : "";
  return text({count, m, "x", n, "x", k, " ", trans_a ? "T" : "N", trans_b ? "T" : "N"});
}

Index ConvolutionShape::input_elements() const {
  return advanced(0, count, volume(height, width, channels));
}

Index ConvolutionShape::output_pixels() const {
  return volume(count, output_height(), output_width());
}

Shape ConvolutionShape::as_gemm() const {
  const Index pixels = output_pixels();
  const Index window = volume(size, size, filter_channels());
  return channels_last ? Shape{filters, pixels, window} : Shape{pixels, filters, window};
}

std::string ConvolutionShape::name() const {
  std::string words = text({count, ":", height, "x", width, "x", channels});
  const ConvolutionShape usual;
  if (filters != channels) words += text({",filters=", filters});
  if (size != usual.size) words += text({",size=", size});
  if (stride != usual.stride) words += text({",stride=", stride});
  if (padding != size / 2) words += text({",padding=", padding});
  if (extra_padding > 0) words += text({",extra_padding=", extra_padding});
  if (groups > 1) words += text({",groups=", groups});
  if (zero_point > 0) words += text({",zero_point=", zero_point});
  return words + " " + order();
}

Words split(const std::string& line, char separator) {
  Words cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) {
    cell.erase(cell.find_last_not_of(" \t") + 1);
    cell.erase(0, cell.find_first_not_of(" \t"));
  }
  return cells;
}

Index parse_count(const std::string& digits, const std::string& what, Index least) {
  std::int32_t count = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, count);
  if (error != std::errc() || stop != end || count < least) {
    throw std::runtime_error(text({what, " is '", digits, "', but must be a whole number from ",
                                   least, " to ", largest_count, ", in plain digits"}));
  }
  return count;
}

std::pair<Index, std::string> split_count(const std::string& words, Index default_count) {
  const std::size_t colon = words.find(':');
  if (colon == std::string::npos) return {default_count, words};
  return {parse_count(words.substr(0, colon), "the count"), words.substr(colon + 1)};
}

Shape parse_shape(const std::string& words, Index default_batch) {
  const auto [batch, rest] = split_count(words, default_batch);
  Words sizes = split(in_capitals(rest), 'X');
  if (sizes.size() == 1) sizes.resize(3, sizes[0]);
  if (sizes.size() != 3) throw std::runtime_error("'" + rest + "' is not of the form MxNxK");
  Shape shape = {parse_count(sizes[0], "m"), parse_count(sizes[1], "n"),
                 parse_count(sizes[2], "k")};
  shape.batch = batch;
  return shape;
}

ConvolutionShape parse_convolution(const std::string& words, Index default_count,
                                   bool is_depthwise) {
  const auto [count, rest] = split_count(words, default_count);
  const Words parts = split(rest, ',');
  const Words sizes = split(in_capitals(parts[0]), 'X');
  if (sizes.size() != 3)
    throw std::runtime_error("convolution takes HxWxC, not '" + parts[0] + "'");
  const auto [filters, size, stride, groups, padding, extra_padding, zero_point] =
      parse_settings({parts.begin() + 1, parts.end()});
  ConvolutionShape s = {count, parse_count(sizes[0], "the height"),
                        parse_count(sizes[1], "the width"),
                        parse_count(sizes[2], "the count of channels")};
  s.filters = filters.value_or(s.channels);
  s.size = size.value_or(s.size);
  s.stride = stride.value_or(s.stride);
  s.padding = padding.value_or(s.size / 2);
  s.extra_padding = extra_padding.value_or(0);
  s.groups = groups.value_or(is_depthwise ? s.channels : 1);
  s.zero_point = zero_point.value_or(0);
  if (s.channels % s.groups != 0 || s.filters % s.groups != 0) {
    throw std::runtime_error(text({s.groups, " groups do not divide both ", s.channels,
                                   " channels and ", s.filters, " filters"}));
  }
  if (s.zero_point > 127) throw std::runtime_error("zero_point must be at most 127, as in int8");
  if (s.size > s.padded(std::min(s.height, s.width))) {
    throw std::runtime_error(text({"a filter of size ", s.size, " does not fit an image of ",
                                   s.height, "x", s.width, " with padding ", s.padding}));
  }
  const Shape gemm = s.as_gemm();
  if (std::max({gemm.m, gemm.n, gemm.k}) > largest_count) {
    throw std::runtime_error(
        text({"the output's pixels and a filter's elements must each be at most ", largest_count}));
  }
  return s;
}

}  // namespace cli

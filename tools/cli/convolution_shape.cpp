#include "convolution_shape.hpp"

#include <algorithm>
#include <clgemm/core/text.hpp>
#include <map>
#include <stdexcept>

#include "usage.hpp"

namespace cli {
namespace {

using clgemm::detail::advanced;
using clgemm::detail::text;

Index volume(Index first, Index second, Index third) {
  return advanced(0, advanced(0, first, second), third);
}

using Settings = std::map<std::string, Index>;

void add_setting(const std::string& words, Settings& settings) {
  const Words sides = split(words, '=');
  if (sides.size() != 2) throw std::runtime_error("'" + words + "' is not of the form NAME=NUMBER");
  const std::string name = parse_list(sides[0], {"filters", "size", "stride", "padding"}).front();
  if (!settings.emplace(name, parse_count(sides[1], name, name == "padding" ? 0 : 1)).second) {
    throw std::runtime_error(name + " is given twice");
  }
}

void check(const ConvolutionShape& s) {
  if (s.size > std::min(s.height, s.width) + 2 * s.padding) {
    throw std::runtime_error(text({"a filter of size ", s.size, " does not fit an image of ",
                                   s.height, "x", s.width, " with padding ", s.padding}));
  }
  const Shape gemm = s.as_gemm();
  if (std::max({gemm.m, gemm.n, gemm.k}) > largest_count) {
    throw std::runtime_error(
        text({"the output's pixels and a filter's elements must each be at most ", largest_count}));
  }
}

}  // namespace

Index ConvolutionShape::input_elements() const {
  return advanced(0, count, volume(height, width, channels));
}

Shape ConvolutionShape::as_gemm() const {
  const Index pixels = volume(count, output_height(), output_width());
  const Index window = volume(size, size, channels);
  return channels_last ? Shape{filters, pixels, window} : Shape{pixels, filters, window};
}

std::string ConvolutionShape::name() const {
  std::string words = text({count, ":", height, "x", width, "x", channels});
  const ConvolutionShape usual;
  if (filters != channels) words += text({",filters=", filters});
  if (size != usual.size) words += text({",size=", size});
  if (stride != usual.stride) words += text({",stride=", stride});
  if (padding != size / 2) words += text({",padding=", padding});
  return words + " " + order();
}

ConvolutionShape parse_convolution(const std::string& words, Index default_count) {
  const auto [count, rest] = split_count(words, default_count);
  const Words parts = split(rest, ',');
  const Words sizes = split(clgemm::detail::in_capitals(parts.front()), 'X');
  if (sizes.size() != 3) {
    throw std::runtime_error("convolution takes HxWxC, not '" + parts.front() + "'");
  }
  Settings settings;
  for (std::size_t i = 1; i < parts.size(); ++i) add_setting(parts[i], settings);
  const auto setting = [&](const char* name, Index usual) {
    return settings.emplace(name, usual).first->second;
  };
  ConvolutionShape shape = {count, parse_count(sizes[0], "the height"),
                            parse_count(sizes[1], "the width"),
                            parse_count(sizes[2], "the count of channels")};
  shape.filters = setting("filters", shape.channels);
  shape.size = setting("size", shape.size);
  shape.stride = setting("stride", shape.stride);
  shape.padding = setting("padding", shape.size / 2);
  check(shape);
  return shape;
}

}  // namespace cli

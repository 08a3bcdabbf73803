#pragma once

#include <string>

#include "shapes.hpp"

namespace cli {

/// Tight images, and square filters that slide over them alike in both directions.
struct ConvolutionShape {
  Index count = 0;
  Index height = 0;
  Index width = 0;
  Index channels = 0;
  Index filters = 0;
  Index size = 3;  // of a filter's side
  Index stride = 1;
  Index padding = 1;
  bool channels_last = false;

  Index output_height() const { return (height + 2 * padding - size) / stride + 1; }
  Index output_width() const { return (width + 2 * padding - size) / stride + 1; }
  const char* order() const { return channels_last ? "nhwc" : "nchw"; }

  /// Of all the images; `largest_index` where that overflows.
  Index input_elements() const;

  /// The product whose C has the output's size, and runs the same way in memory.
  Shape as_gemm() const;

  /// As `parse_convolution` takes it, without the settings that have their defaults; then the
  /// order.
  std::string name() const;
};

/// "[COUNT:]HxWxC", then any of ",filters=N", ",size=N", ",stride=N" and ",padding=N".
ConvolutionShape parse_convolution(const std::string& words, Index default_count);

}  // namespace cli

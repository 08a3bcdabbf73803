#pragma once

// Sizes, and how users write them.

#include <istream>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "precisions.hpp"

namespace cli {

using Words = std::vector<std::string>;

/// A GEMM in BLAS's terms: tight column-major operands, where C is m x n and op(A) is m x k.
/// The entries of a batch follow each other with no gap.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;
  bool trans_a = false;
  bool trans_b = false;
  Index batch = 1;

  bool is_batch() const { return batch > 1; }
  Index lda() const { return trans_a ? k : m; }
  Index ldb() const { return trans_b ? n : k; }
  std::string name() const;
};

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
  Index extra_padding = 0;
  Index groups = 1;
  Index zero_point = 0;  // of the images
  bool channels_last = false;

  Index padded(Index side) const { return side + 2 * padding + extra_padding; }
  Index output_height() const { return (padded(height) - size) / stride + 1; }
  Index output_width() const { return (padded(width) - size) / stride + 1; }
  Index filter_channels() const { return channels / groups; }
  const char* order() const { return channels_last ? "nhwc" : "nchw"; }

  /// Of all the images; the largest `Index` where that overflows.
  Index input_elements() const;
  /// Likewise.
  Index output_pixels() const;
  /// The product whose C has the output's size, and runs the same way in memory.
  Shape as_gemm() const;
  /// As `parse_convolution` takes it, without default settings; then the order.
  std::string name() const;
};

/// Splits at a separator outside double quotes, and trims each cell.
Words split(const std::string& line, char separator);

/// A whole number from `least` to the largest that the peers take. `what` names it in errors.
Index parse_count(const std::string& digits, const std::string& what, Index least = 1);

/// The count of "COUNT:rest" or else the default, and the rest.
std::pair<Index, std::string> split_count(const std::string& words, Index default_count);

/// "MxNxK", or "N" for a cube; either may follow a batch's "COUNT:".
Shape parse_shape(const std::string& words, Index default_batch);

/// "[COUNT:]HxWxC", then settings such as ",stride=N". Unless it gives them, a depthwise one has as
/// many groups as channels.
ConvolutionShape parse_convolution(const std::string& words, Index default_count,
                                   bool is_depthwise = false);

/// Reads a table as spreadsheets save them. `notes` gets a line for each row or column that is
/// passed over. Notes and errors name `source` and the line.
std::vector<Shape> read_shapes(std::istream& bytes, const std::string& source, std::ostream& notes,
                               Index default_batch = 1);

/// The same, with the notes on standard error.
std::vector<Shape> read_shapes(const std::string& path, Index default_batch);

}  // namespace cli

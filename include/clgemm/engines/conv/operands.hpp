#pragma once

// A convolution is the product of the filters, one to a row, and the patches, one to a column. Its
// groups are the entries of a batch.

#include <optional>

#include "../problems.hpp"
#include "window.hpp"

namespace clgemm::detail {

inline bool both_are(Index number, HeightWidth x) {
  return x.height == number && x.width == number;
}

inline BatchLayout layout_of_groups(Index groups, Index stride) {
  if (groups == 1) return {};
  BatchLayout layout{true, groups, stride, groups};
  layout.offset_bits = stride;
  return layout;
}

/// A row for each channel of a group, and a column for each pixel of all images.
inline Operand matrix_of(const ImagesOperand& x, Index groups) {
  const Index channels = x.channels / groups;
  const Index ld = x.channels_last ? x.pixel_stride() : x.pixels();
  Operand matrix{{channels, advanced(0, x.count, x.pixels()), ld, x.offset, !x.channels_last},
                 x.buffer,
                 x.format,
                 x.memory};
  if (!x.channels_last)
    matrix.planes = {x.pixels(), x.count - 1, x.image_stride() - x.pixels(), false};
  matrix.batch = layout_of_groups(groups, channels * x.channel_stride());
  return matrix;
}

/// A row for each filter of a group.
inline Operand matrix_of_filters(const ImagesOperand& x, Index groups,
                                 const std::optional<FilterPacking>& packing = {}) {
  const Index taps = x.image_elements();
  Operand matrix{{x.count / groups, taps, taps, x.offset, true}, x.buffer, x.format, x.memory};
  if (packing) {
    matrix.form = Form::packed;
    matrix.layout = packing->layout;
    matrix.ld = pitch_of(matrix.layout, taps);
  }
  const Index lines = ceil_div(matrix.rows, row_extent(matrix.layout));
  matrix.batch = layout_of_groups(groups, advanced(0, lines, matrix.ld));
  return matrix;
}

inline Window window_of(const ConvolutionProblem& p) {
  return {p.input, p.filters.size(), p.sliding, p.output.size(),
          p.filters.channels_last || (p.packing && p.packing->is_reordered)};
}

inline Operand patches_of(const ConvolutionProblem& p, Index groups) {
  const ImagesOperand& x = p.input;
  Operand patches{{p.filters.image_elements(), advanced(0, x.count, p.output.pixels()),
                   x.pixel_stride(), x.offset, !x.channels_last},
                  x.buffer,
                  x.format,
                  x.memory};
  patches.form = window_of(p).channels_last ? Form::nhwc_patches : Form::nchw_patches;
  patches.batch = layout_of_groups(groups, p.filters.channels * x.channel_stride());
  patches.batch.offset_bits |= p.filters.channels;  // no vector may reach into the next pixel
  return patches;
}

/// Whether the patches are the input's own matrix, which needs no gathering. In nchw, only a single
/// image has its lines without gaps.
inline bool is_pointwise(const ConvolutionProblem& p) {
  return both_are(1, p.filters.size()) && both_are(1, p.sliding.stride) &&
         both_are(0, p.sliding.padding) && both_are(0, p.sliding.extra_padding) &&
         (p.input.channels_last || p.input.count == 1);
}

/// With one group in place of the sliding's, A and C have all the filters.
inline GeneralGemmProblem product_of(const ConvolutionProblem& problem, Index groups) {
  GeneralGemmProblem gemm = problem.gemm;
  GemmProblem& p = gemm.product;
  p.a = matrix_of_filters(problem.filters, groups, problem.packing);
  p.b = patches_of(problem, groups);
  p.c = matrix_of(problem.output, groups);
  if (const auto& x = gemm.epilogue.addend_images) gemm.epilogue.addend = matrix_of(*x, groups);
  // Images without a pixel are all padding, which no kernel may look for in a buffer.
  if (problem.input.empty()) p.alpha = 0;
  return gemm;
}

}  // namespace clgemm::detail

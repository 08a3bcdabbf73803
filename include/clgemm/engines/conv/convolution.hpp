#pragma once

// A convolution is the product of the filters, one to a row, and the patches, one to a column.

#include <memory>

#include "../gemm/general.hpp"
#include "window.hpp"

namespace clgemm::detail {

/// A row for each channel, and a column for each pixel of all images.
inline Operand matrix_of(const ImagesOperand& x) {
  const Index ld = x.channels_last ? x.channels : x.pixels();
  Operand matrix{{x.channels, advanced(0, x.count, x.pixels()), ld, x.offset, !x.channels_last},
                 x.buffer,
                 x.format,
                 x.memory};
  if (!x.channels_last)
    matrix.planes = {x.pixels(), x.count - 1, x.image_elements() - x.pixels(), false};
  return matrix;
}

inline GemmProblem product_of(const ConvolutionProblem& problem) {
  const auto& [gemm, input, filters, sliding, output] = problem;
  const Index taps = filters.image_elements();
  GemmProblem p = gemm.product;
  p.a = {{filters.count, taps, taps, filters.offset, true},
         filters.buffer,
         filters.format,
         filters.memory};
  p.c = matrix_of(output);
  p.b = {{taps, p.c.cols, input.pixel_stride(), input.offset, !input.channels_last},
         input.buffer,
         input.format,
         input.memory};
  p.b.form = input.channels_last ? Form::nhwc_patches : Form::nchw_patches;
  // Images without a pixel are all padding, which no kernel may look for in a buffer.
  if (input.elements() == 0) p.alpha = 0;
  return p;
}

inline void check_order(const char* name, const ImagesOperand& x, const ImagesOperand& input) {
  if (x.channels_last != input.channels_last) {
    fail({name, " (", x.description(), ") and the input (", input.description(),
          ") must have the same order"});
  }
}

inline void check_output_shape(const char* name, const ImagesOperand& x,
                               const ConvolutionProblem& p) {
  const HeightWidth size = p.sliding.output_size(p.input.size(), p.filters.size());
  if (x.count != p.input.count || x.channels != p.filters.count || x.height != size.height ||
      x.width != size.width) {
    fail({name, " is ", x.description(), ", but must be ", p.input.count, " images of ",
          description_of(size), " with ", p.filters.count, " channels"});
  }
}

inline void check(const Handle& handle, ConvolutionProblem& problem) {
  auto& [gemm, input, filters, sliding, output] = problem;
  EpilogueSteps& epilogue = gemm.epilogue;
  handle.check_supports(input.format);
  if (epilogue.addend) fail({"the addend is a matrix, but the output is images"});
  const bool reads_output = gemm.product.beta != 0.0 && !epilogue.addend_images;
  check_images("the input", input, handle, Access::read);
  check_images("the filters", filters, handle, Access::read);
  check_images("the output", output, handle, reads_output ? Access::read_write : Access::write);
  check_order("the filters", filters, input);
  check_order("the output", output, input);
  if (filters.channels != input.channels)
    fail({"the filters have ", filters.channels, " channels but the input has ", input.channels});
  check_output_shape("the output", output, problem);
  if (output.pixels() > most_in_planes)
    fail({"the output has images of more than 2^30 pixels (", output.description(), ")"});

  const MemoryRange written = range_of(output);
  check_apart("the output", written, "the input", input);
  check_apart("the output", written, "the filters", filters);
  check_epilogue(handle, epilogue, product_of(problem), {"the output", {written}}, "channels",
                 "pixels");
  if (!epilogue.addend_images) return;

  ImagesOperand& addend = *epilogue.addend_images;
  check_images("the addend", addend, handle, Access::read);
  check_order("the addend", addend, input);
  check_output_shape("the addend", addend, problem);
  const MemoryRange added = range_of(addend);
  if (added.space == written.space && added.first == written.first &&
      addend.format == output.format)
    return;
  check_apart("the output", written, "the addend", addend);
  epilogue.addend = matrix_of(addend);
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const ConvolutionProblem& problem) {
  GeneralGemmProblem gemm = problem.gemm;
  gemm.product = product_of(problem);
  const Window window{problem.input, problem.filters.size(), problem.sliding,
                      problem.output.size()};
  return make_plan<GeneralGemmPlan<>>(planner, gemm, window);
}

}  // namespace clgemm::detail

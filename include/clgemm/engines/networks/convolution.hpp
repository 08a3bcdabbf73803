#pragma once

#include "../gemm/fitting.hpp"
#include "hooked.hpp"

namespace clgemm::detail {

/// The product of the filters, one to a row, and the patches, one to a column.
struct ConvolutionProblem : HookedProduct {
  ImagesOperand input{};
  ImagesOperand filters{};
  Sliding sliding{};
  ImagesOperand output{};

  void check(const Target& target) {
    target.check_supports(input.format);
    if (epilogue.addend) fail({"the addend is a matrix, but the output is images"});
    const bool reads_output = beta.shared != 0.0 && !epilogue.addend_images;
    check_images("the input", input, target, Access::read);
    check_images("the filters", filters, target, Access::read);
    check_images("the output", output, target, reads_output ? Access::read_write : Access::write);
    check_order("the filters", filters);
    check_order("the output", output);
    describe_product();
    check_apart("the output", footprint_of(output), "the input", input);
    check_apart("the output", footprint_of(output), "the filters", filters);
    epilogue.check(target, product, {"the output", {footprint_of(output)}}, "channels", "pixels");
    if (epilogue.addend_images) check_addend(target, *epilogue.addend_images);
  }

  /// Checks the sizes alone.
  void describe_product() {
    if (filters.channels != input.channels)
      fail({"the filters have ", filters.channels, " channels but the input has ", input.channels});
    const HeightWidth size = sliding.output_size(input.size(), filters.size());
    check_shape("the output", output, size);
    if (output.pixels() > most_in_planes)
      fail({"the output has images of more than 2^30 pixels (", output.description(), ")"});
    window = {input, filters.size(), sliding, size};

    const Index taps = filters.image_elements();
    const Operand c = matrix_of(output);
    Operand patches{{taps, c.cols, input.pixel_stride(), input.offset, !input.channels_last},
                    input.buffer,
                    input.format,
                    input.memory};
    patches.form = input.channels_last ? Form::nhwc_patches : Form::nchw_patches;
    // Images without a pixel are all padding, which no kernel may look for in a buffer.
    product = {input.elements() > 0 ? alpha.shared : 0,
               {{filters.count, taps, taps, filters.offset, true},
                filters.buffer,
                filters.format,
                filters.memory},
               patches,
               beta.shared,
               c,
               product.products,
               product.units};
  }

 private:
  /// A row for each channel, and a column for each pixel of all images.
  static Operand matrix_of(const ImagesOperand& x) {
    const Index ld = x.channels_last ? x.channels : x.pixels();
    Operand matrix{{x.channels, advanced(0, x.count, x.pixels()), ld, x.offset, !x.channels_last},
                   x.buffer,
                   x.format,
                   x.memory};
    if (!x.channels_last)
      matrix.planes = {x.pixels(), x.count - 1, x.image_elements() - x.pixels(), false};
    return matrix;
  }

  void check_order(const char* name, const ImagesOperand& x) const {
    if (x.channels_last != input.channels_last) {
      fail({name, " (", x.description(), ") and the input (", input.description(),
            ") must have the same order"});
    }
  }

  void check_shape(const char* name, const ImagesOperand& x, HeightWidth size) const {
    if (x.count != input.count || x.channels != filters.count || x.height != size.height ||
        x.width != size.width) {
      fail({name, " is ", x.description(), ", but must be ", input.count, " images of ",
            description_of(size), " with ", filters.count, " channels"});
    }
  }

  void check_addend(const Target& target, ImagesOperand& addend) {
    check_images("the addend", addend, target, Access::read);
    check_order("the addend", addend);
    check_shape("the addend", addend, output.size());
    const Footprint own = footprint_of(addend);
    const Footprint written = footprint_of(output);
    if (own.space == written.space && own.first == written.first &&
        addend.format.storage == output.format.storage) {
      return;
    }
    check_apart("the output", written, "the addend", addend);
    epilogue.addend = Placed{matrix_of(addend)};
  }
};

class ConvolutionPlan : public HookedStep {
 public:
  using Problem = ConvolutionProblem;

  ConvolutionPlan(Planning& planning, const ConvolutionProblem& problem, const GemmChoice* custom)
      : HookedStep(planning, problem, settled(problem.product, custom)) {}

 private:
  /// The copy engine cannot gather, so the matrix units run `mma.sync`.
  static CustomGemm settled(const GemmProblem& product, const GemmChoice* custom) {
    if (custom == nullptr) return {};
    if (custom->units() == nullptr) return fitted(*custom, folded(product));
    if (pieces(product.arithmetic()) > 1) {
      fail<DeviceError>(
          {"the matrix units cannot split floats in a convolution: use params::Auto, "
           "GemmDirect or GemmReshaped"});
    }
    params::GemmMatrixUnits p = *custom->units();
    p.wgmma = false;
    return GemmChoice{p};
  }
};

}  // namespace clgemm::detail

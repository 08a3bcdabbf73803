#pragma once

#include "../operands.hpp"

namespace clgemm::detail {

/// A filter's walk over images, whose sizes have been checked.
struct Window {
  ImagesOperand images;
  HeightWidth filter;
  Sliding sliding;
  HeightWidth output;

  Index pixels() const { return output.height * output.width; }

  /// The kernels count a launch's elements in 32 bits, and its pixels may start anywhere in an
  /// image.
  Index most_pixels() const {
    const Index most_images = ((Index{1} << 32) - 1) / larger(images.image_elements(), 1);
    return (most_images - 1) * pixels();
  }

  /// For a launch on these pixels x taps of the patches. Moves the input on to its first image.
  WindowArgs args(InputArgs& input, const Operand& patches) const {
    const Index image = patches.first_row / pixels();
    input.offset += image * images.image_elements();
    const Index last = (images.count - image) * images.image_elements() - 1;
    const auto start = [&](Index padding, Index dilation, Index size) {
      return static_cast<cl_int>((sliding.flipped ? dilation * (size - 1) : 0) - padding);
    };
    const auto step = [&](Index dilation) {
      return static_cast<cl_int>(sliding.flipped ? -dilation : dilation);
    };
    const auto narrow = [](Index number) { return static_cast<cl_uint>(number); };
    return {divider_of(pixels()),
            divider_of(output.width),
            divider_of(images.channels_last ? images.channels : filter.height * filter.width),
            divider_of(filter.width),
            static_cast<cl_int>(sliding.stride.height),
            static_cast<cl_int>(sliding.stride.width),
            start(sliding.padding.height, sliding.dilation.height, filter.height),
            start(sliding.padding.width, sliding.dilation.width, filter.width),
            step(sliding.dilation.height),
            step(sliding.dilation.width),
            narrow(images.height),
            narrow(images.width),
            narrow(images.image_elements()),
            narrow(images.pixel_stride()),
            narrow(images.channel_stride()),
            narrow(patches.first_row % pixels()),
            narrow(patches.first_col),
            narrow(smaller(last, (Index{1} << 32) - 1))};
  }
};

}  // namespace clgemm::detail

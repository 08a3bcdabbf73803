#pragma once

#include "../operands.hpp"

namespace clgemm::detail {

/// A filter's walk over images, whose sizes have been checked.
struct Window {
  ImageShape images;
  HeightWidth filter;
  Sliding sliding;
  HeightWidth output;
  /// Whether the taps count a pixel's channels first, as nhwc filters do.
  bool channels_last;

  Index pixels() const { return output.height * output.width; }

  /// The kernels count a launch's elements in 32 bits, and its pixels may start anywhere in an
  /// image.
  Index most_pixels() const {
    const Index most_images = ((Index{1} << 32) - 1) / larger(images.image_stride(), 1);
    return (most_images - 1) * pixels();
  }

  /// Whether a word has a bit for each row and column of the filter, and an int each tap's offset.
  bool is_small() const {
    return larger(filter.height, filter.width) <= 15 &&
           advanced(images.image_stride() + sliding.dilation.width * filter.width,
                    sliding.dilation.height * filter.height, images.width) <= most_image_elements;
  }

  /// For a launch on these pixels x taps of the patches. Moves the input on to its first image.
  WindowArgs args(InputArgs& input, const Operand& patches) const {
    const Index image = patches.first_row / pixels();
    input.offset += image * images.image_stride();
    const Index channels = images.channels / sliding.groups;
    // From a group's own start, so the last group has the least room.
    const Index last = images.extent() - 1 - image * images.image_stride() -
                       (images.channels - channels) * images.channel_stride();
    const auto start = [&](Index padding, Index dilation, Index size) {
      return static_cast<cl_int>((sliding.flipped ? dilation * (size - 1) : 0) - padding);
    };
    const auto step = [&](Index dilation) {
      return static_cast<cl_int>(sliding.flipped ? -dilation : dilation);
    };
    const auto narrow = [](Index number) { return static_cast<cl_uint>(number); };
    return {divider_of(pixels()),
            divider_of(output.width),
            divider_of(channels_last ? channels : filter.height * filter.width),
            divider_of(filter.width),
            static_cast<cl_int>(sliding.stride.height),
            static_cast<cl_int>(sliding.stride.width),
            start(sliding.padding.height, sliding.dilation.height, filter.height),
            start(sliding.padding.width, sliding.dilation.width, filter.width),
            step(sliding.dilation.height),
            step(sliding.dilation.width),
            narrow(images.height),
            narrow(images.width),
            narrow(images.image_stride()),
            narrow(images.pixel_stride()),
            narrow(images.channel_stride()),
            narrow(patches.first_row % pixels()),
            narrow(patches.first_col),
            narrow(smaller(last, (Index{1} << 32) - 1)),
            0,
            0};
  }
};

}  // namespace clgemm::detail

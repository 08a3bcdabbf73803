#pragma once

#include <string>
#include <utility>

#include "error.hpp"
#include "index.hpp"
#include "opencl.hpp"

namespace clgemm {

/// A number for each direction of an image. One number stands for both.
struct HeightWidth {
  constexpr HeightWidth(Index both) : height(both), width(both) {}
  constexpr HeightWidth(Index down, Index across) : height(down), width(across) {}

  Index height;
  Index width;
};

namespace detail {

/// Positions within an image are 32 bits in the kernels.
inline constexpr Index most_image_elements = (Index{1} << 31) - 1;

inline std::string description_of(HeightWidth x) { return text({x.height, " x ", x.width}); }

inline void check_at_least(Index least, const char* name, HeightWidth x) {
  constexpr Index most = Index{1} << 29;
  if (smaller(x.height, x.width) < least || larger(x.height, x.width) > most)
    fail({name, " is ", description_of(x), ", but each must be ", least, " to ", most});
}

struct ImageShape {
  Index count = 0;
  Index channels = 0;
  Index height = 0;
  Index width = 0;
  Index offset = 0;
  bool channels_last = false;
  /// Those of the tensor that lie outside this range of its channels.
  Index other_channels = 0;

  HeightWidth size() const { return {height, width}; }

  /// These are `largest_index` where they overflow.
  Index pixels() const { return advanced(0, height, width); }
  Index image_elements() const { return advanced(0, pixels(), channels); }
  Index image_stride() const { return advanced(0, pixels(), channels + other_channels); }

  Index channel_stride() const { return channels_last ? 1 : pixels(); }
  Index pixel_stride() const { return channels_last ? channels + other_channels : 1; }

  bool empty() const { return count == 0 || image_elements() == 0; }

  /// From the first element to past the last.
  Index extent() const {
    if (empty()) return 0;
    return advanced(image_stride() - other_channels * channel_stride(), count - 1, image_stride());
  }

  std::string description() const {
    const std::string plane = description_of(size());
    return text(
        {channels_last ? text({"nhwc ", count, " x ", plane, " x ", channels})
                       : text({"nchw ", count, " x ", channels, " x ", plane}),
         other_channels > 0 ? text({" among ", channels + other_channels, " channels"}) : "",
         ", offset ", offset});
  }

  void check(const char* name) const {
    if (count < 0 || channels < 0 || height < 0 || width < 0)
      fail({name, " has a negative size (", description(), ")"});
    if (offset < 0) fail({name, " has a negative offset (", description(), ")"});
    if (larger(pixels(), image_stride()) > most_image_elements)
      fail({name, " has images of 2^31 elements or more (", description(), ")"});
  }

  ImageShape channel_range(Index first, Index how_many) const {
    check("channel_range: the tensor");
    if (first < 0 || how_many < 0 || how_many > channels - first) {
      fail({"channel_range: ", how_many, " channels from channel ", first,
            " do not fit the images (", description(), ")"});
    }
    ImageShape x = *this;
    x.offset = advanced(offset, first, channel_stride());
    x.channels = how_many;
    x.other_channels += channels - how_many;
    return x;
  }
};

struct ImagesAccess;

}  // namespace detail

/// How a filter moves over an image.
struct Sliding {
  HeightWidth stride = 1;
  HeightWidth padding = 0;
  HeightWidth dilation = 1;
  /// True convolution, rather than cross-correlation.
  bool flipped = false;
  /// The channels and the filters are each cut into so many groups, and a filter sees only its own.
  Index groups = 1;
  /// Further zeros below and to the right.
  HeightWidth extra_padding = 0;

  /// The places that the filter takes on the image. Throws if there is none.
  HeightWidth output_size(HeightWidth image, HeightWidth filter) const {
    detail::check_at_least(1, "the stride", stride);
    detail::check_at_least(0, "the padding", padding);
    detail::check_at_least(0, "the extra padding", extra_padding);
    detail::check_at_least(1, "the dilation", dilation);
    detail::check_at_least(0, "the image", image);
    detail::check_at_least(1, "the filter", filter);
    const HeightWidth padded(image.height + 2 * padding.height + extra_padding.height,
                             image.width + 2 * padding.width + extra_padding.width);
    const HeightWidth reach(dilation.height * (filter.height - 1) + 1,
                            dilation.width * (filter.width - 1) + 1);
    if (reach.height > padded.height || reach.width > padded.width) {
      detail::fail({"the filter spans ", detail::description_of(reach),
                    " with its dilation, but the padded image is only ",
                    detail::description_of(padded)});
    }
    return {(padded.height - reach.height) / stride.height + 1,
            (padded.width - reach.width) / stride.width + 1};
  }
};

/// Images with channels, one after another in a buffer, made by `nchw` or `nhwc`. The routine that
/// receives the view checks it.
template <class T>
class Images {
 public:
  const cl::Buffer& buffer() const { return buffer_; }
  Index offset() const { return shape_.offset; }
  Index count() const { return shape_.count; }
  Index channels() const { return shape_.channels; }
  Index height() const { return shape_.height; }
  Index width() const { return shape_.width; }
  bool has_channels_last() const { return shape_.channels_last; }

  /// So many of the channels, from `first` on, where they lie.
  Images channel_range(Index first, Index how_many) const {
    return {buffer_, shape_.channel_range(first, how_many)};
  }

 private:
  friend struct detail::ImagesAccess;

  Images(cl::Buffer buffer, const detail::ImageShape& shape)
      : buffer_(std::move(buffer)), shape_(shape) {}

  cl::Buffer buffer_;
  detail::ImageShape shape_;
};

namespace detail {

/// Keeps `ImageShape` out of the public interface.
struct ImagesAccess {
  template <class T>
  static Images<T> make(cl::Buffer buffer, const ImageShape& shape) {
    return {std::move(buffer), shape};
  }

  template <class T>
  static const ImageShape& shape(const Images<T>& images) {
    return images.shape_;
  }
};

}  // namespace detail

/// Images whose channels are whole planes.
template <class T>
Images<T> nchw(detail::Retained<cl::Buffer> buffer, Index count, Index channels, Index height,
               Index width, Index offset = 0) {
  return detail::ImagesAccess::make<T>(std::move(buffer.object),
                                       {count, channels, height, width, offset, false});
}

/// Images in which a pixel's channels are adjacent.
template <class T>
Images<T> nhwc(detail::Retained<cl::Buffer> buffer, Index count, Index height, Index width,
               Index channels, Index offset = 0) {
  return detail::ImagesAccess::make<T>(std::move(buffer.object),
                                       {count, channels, height, width, offset, true});
}

}  // namespace clgemm

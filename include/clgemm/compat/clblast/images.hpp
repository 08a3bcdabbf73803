#pragma once

// CLBlast's routines on images.

#include <array>

#include "../../routines/conv/convolution.hpp"
#include "../../routines/conv/im2col.hpp"
#include "call.hpp"

namespace clblast {
namespace detail {

template <class T>
clgemm::Images<T> images_at(const Place& place, size_t count, size_t channels,
                            clgemm::HeightWidth size) {
  return clgemm::nchw<T>(place.buffer, index(count), index(channels), size.height, size.width,
                         index(place.offset));
}

struct Windows {
  using Pair = std::array<size_t, 2>;

  KernelMode mode;
  size_t channels;
  Pair image, kernel, padding, stride, dilation;

  static clgemm::HeightWidth sides(const Pair& pair) { return {index(pair[0]), index(pair[1])}; }

  clgemm::HeightWidth filter() const { return sides(kernel); }
  clgemm::HeightWidth output() const { return sliding().output_size(sides(image), filter()); }
  clgemm::Sliding sliding() const {
    return {sides(stride), sides(padding), sides(dilation), mode == KernelMode::kConvolution};
  }

  template <class T>
  clgemm::Images<T> images(const Place& place, size_t count) const {
    return images_at<T>(place, count, channels, sides(image));
  }

  template <class T>
  clgemm::Matrix<T> patches(const Place& place) const {
    const Index pixels = advanced(0, output().height, output().width);
    const Index window = advanced(0, index(channels), advanced(0, filter().height, filter().width));
    return clgemm::row_major<T>(place.buffer, window, pixels, pixels, index(place.offset));
  }
};

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
StatusCode Im2col(KernelMode mode, size_t channels, size_t height, size_t width, size_t kernel_h,
                  size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,
                  size_t dilation_h, size_t dilation_w, cl_mem im, size_t im_offset, cl_mem col,
                  size_t col_offset, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {channels, height, width});
  const detail::Windows windows{mode,
                                channels,
                                {height, width},
                                {kernel_h, kernel_w},
                                {pad_h, pad_w},
                                {stride_h, stride_w},
                                {dilation_h, dilation_w}};
  return call.attempt([&](const cl::CommandQueue& on) {
    using Element = detail::ElementOf<T>;
    return clgemm::Im2col<Element>{on}(windows.images<Element>({im, im_offset}, 1),
                                       windows.filter(), windows.sliding(),
                                       windows.patches<Element>({col, col_offset}));
  });
}

/// Adds to the image.
template <class T>
StatusCode Col2im(KernelMode mode, size_t channels, size_t height, size_t width, size_t kernel_h,
                  size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,
                  size_t dilation_h, size_t dilation_w, cl_mem col, size_t col_offset, cl_mem im,
                  size_t im_offset, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {channels, height, width});
  const detail::Windows windows{mode,
                                channels,
                                {height, width},
                                {kernel_h, kernel_w},
                                {pad_h, pad_w},
                                {stride_h, stride_w},
                                {dilation_h, dilation_w}};
  return call.attempt([&](const cl::CommandQueue& on) {
    using Element = detail::ElementOf<T>;
    return clgemm::Col2im<Element>{on}(windows.patches<Element>({col, col_offset}),
                                       windows.filter(), windows.sliding(), 1,
                                       windows.images<Element>({im, im_offset}, 1));
  });
}

template <class T>
StatusCode Convgemm(KernelMode mode, size_t channels, size_t height, size_t width, size_t kernel_h,
                    size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,
                    size_t dilation_h, size_t dilation_w, size_t num_kernels, size_t batch_count,
                    cl_mem im, size_t im_offset, cl_mem kernel, size_t kernel_offset, cl_mem result,
                    size_t result_offset, cl_command_queue* queue, cl_event* event = nullptr) {
  if (batch_count == 0) return StatusCode::kInvalidBatchCount;
  detail::Call<T> call(queue, event, {channels, height, width, num_kernels});
  const detail::Windows windows{mode,
                                channels,
                                {height, width},
                                {kernel_h, kernel_w},
                                {pad_h, pad_w},
                                {stride_h, stride_w},
                                {dilation_h, dilation_w}};
  return call.attempt([&](const cl::CommandQueue& on) {
    using Element = detail::ElementOf<T>;
    return clgemm::Convolution<Element>{on}(
        1, windows.images<Element>({im, im_offset}, batch_count),
        detail::images_at<Element>({kernel, kernel_offset}, num_kernels, channels,
                                   windows.filter()),
        windows.sliding(), 0,
        detail::images_at<Element>({result, result_offset}, batch_count, num_kernels,
                                   windows.output()));
  });
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

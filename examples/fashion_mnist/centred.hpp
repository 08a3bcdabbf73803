#pragma once

// Images as vectors whose products, and so whose distances, are exact in float.

#include <algorithm>
#include <utility>
#include <vector>

#include "command.hpp"

/// Centred on this, no sum of products passes 784 * 128^2, which is below 2^24. So float holds each
/// one exactly, in whatever order a device adds them.
inline constexpr int middle_grey = 128;

/// One centred image a column.
inline clgemm::Matrix<float> upload_images(const cl::CommandQueue& queue,
                                           const LabelledImages& images) {
  std::vector<float> centred(images.pixels.size());
  std::transform(images.pixels.begin(), images.pixels.end(), centred.begin(),
                 [](int pixel) { return static_cast<float>(pixel - middle_grey); });
  return clgemm::col_major<float>(upload(queue, std::move(centred)), image_pixels,
                                  static_cast<clgemm::Index>(images.size()));
}

inline std::vector<cl_int> squared_norms(const LabelledImages& images) {
  std::vector<cl_int> norms(images.size());
  for (std::size_t i = 0; i < images.pixels.size(); ++i) {
    const int centred = images.pixels[i] - middle_grey;
    norms[i / image_pixels] += centred * centred;
  }
  return norms;
}

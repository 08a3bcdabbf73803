#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels.hpp"

inline constexpr Index batch_size = 100;

/// Up to `batch_size` images, one a column, and a byte with the label of each.
struct Minibatch {
  Matrix images;
  cl::Buffer labels;
};

/// Keeps a set of images on the device as bytes, and hands them out as floats.
class Feeder {
 public:
  Feeder(Kernels& kernels, const LabelledImages& set)
      : kernels_(kernels),
        pixels_(upload(kernels.queue, set.pixels)),
        labels_(upload(kernels.queue, set.labels)),
        order_(set.size()),
        batch_{kernels.filled(image_pixels, batch_size),
               upload(kernels.queue, std::vector<std::uint8_t>(batch_size))} {
    const int highest = *std::max_element(set.labels.begin(), set.labels.end());
    if (highest >= classes) {
      throw std::runtime_error("there is a label of " + std::to_string(highest) + ", but only " +
                               std::to_string(classes) + " classes");
    }
    std::iota(order_.begin(), order_.end(), 0);
    order_on_device_ = upload(kernels.queue, order_);
  }

  Index size() const { return static_cast<Index>(order_.size()); }

  void shuffle(std::mt19937& random) {
    std::shuffle(order_.begin(), order_.end(), random);
    order_on_device_ = upload(kernels_.queue, order_);
  }

  /// It takes the place of the batch before.
  Minibatch batch_from(Index first) {
    const Index count = std::min(batch_size, size() - first);
    kernels_.gather(kernels_.over(image_pixels, count), pixels_, labels_, order_on_device_, first,
                    batch_.images.buffer(), batch_.labels);
    return {first_cols(batch_.images, count), batch_.labels};
  }

 private:
  Kernels& kernels_;
  cl::Buffer pixels_;
  cl::Buffer labels_;
  std::vector<cl_uint> order_;
  cl::Buffer order_on_device_;
  Minibatch batch_;
};

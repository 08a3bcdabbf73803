#pragma once

#include <cstddef>
#include <vector>

#include "../fashion_mnist/command.hpp"

struct Neighbours {
  /// For each test image, the nearest training image; the first of them, where several tie.
  std::vector<std::size_t> indices;
  /// The search alone, without uploading the images and building the kernels.
  double seconds = 0;
};

/// An exact search by Euclidean distance, on an in-order queue.
Neighbours find_nearest(const cl::CommandQueue& queue, const LabelledImages& training,
                        const LabelledImages& test);

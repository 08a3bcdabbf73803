// Labels each Fashion-MNIST test image by its nearest training image.

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <string>

#include "../fashion_mnist/command.hpp"
#include "search.hpp"

namespace {

std::size_t nearest_on_host(const LabelledImages& training, const std::uint8_t* image) {
  std::size_t nearest = 0;
  int least = std::numeric_limits<int>::max();
  for (std::size_t index = 0; index < training.size(); ++index) {
    const std::uint8_t* candidate = training.image(index);
    int distance = 0;
    for (std::size_t pixel = 0; pixel < image_pixels; ++pixel) {
      const int difference = candidate[pixel] - image[pixel];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      nearest = index;
    }
  }
  return nearest;
}

/// The host is too slow to search for them all.
void check_a_sample(const Neighbours& nearest, const LabelledImages& training,
                    const LabelledImages& test) {
  for (std::size_t index = 0; index < test.size(); index += test.size() / 16 + 1) {
    if (nearest.indices[index] != nearest_on_host(training, test.image(index))) {
      throw std::runtime_error("the device and the host disagree on test image " +
                               std::to_string(index));
    }
  }
}

void label_test_images(const cl::CommandQueue& queue, const LabelledImages& training,
                       const LabelledImages& test) {
  std::cout << "labelling " << test.size() << " images by their nearest of " << training.size()
            << std::endl;
  const Neighbours nearest = find_nearest(queue, training, test);
  check_a_sample(nearest, training, test);

  std::size_t right = 0;
  for (std::size_t index = 0; index < test.size(); ++index) {
    if (training.labels.at(nearest.indices[index]) == test.labels[index]) ++right;
  }
  const double gflop = 2e-9 * static_cast<double>(training.size() * test.size() * image_pixels);
  std::cout << "right: " << right << " of " << test.size() << "\n"
            << "time: " << std::fixed << std::setprecision(1) << nearest.seconds * 1e3 << " ms ("
            << gflop / nearest.seconds << " GFLOP/s), without uploads and kernel builds\n";
}

}  // namespace

int main(int count, char** words) {
  return run_on_fashion_mnist("nearest_neighbour", label_test_images, count, words);
}

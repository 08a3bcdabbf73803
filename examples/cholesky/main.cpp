// Labels Fashion-MNIST by kernel ridge regression, which takes one Cholesky factorisation.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

#include "../fashion_mnist/command.hpp"
#include "kernel_ridge.hpp"

namespace {

/// The work grows with the cube of this, and the memory with its square.
constexpr std::size_t most_training_images = 5000;

LabelledImages first_of(LabelledImages images, std::size_t count) {
  images.labels.resize(std::min(count, images.size()));
  images.pixels.resize(images.size() * image_pixels);
  return images;
}

void fit_and_test(const cl::CommandQueue& queue, const LabelledImages& all_training,
                  const LabelledImages& test) {
  const LabelledImages training = first_of(all_training, most_training_images);
  std::cout << "labelling " << test.size() << " images by kernel ridge regression on "
            << training.size() << std::endl;
  KernelRidge model(queue, training);
  const std::vector<float> all_scores = model.scores(test);

  std::size_t right = 0;
  double squares = 0;
  for (std::size_t image = 0; image < test.size(); ++image) {
    const float* scores = &all_scores[image * model.classes()];
    if (std::max_element(scores, scores + model.classes()) - scores == test.labels[image]) ++right;
    for (std::size_t i = 0; i < model.classes(); ++i)
      squares += std::pow(scores[i] - (i == test.labels[image] ? 1.0 : 0.0), 2);
  }
  std::cout << "right: " << right << " of " << test.size() << "\n"
            << "mean squared error: " << squares / static_cast<double>(test.size()) << "\n";
}

}  // namespace

int main(int count, char** words) {
  return run_on_fashion_mnist("cholesky", fit_and_test, count, words);
}

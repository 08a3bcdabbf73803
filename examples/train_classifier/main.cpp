// Trains a small neural network to label Fashion-MNIST, by stochastic gradient descent.

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <random>
#include <vector>

#include "../fashion_mnist/command.hpp"
#include "feeder.hpp"
#include "kernels.hpp"
#include "network.hpp"

namespace {

constexpr int epochs = 6;
constexpr float first_rate = 0.2F;

/// One pass over the images, in a new order. The rate falls evenly, to zero after the last epoch.
void train_for_epoch(Network& network, Feeder& feeder, int epoch, std::mt19937& random) {
  feeder.shuffle(random);
  for (Index first = 0; first < feeder.size(); first += batch_size) {
    const float passed = static_cast<float>(first) / static_cast<float>(feeder.size());
    const float progress = (static_cast<float>(epoch) + passed) / epochs;
    network.learn(feeder.batch_from(first), first_rate * (1 - progress));
  }
}

double accuracy(const std::vector<Index>& guesses, const std::vector<std::uint8_t>& labels) {
  int right = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (guesses[i] == labels[i]) ++right;
  }
  return right / static_cast<double>(labels.size());
}

void train_and_test(const cl::CommandQueue& queue, const LabelledImages& training,
                    const LabelledImages& test) {
  std::mt19937 random(1);
  Kernels kernels(queue);
  Feeder lessons(kernels, training);
  Feeder questions(kernels, test);
  Network network(kernels, random);

  std::cout << "training a network of " << image_pixels << ", " << hidden_units << " and "
            << classes << " units on " << lessons.size() << " images" << std::endl
            << std::fixed << std::setprecision(4);
  for (int epoch = 0; epoch < epochs; ++epoch) {
    train_for_epoch(network, lessons, epoch, random);
    std::cout << "epoch " << epoch + 1 << " of " << epochs << ": mean loss "
              << network.take_loss() / static_cast<double>(lessons.size()) << std::endl;
  }
  const double result = accuracy(network.classify(questions), test.labels);
  std::cout << "test accuracy " << result << "\n";
}

}  // namespace

int main(int count, char** words) {
  return run_on_fashion_mnist("train_classifier", train_and_test, count, words);
}

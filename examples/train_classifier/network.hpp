#pragma once

// scores = W2 relu(W1 image + b1) + b2, and the highest score names the class.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>
#include <vector>

#include "feeder.hpp"
#include "kernels.hpp"

inline constexpr Index hidden_units = 256;
inline constexpr float weight_decay = 1e-4F;

class Network {
 public:
  Network(Kernels& kernels, std::mt19937& random)
      : kernels_(kernels),
        hidden_(new_layer(hidden_units, image_pixels, random)),
        last_(new_layer(classes, hidden_units, random)) {}

  /// Enqueues one step of gradient descent.
  void learn(const Minibatch& batch, float rate) {
    const Index count = batch.images.cols();
    forward(hidden_.weights, batch.images);

    kernels_.softmax_loss(kernels_.over(count), last_.outputs.buffer(), batch.labels,
                          last_.gradient.buffer(), losses_.buffer());
    gemm_(1, transposed(last_.weights), first_cols(last_.gradient, count), 0,
          first_cols(hidden_.gradient, count));
    kernels_.relu_backward(kernels_.over(hidden_units * count), hidden_.outputs.buffer(),
                           hidden_.gradient.buffer());

    descend(last_, first_cols(hidden_.outputs, count), rate);
    descend(hidden_, batch.images, rate);
  }

  /// The sum of the losses of all that it has learnt from since the last call.
  double take_loss() {
    const std::vector<float> losses = download(losses_);
    kernels_.queue.enqueueFillBuffer(losses_.buffer(), 0.F, 0, losses.size() * sizeof(float));
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  /// Its guess for each of the images.
  std::vector<Index> classify(Feeder& feeder) const {
    // The weights no longer change, so the large ones are reshaped once, not in every product.
    const clgemm::Packed<float> packed = gemm_.pack_a(hidden_.weights);
    std::vector<Index> guesses;
    for (Index first = 0; first < feeder.size(); first += batch_size) {
      const std::vector<float> scores = download(forward(packed, feeder.batch_from(first).images));
      for (auto own = scores.begin(); own != scores.end(); own += classes)
        guesses.push_back(std::max_element(own, own + classes) - own);
    }
    return guesses;
  }

 private:
  struct Layer {
    Matrix weights;
    Vector bias;
    Matrix outputs;
    Matrix gradient;  // of the loss, by the sums before the activation
  };

  Layer new_layer(Index outputs, Index inputs, std::mt19937& random) const {
    std::normal_distribution<float> normal(0, 1 / std::sqrt(static_cast<float>(inputs)));
    std::vector<float> weights(static_cast<std::size_t>(outputs * inputs));
    for (float& weight : weights) weight = normal(random);
    return {clgemm::col_major<float>(upload(kernels_.queue, weights), outputs, inputs),
            kernels_.filled(outputs, 1).col(0), kernels_.filled(outputs, batch_size),
            kernels_.filled(outputs, batch_size)};
  }

  /// Returns the scores. Each layer is one call, whether its weights are plain or packed.
  template <class Weights>
  Matrix forward(const Weights& hidden_weights, const Matrix& images) const {
    const Matrix features = first_cols(hidden_.outputs, images.cols());
    Matrix scores = first_cols(last_.outputs, images.cols());
    const clgemm::Epilogue<float> then;
    gemm_(1, hidden_weights, images, 0, features,
          then.bias_by_row(hidden_.bias).activation(clgemm::Activation::relu()));
    gemm_(1, last_.weights, features, 0, scores, then.bias_by_row(last_.bias));
    return scores;
  }

  /// The products that find the gradients also apply them: alpha is the step, and beta the decay.
  void descend(const Layer& layer, const Matrix& inputs, float rate) const {
    const Index count = inputs.cols();
    const Matrix gradient = first_cols(layer.gradient, count);
    const float step = -rate / batch_size;
    gemm_(step, gradient, transposed(inputs), 1 - rate * weight_decay, layer.weights);
    gemv_(step, gradient, first_cols(ones_, count).row(0), 1, layer.bias);
  }

  std::vector<float> download(const Matrix& matrix) const {
    std::vector<float> values(static_cast<std::size_t>(matrix.rows() * matrix.cols()));
    cl::copy(kernels_.queue, matrix.buffer(), values.begin(), values.end());
    return values;
  }

  Kernels& kernels_;
  clgemm::Gemm<float> gemm_{kernels_.queue};
  clgemm::Gemv<float> gemv_{kernels_.queue};
  Layer hidden_;
  Layer last_;
  Matrix ones_ = kernels_.filled(1, batch_size, 1);
  Matrix losses_ = kernels_.filled(1, batch_size);  // for each place in a batch
};

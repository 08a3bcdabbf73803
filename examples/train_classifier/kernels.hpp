#pragma once

// The steps that are no linear algebra. They run between clgemm's calls, on the same queue.

#include <cstddef>
#include <string>
#include <vector>

#include "../fashion_mnist/command.hpp"

using clgemm::Index;
using Matrix = clgemm::Matrix<float>;
using Vector = clgemm::Vector<float>;

inline constexpr Index classes = 10;

// Every matrix is tight and column-major, with a column for each image.
inline constexpr const char* kernel_source = R"CL(
// Takes the images from place `first` of the order, with their pixels near zero on average.
kernel void gather(global const uchar* all_pixels, global const uchar* all_labels,
                   global const uint* order, long first, global float* images,
                   global uchar* labels) {
  const size_t pixel = get_global_id(0), pixels = get_global_size(0), col = get_global_id(1);
  const size_t chosen = order[first + col];
  images[col * pixels + pixel] = all_pixels[chosen * pixels + pixel] / 128.f - 0.5f;
  if (pixel == 0) labels[col] = all_labels[chosen];
}

// Adds up the cross-entropy of the scores' softmax, and gives its gradient by the scores.
kernel void softmax_loss(global const float* scores, global const uchar* labels,
                         global float* gradient, global float* losses) {
  const size_t col = get_global_id(0);
  scores += col * CLASSES;
  float best = scores[0], total = 0;
  for (int i = 1; i < CLASSES; ++i) best = fmax(best, scores[i]);
  for (int i = 0; i < CLASSES; ++i) total += exp(scores[i] - best);
  for (int i = 0; i < CLASSES; ++i)
    gradient[col * CLASSES + i] = exp(scores[i] - best) / total - (i == labels[col] ? 1 : 0);
  losses[col] += log(total) + best - scores[labels[col]];
}

// No gradient goes back through a unit that was off.
kernel void relu_backward(global const float* outputs, global float* gradient) {
  const size_t i = get_global_id(0);
  gradient[i] = outputs[i] > 0 ? gradient[i] : 0;
}
)CL";

struct Kernels {
  explicit Kernels(const cl::CommandQueue& in_order)
      : queue(in_order),
        program(build_program(in_order, kernel_source, "-DCLASSES=" + std::to_string(classes))) {}

  /// An item for each element of a matrix of that size.
  cl::EnqueueArgs over(Index rows, Index cols = 1) {
    return {queue, {static_cast<std::size_t>(rows), static_cast<std::size_t>(cols)}};
  }

  Matrix filled(Index rows, Index cols, float value = 0) const {
    const std::vector<float> values(static_cast<std::size_t>(rows * cols), value);
    return clgemm::col_major<float>(upload(queue, values), rows, cols);
  }

  using Buffer = cl::Buffer;

  cl::CommandQueue queue;
  cl::Program program;
  cl::KernelFunctor<Buffer, Buffer, Buffer, cl_long, Buffer, Buffer> gather{program, "gather"};
  cl::KernelFunctor<Buffer, Buffer, Buffer, Buffer> softmax_loss{program, "softmax_loss"};
  cl::KernelFunctor<Buffer, Buffer> relu_backward{program, "relu_backward"};
};

inline Matrix first_cols(const Matrix& matrix, Index count) {
  return matrix.block(0, 0, matrix.rows(), count);
}

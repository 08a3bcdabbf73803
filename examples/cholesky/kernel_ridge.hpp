#pragma once

#include <cstddef>
#include <vector>

#include "../fashion_mnist/command.hpp"

/// Kernel ridge regression, with a Gaussian kernel, of a 1 for an image's class and a 0 for each
/// of the others. The queue must be in order.
class KernelRidge {
 public:
  /// Fits the training images.
  KernelRidge(const cl::CommandQueue& queue, const LabelledImages& training);

  std::size_t classes() const { return classes_; }
  /// For each image in turn, a score for each class.
  std::vector<float> scores(const LabelledImages& images);

 private:
  using Matrix = clgemm::Matrix<float>;

  Matrix zeros(clgemm::Index rows, clgemm::Index cols) const;
  Matrix targets(const LabelledImages& training) const;

  cl::CommandQueue queue_;
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, cl_long, cl_float, cl_float> gaussian_;
  std::size_t classes_;
  Matrix training_;  // an image a row
  cl::Buffer norms_;
  Matrix weights_;  // a row for each training image, and a column for each class
};

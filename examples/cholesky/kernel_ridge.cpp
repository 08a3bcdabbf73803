// K(x, y) = exp(-|x - y|^2 / width). The weights W solve (K + ridge I) W = Y over the training
// images, and the scores of another image y are W' K(training, y).

#include "kernel_ridge.hpp"

#include <algorithm>
#include <clgemm/lapack.hpp>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include "../fashion_mnist/centred.hpp"

namespace {

using clgemm::Index;

constexpr float width = 4e6F;  // about half the mean squared distance between two images
constexpr float ridge = 0.1F;
constexpr Index test_batch = 2000;

constexpr const char* gaussian_source = R"CL(
// Turns each product x.y of a tight matrix into K(x, y), by |x - y|^2 = |x|^2 - 2 x.y + |y|^2.
kernel void gaussian(global float* products, global const int* row_norms,
                     global const int* col_norms, long first_col, float width, float ridge) {
  const size_t row = get_global_id(0), col = get_global_id(1), i = col * get_global_size(0) + row;
  const int distance = row_norms[row] - 2 * (int)products[i] + col_norms[first_col + col];
  products[i] = exp(-distance / width) + (row == col ? ridge : 0);
}
)CL";

cl::NDRange each_element(const clgemm::Matrix<float>& matrix) {
  return {static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.cols())};
}

}  // namespace

KernelRidge::KernelRidge(const cl::CommandQueue& queue, const LabelledImages& training)
    : queue_(queue),
      gaussian_(build_program(queue, gaussian_source, ""), "gaussian"),
      classes_(*std::max_element(training.labels.begin(), training.labels.end()) + 1U),
      training_(transposed(upload_images(queue, training))),
      norms_(upload(queue, squared_norms(training))),
      weights_(targets(training)) {
  // Only the lower triangle counts. The other starts as zeros, for the Gaussian to pass over.
  const Matrix k = zeros(training_.rows(), training_.rows());
  const auto lower = symmetric(k, clgemm::Uplo::lower);
  clgemm::Syrk<float>{queue}(1, training_, 0, lower);
  gaussian_({queue_, each_element(k)}, k.buffer(), norms_, norms_, 0, width, ridge);

  std::vector<std::int32_t> failed_column(1);
  const clgemm::Vector<std::int32_t> info(upload(queue, failed_column), 1);
  clgemm::Potrf<float>{queue}(lower, info);
  cl::copy(queue, info.buffer(), failed_column.begin(), failed_column.end());
  if (failed_column[0] != 0) {
    throw std::runtime_error("the kernel's matrix is not positive definite at column " +
                             std::to_string(failed_column[0]));
  }
  clgemm::Potrs<float>{queue}(lower, weights_);
}

std::vector<float> KernelRidge::scores(const LabelledImages& images) {
  const Matrix test = upload_images(queue_, images);
  const cl::Buffer norms = upload(queue_, squared_norms(images));
  const Matrix batch = zeros(training_.rows(), test_batch);
  const Matrix all = zeros(weights_.cols(), test.cols());
  const clgemm::Gemm<float> gemm{queue_};
  for (Index first = 0; first < test.cols(); first += test_batch) {
    const Index count = std::min(test_batch, test.cols() - first);
    const Matrix k = batch.block(0, 0, batch.rows(), count);
    gemm(1, training_, test.block(0, first, test.rows(), count), 0, k);
    gaussian_({queue_, each_element(k)}, k.buffer(), norms_, norms, first, width, 0);
    gemm(1, transposed(weights_), k, 0, all.block(0, first, all.rows(), count));
  }
  std::vector<float> values(classes_ * images.size());
  cl::copy(queue_, all.buffer(), values.begin(), values.end());
  return values;
}

KernelRidge::Matrix KernelRidge::zeros(Index rows, Index cols) const {
  std::vector<float> values(static_cast<std::size_t>(rows * cols));
  return clgemm::col_major<float>(upload(queue_, std::move(values)), rows, cols);
}

KernelRidge::Matrix KernelRidge::targets(const LabelledImages& training) const {
  std::vector<float> values(training.size() * classes_);
  for (std::size_t i = 0; i < training.size(); ++i)
    values[training.labels[i] * training.size() + i] = 1;
  return clgemm::col_major<float>(upload(queue_, std::move(values)), training_.rows(),
                                  static_cast<Index>(classes_));
}

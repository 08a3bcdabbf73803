// |t - q|^2 = |t|^2 - 2 t.q + |q|^2, for a training image t and a test image q. One GEMM gives t.q
// for a batch of pairs, and |q|^2 is left out, as it does not change which t is nearest.

#include "search.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <string>

#include "../fashion_mnist/centred.hpp"

namespace {

using clgemm::Index;

/// One batch's products take 80 MB, where all 600 million would take 2.4 GB.
constexpr Index training_batch = 4000;
constexpr Index test_batch = 5000;

// A key has the distance in its upper half and the training image's index in its lower half, so the
// least key is the first of the nearest images.
constexpr const char* keep_nearest_source = R"CL(
// One work-group for each column of products, which belongs to one test image.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void keep_nearest(global const float* products, int rows, long first_row, long first_col,
                  global const int* squared_norms, global long* least_keys) {
  const int item = get_local_id(0), col = get_group_id(0);
  long least = least_keys[first_col + col];
  for (int row = item; row < rows; row += GROUP_SIZE) {
    const int distance = squared_norms[first_row + row] - 2 * (int)products[col * rows + row];
    least = min(least, upsample(distance, (uint)(first_row + row)));
  }

  local long keys[GROUP_SIZE];
  keys[item] = least;
  for (int span = GROUP_SIZE / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item < span) keys[item] = min(keys[item], keys[item + span]);
  }
  if (item == 0) least_keys[first_col + col] = keys[0];
}
)CL";

/// A power of two. A CPU does best where one item reads a whole column from end to end.
std::size_t group_size_for(const cl::Device& device) {
  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) return 1;
  std::size_t size = 128;
  while (size > device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()) size /= 2;
  return size;
}

}  // namespace

Neighbours find_nearest(const cl::CommandQueue& queue, const LabelledImages& training,
                        const LabelledImages& test) {
  const auto training_rows = transposed(upload_images(queue, training));
  const auto test_cols = upload_images(queue, test);
  const cl::Buffer norms = upload(queue, squared_norms(training));
  std::vector<cl_long> keys(test.size(), std::numeric_limits<cl_long>::max());
  const cl::Buffer least_keys = upload(queue, keys);
  const cl::Buffer products(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE,
                            sizeof(float) * training_batch * test_batch);

  const clgemm::Gemm<float> gemm{queue};
  const std::size_t group_size = group_size_for(queue.getInfo<CL_QUEUE_DEVICE>());
  cl::KernelFunctor<cl::Buffer, cl_int, cl_long, cl_long, cl::Buffer, cl::Buffer> keep_nearest(
      build_program(queue, keep_nearest_source, "-DGROUP_SIZE=" + std::to_string(group_size)),
      "keep_nearest");
  cl::CommandQueue launch_queue = queue;  // cl::EnqueueArgs takes no constant queue

  const auto search_batch = [&](Index first_row, Index first_col) {
    const Index rows = std::min(training_batch, training_rows.rows() - first_row);
    const Index cols = std::min(test_batch, test_cols.cols() - first_col);
    gemm(1, training_rows.block(first_row, 0, rows, image_pixels),
         test_cols.block(0, first_col, image_pixels, cols), 0,
         clgemm::col_major<float>(products, rows, cols));
    keep_nearest({launch_queue, static_cast<std::size_t>(cols) * group_size, group_size}, products,
                 static_cast<cl_int>(rows), first_row, first_col, norms, least_keys);
  };

  search_batch(0, 0);  // builds the kernels before the clock starts; a repeat changes no key
  queue.finish();
  const auto start = std::chrono::steady_clock::now();
  for (Index col = 0; col < test_cols.cols(); col += test_batch) {
    for (Index row = 0; row < training_rows.rows(); row += training_batch) search_batch(row, col);
  }
  cl::copy(queue, least_keys, keys.begin(), keys.end());

  Neighbours nearest;
  nearest.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  for (const cl_long key : keys) nearest.indices.push_back(static_cast<cl_uint>(key));
  return nearest;
}

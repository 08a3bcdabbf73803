#pragma once

// CLBlast's batches.

#include <algorithm>
#include <utility>
#include <vector>

#include "../../routines/level1/map.hpp"
#include "../../routines/level3/gemm.hpp"
#include "call.hpp"

namespace clblast {
namespace detail {

inline Place listed(cl_mem buffer, const size_t* offsets, size_t step, size_t count) {
  return {buffer, 0, step, index(*std::max_element(offsets, offsets + count))};
}

template <class View>
clgemm::Batch<View> batch_of(const View& view, const size_t* offsets, size_t count) {
  std::vector<Index> list(count);
  std::transform(offsets, offsets + count, list.begin(), index);
  return clgemm::batch(view, std::move(list));
}

template <class T>
auto scalars(const T* values, size_t count) {
  std::vector<clgemm::Scalar<ElementOf<T>>> list(count);
  std::transform(values, values + count, list.begin(), [](T value) { return widened(value); });
  return list;
}

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
StatusCode AxpyBatched(size_t n, const T* alphas, cl_mem x, const size_t* x_offsets, size_t x_inc,
                       cl_mem y, const size_t* y_offsets, size_t y_inc, size_t batch_count,
                       cl_command_queue* queue, cl_event* event = nullptr) {
  if (batch_count == 0) return StatusCode::kInvalidBatchCount;
  detail::Call<T> call(queue, event, {n});
  const auto xs = call.vector(detail::x_role, n, detail::listed(x, x_offsets, x_inc, batch_count));
  const auto ys = call.vector(detail::y_role, n, detail::listed(y, y_offsets, y_inc, batch_count));
  return call.attempt([&](const cl::CommandQueue& on) {
    return clgemm::Axpy<detail::ElementOf<T>>{on}(detail::scalars(alphas, batch_count),
                                                  detail::batch_of(xs, x_offsets, batch_count),
                                                  detail::batch_of(ys, y_offsets, batch_count));
  });
}

template <class T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T* alphas, cl_mem a, const size_t* a_offsets,
                       size_t a_ld, cl_mem b, const size_t* b_offsets, size_t b_ld, const T* betas,
                       cl_mem c, const size_t* c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue* queue, cl_event* event = nullptr) {
  if (batch_count == 0) return StatusCode::kInvalidBatchCount;
  detail::Call<T> call(queue, event, {m, n, k});
  const auto left = call.matrix(detail::a_role, layout, a_transpose, m, k,
                                detail::listed(a, a_offsets, a_ld, batch_count));
  const auto right = call.matrix(detail::b_role, layout, b_transpose, k, n,
                                 detail::listed(b, b_offsets, b_ld, batch_count));
  const auto result =
      call.matrix(detail::c_role, layout, m, n, detail::listed(c, c_offsets, c_ld, batch_count));
  return call.attempt([&](const cl::CommandQueue& on) {
    return clgemm::Gemm<detail::ElementOf<T>>{on}(
        detail::scalars(alphas, batch_count), detail::batch_of(left, a_offsets, batch_count),
        detail::batch_of(right, b_offsets, batch_count), detail::scalars(betas, batch_count),
        detail::batch_of(result, c_offsets, batch_count));
  });
}

template <class T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld,
                              size_t a_stride, cl_mem b, size_t b_offset, size_t b_ld,
                              size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                              size_t c_stride, size_t batch_count, cl_command_queue* queue,
                              cl_event* event = nullptr) {
  if (batch_count == 0) return StatusCode::kInvalidBatchCount;
  detail::Call<T> call(queue, event, {m, n, k, c_stride});
  const clgemm::Index count = detail::index(batch_count);
  const auto left =
      call.matrix(detail::a_role, layout, a_transpose, m, k,
                  {a, a_offset, a_ld, detail::advanced(0, count - 1, detail::index(a_stride))});
  const auto right =
      call.matrix(detail::b_role, layout, b_transpose, k, n,
                  {b, b_offset, b_ld, detail::advanced(0, count - 1, detail::index(b_stride))});
  const auto result =
      call.matrix(detail::c_role, layout, m, n,
                  {c, c_offset, c_ld, detail::advanced(0, count - 1, detail::index(c_stride))});
  return detail::run<clgemm::Gemm>(call, alpha, batch(left, count, detail::index(a_stride)),
                                   batch(right, count, detail::index(b_stride)), beta,
                                   batch(result, count, detail::index(c_stride)));
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

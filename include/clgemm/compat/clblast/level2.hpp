#pragma once

// CLBlast's products and solves with a vector.

#include "../../routines/level2/gemv.hpp"
#include "../../routines/level2/trsv.hpp"
#include "call.hpp"

namespace clblast {

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
StatusCode Gemv(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const bool is_plain = a_transpose == Transpose::kNo;
  return detail::run<clgemm::Gemv>(
      call, alpha,
      detail::as(a_transpose, call.matrix(detail::a_role, layout, m, n, {a, a_offset, a_ld})),
      call.vector(detail::x_role, is_plain ? n : m, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, is_plain ? m : n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Gbmv(Layout layout, Transpose a_transpose, size_t m, size_t n, size_t kl, size_t ku,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset,
                size_t x_inc, T beta, cl_mem y, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const bool is_plain = a_transpose == Transpose::kNo;
  return detail::run<clgemm::Gbmv>(
      call, alpha, detail::as(a_transpose, call.band(layout, m, n, kl, ku, {a, a_offset, a_ld})),
      call.vector(detail::x_role, is_plain ? n : m, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, is_plain ? m : n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Hemv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Hemv>(
      call, alpha,
      hermitian(call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld}),
                detail::uplo(triangle)),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Hbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Hbmv>(
      call, alpha,
      hermitian(call.band(layout, triangle, n, k, {a, a_offset, a_ld}), detail::uplo(triangle)),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Hpmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap, size_t ap_offset,
                cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Hpmv>(
      call, alpha, hermitian(call.packed(layout, n, {ap, ap_offset}), detail::uplo(triangle)),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Symv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Symv>(
      call, alpha,
      symmetric(call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld}),
                detail::uplo(triangle)),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Sbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Sbmv>(
      call, alpha,
      symmetric(call.band(layout, triangle, n, k, {a, a_offset, a_ld}), detail::uplo(triangle)),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Spmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap, size_t ap_offset,
                cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Spmv>(
      call, alpha, symmetric(call.packed(layout, n, {ap, ap_offset}), detail::uplo(triangle)),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}), beta,
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Trmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Trmv>(
      call,
      detail::as(triangle, a_transpose, diagonal,
                 call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld})),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Tbmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Tbmv>(
      call,
      detail::as(triangle, a_transpose, diagonal,
                 call.band(layout, triangle, n, k, {a, a_offset, a_ld})),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Tpmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset, size_t x_inc,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Tpmv>(
      call, detail::as(triangle, a_transpose, diagonal, call.packed(layout, n, {ap, ap_offset})),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Trsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Trsv>(
      call,
      detail::as(triangle, a_transpose, diagonal,
                 call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld})),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Tbsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Tbsv>(
      call,
      detail::as(triangle, a_transpose, diagonal,
                 call.band(layout, triangle, n, k, {a, a_offset, a_ld})),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Tpsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset, size_t x_inc,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Tpsv>(
      call, detail::as(triangle, a_transpose, diagonal, call.packed(layout, n, {ap, ap_offset})),
      call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

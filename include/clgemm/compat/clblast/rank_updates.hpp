#pragma once

// CLBlast's updates of rank 1 and 2.

#include <complex>

#include "../../routines/level2/ger.hpp"
#include "call.hpp"

namespace clblast {

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
StatusCode Ger(Layout layout, size_t m, size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc,
               cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,
               cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  return detail::run<clgemm::Ger>(call, alpha, call.vector(detail::x_role, m, {x, x_offset, x_inc}),
                                  call.vector(detail::y_role, n, {y, y_offset, y_inc}),
                                  call.matrix(detail::a_role, layout, m, n, {a, a_offset, a_ld}));
}

template <class T>
StatusCode Geru(Layout layout, size_t m, size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc,
                cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  return detail::run<clgemm::Geru>(call, alpha,
                                   call.vector(detail::x_role, m, {x, x_offset, x_inc}),
                                   call.vector(detail::y_role, n, {y, y_offset, y_inc}),
                                   call.matrix(detail::a_role, layout, m, n, {a, a_offset, a_ld}));
}

template <class T>
StatusCode Gerc(Layout layout, size_t m, size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc,
                cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  return detail::run<clgemm::Gerc>(call, alpha,
                                   call.vector(detail::x_role, m, {x, x_offset, x_inc}),
                                   call.vector(detail::y_role, n, {y, y_offset, y_inc}),
                                   call.matrix(detail::a_role, layout, m, n, {a, a_offset, a_ld}));
}

/// `T` is real, here and in `Hpr`, and the operands are `std::complex<T>`.
template <class T>
StatusCode Her(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem a, size_t a_offset, size_t a_ld, cl_command_queue* queue,
               cl_event* event = nullptr) {
  detail::Call<std::complex<T>> call(queue, event, {n});
  return detail::run<clgemm::Her>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      hermitian(call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld}),
                detail::uplo(triangle)));
}

template <class T>
StatusCode Hpr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem ap, size_t ap_offset, cl_command_queue* queue,
               cl_event* event = nullptr) {
  detail::Call<std::complex<T>> call(queue, event, {n});
  return detail::run<clgemm::Hpr>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      hermitian(call.packed(layout, n, {ap, ap_offset}), detail::uplo(triangle)));
}

template <class T>
StatusCode Her2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset,
                size_t a_ld, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Her2>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}),
      hermitian(call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld}),
                detail::uplo(triangle)));
}

template <class T>
StatusCode Hpr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem ap, size_t ap_offset,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Hpr2>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}),
      hermitian(call.packed(layout, n, {ap, ap_offset}), detail::uplo(triangle)));
}

template <class T>
StatusCode Syr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem a, size_t a_offset, size_t a_ld, cl_command_queue* queue,
               cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Syr>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      symmetric(call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld}),
                detail::uplo(triangle)));
}

template <class T>
StatusCode Spr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem ap, size_t ap_offset, cl_command_queue* queue,
               cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Spr>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      symmetric(call.packed(layout, n, {ap, ap_offset}), detail::uplo(triangle)));
}

template <class T>
StatusCode Syr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset,
                size_t a_ld, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Syr2>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}),
      symmetric(call.matrix(detail::a_role, layout, n, n, {a, a_offset, a_ld}),
                detail::uplo(triangle)));
}

template <class T>
StatusCode Spr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem ap, size_t ap_offset,
                cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Spr2>(
      call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}),
      symmetric(call.packed(layout, n, {ap, ap_offset}), detail::uplo(triangle)));
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

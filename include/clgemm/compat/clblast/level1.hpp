#pragma once

// CLBlast's element-wise routines and rotations.

#include <array>
#include <initializer_list>

#include "../../routines/level1/map.hpp"
#include "../../routines/level1/rotg.hpp"
#include "../../runtime/queue.hpp"
#include "call.hpp"

namespace clblast {
namespace detail {

/// Up to five adjacent numbers.
template <class T>
std::array<T, 5> read(const cl::CommandQueue& queue, const clgemm::Vector<T>& from) {
  std::array<T, 5> values{};
  check(clFinish(queue()), "clFinish");  // it may be out of order
  clgemm::detail::read_buffer(queue(), from.buffer()(), bytes_of<T>(from.offset()),
                              bytes_of<T>(from.size()), values.data());
  return values;
}

/// Deals the values out to the places, in order.
template <class T>
cl::Event write(const cl::CommandQueue& queue, const std::array<clgemm::Vector<T>, 4>& places,
                std::initializer_list<T> values) {
  cl::Event done;
  const T* next = values.begin();
  for (const clgemm::Vector<T>& to : places) {
    done = clgemm::detail::write_buffer(queue(), to.buffer()(), bytes_of<T>(to.offset()),
                                        bytes_of<T>(to.size()), next);
    next += to.size();
  }
  return done;
}

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

/// Waits for the queue, as `Rotmg` and `Rotm` do: these numbers are worked on by the host.
template <class T>
StatusCode Rotg(cl_mem a, size_t a_offset, cl_mem b, size_t b_offset, cl_mem c, size_t c_offset,
                cl_mem s, size_t s_offset, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {});
  const std::array numbers = {call.result({a, a_offset}), call.result({b, b_offset}),
                              call.result({c, c_offset}), call.result({s, s_offset})};
  return call.attempt([&](const cl::CommandQueue& on) {
    const auto made =
        clgemm::Rotg<T>{}(detail::read(on, numbers[0])[0], detail::read(on, numbers[1])[0]);
    return detail::write<T>(on, numbers, {made.r, made.z, made.c, made.s});
  });
}

template <class T>
StatusCode Rotmg(cl_mem d1, size_t d1_offset, cl_mem d2, size_t d2_offset, cl_mem x1,
                 size_t x1_offset, cl_mem y1, size_t y1_offset, cl_mem h, size_t h_offset,
                 cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {});
  const std::array numbers = {call.result({d1, d1_offset}), call.result({d2, d2_offset}),
                              call.result({x1, x1_offset}), call.result({h, h_offset}, 5)};
  const auto y = call.result({y1, y1_offset});
  return call.attempt([&](const cl::CommandQueue& on) {
    const auto value = [&](const clgemm::Vector<T>& number) { return detail::read(on, number)[0]; };
    const auto made =
        clgemm::Rotmg<T>{}(value(numbers[0]), value(numbers[1]), value(numbers[2]), value(y));
    const auto& p = made.h;
    return detail::write<T>(on, numbers, {made.d1, made.d2, made.x1, p[0], p[1], p[2], p[3], p[4]});
  });
}

template <class T>
StatusCode Rot(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
               size_t y_inc, T cos, T sin, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Rot>(call, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
                                  call.vector(detail::y_role, n, {y, y_offset, y_inc}), cos, sin);
}

template <class T>
StatusCode Rotm(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
                size_t y_inc, cl_mem h, size_t h_offset, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  const auto xs = call.vector(detail::x_role, n, {x, x_offset, x_inc});
  const auto ys = call.vector(detail::y_role, n, {y, y_offset, y_inc});
  const auto numbers = call.result({h, h_offset}, 5);
  return call.attempt([&](const cl::CommandQueue& on) {
    return clgemm::Rotm<T>{on}(xs, ys, detail::read(on, numbers));
  });
}

template <class T>
StatusCode Swap(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Swap>(call, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
                                   call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Scal(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Scal>(call, alpha,
                                   call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Copy(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Copy>(call, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
                                   call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Axpy(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Axpy>(call, alpha,
                                   call.vector(detail::x_role, n, {x, x_offset, x_inc}),
                                   call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Had(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
               size_t y_offset, size_t y_inc, T beta, cl_mem z, size_t z_offset, size_t z_inc,
               cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::run<clgemm::Had>(call, alpha, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
                                  call.vector(detail::y_role, n, {y, y_offset, y_inc}), beta,
                                  call.vector(detail::z_role, n, {z, z_offset, z_inc}));
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

#pragma once

// CLBlast's reductions, whose results have other types than clgemm's.

#include <type_traits>

#include "../../routines/level1/reduce.hpp"
#include "../../routines/level3/copy.hpp"
#include "call.hpp"
#include "overlaps.hpp"

namespace clblast {
namespace detail {

/// The result is an element like the operands'. Of a complex one, a real answer is the real part.
template <template <class...> class Routine, template <class> class AnswerOf, class T,
          class... Vectors>
StatusCode reduce(Call<T>& call, const Place& place, const Vectors&... vectors) {
  using Element = ElementOf<T>;
  using Answer = AnswerOf<Element>;
  const auto result = call.result(place);
  return call.attempt([&](const cl::CommandQueue& queue) {
    const Routine<Element> routine(queue);
    if constexpr (sizeof(Answer) > sizeof(Element)) {
      const auto wide = clgemm::col_major<Answer>(temporary<Answer>(queue).buffer(), 1, 1);
      return clgemm::Omatcopy<Element>{queue}(
          1, wide, clgemm::col_major<Element>(result.buffer(), 1, 1, 1, result.offset()),
          {routine(vectors..., wide.col(0))});
    } else {
      constexpr Index parts = std::is_same_v<Answer, Element> ? 1 : 2;
      const clgemm::Vector<Answer> answer(result.buffer(), 1, 1, result.offset() * parts);
      const MemoryRange written = memory_of(answer);
      if (!(overlap(written, memory_of(vectors)) || ...)) return routine(vectors..., answer);
      const auto aside = temporary<Answer>(queue);
      return transfer(queue, aside, answer, routine(vectors..., aside)());
    }
  });
}

/// The result is a `cl_uint`.
template <template <class...> class Routine, class T>
StatusCode search(Call<T>& call, const Place& place, const clgemm::Vector<ElementOf<T>>& x) {
  if (x.size() > Index{CL_UINT_MAX}) return StatusCode::kInvalidDimension;
  const cl::Buffer result = call.checked(result_role, place, 1, 1, sizeof(cl_uint));
  return call.attempt([&](const cl::CommandQueue& queue) {
    const auto wide = temporary<Index>(queue);
    const cl::Event found = Routine<ElementOf<T>>{queue}(x, wide);
    // The low half comes first on every device that clgemm runs on.
    return transfer<cl_uint>(queue, {wide.buffer(), 1}, {result, 1, 1, index(place.offset)},
                             found());
  });
}

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
StatusCode Dot(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
               cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::reduce<clgemm::Dot, clgemm::Scalar>(
      call, {result, result_offset}, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Dotu(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::reduce<clgemm::Dotu, clgemm::Scalar>(
      call, {result, result_offset}, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Dotc(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::reduce<clgemm::Dotc, clgemm::Scalar>(
      call, {result, result_offset}, call.vector(detail::x_role, n, {x, x_offset, x_inc}),
      call.vector(detail::y_role, n, {y, y_offset, y_inc}));
}

template <class T>
StatusCode Nrm2(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::reduce<clgemm::Nrm2, clgemm::Real>(
      call, {result, result_offset}, call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Asum(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::reduce<clgemm::Asum, clgemm::Real>(
      call, {result, result_offset}, call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Sum(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::reduce<clgemm::Sum, clgemm::Scalar>(
      call, {result, result_offset}, call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Amax(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::search<clgemm::Iamax>(call, {result, result_offset},
                                       call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

template <class T>
StatusCode Amin(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n});
  return detail::search<clgemm::Iamin>(call, {result, result_offset},
                                       call.vector(detail::x_role, n, {x, x_offset, x_inc}));
}

/// Complex numbers are compared by magnitude, here and in `Min`.
template <class T>
StatusCode Max(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  if constexpr (clgemm::detail::is_real<detail::ElementOf<T>>) {
    detail::Call<T> call(queue, event, {n});
    return detail::search<clgemm::Imax>(call, {result, result_offset},
                                        call.vector(detail::x_role, n, {x, x_offset, x_inc}));
  } else {
    return Amax<T>(n, result, result_offset, x, x_offset, x_inc, queue, event);
  }
}

template <class T>
StatusCode Min(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr) {
  if constexpr (clgemm::detail::is_real<detail::ElementOf<T>>) {
    detail::Call<T> call(queue, event, {n});
    return detail::search<clgemm::Imin>(call, {result, result_offset},
                                        call.vector(detail::x_role, n, {x, x_offset, x_inc}));
  } else {
    return Amin<T>(n, result, result_offset, x, x_offset, x_inc, queue, event);
  }
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

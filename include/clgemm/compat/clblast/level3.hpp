#pragma once

// CLBlast's level 3, and its copy of a matrix.

#include <complex>

#include "../../engines/gemm/gemm.hpp"
#include "../../routines/level3/copy.hpp"
#include "../../routines/level3/gemm.hpp"
#include "../../routines/level3/symm.hpp"
#include "../../routines/level3/syrk.hpp"
#include "../../routines/level3/trsm.hpp"
#include "call.hpp"
#include "overlaps.hpp"

namespace clblast {
namespace detail {

/// Sizes the scratch for operands that have no buffers yet.
template <class T>
struct GemmSizer : clgemm::Gemm<T> {
  using clgemm::Gemm<T>::Gemm;

  size_t bytes_for(const clgemm::Matrix<T>& a, const clgemm::Matrix<T>& b,
                   const clgemm::Matrix<T>& c) const {
    namespace inner = clgemm::detail;
    const inner::Call call = this->call({});
    // Planning counts on sizes that a buffer can have.
    const Index most = call.handle.device_info().max_buffer_bytes / static_cast<Index>(sizeof(T));
    for (const auto* x : {&a, &b, &c}) {
      if (inner::advanced(0, x->rows(), x->cols()) > most)
        inner::fail(
            {"gemm: no buffer of this device holds ", x->rows(), " x ", x->cols(), " elements"});
    }
    return static_cast<size_t>(
        inner::planned(call, inner::gemm_problem<T>(1, a, b, 0, c)).scratch_bytes());
  }
};

/// In clgemm the side is the order of the operands.
template <template <class...> class Routine, class T, class A, class Matrix>
StatusCode run_on_side(Call<T>& call, Side side, T alpha, const A& a, const Matrix& b, T beta,
                       const Matrix& c) {
  return side == Side::kLeft ? run_into<Routine>(call, c, alpha, a, b, beta)
                             : run_into<Routine>(call, c, alpha, b, a, beta);
}

/// The same, for a routine that overwrites B.
template <template <class...> class Routine, class T, class A, class Matrix>
StatusCode run_on_side(Call<T>& call, Side side, T alpha, const A& a, const Matrix& b) {
  return call.attempt([&](const cl::CommandQueue& queue) {
    const Routine<ElementOf<T>> routine(queue);
    Snapshots snapshots(queue, b);
    const A triangle = snapshots.of(a);
    return side == Side::kLeft ? routine(widened(alpha), triangle, b, snapshots.taken())
                               : routine(widened(alpha), b, triangle, snapshots.taken());
  });
}

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event = nullptr, cl_mem temp_buffer = nullptr) {
  detail::Call<T> call(queue, event, {m, n, k});
  const auto left = call.matrix(detail::a_role, layout, a_transpose, m, k, {a, a_offset, a_ld});
  const auto right = call.matrix(detail::b_role, layout, b_transpose, k, n, {b, b_offset, b_ld});
  const auto result = call.matrix(detail::c_role, layout, m, n, {c, c_offset, c_ld});
  return call.attempt([&](const cl::CommandQueue& on) {
    clgemm::Gemm<detail::ElementOf<T>> gemm(on);
    if (temp_buffer != nullptr) gemm = gemm.with_scratch(temp_buffer);
    detail::Snapshots snapshots(on, result);
    return gemm(detail::widened(alpha), snapshots.of(left), snapshots.of(right),
                detail::widened(beta), result, snapshots.taken());
  });
}

template <class T>
StatusCode GemmTempBufferSize(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset,
                              size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                              size_t& temp_buffer_size) {
  detail::Call<T> call(queue, nullptr, {m, n, k});
  call.expect_no_buffers();
  const auto a = call.matrix(detail::a_role, layout, a_transpose, m, k, {nullptr, a_offset, a_ld});
  const auto b = call.matrix(detail::b_role, layout, b_transpose, k, n, {nullptr, b_offset, b_ld});
  const auto c = call.matrix(detail::c_role, layout, m, n, {nullptr, c_offset, c_ld});
  return call.attempt([&](const cl::CommandQueue& on) {
    temp_buffer_size = detail::GemmSizer<detail::ElementOf<T>>{on}.bytes_for(a, b, c);
    return cl::Event();
  });
}

template <class T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta,
                cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const size_t order = side == Side::kLeft ? m : n;
  return detail::run_on_side<clgemm::Symm>(
      call, side, alpha,
      symmetric(call.matrix(detail::a_role, layout, order, order, {a, a_offset, a_ld}),
                detail::uplo(triangle)),
      call.matrix(detail::b_role, layout, m, n, {b, b_offset, b_ld}), beta,
      call.matrix(detail::c_role, layout, m, n, {c, c_offset, c_ld}));
}

template <class T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta,
                cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const size_t order = side == Side::kLeft ? m : n;
  return detail::run_on_side<clgemm::Hemm>(
      call, side, alpha,
      hermitian(call.matrix(detail::a_role, layout, order, order, {a, a_offset, a_ld}),
                detail::uplo(triangle)),
      call.matrix(detail::b_role, layout, m, n, {b, b_offset, b_ld}), beta,
      call.matrix(detail::c_role, layout, m, n, {c, c_offset, c_ld}));
}

template <class T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset,
                size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n, k});
  const Transpose op = a_transpose == Transpose::kNo ? Transpose::kNo : Transpose::kYes;
  const auto result = symmetric(call.matrix(detail::c_role, layout, n, n, {c, c_offset, c_ld}),
                                detail::uplo(triangle));
  return detail::run_into<clgemm::Syrk>(
      call, result, alpha, call.matrix(detail::a_role, layout, op, n, k, {a, a_offset, a_ld}),
      beta);
}

/// `T` is real, and the operands are `std::complex<T>`.
template <class T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset,
                size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<std::complex<T>> call(queue, event, {n, k});
  const Transpose op = a_transpose == Transpose::kNo ? Transpose::kNo : Transpose::kConjugate;
  const auto result = hermitian(call.matrix(detail::c_role, layout, n, n, {c, c_offset, c_ld}),
                                detail::uplo(triangle));
  return detail::run_into<clgemm::Herk>(
      call, result, alpha, call.matrix(detail::a_role, layout, op, n, k, {a, a_offset, a_ld}),
      beta);
}

template <class T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                 size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                 cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n, k});
  const Transpose op = ab_transpose == Transpose::kNo ? Transpose::kNo : Transpose::kYes;
  const auto result = symmetric(call.matrix(detail::c_role, layout, n, n, {c, c_offset, c_ld}),
                                detail::uplo(triangle));
  return detail::run_into<clgemm::Syr2k>(
      call, result, alpha, call.matrix(detail::a_role, layout, op, n, k, {a, a_offset, a_ld}),
      call.matrix(detail::b_role, layout, op, n, k, {b, b_offset, b_ld}), beta);
}

template <class T, class U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                 size_t b_ld, U beta, cl_mem c, size_t c_offset, size_t c_ld,
                 cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {n, k});
  const Transpose op = ab_transpose == Transpose::kNo ? Transpose::kNo : Transpose::kConjugate;
  const auto result = hermitian(call.matrix(detail::c_role, layout, n, n, {c, c_offset, c_ld}),
                                detail::uplo(triangle));
  return detail::run_into<clgemm::Her2k>(
      call, result, alpha, call.matrix(detail::a_role, layout, op, n, k, {a, a_offset, a_ld}),
      call.matrix(detail::b_role, layout, op, n, k, {b, b_offset, b_ld}), beta);
}

template <class T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const size_t order = side == Side::kLeft ? m : n;
  return detail::run_on_side<clgemm::Trmm>(
      call, side, alpha,
      detail::as(triangle, a_transpose, diagonal,
                 call.matrix(detail::a_role, layout, order, order, {a, a_offset, a_ld})),
      call.matrix(detail::b_role, layout, m, n, {b, b_offset, b_ld}));
}

template <class T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, cl_command_queue* queue,
                cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const size_t order = side == Side::kLeft ? m : n;
  return detail::run_on_side<clgemm::Trsm>(
      call, side, alpha,
      detail::as(triangle, a_transpose, diagonal,
                 call.matrix(detail::a_role, layout, order, order, {a, a_offset, a_ld})),
      call.matrix(detail::b_role, layout, m, n, {b, b_offset, b_ld}));
}

template <class T>
StatusCode Omatcopy(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a,
                    size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                    cl_command_queue* queue, cl_event* event = nullptr) {
  detail::Call<T> call(queue, event, {m, n});
  const bool is_plain = a_transpose == Transpose::kNo;
  return detail::run<clgemm::Omatcopy>(
      call, alpha,
      detail::as(a_transpose, call.matrix(detail::a_role, layout, m, n, {a, a_offset, a_ld})),
      call.matrix(detail::b_role, layout, is_plain ? m : n, is_plain ? n : m, {b, b_offset, b_ld}));
}

// NOLINTEND(readability-identifier-naming)

}  // namespace clblast

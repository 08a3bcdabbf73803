#pragma once

// Turns CLBlast's arguments into clgemm's views, and runs a routine on them.

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "../../core/precision.hpp"
#include "../../core/structured.hpp"
#include "checks.hpp"

namespace clblast::detail {

/// CLBlast's half is the bits of one.
template <class T>
using ElementOf = std::conditional_t<std::is_same_v<T, cl_half>, clgemm::half, T>;

inline float widened(cl_half bits) { return clgemm::half::from_bits(bits); }

template <class T>
const T& widened(const T& other) {
  return other;
}

template <class T>
size_t bytes_of(Index count) {
  return static_cast<size_t>(count) * sizeof(T);
}

inline clgemm::Uplo uplo(Triangle triangle) {
  return triangle == Triangle::kUpper ? clgemm::Uplo::upper : clgemm::Uplo::lower;
}

template <class View>
View as(Transpose transpose, const View& view) {
  if (transpose == Transpose::kNo) return view;
  return transpose == Transpose::kConjugate ? adjoint(view) : transposed(view);
}

template <class View>
auto as(Triangle triangle, Transpose transpose, Diagonal diagonal, const View& view) {
  const auto diag = diagonal == Diagonal::kUnit ? clgemm::Diag::unit : clgemm::Diag::non_unit;
  return as(transpose, triangular(view, uplo(triangle), diag));
}

/// One call on elements of `T`. A view of a wrong operand has no buffer, and is never used.
template <class T>
class Call : public Checks {
  using Element = ElementOf<T>;

 public:
  /// None of the sizes may be zero.
  Call(const cl_command_queue* queue, cl_event* event, std::initializer_list<size_t> sizes)
      : Checks(sizes), queue_(queue != nullptr ? *queue : nullptr), event_(event) {}

  clgemm::Vector<Element> vector(const Role& role, size_t size, const Place& at) {
    return {checked(role, at, index(size), 1, sizeof(T)), index(size), index(at.step),
            index(at.offset)};
  }

  clgemm::Vector<Element> result(const Place& at, size_t size = 1) {
    return vector(result_role, size, at);
  }

  clgemm::Matrix<Element> matrix(const Role& role, Layout layout, size_t rows, size_t cols,
                                 const Place& at) {
    const bool by_rows = layout == Layout::kRowMajor;
    const Index lines = index(by_rows ? rows : cols);
    const Index length = index(by_rows ? cols : rows);
    const auto columns =
        clgemm::col_major<Element>(checked(role, at, lines, length, sizeof(T)), length, lines,
                                   index(at.step), index(at.offset));
    return by_rows ? transposed(columns) : columns;
  }

  /// The sizes are those after transposing.
  clgemm::Matrix<Element> matrix(const Role& role, Layout layout, Transpose transpose, size_t rows,
                                 size_t cols, const Place& at) {
    if (transpose != Transpose::kNo) std::swap(rows, cols);
    return as(transpose, matrix(role, layout, rows, cols, at));
  }

  clgemm::Banded<Element> band(Layout layout, size_t rows, size_t cols, size_t below, size_t above,
                               const Place& at) {
    const bool by_rows = layout == Layout::kRowMajor;
    if (by_rows) {
      std::swap(rows, cols);
      std::swap(below, above);
    }
    const Index length = advanced(advanced(1, 1, index(below)), 1, index(above));
    const auto columns = clgemm::col_major_band<Element>(
        checked(a_role, at, index(cols), length, sizeof(T)), index(rows), index(cols), index(below),
        index(above), index(at.step), index(at.offset));
    return by_rows ? transposed(columns) : columns;
  }

  clgemm::Banded<Element> band(Layout layout, Triangle triangle, size_t order, size_t diagonals,
                               const Place& at) {
    const bool is_upper = triangle == Triangle::kUpper;
    return band(layout, order, order, is_upper ? 0 : diagonals, is_upper ? diagonals : 0, at);
  }

  clgemm::PackedTriangle<Element> packed(Layout layout, size_t order, const Place& at) {
    const Index count = advanced(index(order), index(order), index(order)) / 2;
    const auto columns = clgemm::col_major_packed<Element>(checked(a_role, at, count, 1, sizeof(T)),
                                                           index(order), index(at.offset));
    return layout == Layout::kRowMajor ? transposed(columns) : columns;
  }

  /// Unless an argument is wrong, calls `work(queue)`, and hands its event to the caller.
  template <class Work>
  StatusCode attempt(Work work) const {
    if (queue_ == nullptr) return StatusCode::kInvalidCommandQueue;
    if (status() != StatusCode::kSuccess) return status();
    constexpr bool is_double = clgemm::detail::format_of<Element>().is_double();
    return status_of(
        [&] {
          cl::Event done = work(cl::CommandQueue(queue_, true));
          if (event_ != nullptr) *event_ = std::exchange(done(), nullptr);
        },
        is_double ? StatusCode::kNoDoublePrecision : StatusCode::kOpenCLOutOfResources);
  }

 private:
  cl_command_queue queue_;
  cl_event* event_;
};

template <template <class...> class Routine, class T, class... Arguments>
StatusCode run(const Call<T>& call, const Arguments&... arguments) {
  return call.attempt([&](const cl::CommandQueue& queue) {
    return Routine<ElementOf<T>>{queue}(widened(arguments)...);
  });
}

}  // namespace clblast::detail

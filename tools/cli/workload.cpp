#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "parallel.hpp"

namespace cli {
namespace {

/// Holds any reduction's result, and keeps an unused operand's buffer from being empty.
constexpr Index least_bytes = 16;

std::size_t largest_bytes(const std::vector<Problem>& problems, Operand Routine::*operand,
                          const Format& format, Index limit) {
  Index elements = 0;
  for (const Problem& problem : problems) {
    elements = std::max(elements, problem.buffer_elements(problem.routine->*operand));
    if (elements > limit / format.bytes()) {
      throw std::runtime_error(
          text({problem.name(), " needs a buffer of ", elements,
                " elements, but the device's largest holds ", limit / format.bytes()}));
    }
  }
  return static_cast<std::size_t>(std::max(elements * format.bytes(), least_bytes));
}

void fill(const HostMemory& memory, const Format& format, Index count, RandomElements random) {
  visit_element(format, [&](auto zero) {
    using T = decltype(zero);
    in_parallel(count, 1, [random, elements = memory.as<T>()](Index first, Index end) {
      for (Index i = first; i < end; ++i) elements[i] = random.at<T>(i);
    });
  });
}

void refill(Input& input, const Format& format, Index count, RandomElements random) {
  const auto bytes = static_cast<std::size_t>(count * format.bytes());
  const bool suits = !input.is_adjusted && input.avoids_zero == random.avoid_zero;
  if (count == 0 || (bytes <= input.filled_bytes && suits)) return;
  fill(input, format, count, random);
  input.filled_bytes = bytes;
  input.avoids_zero = random.avoid_zero;
  input.is_adjusted = false;
  ++input.version;
}

/// Makes a triangle that can multiply or divide a vector for ever. The row of op(A) that has a
/// single element gets a 1, so that element of x never changes, and its column, left large, feeds
/// all the others. The rest of the triangle damps them, so x settles at moderate values. At level
/// 3, x is each column of B; or, with A on the right, each row, which meets the transpose of op(A).
template <class T>
void condition_triangle(T* a, const Problem& problem) {
  const Layout stored = problem.a();
  const bool transposed = problem.trans_a != problem.on_right;
  const Index steady = problem.upper == transposed ? 0 : stored.rows - 1;
  const double on_diagonal = problem.routine->output == Output::solved ? 4 : 0.25;
  const double off_diagonal = 0.125 / std::sqrt(static_cast<double>(stored.rows));
  in_parallel(stored.cols, stored.rows, [&](Index first, Index end) {
    for (Index col = first; col < end; ++col) {
      T* column = a + stored.offset(0, col);
      for (Index row = stored.first_row(col); row < stored.end_row(col); ++row) {
        if ((transposed ? row : col) == steady) continue;
        column[row] = narrowed<T>(widened(column[row]) * (row == col ? on_diagonal : off_diagonal));
      }
    }
  });
  a[stored.offset(steady, steady)] = narrowed<T>(1);
}

/// Returns whether the problem needs more than random elements in a.
template <class T>
bool adjust(T* a, const Problem& problem) {
  const Layout stored = problem.a();
  if (stored.structure == Structure::triangular) {
    condition_triangle(a, problem);
  } else if (problem.routine->output == Output::index) {
    a[peak_index(problem)] = narrowed<T>({-2, 2});
  } else if (problem.complex && is_hermitian(stored.structure)) {
    for (Index i = 0; i < stored.rows; ++i) {
      a[stored.offset(i, i)] = narrowed<T>(std::real(widened(a[stored.offset(i, i)])));
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace

HostMemory::HostMemory(std::size_t bytes)
    : bytes_(bytes), data_(std::aligned_alloc(4096, (bytes + 4095) / 4096 * 4096), std::free) {
  if (!data_) throw std::runtime_error(text({"cannot allocate ", bytes, " bytes on the host"}));
}

Workload::Workload(const Arithmetic& arithmetic, std::vector<Problem> all, Index max_buffer_bytes)
    : precision(arithmetic),
      problems(std::move(all)),
      a(largest_bytes(problems, &Routine::a, precision.input, max_buffer_bytes)),
      b(largest_bytes(problems, &Routine::b, precision.input, max_buffer_bytes)),
      c(largest_bytes(problems, &Routine::c, precision.output, max_buffer_bytes)) {
  // Or the first download would fault in every page on one core.
  in_parallel(static_cast<Index>(c.bytes()), 1, [&](Index first, Index end) {
    std::memset(c.as<char>() + first, 0, static_cast<std::size_t>(end - first));
  });
}

void Workload::fill_inputs(const Problem& problem) {
  const Routine& routine = *problem.routine;
  const bool avoid_zero = !routine.is_rated_in_flop() || routine.reads_output();
  refill(a, precision.input, problem.buffer_elements(routine.a), {1, avoid_zero});
  refill(b, precision.input, problem.buffer_elements(routine.b), {2, avoid_zero});
  visit_element(precision.input, [&](auto zero) {
    if (!adjust(a.as<decltype(zero)>(), problem)) return;
    a.is_adjusted = true;
    ++a.version;
  });
}

void Workload::fill_output(const Problem& problem) const {
  if (!problem.routine->reads_output()) return;
  fill(c, precision.output, problem.buffer_elements(problem.routine->c), initial_output);
}

std::size_t Workload::result_bytes(const Problem& problem) const {
  if (problem.routine->is_reduction()) return least_bytes;
  return static_cast<std::size_t>(problem.buffer_elements(problem.routine->c) *
                                  precision.output.bytes());
}

}  // namespace cli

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

constexpr Index page_bytes = 4096;

/// A factorisation's copies. They let a round of short calls last far longer than its one wait.
constexpr Index most_copies = 256;
constexpr Index most_bytes_of_copies = Index{512} << 20;

/// What follows is then aligned as well as a buffer of its own would be.
Index in_whole_pages(Index bytes) {
  return advanced(0, clgemm::detail::ceil_div(bytes, page_bytes), page_bytes);
}

Copies copies_within(Index limit, Index stride) {
  return {std::clamp<Index>(std::min(limit, most_bytes_of_copies) / stride, 1, most_copies),
          stride};
}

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

void fill(const HostMemory& memory, const Format& format, Index count, const Blocks& blocks) {
  visit_among<float, clgemm::half, clgemm::bfloat16>(format, [&](auto zero) {
    using T = decltype(zero);
    in_parallel(count, 1, [&, elements = memory.as<T>()](Index first, Index end) {
      for (Index i = first; i < end; ++i) elements[i] = T(blocks[i]);
    });
  });
}

void repeat_first(const HostMemory& memory, const Copies& copies) {
  char* const start = memory.as<char>();
  in_parallel(copies.count - 1, copies.stride, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i)
      std::copy_n(start, copies.stride, start + (i + 1) * copies.stride);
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

/// The eigenvalues of a random Hermitian matrix stay within about 1.7 times the root of its order.
/// A diagonal that dominated each row would hide errors in the rest from the check.
template <class T>
void make_positive_definite(T* a, const Problem& problem) {
  const Index n = problem.n;
  for (Index col = 0; col < problem.batch * n; ++col)
    a[col * n + col % n] = narrowed<T>(4 * std::sqrt(static_cast<double>(n)));
}

/// Returns whether the problem needs more than random elements in a.
template <class T>
bool adjust(T* a, const Problem& problem) {
  const Layout stored = problem.a();
  if (stored.structure == Structure::triangular) {
    condition_triangle(a, problem);
  } else if (problem.is("potrf")) {
    make_positive_definite(a, problem);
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

FactorBytes::FactorBytes(const Problem& problem, const Format& format)
    : matrices(problem.buffer_elements(problem.routine->c) * format.bytes()),
      steps_start(in_whole_pages(matrices)),
      info_start(steps_start + in_whole_pages(problem.batch * problem.steps() * format.bytes())),
      all(info_start + in_whole_pages(problem.batch * Index{sizeof(std::int32_t)})) {}

Workload::Workload(const Arithmetic& arithmetic, std::vector<Problem> all, Index max_buffer_bytes,
                   bool dequantizing)
    : precision(arithmetic),
      dequantizes(dequantizing),
      problems(std::move(all)),
      a(largest_bytes_of_a(max_buffer_bytes)),
      b(largest_bytes(problems, &Routine::b, precision.input, max_buffer_bytes)),
      c(largest_bytes_of_c(max_buffer_bytes)) {
  // Or the first download would fault in every page on one core.
  in_parallel(static_cast<Index>(c.bytes()), 1, [&](Index first, Index end) {
    std::memset(c.as<char>() + first, 0, static_cast<std::size_t>(end - first));
  });
}

std::size_t Workload::largest_bytes_of_a(Index limit) const {
  if (!problems.front().weights)
    return largest_bytes(problems, &Routine::a, precision.input, limit);
  Index bytes = 0;
  for (const Problem& problem : problems) {
    const Copies copies = copies_of_a(problem);
    bytes = std::max(bytes, copies.count * copies.stride);
    if (bytes > limit) {
      throw std::runtime_error(
          text({problem.name(), " needs a buffer of ", bytes,
                " bytes for the copies of its weights, but the device's largest holds ", limit}));
    }
  }
  return static_cast<std::size_t>(bytes);
}

std::size_t Workload::largest_bytes_of_c(Index limit) const {
  std::size_t bytes = largest_bytes(problems, &Routine::c, precision.output, limit);
  for (const Problem& problem : problems) {
    if (!problem.routine->is_factorisation()) continue;
    const Copies copies = copies_within(limit, factor_bytes(problem).all);
    if (copies.stride > limit) {
      throw std::runtime_error(text({problem.name(), " needs a buffer of ", copies.stride,
                                     " bytes, but the device's largest holds ", limit}));
    }
    bytes = std::max(bytes, static_cast<std::size_t>(copies.count * copies.stride));
  }
  return bytes;
}

Format Workload::format_of_a(const Problem& problem) const {
  return problem.weights && !dequantizes ? problem.weights->format : precision.input;
}

Copies Workload::copies_of_a(const Problem& problem) const {
  using clgemm::detail::ceil_div;
  if (!problem.weights) return {};
  const Index stride =
      in_whole_pages(format_of_a(problem).bytes_for(problem.a().buffer_elements()));
  return {std::max<Index>(ceil_div(problem.weights->cycled_bytes, stride), 1), stride};
}

Copies Workload::copies_of_c(const Problem& problem) const {
  return copies_within(static_cast<Index>(c.bytes()), factor_bytes(problem).all);
}

void Workload::fill_weights(const Problem& problem, const Format& format) {
  const Index count = problem.a().buffer_elements();
  const std::string wanted = text({format.name(), " ", count});
  if (filled_weights_ == wanted) return;
  if (format.is_quantized()) {
    blocks = {&gguf::format_of(quant_of(format)), random_blocks(quant_of(format), count, 1)};
    if (dequantizes) {
      fill(a, precision.input, count, blocks);
    } else {
      std::memcpy(a.data(), blocks.bytes.data(), blocks.bytes.size());
    }
  } else {
    fill(a, format_of_a(problem), count, RandomElements{1, false});
  }
  const Copies copies = copies_of_a(problem);
  repeat_first(a, copies);
  a.filled_bytes = static_cast<std::size_t>(copies.count * copies.stride);
  ++a.version;
  filled_weights_ = wanted;
}

void Workload::fill_inputs(const Problem& problem) {
  const Routine& routine = *problem.routine;
  const bool avoid_zero = !routine.is_rated_in_flop() || routine.reads_output();
  refill(b, precision.input, problem.buffer_elements(routine.b), {2, avoid_zero});
  if (problem.weights) return fill_weights(problem, problem.weights->format);
  refill(a, precision.input, problem.buffer_elements(routine.a), {1, avoid_zero});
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
  if (problem.routine->is_factorisation())
    return static_cast<std::size_t>(factor_bytes(problem).all);
  return static_cast<std::size_t>(problem.buffer_elements(problem.routine->c) *
                                  precision.output.bytes());
}

}  // namespace cli

#pragma once

// The problems that candidates are checked and timed on. Their results are known exactly, at any
// size, for little work on the host.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "../core/precision.hpp"
#include "../engines/gemm/general.hpp"
#include "../engines/level1/map.hpp"
#include "../engines/level1/reduce.hpp"
#include "../engines/level2/gemv.hpp"
#include "../engines/level2/ger.hpp"
#include "../engines/level3/copy.hpp"
#include "cases.hpp"

namespace clgemm::detail {

/// A matrix of small integers that repeats along its rows and its columns.
class PeriodicMatrix {
 public:
  /// `element(row, col)` gives one period.
  template <class Element>
  PeriodicMatrix(const Format& format, Index rows, Index cols, Element element)
      : format_(format), rows_(rows), cols_(cols) {
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row) append_element(period_, format, element(row, col));
    }
  }

  /// `count` such matrices in that layout. The padding holds 99, so reading it spoils a sum.
  std::string bytes_in(const Geometry& x, Index count) const {
    const auto size = static_cast<std::size_t>(format_.bytes());
    std::string gap;
    for (Index i = x.line_length(); i < x.ld; ++i) append_element(gap, format_, 99);
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(x.ld * x.lines() * count) * size);
    const Index along = x.row_major ? cols_ : rows_;
    for (Index line = 0; line < x.lines() * count; ++line) {
      const std::size_t start = bytes.size();
      const Index across = line % x.lines() % (x.row_major ? rows_ : cols_);
      for (Index i = 0; i < smaller(along, x.line_length()); ++i) {
        const Index place = x.row_major ? i * rows_ + across : across * rows_ + i;
        bytes.append(period_, static_cast<std::size_t>(place) * size, size);
      }
      const std::size_t end = start + static_cast<std::size_t>(x.line_length()) * size;
      while (bytes.size() < end) bytes.append(bytes, start, end - bytes.size());
      bytes += gap;
    }
    return bytes;
  }

 private:
  Format format_;
  Index rows_;
  Index cols_;
  std::string period_;
};

/// The elements of A, B and the initial C in C = A * B + beta * C. They repeat, so the host needs
/// only one period of the product. The periods are primes, so they divide no tile size.
struct TestValues {
  static constexpr Index period_m = 13;
  static constexpr Index period_n = 11;
  static constexpr Index period_k = 251;

  int parts;  // 2 for complex numbers

  AnyScalar a(Index row, Index k) const { return number(row * period_k + k); }
  AnyScalar b(Index k, Index col) const { return number((period_m + col) * period_k + k); }
  AnyScalar c(Index row, Index col) const { return number((32 + row) * period_k + col); }

  AnyScalar product(Index row, Index col, Index depth) const {
    AnyScalar sum = 0;
    for (Index k = 0; k < smaller(depth, period_k); ++k)
      sum += a(row, k) * b(k, col) * static_cast<double>(ceil_div(depth - k, period_k));
    return sum;
  }

 private:
  /// Each part is 1 or -1, so sums are exact and a missing term changes them.
  AnyScalar number(Index place) const {
    auto bits = static_cast<std::uint32_t>(place + 1);
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x9E3779B1;
    const auto sign = [&](int bit) { return (bits >> bit & 1) == 0 ? 1. : -1.; };
    return {sign(31), parts == 2 ? sign(30) : 0};
  }
};

/// Whether two arrays hold the same numbers. A zero may have either sign.
inline bool same_numbers(const std::string& found, const std::string& expected, Format format) {
  if (found == expected) return true;
  format.parts = 1;
  std::string zero;
  std::string negative_zero;
  append_element(zero, format, 0.);
  append_element(negative_zero, format, -0.);
  const std::size_t size = zero.size();
  for (std::size_t at = 0; at < expected.size(); at += size) {
    const auto is_zero = [&](const std::string& x) {
      return x.compare(at, size, zero) == 0 || x.compare(at, size, negative_zero) == 0;
    };
    if (found.compare(at, size, expected, at, size) != 0 && !(is_zero(found) && is_zero(expected)))
      return false;
  }
  return true;
}

/// One call with `params::Auto`, on operands of its own. Every routine but omatcopy is written as
/// C = A * B + beta * C with some sizes of 1, so that one reference serves them all.
class TestProblem {
 public:
  /// For timing: the operands have no padding.
  TestProblem(const Handle& handle, const CallShape& call) : TestProblem(handle, call, nullptr) {}

  /// For checking: a small problem with partial tiles and a padded ld. It has the same alignment as
  /// this one, so it runs the same programs.
  TestProblem ragged() const {
    const bool is_level1 = info_of(routine()).first_size > 0;
    const Index count = smaller(call_.sizes[batch_size], 3);
    const Index k = routine() == Tunable::gemm ? 611 : 1;
    return {handle_, {call_.kind, {is_level1 ? 1 : 309, is_level1 ? 300007 : 277, k, count}}, this};
  }

  const CallShape& call() const { return call_; }

  void enqueue() const {
    visit([&](auto problem) {
      check(handle_, problem);
      launch_checked({"", handle_}, problem);
    });
  }

  /// Throws unless a call gives exactly the right result, and writes nothing else.
  void verify() const {
    std::string bytes = initial_c().bytes_in(c_, count());
    write_buffer(handle_.queue(), c_.buffer, 0, bytes.size(), bytes.data());
    enqueue();
    read_buffer(handle_.queue(), c_.buffer, 0, bytes.size(), bytes.data());
    if (!same_numbers(bytes, expected_c().bytes_in(c_, count()), c_.format))
      fail<DeviceError>({"a wrong result for ", name_of(call_)});
  }

  /// The parameters that `Auto` picks for it.
  ParamValues chosen() const {
    ParamValues values;
    visit([&](auto problem) {
      check(handle_, problem);
      values = planned({"", handle_}, problem).params();
    });
    return values;
  }

 private:
  TestProblem(const Handle& handle, const CallShape& call, const TestProblem* like)
      : handle_(handle), call_(call), values_{call.kind.precision.input.parts} {
    const auto [input, output, math] = call.kind.precision;
    const auto [m, n, k] = product_sizes();
    const bool is_copy = routine() == Tunable::omatcopy;
    handle.check_supports(input);
    adds_to_c_ = routine() == Tunable::ger || routine() == Tunable::axpy ||
                 (like != nullptr && (routine() == Tunable::gemm || routine() == Tunable::gemv));
    a_ = laid_out(m, k, call.kind.row_major[0], input, like != nullptr ? &like->a_ : nullptr);
    b_ = laid_out(k, is_copy ? 1 : n, call.kind.row_major[1], input,
                  like != nullptr ? &like->b_ : nullptr);
    c_ = laid_out(m, n, false, routine() == Tunable::dot ? output.accumulator() : output,
                  like != nullptr ? &like->c_ : nullptr);
    buffers_ = {upload(a_, {input, TestValues::period_m, TestValues::period_k,
                            [&](Index i, Index j) { return values_.a(i, j); }}),
                upload(b_, {input, TestValues::period_k, TestValues::period_n,
                            [&](Index i, Index j) { return values_.b(i, j); }}),
                upload(c_, initial_c())};
  }

  Tunable routine() const { return call_.kind.routine; }
  Index count() const { return call_.sizes[batch_size]; }

  std::array<Index, 3> product_sizes() const {
    const auto [m, n, k, batch] = call_.sizes;
    if (routine() == Tunable::gemv) return {m, 1, n};
    if (routine() == Tunable::axpy) return {n, 1, 1};
    if (routine() == Tunable::dot) return {1, 1, n};
    return {m, n, routine() == Tunable::omatcopy ? n : k};
  }

  /// With `like`, ld is padded and has the same alignment as there. Vectors keep a stride of 1.
  Operand laid_out(Index rows, Index cols, bool row_major, const Format& format,
                   const Operand* like) const {
    Operand x;
    static_cast<Geometry&>(x) = {rows, cols, row_major ? cols : rows, 0, row_major};
    if (like != nullptr && x.ld > 1) x.ld = round_up(x.ld + 1, 16) + like->ld % 16;
    x.format = format;
    const Index elements = advanced(0, x.ld, x.lines());
    const Index bytes = advanced(0, advanced(0, elements, count()), format.bytes());
    if (bytes > handle_.device_info().max_buffer_bytes) {
      fail<DeviceError>({"an operand needs more than the device's largest buffer, of ",
                         handle_.device_info().max_buffer_bytes, " bytes"});
    }
    if (count() > 1) x.batch = {true, count(), elements, count()};
    return x;
  }

  cl::Buffer upload(Operand& x, const PeriodicMatrix& matrix) const {
    std::string bytes = matrix.bytes_in(x, count());
    cl::Buffer buffer =
        make_buffer(handle_.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
    x.buffer = buffer();
    return buffer;
  }

  PeriodicMatrix initial_c() const {
    return {c_.format, TestValues::period_m, TestValues::period_n,
            [&](Index i, Index j) { return values_.c(i, j); }};
  }

  PeriodicMatrix expected_c() const {
    if (routine() == Tunable::omatcopy)
      return {c_.format, TestValues::period_m, TestValues::period_k,
              [&](Index i, Index j) { return values_.a(i, j); }};
    return {c_.format, TestValues::period_m, TestValues::period_n, [&](Index i, Index j) {
              return values_.product(i, j, a_.cols) + (adds_to_c_ ? values_.c(i, j) : 0);
            }};
  }

  static VectorOperand as_vector(const Operand& x) { return {x.buffer, x.format, x.rows * x.cols}; }
  static StructuredOperand as_matrix(const Operand& x) { return {{x}, x.buffer, x.format}; }

  /// Calls `visitor` with the routine's problem.
  template <class Visitor>
  void visit(Visitor visitor) const {
    const Arithmetic& x = call_.kind.precision;
    const double beta = adds_to_c_ ? 1 : 0;
    const auto [a, b, c] = std::array{as_vector(a_), as_vector(b_), as_vector(c_)};
    const GemmProblem product{1, a_, b_, beta, c_, x.math, &gemm_families_for(x)};
    switch (routine()) {
      case Tunable::gemm:
        if (count() == 1) return visitor(product);
        return visitor(GeneralGemmProblem{product, {1}, {beta}});
      case Tunable::gemv:
        return visitor(GemvProblem{1, as_matrix(a_), b, beta, c});
      case Tunable::ger:
        return visitor(GerProblem{1, a, b, as_matrix(c_)});
      case Tunable::axpy:
        return visitor(MapProblem{axpy_operation, {a, c}}.with(values_.b(0, 0)));
      case Tunable::dot:
        return visitor(ReduceProblem{dot_operation, a, b, c, 0, true});
      case Tunable::omatcopy:
        return visitor(CopyProblem{1, a_, c_});
    }
  }

  Handle handle_;
  CallShape call_;
  TestValues values_;
  bool adds_to_c_ = false;
  Operand a_;
  Operand b_;
  Operand c_;
  std::array<cl::Buffer, 3> buffers_;
};

}  // namespace clgemm::detail

#pragma once

// A product's checks, its canonical form, and its shape, which is all that planning sees.

#include <complex>
#include <numeric>

#include "../../kernels/gemm/args.hpp"
#include "../checks.hpp"
#include "../problems.hpp"

namespace clgemm::detail {

inline void check_inner_size(const char* first, const Geometry& a, const char* second,
                             const Geometry& b) {
  if (a.cols != b.rows) {
    fail({first, " is ", a.rows, " x ", a.cols, " but ", second, " is ", b.rows, " x ", b.cols,
          ": ", first, " needs as many columns as ", second, " has rows"});
  }
}

inline void check_sizes(const char* first, const Geometry& a, const char* second, const Geometry& b,
                        const Geometry& c) {
  check_inner_size(first, a, second, b);
  if (c.rows != a.rows || c.cols != b.cols) {
    fail({"C is ", c.rows, " x ", c.cols, " but ", first, " * ", second, " is ", a.rows, " x ",
          b.cols});
  }
}

/// Errors give the two inputs these names.
inline void check(const Handle& handle, GemmProblem& p, const char* first = "A",
                  const char* second = "B") {
  check_scalars(p.format(), p.alpha, p.beta);
  handle.check_supports(p.format());
  check_operand(first, p.a, handle, Access::read);
  check_operand(second, p.b, handle, Access::read);
  check_operand("C", p.c, handle, p.beta == 0.0 ? Access::write : Access::read_write);
  check_sizes(first, p.a, second, p.b, p.c);
  check_apart("C", p.c, first, p.a);
  check_apart("C", p.c, second, p.b);
}

/// The same work with a column-major C that is not conjugated, and a k of zero if alpha is zero.
inline GemmProblem canonical(GemmProblem p) {
  if (p.c.conjugated) {
    p.alpha = std::conj(p.alpha);
    p.beta = std::conj(p.beta);
    for (Operand* operand : {&p.a, &p.b, &p.c}) operand->conjugated = !operand->conjugated;
  }
  for (Operand* operand : {&p.a, &p.b, &p.c}) operand->forget_unused_ld();
  if (p.alpha == 0.0) {
    p.a.cols = p.b.rows = 0;
    p.a.triangle = p.b.triangle = {};
  }
  return p.c.row_major ? p.transposed() : p;
}

inline Dimension dimension_of_planes(const Operand& x) {
  if (!x.planes) return Dimension::none;
  return x.planes.of_lines == x.row_major ? Dimension::rows : Dimension::cols;
}

/// An operand without its buffer, offset and strides.
struct OperandShape {
  Index rows;
  Index cols;
  Index matrices;      // the different ones in a batch
  Index ld_alignment;  // in bytes, and at most a line of a GPU's cache
  Format format;
  Triangle triangle;
  Form form;
  Dimension planes;
  int alignment;  // of the start of every line, in bytes, and at most 16
  int block_p, block_k, panels;
  bool interleave, k_fast;
  bool row_major;
  bool has_list;  // of offsets or indices

  CLGEMM_DETAIL_OUTLINED static OperandShape of(const Operand& x) {
    const PackedLayout& l = x.layout;
    return {x.rows,           x.cols,
            x.batch.copies(), std::gcd(x.format.bytes_for(x.ld % 128), 128),
            x.format,         x.triangle,
            x.form,           dimension_of_planes(x),
            x.alignment(),    l.block_p,
            l.block_k,        l.panels,
            l.interleave,     l.k_fast,
            x.row_major,      x.batch.has_offset_list() || x.batch.is_indexed};
  }

  PackedLayout layout() const { return {block_p, block_k, panels, interleave, k_fast}; }
  bool is_gathered() const { return detail::is_gathered(form); }
  bool is_gathered_singly() const { return is_gathered() && alignment < 16; }
  Index bytes() const { return format.bytes_for(rows * cols) * matrices; }

  OperandShape transposed() const {
    OperandShape x = *this;
    x.rows = cols;
    x.cols = rows;
    x.triangle = triangle.transposed();
    x.planes = transposed_dimension(planes);
    x.row_major = !row_major;
    return x;
  }
};

/// The tiles of that size which hold a stored element of an m x n matrix.
CLGEMM_DETAIL_OUTLINED inline Index count_tiles(Index m, Index n, const Triangle& triangle,
                                                Index height, Index width) {
  if (!triangle) return ceil_div(m, height) * ceil_div(n, width);
  Index count = 0;
  for (Index row = 0; row < m; row += height) {
    const auto [first, end] = triangle.columns_of({row, smaller(row + height, m)}, n);
    if (first < end) count += ceil_div(end, width) - first / width;
  }
  return count;
}

/// All that a product's plan depends on. Its bytes are the key to the plan cache, so a plan cannot
/// depend on anything that the key lacks.
struct GemmShape {
  OperandShape a, b, c;
  Index count;  // of a batch's entries
  GemmFeatures features;
  MathMode math;
  int c_is_readable;  // not a bool, which would leave padding

  static GemmShape of(const GemmProblem& p) {
    return {OperandShape::of(p.a),
            OperandShape::of(p.b),
            OperandShape::of(p.c),
            p.count(),
            p.features,
            p.math,
            p.c.memory.readable ? 1 : 0};
  }

  /// Of an empty product, which is enough to ask a family about its parameters.
  static GemmShape of(const Arithmetic& precision) {
    GemmShape shape{};
    shape.a.format = shape.b.format = precision.input;
    shape.c.format = precision.output;
    shape.math = precision.math;
    return shape;
  }

  Index m() const { return c.rows; }
  Index n() const { return c.cols; }
  Index k() const { return a.cols; }
  /// That of both inputs, or else that of their accumulators.
  Format format() const { return a.format == b.format ? a.format : a.format.accumulator(); }
  CLGEMM_DETAIL_RARE Arithmetic arithmetic() const { return {format(), c.format, math}; }
  CLGEMM_DETAIL_RARE Index bytes() const { return a.bytes() + b.bytes() + c.bytes(); }

  /// Whether the operand's adjacent elements run along k.
  bool a_is_k_fast() const { return a.row_major; }
  bool b_is_k_fast() const { return !b.row_major; }
  /// An input as a p x k matrix: A as it is, and B transposed.
  CLGEMM_DETAIL_RARE OperandShape input(Role role) const {
    return role == Role::a ? a : b.transposed();
  }

  bool has_symmetric() const { return a.triangle || b.triangle; }
  bool has_triangle() const { return has_symmetric() || c.triangle; }
  bool has_packed() const { return a.form == Form::packed || b.form == Form::packed; }
  bool has_patches() const { return a.is_gathered() || b.is_gathered(); }
  bool has_zero_points() const { return features.has_zero_points(); }
  bool has_k_range() const { return features.k_range != Dimension::none; }

  /// Those of one entry of C.
  Index tiles(Index height, Index width) const {
    return count_tiles(m(), n(), c.triangle, height, width);
  }

  /// The same work as `Auto` weighs it: a ragged batch as if its entries were equal.
  CLGEMM_DETAIL_RARE GemmShape evened() const {
    return resized(features.ragged == Dimension::rows ? ceil_div(m(), count) : m(),
                   features.ragged == Dimension::cols ? ceil_div(n(), count) : n());
  }

  /// For a block of C that is aligned like the whole, and has its triangle if it has any.
  CLGEMM_DETAIL_RARE GemmShape resized(Index rows, Index cols) const {
    GemmShape x = *this;
    x.a.rows = x.c.rows = rows;
    x.b.cols = x.c.cols = cols;
    return x;
  }

  CLGEMM_DETAIL_RARE GemmShape transposed() const {
    return {b.transposed(),        a.transposed(), c.transposed(), count,
            features.transposed(), math,           c_is_readable};
  }
};

}  // namespace clgemm::detail

#pragma once

#include "../core/matrix.hpp"
#include "../core/outlined.hpp"
#include "../core/packed_layout.hpp"
#include "../core/precision.hpp"
#include "../core/structured.hpp"
#include "../kernels/gemm/args.hpp"
#include "buffer.hpp"
#include "members.hpp"
#include "planes.hpp"
#include "triangle.hpp"

namespace clgemm::detail {

/// A matrix view without its type, as the engines take it. It does not own its buffer.
struct Operand : Geometry {
  cl_mem buffer = nullptr;
  Format format{};
  BufferFacts memory;  // filled in by `check_operand`
  Triangle triangle{};

  // Only GEMM takes these.
  Form form = Form::stored;
  Members members{};
  Planes planes{};
  PackedLayout layout{};
  Index first_row = 0;  // within the operand that the call was given
  Index first_col = 0;

  bool is_gathered() const { return form == Form::nchw_patches || form == Form::nhwc_patches; }
  bool has_strides() const { return form == Form::stored || form == Form::in_planes; }
  Index bytes() const { return rows * cols * format.bytes() * members.period; }

  /// The first element's place in the buffer. For patches it is that of the images.
  CLGEMM_DETAIL_OUTLINED Index start() const {
    if (form != Form::packed) return offset + planes.crossed_before(first_in_planes()) * planes.gap;
    const Index extent = row_extent(layout);
    return offset + (row_major ? first_row : first_col) / extent * ld +
           (row_major ? first_col : first_row) * extent;
  }

  Index first_in_planes() const { return planes.of_lines == row_major ? first_row : first_col; }
  CLGEMM_DETAIL_OUTLINED PlaneGaps plane_places() const { return planes.places(first_in_planes()); }

  /// A single line's ld is never used, and could overflow arithmetic or spoil the alignment. But
  /// one line of a triangle needs it to reach its mirror image.
  CLGEMM_DETAIL_OUTLINED void forget_unused_ld() {
    const bool is_one_line = lines() == 1 && (!triangle || line_length() == 1);
    if (has_strides() && (empty() || is_one_line)) ld = empty() ? 0 : round_up(line_length(), 16);
  }

  CLGEMM_DETAIL_OUTLINED Operand transposed() const {
    Operand x = *this;
    static_cast<Geometry&>(x) = Geometry::transposed();
    x.triangle = triangle.transposed();
    x.first_row = first_col;
    x.first_col = first_row;
    return x;
  }

  CLGEMM_DETAIL_OUTLINED Operand block(Index row, Index col, Index height, Index width) const {
    Operand x = *this;
    static_cast<Geometry&>(x) = Geometry::block(row, col, height, width);
    if (!has_strides()) x.offset = offset;
    x.triangle = triangle.from(row, col);
    x.first_row += row;
    x.first_col += col;
    return x;
  }

  /// Every power of two that divides this divides the start of each line, of every member.
  Index grain() const { return ld | members.grain | planes.gap; }

  /// Whether every line starts at a multiple of that many bytes, both in the host's memory and in a
  /// device's copy of it.
  CLGEMM_DETAIL_OUTLINED bool aligned_to(Index bytes) const {
    return memory.address % bytes == 0 && offset * format.bytes() % bytes == 0 &&
           grain() * format.bytes() % bytes == 0;
  }
};

template <class T>
Operand operand_of(const Matrix<T>& matrix) {
  return {MatrixAccess::geometry(matrix), matrix.buffer()(), format_of<T>(), {}};
}

template <class T, Structure Shaped>
Operand operand_of(const Structured<T, Scheme::dense, Shaped>& matrix) {
  const Pattern pattern = PatternAccess::pattern(matrix);
  return {pattern, matrix.buffer()(), format_of<T>(), {}, Triangle::of(pattern)};
}

/// What `source()` is planned for at level 3: large, aligned, column-major, and without a buffer.
template <class View, class Kind = KindOf<View>>
Operand large_operand() {
  constexpr Index size = 4096;
  const Pattern pattern{{size, size, size}, Scheme::dense, 0, 0, Kind::structure};
  return {pattern,
          nullptr,
          format_of<typename Kind::Element>(),
          {},
          Kind::structure == Structure::general ? Triangle{} : Triangle::of(pattern)};
}

/// An empty operand needs no buffer.
CLGEMM_DETAIL_OUTLINED inline void check_operand(const char* name, Operand& operand,
                                                 cl_context context, Access access) {
  operand.check({name});
  if (operand.triangle && operand.rows != operand.cols) {
    fail({name, " must be square (", operand.description(), ")"});
  }
  if (operand.empty()) return;
  const Index last_line = advanced(operand.offset, operand.lines() - 1, operand.ld);
  check_memory(name, operand, advanced(last_line, operand.line_length(), 1), context, access);
}

}  // namespace clgemm::detail

#pragma once

#include <string>

#include "../../core/structured.hpp"
#include "../../kernels/level2/accessor.hpp"
#include "../../runtime/overlap.hpp"
#include "../../runtime/target.hpp"

namespace clgemm::detail {

inline Index rows_of(const Accessor& a) { return a.bottom - a.top; }
inline Index cols_of(const Accessor& a) { return a.right - a.left; }
inline Index diagonals_of(const Accessor& a) { return a.below + a.above + 1; }
inline Index longest_column(const Accessor& a) { return clamped(diagonals_of(a), 1, rows_of(a)); }
inline Index longest_row(const Accessor& a) { return clamped(diagonals_of(a), 1, cols_of(a)); }

/// A matrix of any storage and structure, without its type. It does not own its buffer.
struct MatrixOperand : Pattern {
  cl_mem buffer = nullptr;
  Format format{};
  BufferFacts memory{};  // filled in by `check_matrix`

  bool is_rectangle() const { return scheme == Scheme::dense && structure == Structure::general; }

  bool is_mirrored() const {
    return structure == Structure::symmetric || structure == Structure::hermitian;
  }

  /// Kernels see columns of adjacent elements, which for a row-major matrix are its transpose's.
  Pattern by_columns() const { return row_major ? transposed() : Pattern(*this); }

  /// The stored elements. A unit diagonal is not among them.
  CLGEMM_DETAIL_OUTLINED Accessor stored(bool with_diagonal = true) const {
    const Pattern p = by_columns();
    Accessor a{offset, p.cols > 1 ? ld : 0, 0,         conjugated ? -1 : 1, 0, p.rows, 0,
               p.cols, p.rows - 1,          p.cols - 1};
    if (scheme == Scheme::band) {
      a.origin += p.above;
      a.pitch = p.cols > 1 ? ld - 1 : 0;
      a.below = smaller(a.below, p.below);
      a.above = smaller(a.above, p.above);
    } else if (scheme == Scheme::packed) {
      a.pitch = p.uplo == Uplo::lower ? p.rows : 0;
      a.curve = p.uplo == Uplo::lower ? -1 : 1;
    }
    if (structure != Structure::general) {
      (p.uplo == Uplo::lower ? a.above : a.below) = with_diagonal && diag != Diag::unit ? 0 : -1;
    }
    return a;
  }

  /// Whether every column starts at a multiple of that many bytes. A band's runs would seldom fit.
  bool aligned_to(Index bytes) const {
    return scheme == Scheme::dense && memory.address % bytes == 0 &&
           offset * format.bytes() % bytes == 0 && stored().pitch * format.bytes() % bytes == 0;
  }

  /// Up to the last stored element, a unit diagonal included; `largest_index` if that overflows.
  Index elements_needed() const {
    const Pattern p = by_columns();
    if (scheme == Scheme::packed) {
      return advanced(offset, p.rows / 2 + p.rows % 2, p.rows % 2 == 0 ? p.rows + 1 : p.rows);
    }
    if (scheme == Scheme::dense) return advanced(advanced(offset, p.cols - 1, ld), p.rows, 1);
    const Index last_col = smaller(p.cols - 1, advanced(p.rows - 1, p.above, 1));
    const Index end_row = smaller(p.rows, advanced(last_col + 1, p.below, 1));
    return advanced(advanced(offset, last_col, ld), advanced(end_row, p.above, 1) - last_col, 1);
  }

  std::string description() const {
    if (scheme == Scheme::dense) return Geometry::description();
    if (scheme == Scheme::packed) return text({"packed, order ", rows, ", offset ", offset});
    return text({Geometry::description(), ", diagonals ", below, " below and ", above, " above"});
  }
};

template <class View, class Element = typename KindOf<View>::Element>
MatrixOperand matrix_operand_of(const View& matrix) {
  return {PatternAccess::pattern(matrix), matrix.buffer()(), format_of<Element>()};
}

/// A tight column-major matrix of that kind, without a buffer. A band is as wide as it can be.
template <class View, class Kind = KindOf<View>>
MatrixOperand made_up(Index order) {
  const Index ld = Kind::scheme == Scheme::band ? band_ld(order, order) : order;
  return {{{order, order, ld}, Kind::scheme, order, order, Kind::structure},
          nullptr,
          format_of<typename Kind::Element>()};
}

/// Exact, so that another operand can lie in the triangle that is not stored.
inline bool overlap(const Footprint& x, const MatrixOperand& a) {
  if (a.empty()) return false;
  const Index size = a.format.bytes();
  const auto meets = [&](Index first, Index length, Index pitch, Index lines) {
    return length > 0 && overlap(x, {a.memory.space, a.memory.address + first * size, length * size,
                                     pitch * size, lines});
  };

  // The whole lines of the storage settle most cases at once.
  const Index extent = a.elements_needed() - a.offset;
  const Index pitch = a.scheme == Scheme::packed ? extent : smaller(a.ld, extent);
  Index length = pitch;
  if (a.scheme == Scheme::dense) length = a.line_length();
  if (a.scheme == Scheme::band) length = smaller(band_ld(a.below, a.above), pitch);
  if (!meets(a.offset, length, pitch, ceil_div(extent, pitch))) return false;

  const Accessor s = a.stored();
  for (Index col = 0; col < smaller(s.right, s.bottom + s.above); ++col) {
    const Index row = larger(s.top, col - s.above);
    const Index rows = smaller(s.bottom, col + s.below + 1) - row;
    const Index first = s.origin + col * s.pitch + s.curve * col * (col + 1) / 2 + row;
    if (meets(first, rows, rows, 1)) return true;
  }
  return false;
}

/// An empty matrix needs no buffer.
inline void check_matrix(MatrixOperand& a, const Target& target, Access access) {
  const auto refuse_if = [&](bool wrong, Pieces fault) {
    if (wrong) fail({"A ", text(fault), " (", a.description(), ")"});
  };
  target.check_supports(a.format);
  if (a.scheme == Scheme::dense) a.check({"A"});
  refuse_if(a.rows < 0 || a.cols < 0, {"has a negative size"});
  refuse_if(a.offset < 0, {"has a negative offset"});
  refuse_if(a.below < 0 || a.above < 0, {"has a negative count of diagonals"});
  refuse_if(a.scheme == Scheme::band && (a.ld <= a.below || a.ld - a.below <= a.above),
            {"needs an ld of at least ", band_ld(a.below, a.above), ", its count of diagonals"});
  refuse_if(a.structure != Structure::general && a.rows != a.cols, {"must be square"});
  if (a.empty()) return;
  check_memory("A", a, a.elements_needed(), target.context(), access);
  target.check_apart_from_scratch("A", a);
}

}  // namespace clgemm::detail

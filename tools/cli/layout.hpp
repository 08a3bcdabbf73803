#pragma once

#include <algorithm>

#include "precisions.hpp"

namespace cli {

/// `packed` is Hermitian too, which if real is symmetric.
enum class Structure { none, vector, general, band, triangular, symmetric, hermitian, packed };

inline bool is_hermitian(Structure s) {
  return s == Structure::hermitian || s == Structure::packed;
}
inline bool is_symmetric_or_hermitian(Structure s) {
  return s == Structure::symmetric || is_hermitian(s);
}
inline bool stores_triangle(Structure s) {
  return s == Structure::triangular || is_symmetric_or_hermitian(s);
}

/// Which elements a tight column-major matrix A stores, and where. Every structure counts as a
/// band, and a vector as one column.
struct Layout {
  Structure structure;
  Index rows;
  Index cols;
  Index below = rows - 1;
  Index above = cols - 1;
  /// These two make op(A). A symmetric or Hermitian matrix has neither.
  bool transposed = false;
  bool conjugated = false;

  Index op_rows() const { return transposed ? cols : rows; }
  Index ld() const { return structure == Structure::band ? below + above + 1 : rows; }

  Index first_row(Index col) const { return std::max<Index>(col - above, 0); }
  Index end_row(Index col) const { return std::min(col + below + 1, rows); }
  Index first_col(Index row) const { return std::max<Index>(row - below, 0); }
  Index end_col(Index row) const { return std::min(row + above + 1, cols); }
  bool stores(Index row, Index col) const { return row - col <= below && col - row <= above; }

  Index offset(Index row, Index col) const {
    if (structure == Structure::band) return col * ld() + above + row - col;
    if (structure != Structure::packed) return col * rows + row;
    return row + (below == 0 ? col * (col + 1) / 2 : col * rows - col * (col + 1) / 2);
  }

  Index stored_elements() const {
    const auto corner = [](Index side, Index limit) {
      const Index lines = std::min(side, limit);
      return lines * side - lines * (lines - 1) / 2;
    };
    return rows * cols - corner(rows - 1 - below, cols) - corner(cols - 1 - above, rows);
  }

  Index buffer_elements() const {
    return structure == Structure::packed ? stored_elements() : ld() * cols;
  }
};

}  // namespace cli

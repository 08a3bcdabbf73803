#pragma once

#include <algorithm>
#include <clgemm/core/index.hpp>

namespace cli {

using clgemm::Index;

/// What kind of matrix a routine takes. `packed` is Hermitian too, which if real is symmetric.
enum class Form { none, general, band, symmetric, hermitian, packed, triangular };

/// Which elements a tight column-major matrix stores, and where. Every form counts as a band.
struct StoredMatrix {
  Form form;
  Index rows;
  Index cols;
  Index below;
  Index above;

  static StoredMatrix general(Index height, Index width) {
    return {Form::general, height, width, height - 1, width - 1};
  }

  bool is_mirrored() const { return form == Form::symmetric || is_hermitian(); }
  bool is_hermitian() const { return form == Form::hermitian || form == Form::packed; }
  Index ld() const { return form == Form::band ? below + above + 1 : rows; }

  Index first_row(Index col) const { return std::max<Index>(col - above, 0); }
  Index end_row(Index col) const { return std::min(col + below + 1, rows); }
  Index first_col(Index row) const { return std::max<Index>(row - below, 0); }
  Index end_col(Index row) const { return std::min(row + above + 1, cols); }

  Index place(Index row, Index col) const {
    if (form == Form::band) return col * ld() + above + row - col;
    if (form != Form::packed) return col * rows + row;
    return row + (below == 0 ? col * (col + 1) / 2 : col * rows - col * (col + 1) / 2);
  }

  Index stored_elements() const {
    const auto corner = [](Index side, Index room) {
      const Index lines = std::min(side, room);
      return lines * side - lines * (lines - 1) / 2;
    };
    return rows * cols - corner(rows - 1 - below, cols) - corner(cols - 1 - above, rows);
  }

  Index buffer_elements() const { return form == Form::packed ? stored_elements() : ld() * cols; }
};

}  // namespace cli

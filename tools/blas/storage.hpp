#pragma once

#include <algorithm>
#include <clgemm/core/index.hpp>
#include <cstddef>
#include <tuple>
#include <utility>

namespace blas {

using clgemm::Index;

enum class Scheme { dense, band, packed };

/// Some adjacent rows or columns.
struct Range {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
};

inline std::pair<Range, Range> halves(Index size) {
  return {{0, size / 2}, {size / 2, size - size / 2}};
}

/// Where the stored elements of a column-major matrix are. One formula serves dense, banded and
/// packed matrices, and every block of them. A vector is a single row, with any step.
struct Storage {
  std::byte* data = nullptr;
  Index element_bytes = 0;
  Index rows = 0;
  Index cols = 0;
  Index below = 0;  // the stored diagonals; negative in a block that the main one's band misses
  Index above = 0;
  Index offset = 0;
  Index step = 0;    // from the first column to the second
  Index growth = 0;  // of the step, with each column
  Scheme scheme = Scheme::dense;

  Index place(Index row, Index col) const {
    return offset + row + col * step + growth * (col * (col - 1) / 2);
  }
  std::byte* address(Index row, Index col) const { return data + place(row, col) * element_bytes; }

  bool is_empty() const { return rows <= 0 || cols <= 0 || below <= -cols || above <= -rows; }
  bool is_full() const { return below >= rows - 1 && above >= cols - 1; }

  Range stored_in_column(Index col) const { return within(col - above, col + below + 1, rows); }
  Range occupied_rows() const { return within(-above, cols + below, rows); }
  Range occupied_cols() const { return within(-below, rows + above, cols); }

  Storage block(Range down, Range across) const {
    Storage part = *this;
    part.rows = down.count;
    part.cols = across.count;
    part.below = std::min(below - down.first + across.first, part.rows - 1);
    part.above = std::min(above + down.first - across.first, part.cols - 1);
    part.offset = place(down.first, across.first);
    part.step = step + growth * across.first;
    return part;
  }

  /// From the array's start to its last stored element. No column may be empty.
  Range span() const {
    const Index last = place(stored_in_column(cols - 1).end() - 1, cols - 1);
    const Index first = std::min(scheme == Scheme::band ? offset - above : offset, last);
    return {first, std::max(offset, last) - first + 1};
  }

  /// The same matrix in an array of its own, with no gaps.
  Storage tight() const {
    Storage copy{nullptr, element_bytes, rows, cols, below, above, 0, rows, 0, scheme};
    if (scheme == Scheme::band) {
      copy.offset = above;
      copy.step = below + above;
    } else if (scheme == Scheme::packed) {
      copy.step = above > 0 ? 1 : rows - 1;
      copy.growth = above > 0 ? 1 : -1;
    }
    return copy;
  }

  Index tight_bytes() const { return tight().span().count * element_bytes; }
  bool is_tight() const { return cols == 1 || (step == tight().step && growth == tight().growth); }

  /// Most blocks of a packed triangle have a layout that BLAS has no name for.
  bool has_standard_layout() const { return growth == 0 || is_tight(); }

  bool operator==(const Storage& other) const { return members() == other.members(); }

 private:
  static Range within(Index first, Index end, Index limit) {
    first = std::clamp<Index>(first, 0, limit);
    return {first, std::clamp(end, first, limit) - first};
  }

  std::tuple<std::byte*, Index, Index, Index, Index, Index, Index, Index> members() const {
    return {data, rows, cols, below, above, offset, step, growth};
  }
};

}  // namespace blas

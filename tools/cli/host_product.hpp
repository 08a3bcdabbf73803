#pragma once

#include <algorithm>
#include <vector>

#include "parallel.hpp"
#include "precisions.hpp"
#include "stored_matrix.hpp"

namespace cli {

/// y += the stored elements of A times x. Each thread has rows of its own, and walks its part of
/// each column.
template <class T, class X>
void add_stored_product(const StoredMatrix& stored, const T* a, const X* x, Wide<X>* y) {
  const Index row_length = std::min(stored.cols, stored.below + stored.above + 1);
  in_parallel(stored.rows, row_length, [&](Index first, Index end) {
    std::vector<Wide<X>> own(y + first, y + end);  // or threads would contend for y's cache lines
    Wide<X>* const sums = own.data();
    for (Index col = stored.first_col(first); col < stored.end_col(end - 1); ++col) {
      const T* column = a + stored.place(0, col);
      const Wide<X> factor = widened(x[col]);
      const Index stop = std::min(end, stored.end_row(col));
      for (Index row = std::max(first, stored.first_row(col)); row < stop; ++row) {
        sums[row - first] += widened(column[row]) * factor;
      }
    }
    std::copy(own.begin(), own.end(), y + first);
  });
}

/// y += the transpose of A times x; or for a mirrored matrix, the half that is not stored times x.
template <class T, class X>
void add_transposed_product(const StoredMatrix& stored, const T* a, const X* x, Wide<X>* y) {
  const bool mirrored = stored.is_mirrored();
  const bool hermitian = stored.is_hermitian();
  in_parallel(stored.cols, stored.ld(), [&](Index first, Index end) {
    for (Index col = first; col < end; ++col) {
      const T* column = a + stored.place(0, col);
      Wide<X> sum = 0;
      for (Index row = stored.first_row(col); row < stored.end_row(col); ++row) {
        if (mirrored && row == col) continue;
        const Wide<T> element = widened(column[row]);
        sum += (hermitian ? conjugate(element) : element) * widened(x[row]);
      }
      y[col] += sum;
    }
  });
}

/// y += op(A) x, in double. A mirrored matrix is never transposed.
template <class T, class X>
void add_product(const StoredMatrix& stored, bool transposed, const T* a, const X* x, Wide<X>* y) {
  if (!transposed) add_stored_product(stored, a, x, y);
  if (transposed || stored.is_mirrored()) add_transposed_product(stored, a, x, y);
}

}  // namespace cli

#pragma once

// Views of operands on the host, and the error that their precision allows. All work is in complex
// double, whatever the elements' type.

#include <algorithm>
#include <cmath>
#include <vector>

#include "layout.hpp"
#include "parallel.hpp"

namespace cli {

using Column = std::vector<AnyScalar>;

inline Column zeros(Index count) { return Column(static_cast<std::size_t>(count)); }
inline double root(Index count) { return std::sqrt(static_cast<double>(count)); }

struct HostMatrix {
  using Reader = AnyScalar (*)(const void* data, Index offset);

  static Reader reader_of(const Format& format) {
    return visit_element(format, [](auto zero) -> Reader {
      using T = decltype(zero);
      return
          [](const void* x, Index i) -> AnyScalar { return widened(static_cast<const T*>(x)[i]); };
    });
  }

  Layout layout;
  Reader read;
  const void* data = nullptr;
  Index first = 0;

  AnyScalar operator[](Index offset) const {
    const AnyScalar element = read(data, first + offset);
    return layout.conjugated ? std::conj(element) : element;
  }

  /// An element of op(A) that is stored.
  AnyScalar operator()(Index i, Index j) const {
    return (*this)[layout.transposed ? layout.offset(j, i) : layout.offset(i, j)];
  }

  /// Of a tight batch that starts with this matrix.
  HostMatrix entry(Index z) const { return {layout, read, data, z * layout.buffer_elements()}; }

  HostMatrix transposed(bool conjugating) const {
    HostMatrix result = *this;
    result.layout.transposed = !layout.transposed;
    result.layout.conjugated = layout.conjugated != conjugating;
    return result;
  }

  Column first_column() const {
    Column column;
    for (Index i = 0; i < layout.rows; ++i) column.push_back((*this)[i]);
    return column;
  }
};

/// y = the stored elements of A times x. Each thread has rows of its own, and walks its part of
/// each column.
inline void multiply_stored(const HostMatrix& a, const AnyScalar* x, AnyScalar* y) {
  const Layout& s = a.layout;
  in_parallel(s.rows, std::min(s.cols, s.below + s.above + 1), [&](Index first, Index end) {
    Column own = zeros(end - first);  // or threads would contend for y's cache lines
    AnyScalar* const sums = own.data();
    for (Index col = s.first_col(first); col < s.end_col(end - 1); ++col) {
      const Index top = s.offset(0, col);
      const Index stop = std::min(end, s.end_row(col));
      for (Index row = std::max(first, s.first_row(col)); row < stop; ++row)
        sums[row - first] += a[top + row] * x[col];
    }
    std::copy(own.begin(), own.end(), y + first);
  });
}

/// y += the transpose of A times x; or if A is symmetric, the half that is not stored times x.
inline void add_transposed_product(const HostMatrix& a, const AnyScalar* x, AnyScalar* y) {
  const Layout& s = a.layout;
  const bool conjugates = is_hermitian(s.structure);
  in_parallel(s.cols, s.ld(), [&](Index first, Index end) {
    for (Index col = first; col < end; ++col) {
      const Index top = s.offset(0, col);
      AnyScalar sum = 0;
      for (Index row = s.first_row(col), stop = s.end_row(col); row < stop; ++row) {
        if (row == col && !s.transposed) continue;
        sum += (conjugates ? std::conj(a[top + row]) : a[top + row]) * x[row];
      }
      y[col] += sum;
    }
  });
}

/// op(A) x.
inline Column operator*(const HostMatrix& a, const Column& x) {
  Column y = zeros(a.layout.op_rows());
  if (!a.layout.transposed) multiply_stored(a, x.data(), y.data());
  if (a.layout.transposed || is_symmetric_or_hermitian(a.layout.structure))
    add_transposed_product(a, x.data(), y.data());
  return y;
}

inline double epsilon(const Format& format) {
  if (format.is_16_bit())
    return format == clgemm::detail::format_of<clgemm::half>() ? 0x1p-10 : 0x1p-7;
  return format.is_double() ? 0x1p-52 : 0x1p-23;
}

/// The error allowed in a result of `terms` products, as a part of its size: the sum drifts by the
/// root of its length, and is rounded once. The host may go on to add up `host_terms` of them.
inline double relative_error(const Arithmetic& precision, Index terms, Index host_terms = 0) {
  const Format& format = precision.output;
  if (format.is_integer()) return 0;
  const double drift = epsilon(format.accumulator()) * root(terms) + 0x1p-52 * root(host_terms);
  const double rounding = is_tf32(precision) ? 0x1p-10 : epsilon(format);
  return 2 * format.parts * (rounding + drift);
}

/// How far a result may be from the host's. A sum that cancels errs as much as a `typical` one.
struct ErrorBound {
  double error;
  double typical;
  /// Whether a result that is larger than the typical one may err by more.
  bool grows = true;

  bool operator()(AnyScalar found, AnyScalar expected) const {
    const double size_squared = typical * typical + (grows ? std::norm(expected) : 0);
    return std::norm(found - expected) <= error * error * size_squared;
  }

  bool all(const Column& found, const Column& expected) const {
    return std::equal(found.begin(), found.end(), expected.begin(), *this);
  }
};

}  // namespace cli

#pragma once

// Views of matrices that store only some of their elements.

#include <type_traits>
#include <utility>

#include "index.hpp"
#include "matrix.hpp"
#include "opencl.hpp"

namespace clgemm {

/// The triangle that is stored.
enum class Uplo { lower, upper };

/// Whether a triangle's diagonal is stored, or counts as ones.
enum class Diag { non_unit, unit };

namespace detail {

enum class Scheme { dense, band, packed };
enum class Structure { general, symmetric, hermitian, triangular };

/// Which elements of a matrix are stored, and where.
struct Pattern : Geometry {
  Scheme scheme = Scheme::dense;
  Index below = 0;  // the diagonals in a band's storage
  Index above = 0;
  Structure structure = Structure::general;
  Uplo uplo = Uplo::lower;
  Diag diag = Diag::non_unit;

  Pattern transposed() const {
    const Uplo other = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
    return {Geometry::transposed(), scheme, above, below, structure, other, diag};
  }
};

struct PatternAccess;

// A namespace of its own keeps the rest of `detail` out of the lookup of users' own functions.
namespace views {

/// The type behind `Symmetric`, `Banded` and the rest. The routine that receives it checks it.
template <class T, Scheme Stored, Structure Shaped>
class Structured {
 public:
  const cl::Buffer& buffer() const { return buffer_; }
  Index rows() const { return pattern_.rows; }
  Index cols() const { return pattern_.cols; }

 private:
  friend struct detail::PatternAccess;

  Structured(cl::Buffer buffer, const Pattern& pattern)
      : buffer_(std::move(buffer)), pattern_(pattern) {}

  cl::Buffer buffer_;
  Pattern pattern_;
};

}  // namespace views

using views::Structured;

/// Keeps `Pattern` out of the public interface.
struct PatternAccess {
  template <class T, Scheme Stored, Structure Shaped = Structure::general>
  static Structured<T, Stored, Shaped> make(cl::Buffer buffer, Pattern pattern) {
    pattern.scheme = Stored;
    pattern.structure = Shaped;
    return {std::move(buffer), pattern};
  }

  template <class T, Scheme Stored, Structure Shaped>
  static Pattern pattern(const Structured<T, Stored, Shaped>& matrix) {
    return matrix.pattern_;
  }

  template <class T>
  static Pattern pattern(const Matrix<T>& matrix) {
    return {MatrixAccess::geometry(matrix)};
  }
};

/// What the type of a matrix view says of it.
template <class View>
struct KindOf {};

template <class T, Scheme Stored, Structure Shaped>
struct KindOf<Structured<T, Stored, Shaped>> {
  using Element = T;
  static constexpr Scheme scheme = Stored;
  static constexpr Structure structure = Shaped;
};

template <class T>
struct KindOf<Matrix<T>> : KindOf<Structured<T, Scheme::dense, Structure::general>> {};

/// The type of a view that has no structure, once it is given one.
template <class View, Structure Shaped, class Kind = KindOf<View>>
using WithStructure = std::enable_if_t<Kind::structure == Structure::general,
                                       Structured<typename Kind::Element, Kind::scheme, Shaped>>;

template <Structure Shaped, class View>
WithStructure<View, Shaped> with_structure(const View& matrix, Uplo uplo,
                                           Diag diag = Diag::non_unit) {
  Pattern pattern = PatternAccess::pattern(matrix);
  pattern.uplo = uplo;
  pattern.diag = diag;
  using Kind = KindOf<View>;
  return PatternAccess::make<typename Kind::Element, Kind::scheme, Shaped>(matrix.buffer(),
                                                                           pattern);
}

constexpr Index band_ld(Index below, Index above) {
  return advanced(advanced(1, larger(below, 0), 1), larger(above, 0), 1);
}

}  // namespace detail

// clang-format off
template <class T> using Banded           = detail::Structured<T, detail::Scheme::band,   detail::Structure::general>;
template <class T> using PackedTriangle   = detail::Structured<T, detail::Scheme::packed, detail::Structure::general>;
template <class T> using Symmetric        = detail::Structured<T, detail::Scheme::dense,  detail::Structure::symmetric>;
template <class T> using SymmetricBanded  = detail::Structured<T, detail::Scheme::band,   detail::Structure::symmetric>;
template <class T> using SymmetricPacked  = detail::Structured<T, detail::Scheme::packed, detail::Structure::symmetric>;
template <class T> using Hermitian        = detail::Structured<T, detail::Scheme::dense,  detail::Structure::hermitian>;
template <class T> using HermitianBanded  = detail::Structured<T, detail::Scheme::band,   detail::Structure::hermitian>;
template <class T> using HermitianPacked  = detail::Structured<T, detail::Scheme::packed, detail::Structure::hermitian>;
template <class T> using Triangular       = detail::Structured<T, detail::Scheme::dense,  detail::Structure::triangular>;
template <class T> using TriangularBanded = detail::Structured<T, detail::Scheme::band,   detail::Structure::triangular>;
template <class T> using TriangularPacked = detail::Structured<T, detail::Scheme::packed, detail::Structure::triangular>;
// clang-format on

/// The diagonal and its neighbours, as in BLAS: element (i, j) is at above + i - j + j * ld.
template <class T>
Banded<T> col_major_band(detail::Retained<cl::Buffer> buffer, Index rows, Index cols, Index below,
                         Index above, Index ld, Index offset = 0) {
  return detail::PatternAccess::make<T, detail::Scheme::band>(
      std::move(buffer.object), {{rows, cols, ld, offset, false}, {}, below, above});
}

template <class T>
Banded<T> col_major_band(detail::Retained<cl::Buffer> buffer, Index rows, Index cols, Index below,
                         Index above) {
  return col_major_band<T>(std::move(buffer), rows, cols, below, above,
                           detail::band_ld(below, above));
}

/// As in CBLAS: element (i, j) is at below + j - i + i * ld.
template <class T>
Banded<T> row_major_band(detail::Retained<cl::Buffer> buffer, Index rows, Index cols, Index below,
                         Index above, Index ld, Index offset = 0) {
  return detail::PatternAccess::make<T, detail::Scheme::band>(
      std::move(buffer.object), {{rows, cols, ld, offset, true}, {}, below, above});
}

template <class T>
Banded<T> row_major_band(detail::Retained<cl::Buffer> buffer, Index rows, Index cols, Index below,
                         Index above) {
  return row_major_band<T>(std::move(buffer), rows, cols, below, above,
                           detail::band_ld(below, above));
}

/// A triangle's columns, one after another. Its structure says which triangle.
template <class T>
PackedTriangle<T> col_major_packed(detail::Retained<cl::Buffer> buffer, Index order,
                                   Index offset = 0) {
  return detail::PatternAccess::make<T, detail::Scheme::packed>(std::move(buffer.object),
                                                                {{order, order, 0, offset, false}});
}

/// A triangle's rows, one after another.
template <class T>
PackedTriangle<T> row_major_packed(detail::Retained<cl::Buffer> buffer, Index order,
                                   Index offset = 0) {
  return detail::PatternAccess::make<T, detail::Scheme::packed>(std::move(buffer.object),
                                                                {{order, order, 0, offset, true}});
}

/// One triangle of a `Matrix`, a `Banded` or a `PackedTriangle`, and its mirror image.
template <class View>
detail::WithStructure<View, detail::Structure::symmetric> symmetric(const View& matrix, Uplo uplo) {
  return detail::with_structure<detail::Structure::symmetric>(matrix, uplo);
}

/// One triangle and its conjugate mirror image. The diagonal's imaginary parts count as zero.
template <class View>
detail::WithStructure<View, detail::Structure::hermitian> hermitian(const View& matrix, Uplo uplo) {
  return detail::with_structure<detail::Structure::hermitian>(matrix, uplo);
}

/// One triangle, with zeros in place of the other.
template <class View>
detail::WithStructure<View, detail::Structure::triangular> triangular(const View& matrix, Uplo uplo,
                                                                      Diag diag = Diag::non_unit) {
  return detail::with_structure<detail::Structure::triangular>(matrix, uplo, diag);
}

namespace detail::views {

template <class T, Scheme Stored, Structure Shaped>
Structured<T, Stored, Shaped> transposed(const Structured<T, Stored, Shaped>& matrix) {
  return PatternAccess::make<T, Stored, Shaped>(matrix.buffer(),
                                                PatternAccess::pattern(matrix).transposed());
}

template <class T, Scheme Stored, Structure Shaped>
Structured<T, Stored, Shaped> conjugated(const Structured<T, Stored, Shaped>& matrix) {
  Pattern pattern = PatternAccess::pattern(matrix);
  pattern.conjugated = !pattern.conjugated;
  return PatternAccess::make<T, Stored, Shaped>(matrix.buffer(), pattern);
}

template <class T, Scheme Stored, Structure Shaped>
Structured<T, Stored, Shaped> adjoint(const Structured<T, Stored, Shaped>& matrix) {
  return conjugated(transposed(matrix));
}

}  // namespace detail::views

// They are declared beside `Structured`, so that a call without "clgemm::" finds them too.
using detail::views::adjoint;
using detail::views::conjugated;
using detail::views::transposed;

}  // namespace clgemm

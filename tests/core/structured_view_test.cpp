#include <clgemm/core/structured.hpp>
#include <utility>

#include "../support/catch.hpp"
#include "../support/device.hpp"

using namespace clgemm;
using Floats = std::vector<float>;

namespace {

template <class View>
std::pair<Index, Index> shape(const View& view) {
  return {view.rows(), view.cols()};
}

template <class Expected, class View>
void check_views_of(const View& view, const cl::Buffer& buffer) {
  STATIC_REQUIRE(std::is_same_v<View, Expected>);
  STATIC_REQUIRE(std::is_same_v<decltype(transposed(view)), Expected>);
  STATIC_REQUIRE(std::is_same_v<decltype(conjugated(view)), Expected>);
  STATIC_REQUIRE(std::is_same_v<decltype(clgemm::adjoint(view)), Expected>);
  CHECK(adjoint(view).buffer()() == buffer());
  CHECK(shape(conjugated(view)) == shape(view));
  CHECK(shape(transposed(view)) == std::pair(view.cols(), view.rows()));
}

cl::Buffer counting() { return test::upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 9}); }

/// The rows of a matrix of order 3, each as a number of three digits.
template <class Product, class View>
Floats rows_of(const View& a) {
  const Vector<float> x(test::upload<float>({100, 10, 1}), 3);
  if constexpr (std::is_invocable_v<Product, View, Vector<float>>) {
    Product{test::queue()}(a, x);
    return test::download<float>(x.buffer());
  } else {
    const Vector<float> y(test::upload(Floats(3)), 3);
    Product{test::queue()}(1, a, x, 0, y);
    return test::download<float>(y.buffer());
  }
}

}  // namespace

TEST_CASE("structured views keep their type, buffer and sizes", "[core]") {
  const cl::Buffer buffer = counting();
  const auto dense = row_major<float>(buffer, 3, 3);
  const auto band = col_major_band<float>(buffer(), 3, 3, 1, 0);
  const auto packed = row_major_packed<float>(buffer(), 3);
  CHECK(shape(row_major_band<float>(buffer, 2, 5, 0, 1)) == std::pair<Index, Index>(2, 5));
  CHECK(shape(packed) == std::pair<Index, Index>(3, 3));

  check_views_of<Banded<float>>(row_major_band<float>(buffer, 2, 5, 0, 1), buffer);
  check_views_of<PackedTriangle<float>>(packed, buffer);
  check_views_of<Symmetric<float>>(symmetric(dense, Uplo::lower), buffer);
  check_views_of<SymmetricBanded<float>>(symmetric(band, Uplo::lower), buffer);
  check_views_of<SymmetricPacked<float>>(symmetric(packed, Uplo::lower), buffer);
  check_views_of<Hermitian<float>>(hermitian(dense, Uplo::upper), buffer);
  check_views_of<HermitianBanded<float>>(hermitian(band, Uplo::upper), buffer);
  check_views_of<HermitianPacked<float>>(hermitian(packed, Uplo::upper), buffer);
  check_views_of<Triangular<float>>(triangular(dense, Uplo::lower), buffer);
  check_views_of<TriangularBanded<float>>(triangular(band, Uplo::lower), buffer);
  check_views_of<TriangularPacked<float>>(triangular(packed, Uplo::lower, Diag::unit), buffer);
}

TEST_CASE("bands are laid out as in BLAS, and are tight by default", "[core]") {
  using Product = Gbmv<float>;
  CHECK(rows_of<Product>(col_major_band<float>(counting(), 3, 3, 1, 1)) == Floats{240, 357, 68});
  CHECK(rows_of<Product>(row_major_band<float>(counting(), 3, 3, 1, 1)) == Floats{230, 456, 78});
  CHECK(rows_of<Product>(col_major_band<float>(counting(), 3, 3, 1, 0)) == Floats{100, 230, 45});
  CHECK(rows_of<Product>(row_major_band<float>(counting(), 3, 3, 1, 0)) == Floats{200, 340, 56});
  CHECK(rows_of<Product>(col_major_band<float>(counting(), 3, 3, 0, 0, 3)) == Floats{100, 40, 7});
}

TEST_CASE("packed triangles are laid out as in BLAS", "[core]") {
  using Product = Tpmv<float>;
  const auto by_columns = col_major_packed<float>(counting(), 3);
  const auto by_rows = row_major_packed<float>(counting(), 3);
  CHECK(rows_of<Product>(triangular(by_columns, Uplo::upper)) == Floats{124, 35, 6});
  CHECK(rows_of<Product>(triangular(by_columns, Uplo::lower)) == Floats{100, 240, 356});
  CHECK(rows_of<Product>(triangular(by_rows, Uplo::upper)) == Floats{123, 45, 6});
  CHECK(rows_of<Product>(triangular(by_rows, Uplo::lower)) == Floats{100, 230, 456});
}

TEST_CASE("the transpose of a lower triangle is upper", "[core]") {
  const auto a = row_major<float>(counting(), 3, 3);
  CHECK(rows_of<Trmv<float>>(transposed(triangular(a, Uplo::lower))) == Floats{147, 58, 9});
  CHECK(rows_of<Trmv<float>>(triangular(transposed(a), Uplo::lower)) == Floats{100, 250, 369});
  CHECK(rows_of<Trmv<float>>(triangular(a, Uplo::lower, Diag::unit)) == Floats{100, 410, 781});
  CHECK(rows_of<Symv<float>>(transposed(symmetric(a, Uplo::lower))) == Floats{147, 458, 789});
}

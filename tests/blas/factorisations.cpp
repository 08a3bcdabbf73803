// LAPACK's routines with no LAPACK behind, so on the device or in the host's loops. CTest runs this
// for each route. Netlib's testers take the rest.

#include <algorithm>
#include <complex>
#include <cstdint>
#include <random>
#include <vector>

#include "../support/catch.hpp"
#include "libraries.hpp"

using namespace test;

namespace {

using Complex = std::complex<double>;
using Int = std::int64_t;

/// It has a gap below each column, which must stay as it is.
struct Matrix {
  static constexpr double gap = 77;

  Matrix(Int height, Int width)
      : rows(height), cols(width), values(static_cast<std::size_t>(ld * width), gap) {}

  Complex& at(Int row, Int col) { return values[static_cast<std::size_t>(row + col * ld)]; }

  template <class Element>
  Matrix& fill(Element element) {
    for (Int col = 0; col < cols; ++col) {
      for (Int row = 0; row < rows; ++row) at(row, col) = element(row, col);
    }
    return *this;
  }

  Int rows;
  Int cols;
  Int ld = rows + 1;
  std::vector<Complex> values;
};

Matrix random_matrix(Int rows, Int cols) {
  std::mt19937 random(static_cast<unsigned>(rows + 100 * cols));
  std::uniform_real_distribution<double> part(-1, 1);
  return Matrix(rows, cols).fill([&](Int, Int) { return Complex{part(random), part(random)}; });
}

Matrix product(Matrix a, Matrix b) {
  return Matrix(a.rows, b.cols).fill([&](Int row, Int col) {
    Complex sum = 0;
    for (Int i = 0; i < a.cols; ++i) sum += a.at(row, i) * b.at(i, col);
    return sum;
  });
}

Matrix adjoint(Matrix a) {
  return Matrix(a.cols, a.rows).fill([&](Int i, Int j) { return std::conj(a.at(j, i)); });
}

Matrix upper_part(Matrix a, Int rows) {
  return Matrix(rows, a.cols).fill([&](Int i, Int j) { return i <= j ? a.at(i, j) : 0; });
}

bool is_near(const Matrix& a, const Matrix& b) {
  return std::equal(a.values.begin(), a.values.end(), b.values.begin(), b.values.end(),
                    [](Complex x, Complex y) { return std::abs(x - y) < 1e-9; });
}

const std::vector<std::pair<Int, Int>> shapes{{1, 1}, {1, 4}, {4, 1}, {45, 45}, {70, 23}, {23, 70}};

}  // namespace

TEST_CASE("posv solves from either triangle, and leaves the other alone", "[lapack]") {
  const Int n = GENERATE(1, 2, 45);
  const bool is_upper = GENERATE(false, true);
  const Matrix root = random_matrix(2 * n, n);
  Matrix whole = product(adjoint(root), root);
  const auto is_stored = [&](Int i, Int j) { return is_upper ? i <= j : i >= j; };
  Matrix a = Matrix(n, n).fill([&](Int i, Int j) { return is_stored(i, j) ? whole.at(i, j) : 5; });
  const Matrix x = random_matrix(n, 3);
  Matrix b = product(whole, x);
  Int info = -1;
  call(drop_in("zposv_64_"), is_upper ? "U" : "L", &n, &b.cols, a.values.data(), &a.ld,
       b.values.data(), &b.ld, &info);
  CHECK(info == 0);
  CHECK(is_near(b, x));
  const Matrix u = upper_part(is_upper ? a : adjoint(a), n);
  CHECK(is_near(product(adjoint(u), u), whole));
  if (n > 1) CHECK((is_upper ? a.at(n - 1, 0) : a.at(0, n - 1)) == 5.0);
}

TEST_CASE("getrf gives P A = L U, with pivots that count from 1", "[lapack]") {
  const auto shape = GENERATE(from_range(shapes));
  const Int m = shape.first;
  const Int n = shape.second;
  const Int k = std::min(m, n);
  Matrix original = random_matrix(m, n);
  Matrix a = original;
  std::vector<Int> pivots(static_cast<std::size_t>(k + 1), -1);
  Int info = -1;
  call(drop_in("scipy_zgetrf_64_"), &a.rows, &a.cols, a.values.data(), &a.ld, pivots.data(), &info);
  CHECK(info == 0);
  CHECK(pivots.back() == -1);
  for (Int i = 0; i < k; ++i) {
    const Int pivot = pivots[static_cast<std::size_t>(i)] - 1;
    REQUIRE((i <= pivot && pivot < m));
    for (Int col = 0; col < n; ++col) std::swap(original.at(i, col), original.at(pivot, col));
  }
  const Matrix l =
      Matrix(m, k).fill([&](Int i, Int j) { return i > j ? a.at(i, j) : Complex(i == j ? 1 : 0); });
  CHECK(is_near(product(l, upper_part(a, k)), original));
}

TEST_CASE("geqrf gives A = Q R, with the workspace that it asks for", "[lapack]") {
  const auto shape = GENERATE(from_range(shapes));
  const Int m = shape.first;
  const Int n = shape.second;
  const Int k = std::min(m, n);
  Matrix a = random_matrix(m, n);
  std::vector<Complex> tau(static_cast<std::size_t>(k));
  std::vector<Complex> work(1);
  Int info = -1;
  for (const bool is_query : {true, false}) {
    const Int size = is_query ? -1 : static_cast<Int>(work[0].real());
    work.resize(static_cast<std::size_t>(std::max<Int>(size, 1)));
    call(drop_in("zgeqrf_64_"), &a.rows, &a.cols, a.values.data(), &a.ld, tau.data(), work.data(),
         &size, &info);
    CHECK(info == 0);
  }
  Matrix result = upper_part(a, m);
  for (Int j = k - 1; j >= 0; --j) {
    const auto v = [&](Int i) { return i > j ? a.at(i, j) : Complex(i == j ? 1 : 0); };
    const Matrix reflector = Matrix(m, m).fill([&](Int row, Int col) {
      return (row == col ? 1.0 : 0.0) -
             tau[static_cast<std::size_t>(j)] * v(row) * std::conj(v(col));
    });
    result = product(reflector, result);
  }
  CHECK(is_near(result, random_matrix(m, n)));
}

TEST_CASE("gesv solves, and a failure names its column and leaves B alone", "[lapack][float]") {
  using Floats = std::vector<float>;
  const int n = 3;
  const int one = 1;
  int info = -1;
  std::vector<int> pivots(3);
  const auto gesv = [&](Floats a, Floats b) {
    call(drop_in("sgesv_"), &n, &one, a.data(), &n, pivots.data(), b.data(), &n, &info);
    return b;
  };
  CHECK(gesv({0, 2, 0, 0, 0, 4, 1, 0, 0}, {3, 2, 8}) == Floats{1, 2, 3});
  CHECK(pivots == std::vector{2, 3, 3});
  CHECK(info == 0);
  CHECK(gesv({1, 2, 4, 2, 4, 8, 0, 1, 0}, {3, 2, 8}) == Floats{3, 2, 8});
  CHECK(info == 2);

  // SciPy's trust regions use the column that fails.
  Floats a{4, 0, 0, 2, 2, 0, 2, 3, 1};
  Floats b{3, 2, 8};
  call(drop_in("sposv_"), "U", &n, &one, a.data(), &n, b.data(), &n, &info);
  CHECK(info == 3);
  CHECK(Floats(a.begin(), a.end() - 1) == Floats{2, 0, 0, 1, 1, 0, 1, 2});
  CHECK(b == Floats{3, 2, 8});
}

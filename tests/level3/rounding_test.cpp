// A 16-bit output is rounded once: no partial result is stored in it.

#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

namespace {

/// Each test runs with ample scratch, with little, and with none; and then as on a GPU.
template <class Routine>
struct WithAnyScratch {
  test::MockDriver mock;

  WithAnyScratch() {
    if (GENERATE(false, true)) mock.disguise_as(test::made_up_devices().at("AMD"));
  }

  static std::vector<Routine> routines() {
    const Routine routine(test::queue());
    return {routine, routine.with_scratch(test::dirty_scratch(300'000)), routine.without_scratch()};
  }
};

template <class T, class Element>
clgemm::Matrix<T> matrix_of(test::Index rows, test::Index cols, bool row_major, Element element) {
  std::vector<T> values;
  for (test::Index i = 0; i < rows * cols; ++i) {
    values.push_back(T(
        static_cast<float>(row_major ? element(i / cols, i % cols) : element(i % rows, i / rows))));
  }
  return row_major ? clgemm::row_major<T>(test::upload(values), rows, cols)
                   : clgemm::col_major<T>(test::upload(values), rows, cols);
}

template <class T>
bool are_equal(const clgemm::Matrix<T>& x, const clgemm::Matrix<T>& y) {
  return test::download<T>(x.buffer()) == test::download<T>(y.buffer());
}

/// A triangle with a unit diagonal. Its last row has `first` in the first column and `second` in
/// the middle, so that those terms are in different products and neither is in its diagonal block.
template <class T>
clgemm::Triangular<T> two_far_terms(test::Index order, bool is_upper, double first, double second) {
  const auto a = matrix_of<T>(order, order, false, [=](test::Index row, test::Index col) {
    if (is_upper) row = order - 1 - row, col = order - 1 - col;
    if (row < order - 1) return 0.;
    return col == 0 ? first : col == order / 2 ? second : 0.;
  });
  return triangular(a, is_upper ? clgemm::Uplo::upper : clgemm::Uplo::lower, clgemm::Diag::unit);
}

/// Terms of 90,000 overflow half, and swallow the 1 in bfloat16.
template <class Routine, class T>
void check_far_terms_cancel() {
  constexpr test::Index order = 700;
  const WithAnyScratch<Routine> device;
  for (const Routine& routine : device.routines()) {
    for (const bool is_upper : {false, true}) {
      const auto b = [&](double factor) {
        return matrix_of<T>(order, 140, is_upper, [=](test::Index row, test::Index col) {
          const bool is_last = row == (is_upper ? 0 : order - 1);
          return factor * (is_last ? static_cast<double>(1 + col % 7) : 300);
        });
      };
      const auto x = b(1);
      routine(2, two_far_terms<T>(order, is_upper, 300, -300), x);
      CHECK(are_equal(x, b(2)));
    }
  }
}

}  // namespace

TEST_CASE("Syr2k in half cancels products that each overflow", "[level3][rounding][long]") {
  using clgemm::half;
  const auto a =
      clgemm::row_major<half>(test::upload<half>({half(300), half(0), half(0), half(300)}), 2, 2);
  const auto b =
      clgemm::row_major<half>(test::upload<half>({half(0), half(-300), half(300), half(0)}), 2, 2);
  const auto c = test::filled(2, 2, half(0));
  clgemm::Syr2k<half>{test::queue()}(1, a, b, 0, symmetric(c, clgemm::Uplo::lower));
  CHECK(test::holds_only(c, half(0)));
}

TEMPLATE_TEST_CASE("Syr2k rounds a 16-bit C once", "[level3][rounding][long]", clgemm::half,
                   clgemm::bfloat16) {
  constexpr test::Index order = 300;
  const WithAnyScratch<clgemm::Syr2k<TestType>> device;
  const auto a = matrix_of<TestType>(order, order, false,
                                     [](auto row, auto col) { return row == col ? 300 : 0; });
  const auto b = matrix_of<TestType>(order, order, true, [](auto row, auto col) {
    return row == col ? 0 : row < col ? -300 : 300;
  });
  for (const auto& syr2k : device.routines()) {
    for (const clgemm::Uplo uplo : {clgemm::Uplo::lower, clgemm::Uplo::upper}) {
      const auto c = [&](int factor) {
        return matrix_of<TestType>(order, order, false, [=](auto row, auto col) {
          const bool is_stored = uplo == clgemm::Uplo::lower ? row >= col : row <= col;
          return (is_stored ? factor : 1) * (1 + (row + 2 * col) % 5);
        });
      };
      const auto x = c(1);
      syr2k(1, a, b, 3, symmetric(x, uplo));
      CHECK(are_equal(x, c(3)));
    }
  }
}

TEMPLATE_TEST_CASE("Trmm rounds a 16-bit B once", "[level3][rounding][long]", clgemm::half,
                   clgemm::bfloat16) {
  check_far_terms_cancel<clgemm::Trmm<TestType>, TestType>();
}

TEMPLATE_TEST_CASE("Trsm keeps the right sides of a 16-bit B in float", "[level3][rounding][long]",
                   clgemm::half, clgemm::bfloat16) {
  check_far_terms_cancel<clgemm::Trsm<TestType>, TestType>();
}

// What neither Netlib's testers nor random calls reach. CTest runs this for each route.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <complex>
#include <cstdint>
#include <future>
#include <limits>
#include <numeric>
#include <vector>

#include "../support/catch.hpp"
#include "libraries.hpp"

using namespace test;

namespace {

using Values = std::vector<double>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

std::string reported;

Values counting(int count) {
  Values values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), 1);
  return values;
}

void gemm(void* function, int n, double alpha, const double* a, const double* b, double beta,
          double* c, int ld) {
  call(function, col_major, no_trans, no_trans, n, n, n, alpha, a, ld, b, ld, beta, c, ld);
}

/// Zeros, in which a write to a page that holds no stored element is a crash.
class GuardedMatrix {
 public:
  template <class StoredRows>
  GuardedMatrix(int cols, StoredRows stored_rows)
      : bytes_(static_cast<std::size_t>(cols) * column_bytes),
        data_(static_cast<double*>(
            mmap(nullptr, bytes_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    for (int col = 0; col < cols; ++col) {
      const std::size_t bytes = static_cast<std::size_t>(stored_rows(col)) * sizeof(double);
      REQUIRE(mprotect(&at(0, col), bytes, PROT_READ | PROT_WRITE) == 0);
    }
  }
  GuardedMatrix(const GuardedMatrix&) = delete;
  GuardedMatrix& operator=(const GuardedMatrix&) = delete;
  ~GuardedMatrix() { munmap(data_, bytes_); }

  static inline const auto column_bytes = 4 * static_cast<std::size_t>(getpagesize());
  static int ld() { return static_cast<int>(column_bytes / sizeof(double)); }
  double& at(int row, int col) { return data_[row + std::ptrdiff_t{col} * ld()]; }

 private:
  std::size_t bytes_;
  double* data_;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): BLAS's name
extern "C" void xerbla_(const char* name, const int* position, std::size_t length) {
  reported = std::string(name, length) + " " + std::to_string(*position);
}

extern "C" void cblas_xerbla(int position, const char* name, const char*, ...) {
  reported = name + (" " + std::to_string(position));
}

TEST_CASE("Gaps and the triangle that is not stored are not written", "[large]") {
  const int n = 600;
  const Values ones(std::size_t{n} * n, 1);
  const int ld = GuardedMatrix::ld();

  GuardedMatrix dense(n, [](int) { return n; });
  call(drop_in("cblas_dgemm"), col_major, no_trans, trans, n, n, 2, 1.0, ones.data(), n,
       ones.data(), n, 1.0, &dense.at(0, 0), ld);
  CHECK(dense.at(n - 1, n - 1) == 2);

  GuardedMatrix triangle(n, [](int col) { return col + 1; });
  call(drop_in("cblas_dsyr"), col_major, upper, n, 1.0, ones.data(), 1, &triangle.at(0, 0), ld);
  call(drop_in("cblas_dsyrk"), col_major, upper, no_trans, n, 2, 1.0, ones.data(), n, 1.0,
       &triangle.at(0, 0), ld);
  CHECK(triangle.at(0, n - 1) == 3);
  CHECK(triangle.at(n - 1, n - 2) == 0);

  GuardedMatrix row(n, [](int) { return 1; });
  call(drop_in("cblas_daxpy"), n, 5.0, ones.data(), 1, &row.at(0, 0), ld);
  CHECK(row.at(0, n - 1) == 5);
}

TEST_CASE("Long products, which are copied in panels, agree with the reference", "[large]") {
  const int layout = GENERATE(row_major, col_major);
  const auto [m, n] = GENERATE(std::pair{5, 3100}, std::pair{3100, 5});
  const auto results_of = [&, m = m, n = n](void* (*library)(const std::string&)) {
    const int ld = 3101;
    const Values in = counting(ld * ld);
    Values c = in;
    call(library("cblas_dgemm"), layout, trans, no_trans, m, n, 3, 2.0, in.data(), ld, &in[1], ld,
         -1.0, c.data(), ld);
    call(library("cblas_dsymm"), layout, m < n ? left : left + 1, upper, m, n, 1.0, in.data(), ld,
         &in[2], ld, 1.0, c.data(), ld);
    return c;
  };
  CHECK((results_of(drop_in) == results_of(reference)));
}

TEST_CASE("Operands that are larger than the memory for staging arrive whole", "[large]") {
  const auto results_of = [](void* (*library)(const std::string&)) {
    const int n = 2900;
    const Values x = counting(n * (n + 1));
    Values y = x;
    call(library("cblas_daxpy"), n * n, 2.0, &x[1], 1, y.data(), 1);
    call(library("cblas_dger"), col_major, n, n, 1.0, x.data(), 1, &x[3], 1, y.data(), n + 1);
    call(library("cblas_dsyr"), col_major, lower, n, 1.0, x.data(), 1, y.data(), n + 1);
    return y;
  };
  CHECK((results_of(drop_in) == results_of(reference)));
}

TEST_CASE("The 64-bit names take integers beyond 32 bits", "[small]") {
  const std::string name = GENERATE("cblas_sgemm64_", "cblas_sgemm_64", "scipy_cblas_sgemm64_");
  constexpr std::int64_t ld = (std::int64_t{1} << 32) + 1;
  constexpr std::size_t bytes = (ld + 1) * sizeof(float);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) SKIP("there is no room for so large an array");
  auto* const c = static_cast<float*>(memory);
  const std::array<float, 2> b{3, 5};
  constexpr std::int64_t one = 1;
  call(drop_in(name), col_major, no_trans, no_trans, one, 2 * one, one, 2.0F, b.data(), one,
       b.data(), one, 0.0F, c, ld);
  CHECK(std::array{c[0], c[1], c[ld]} == std::array{18.0F, 0.0F, 30.0F});

  constexpr std::int64_t two = 2;
  CHECK(call<std::int64_t>(drop_in("isamax_64_"), &two, c, &ld) == 2);
  munmap(memory, bytes);
}

TEST_CASE("What has a factor of zero is not read", "[small]") {
  const Values ones(9, 1);
  Values c(9, not_a_number);
  gemm(drop_in("cblas_dgemm"), 3, 1, ones.data(), ones.data(), 0, c.data(), 3);
  CHECK(c == Values(9, 3));
  gemm(drop_in("cblas_dgemm"), 3, 0, nullptr, nullptr, 2, c.data(), 3);
  CHECK(c == Values(9, 6));
  c.assign(9, not_a_number);
  call(drop_in("cblas_dtrsm"), col_major, left, lower, no_trans, non_unit, 3, 3, 0.0, nullptr, 3,
       c.data(), 3);
  CHECK(c == Values(9, 0));

  // Most rows of this band are empty.
  c.assign(9, not_a_number);
  call(drop_in("cblas_dgbmv"), col_major, no_trans, 9, 1, 1, 0, 1.0, ones.data(), 2, ones.data(), 1,
       0.0, c.data(), 1);
  CHECK(c == Values{1, 1, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE("Operands may interleave in one array, or overlap", "[small]") {
  const auto results_of = [](void* (*library)(const std::string&)) {
    Values m = counting(100);
    double* a = m.data();
    gemm(library("cblas_dgemm"), 3, 1, a, a + 3, 1, a + 6, 10);
    call(library("cblas_dger"), col_major, 9, 9, -1.0, a + 1, 1, a + 10, 10, a + 11, 10);
    call(library("cblas_dtrmv"), col_major, upper, no_trans, unit, 4, a, 10, a + 40, 1);
    call(library("cblas_dswap"), 10, a + 2, 10, a + 7, 10);
    call(library("cblas_daxpy"), 50, 2.0, a, 1, a, 1);
    call(library("cblas_dswap"), 50, a, 1, a, 1);
    call(library("cblas_dcopy"), 99, a + 1, 1, a, 1);
    return m;
  };
  CHECK(results_of(drop_in) == results_of(reference));
}

TEST_CASE("A search passes over NaN, and a norm neither overflows nor hides one", "[small]") {
  for (std::size_t place = 0; place < 31; ++place) {
    Values x(32, 1);
    x[place] = not_a_number;
    x[place + 1] = std::numeric_limits<double>::infinity();
    CHECK(call<std::size_t>(drop_in("cblas_idamax"), 32, x.data(), 1) ==
          (place == 0 ? 0 : place + 1));
    CHECK(std::isnan(call<double>(drop_in("cblas_dnrm2"), 32, x.data(), 1)));
  }
  const Values huge(64, 1e300);
  CHECK(std::abs(call<double>(drop_in("cblas_dnrm2"), 64, huge.data(), 1) / 8e300 - 1) < 1e-15);
}

TEST_CASE("A norm keeps small terms after a large one", "[host]") {
  std::vector<float> x(10001, 1);
  x[0] = 1e4F;
  CHECK(call<float>(drop_in("cblas_snrm2"), 10001, x.data(), 1) == 10000.5F);
  Values y(10001, 1);
  y[0] = 1e8;
  CHECK(call<double>(drop_in("cblas_dnrm2"), 10001, y.data(), 1) == std::sqrt(1e16 + 1e4));
  const Values tiny{3 * 0x1p-1074, 4 * 0x1p-1074};
  CHECK(call<double>(drop_in("cblas_dnrm2"), 2, tiny.data(), 1) == 5 * 0x1p-1074);
}

TEST_CASE("The edge of a block raises no exception", "[host]") {
  const Values a(25, std::numeric_limits<double>::infinity());
  Values c(25);
  std::feclearexcept(FE_ALL_EXCEPT);
  gemm(drop_in("cblas_dgemm"), 5, 1, a.data(), a.data(), 0, c.data(), 5);
  CHECK(std::fetestexcept(FE_ALL_EXCEPT) == 0);
  CHECK(c == a);
}

TEST_CASE("Increments below 1 and empty sizes have the reference's quick returns", "[small]") {
  const Values before{1, -5, 3};
  Values x = before;
  for (const auto& [n, increment] : {std::pair{3, -1}, {3, 0}, {0, 1}, {-1, 1}}) {
    CHECK(call<double>(drop_in("cblas_dasum"), n, x.data(), increment) == 0);
    CHECK(call<std::size_t>(drop_in("cblas_idamax"), n, x.data(), increment) == 0);
    CHECK(call<int>(drop_in("idamax_"), &n, x.data(), &increment) == 0);
    call(drop_in("cblas_dscal"), n, 2.0, x.data(), increment);
    CHECK(x == before);
  }
  // With no columns, y is not scaled.
  for (const auto& [how, m, n] : {std::tuple{no_trans, 3, 0}, {trans, 0, 3}}) {
    for (const Layout layout : {row_major, col_major}) {
      call(drop_in("cblas_dgemv"), layout, how, m, n, 1.0, nullptr, 3, nullptr, 1, 0.0, x.data(),
           1);
      call(drop_in("cblas_dgbmv"), layout, how, m, n, 1, 1, 1.0, nullptr, 3, nullptr, 1, 0.0,
           x.data(), 1);
      CHECK(x == before);
    }
  }
}

TEMPLATE_TEST_CASE("axpby scales and adds, and reads nothing that has a factor of zero", "[small]",
                   float, double, std::complex<float>, std::complex<double>) {
  using T = TestType;
  using Real = decltype(std::abs(T{}));
  using Vector = std::vector<T>;
  constexpr bool is_real = std::is_same_v<T, Real>;
  const std::string name =
      (is_real ? "sd" : "cz")[std::is_same_v<Real, double> ? 1 : 0] + std::string("axpby");
  const bool is_cblas = GENERATE(false, true);
  const auto axpby = [&](int n, T alpha, const T* x, int incx, T beta, Vector y, int incy) {
    if (!is_cblas) {
      call(drop_in(name + "_"), &n, &alpha, x, &incx, &beta, y.data(), &incy);
    } else if constexpr (is_real) {
      call(drop_in("cblas_" + name), n, alpha, x, incx, beta, y.data(), incy);
    } else {
      call(drop_in("cblas_" + name), n, &alpha, x, incx, &beta, y.data(), incy);
    }
    return y;
  };
  T i = -1;
  if constexpr (!is_real) i = {0, 1};
  const Vector x{1, 2, 3};
  const T nan = std::numeric_limits<Real>::quiet_NaN();
  CHECK(axpby(2, i, x.data(), -2, T{2} * i, {4, 5, 6}, 2) == Vector{T{11} * i, 5, T{13} * i});
  CHECK(axpby(3, 2, x.data(), 1, 0, {nan, nan, nan}, 1) == Vector{2, 4, 6});
  CHECK(axpby(3, 0, nullptr, 1, 2, x, -1) == Vector{2, 4, 6});
  CHECK(axpby(2, 0, nullptr, 1, 0, {nan, nan}, 1) == Vector{0, 0});
  CHECK(axpby(3, 1, x.data(), 0, 1, x, 1) == Vector{2, 3, 4});
  CHECK(axpby(3, 1, x.data(), 1, 2, {1}, 0) == Vector{19});
  CHECK(axpby(0, 1, nullptr, 1, 0, x, 1) == x);
}

TEST_CASE("The functions' forms as subroutines agree with the reference", "[small]") {
  const auto results_of = [](void* (*library)(const std::string&)) {
    const std::array<float, 4> floats{3, -4, 0, 12};
    const std::array<double, 4> doubles{3, -4, 0, 12};
    const int n = 2;
    const int one = 1;
    std::vector<std::array<unsigned char, 16>> results;
    const auto sub = [&](const std::string& name, auto... arguments) {
      call(library(name + "sub_"), arguments..., results.emplace_back().data());
    };
    for (const char* name : {"sdot", "dsdot", "cdotu", "cdotc"}) {
      sub(name, &n, &floats, &one, &floats, &one);
    }
    for (const char* name : {"ddot", "zdotu", "zdotc"})
      sub(name, &n, &doubles, &one, &doubles, &one);
    for (const char* name : {"sasum", "scasum", "snrm2", "scnrm2", "isamax", "icamax"}) {
      sub(name, &n, &floats, &one);
    }
    for (const char* name : {"dasum", "dzasum", "dnrm2", "dznrm2", "idamax", "izamax"}) {
      sub(name, &n, &doubles, &one);
    }
    sub("sdsdot", &n, &floats[3], &floats, &one, &floats, &one);
    sub("scabs1", &floats);
    sub("dcabs1", &doubles);
    return results;
  };
  CHECK(results_of(drop_in) == results_of(reference));
}

TEST_CASE("gemmt and gemmtr give one triangle of gemm", "[small]") {
  using Complex = std::complex<double>;
  const int layout = GENERATE(row_major, col_major);
  const int uplo = GENERATE(upper, lower);
  const std::string name = GENERATE("zgemmt", "zgemmtr");
  const int n = 5;
  const int k = 4;
  const int ld = 6;
  const Complex alpha{2, -1};
  const Complex beta{0, 3};
  const Values a = counting(2 * ld * ld + 2);
  Values right = a;
  call(reference("cblas_zgemm"), layout, conj_trans, no_trans, n, n, k, &alpha, a.data(), ld, &a[2],
       ld, &beta, right.data(), ld);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::size_t line = i / 2 / ld;
    const std::size_t place = i / 2 % ld;
    if ((uplo == upper) == (layout == col_major) ? place > line : place < line) right[i] = a[i];
  }

  Values c = a;
  call(drop_in("cblas_" + name), layout, uplo, conj_trans, no_trans, n, k, &alpha, a.data(), ld,
       &a[2], ld, &beta, c.data(), ld);
  CHECK(c == right);
  if (layout == row_major) return;
  c = a;
  call(drop_in(name + "_"), uplo == upper ? "U" : "L", "C", "N", &n, &k, &alpha, a.data(), &ld,
       &a[2], &ld, &beta, c.data(), &ld);
  CHECK(c == right);
}

TEST_CASE("gemmtr reports its first bad argument", "[small]") {
  // uplo, transa, transb, n, k, lda, ldb and ldc, and their positions.
  constexpr std::array good{int{upper}, int{no_trans}, int{no_trans}, 2, 3, 2, 3, 2};
  constexpr std::array positions{1, 2, 3, 4, 5, 8, 10, 13};
  const double one = 1;
  for (std::size_t bad = 0; bad < good.size(); ++bad) {
    auto v = good;
    v[bad] = bad < 5 ? -1 : v[bad] - 1;
    v.back() = 1;
    call(drop_in("cblas_dgemmtr"), col_major, v[0], v[1], v[2], v[3], v[4], one, nullptr, v[5],
         nullptr, v[6], one, nullptr, v[7]);
    CHECK(reported == "cblas_dgemmtr " + std::to_string(positions[bad] + 1));
    const auto option = [&](std::size_t i, const char* letter) { return bad == i ? "?" : letter; };
    call(drop_in("dgemmtr_"), option(0, "U"), option(1, "N"), option(2, "N"), &v[3], &v[4], &one,
         nullptr, &v[5], nullptr, &v[6], &one, nullptr, &v[7]);
    CHECK(reported == "DGEMMTR " + std::to_string(positions[bad]));
  }
  const std::array<int, 2> length_and_position{5, 7};
  call(drop_in("xerbla_array_"), "DGESVX", length_and_position.data(), &length_and_position[1]);
  CHECK(reported == "DGESV 7");
}

TEST_CASE("The routines of CBLAS that Netlib does not test agree with the reference", "[small]") {
  const auto results_of = [](void* (*library)(const std::string&)) {
    Values m = counting(37);
    double* v = m.data();
    call(library("cblas_zrotg"), v, v + 2, v + 4, v + 6);
    call(library("cblas_drotmg"), v + 8, v + 9, v + 10, 0.5, v + 11);
    call(library("cblas_drotm"), 2, v + 16, 1, v + 18, -1, v + 11);
    call(library("cblas_zdrot"), 2, v + 20, 1, v + 24, -1, 0.6, 0.8);
    const std::array<float, 3> x{1e8F, -3, -1e8F};
    const std::array<float, 3> ones{1, 1, 1};
    v[32] = call<float>(library("cblas_sdsdot"), 3, 0.5F, x.data(), 1, ones.data(), 1);
    v[33] = call<double>(library("cblas_dsdot"), 3, x.data(), 1, ones.data(), 1);
    v[34] = call<float>(library("cblas_scabs1"), &x[1]);
    v[35] = call<double>(library("cblas_dcabs1"), v + 24);
    v[36] = call<int>(library("lsame_"), "a", "A") - call<int>(library("lsame_"), "a", "B");
    return m;
  };
  const Values ours = results_of(drop_in);
  const Values right = results_of(reference);
  for (std::size_t i = 0; i < right.size(); ++i) {
    INFO(i);
    CHECK(std::abs(ours[i] - right[i]) <= 1e-14 * std::abs(right[i]));
  }
}

TEST_CASE("Threads may write interleaved rows of one matrix", "[small]") {
  constexpr int threads = 8;
  const Values ones(40, 1);
  Values rows(threads * ones.size());
  std::vector<std::future<void>> done;
  for (std::size_t row = 0; row < threads; ++row) {
    done.push_back(std::async(std::launch::async, [&, row] {
      for (int i = 0; i < 25; ++i) {
        call(drop_in("cblas_daxpy"), 40, 2.0, ones.data(), 1, &rows[row], threads);
      }
    }));
  }
  for (auto& thread : done) thread.get();
  CHECK(rows == Values(rows.size(), 50));
}

TEST_CASE("A call leaves the floating-point flags as they were", "[small]") {
  const Values a(9, 0.1);
  Values c(9);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(FE_DIVBYZERO);
  call(drop_in("cblas_dnrm2"), 9, a.data(), 1);
  gemm(drop_in("cblas_dgemm"), 3, 1, a.data(), a.data(), 0, c.data(), 3);
  CHECK(std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) == FE_DIVBYZERO);
}

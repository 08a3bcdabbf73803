// How the command checks a result, and how it reports its times.

#include <cli/report.hpp>
#include <cli/result_check.hpp>
#include <limits>
#include <numeric>
#include <sstream>

#include "../support/catch.hpp"
#include "workloads.hpp"

using clgemm::Index;

namespace {

constexpr Index megabyte = 1 << 20;

template <class T>
void multiply_on_host(const cli::Workload& workload, const cli::Shape& shape) {
  using Sum = clgemm::Scalar<T>;
  const auto at = [](const cli::HostMemory& x, bool transposed, Index ld, Index row, Index col) {
    return Sum(static_cast<const T*>(x.data())[transposed ? row * ld + col : col * ld + row]);
  };
  for (Index index = 0; index < shape.m * shape.n; ++index) {
    Sum sum = 0;
    for (Index i = 0; i < shape.k; ++i) {
      sum += at(workload.a, shape.trans_a, shape.lda(), index % shape.m, i) *
             at(workload.b, shape.trans_b, shape.ldb(), i, index / shape.m);
    }
    static_cast<T*>(workload.c.data())[index] = T(sum);
  }
}

std::string report_of(const std::vector<cli::Problem>& problems,
                      const std::vector<cli::Timings>& seconds, bool csv,
                      const std::vector<std::string>& peers,
                      std::optional<double> copy_gbps = std::nullopt) {
  std::ostringstream out;
  cli::Report report(out, csv, clgemm::detail::arithmetic_of<float>, problems, peers, copy_gbps);
  for (std::size_t i = 0; i < problems.size(); ++i) report.add(problems[i], seconds[i]);
  return out.str() + report.summary();
}

/// Two shapes of 2 GFLOP. The first peer is slower on one and faster on the other; the second
/// fails.
std::string report_of_two_shapes(bool csv) {
  return report_of({{{1000, 1000, 1000}}, {{500, 2000, 1000, true, false}}},
                   {{0.01, 0.08, 0.02}, {0.04, 0.02, std::nullopt}}, csv, {"OpenBLAS", "CLBlast"});
}

/// Two rows that move 4 MB and 2 MB, on a device that copies 8 GB/s.
std::string report_of_bandwidths(bool csv) {
  return report_of(
      {{{999, 999, 0, true}, cli::Routine::gemv}, {{250000, 250000}, cli::Routine::scal}},
      {{0.001, 0.002}, {0.002, std::nullopt}}, csv, {"cuBLAS"}, 8);
}

const std::string summary =
    "ratio to OpenBLAS: geometric mean 2.00 over 2 shapes, lowest 0.500 at 500x2000x1000 TN\n";

}  // namespace

TEMPLATE_TEST_CASE("the result check takes a right product and no other", "[cli]", float, double,
                   std::complex<float>, std::complex<double>, clgemm::half, clgemm::bfloat16) {
  using Scalar = clgemm::Scalar<TestType>;
  const bool trans_a = GENERATE(false, true);
  const bool trans_b = GENERATE(false, true);
  const cli::Problem shape{{13, 9, 21, trans_a, trans_b}};
  cli::Workload workload(clgemm::detail::arithmetic_of<TestType>, {shape}, megabyte);
  workload.fill_inputs(shape);
  const cli::ResultCheck passes = cli::result_check(workload, shape);

  multiply_on_host<TestType>(workload, {13, 9, 21, !trans_a, trans_b});
  CHECK(!passes());
  multiply_on_host<TestType>(workload, shape);
  CHECK(passes());

  TestType& last = static_cast<TestType*>(workload.c.data())[shape.m * shape.n - 1];
  last = TestType(Scalar(last) + Scalar(1));
  CHECK(!passes());
  last = TestType(Scalar(std::numeric_limits<float>::quiet_NaN()));
  CHECK(!passes());
}

TEST_CASE("the result check of integers is exact", "[cli]") {
  const cli::Problem shape{{1, 1, 300}};
  cli::Workload workload(clgemm::detail::arithmetic_of<clgemm::Mixed<std::int8_t, std::int32_t>>,
                         {shape}, megabyte);
  workload.fill_inputs(shape);
  const auto* a = static_cast<const std::int8_t*>(workload.a.data());
  const auto* b = static_cast<const std::int8_t*>(workload.b.data());
  auto& c = *static_cast<std::int32_t*>(workload.c.data());
  c = std::inner_product(a, a + shape.k, b, 0);
  CHECK(cli::result_check(workload, shape)());
  ++c;
  CHECK(!cli::result_check(workload, shape)());
}

TEST_CASE("a shape too large for the device is refused before memory is taken", "[cli]") {
  CHECK(test::thrown<std::runtime_error>([] {
          return cli::Workload(clgemm::detail::arithmetic_of<float>,
                               {cli::Problem{{1024, 1, 1024}}}, megabyte);
        }) ==
        "1024x1x1024 NN needs a buffer of 1048576 elements, but the device's largest holds "
        "262144");
}

TEST_CASE("the report gives rates and ratios as CSV", "[cli]") {
  CHECK(report_of_two_shapes(true) ==
        "precision,m,n,k,trans_a,trans_b,clgemm_us,clgemm_gflops,"
        "openblas_gflops,openblas_ratio,clblast_gflops,clblast_ratio\n"
        "float,1000,1000,1000,N,N,10000.0,200.0,25.0,8.00,100.0,2.00\n"
        "float,500,2000,1000,T,N,40000.0,50.0,100.0,0.500,,\n" +
            summary);
}

TEST_CASE("the report gives rates and ratios as a table", "[cli]") {
  CHECK(report_of_two_shapes(false) ==
        "shape                   time, us   GFLOP/s  OpenBLAS     ratio   CLBlast     ratio\n"
        "1000x1000x1000 NN        10000.0     200.0      25.0      8.00     100.0      2.00\n"
        "500x2000x1000 TN         40000.0      50.0     100.0     0.500         -         -\n" +
            summary);
}

TEST_CASE("the report compares bandwidths with a copy's", "[cli]") {
  const std::string against_copy =
      "ratio to the copy kernel: geometric mean 0.250 over 2 shapes, lowest 0.125 at scal 250000\n";
  CHECK(report_of_bandwidths(true) ==
        "precision,routine,m,n,trans,uplo,diagonals,clgemm_us,clgemm_gbps,copy_ratio,"
        "cublas_gbps,cublas_ratio\n"
        "float,gemv,999,999,T,,,1000.0,4.00,0.500,2.00,2.00\n"
        "float,scal,,250000,,,,2000.0,1.00,0.125,,\n" +
            against_copy);
  CHECK(report_of_bandwidths(false) ==
        "routine                       time, us      GB/s   of copy    cuBLAS     ratio\n"
        "gemv 999x999 T                  1000.0      4.00     0.500      2.00      2.00\n"
        "scal 250000                     2000.0      1.00     0.125         -         -\n" +
            against_copy);
}

TEST_CASE("the report names the variant of a routine of level 3", "[cli]") {
  const auto products = test::problems("--routine trsm,gemmt --shape 1000 --side R --trans T,NT");
  CHECK(report_of(products, {{0.01, 0.008}, {0.1, std::nullopt}}, true, {"GEMM"}) ==
        "precision,routine,m,n,k,trans,uplo,side,clgemm_us,clgemm_gflops,gemm_gflops,gemm_ratio\n"
        "float,trsm,1000,1000,1000,T,L,R,10000.0,100.0,125.0,0.800\n"
        "float,gemmt,1000,1000,1000,NT,L,,100000.0,10.0,,\n");
  CHECK(report_of(test::problems("--routine dgmm --shape 1000x500"), {{0.00064}}, true, {}, 8) ==
        "precision,routine,m,n,trans,uplo,diagonals,side,clgemm_us,clgemm_gbps,copy_ratio\n"
        "float,dgmm,1000,500,,,,L,640.0,6.26,0.782\n");
}

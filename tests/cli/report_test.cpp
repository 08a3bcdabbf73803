// The work that the benchmark counts, and how it reports its times.

#include <cli/report.hpp>
#include <sstream>

#include "../support/catch.hpp"
#include "workloads.hpp"

using test::of_each;
using test::problems;

namespace {

using Counts = std::vector<double>;

std::string report_of(const std::vector<cli::Problem>& rows,
                      const std::vector<cli::Timings>& seconds, bool csv, const cli::Words& peers,
                      std::optional<double> copy_gbps = std::nullopt) {
  std::ostringstream out;
  cli::Report report(out, csv, cli::arithmetic_of<float>, rows, peers, copy_gbps);
  for (std::size_t i = 0; i < rows.size(); ++i) report.add(rows[i], seconds[i]);
  return out.str() + report.summary();
}

/// Two shapes of 2 GFLOP. The first peer is slower on one and faster on the other; the second
/// fails.
std::string report_of_two_shapes(bool csv) {
  return report_of({problems("--shape 1000")[0], problems("--shape 500x2000x1000 --trans TN")[0]},
                   {{0.01, 0.08, 0.02}, {0.04, 0.02, std::nullopt}}, csv, {"OpenBLAS", "CLBlast"});
}

/// Two rows that move 4 MB and 2 MB, on a device that copies 8 GB/s.
std::string report_of_bandwidths(bool csv) {
  return report_of({problems("--routine gemv --shape 999 --trans T")[0],
                    problems("--routine scal --shape 250000")[0]},
                   {{0.001, 0.002}, {0.002, std::nullopt}}, csv, {"cuBLAS"}, 8);
}

const std::string summary =
    "ratio to OpenBLAS: geometric mean 2.00 over 2 shapes, lowest 0.500 at 500x2000x1000 TN\n";

}  // namespace

TEST_CASE("only useful operations count", "[cli]") {
  const auto flop = [](const char* line) {
    return of_each(line, [](const auto& p) { return p.useful_flop(); });
  };
  CHECK(flop("--routine symm,trmm,trsm --shape 10x3 --side all") ==
        Counts{600, 180, 300, 90, 300, 90});
  CHECK(flop("--routine gemmt,syrk,syr2k --shape 10x3") == Counts{330, 330, 660});
  CHECK(flop("--routine hemm,herk,her2k --shape 10x3 --precision complex-float") ==
        Counts{2400, 1320, 2640});
  CHECK(flop("--routine potrf,getrf --shape 3 --shape 10:3") == Counts{14, 140, 16, 160});
  CHECK(flop("--routine getrf,geqrf --shape 6x3 --shape 3x6") == Counts{43, 43, 131, 149});
}

TEST_CASE("a stored byte counts once for a read and once for a write", "[cli]") {
  const auto elements = [](const char* line) {
    return of_each(line,
                   [](const auto& p) { return p.bytes_moved(cli::arithmetic_of<float>) / 4; });
  };
  CHECK(elements("--routine omatcopy,dgmm --shape 10x3 --side all") == Counts{60, 70, 63});
  CHECK(elements("--routine gemv,ger --shape 10x20") == Counts{200 + 30, 400 + 30});
  CHECK(elements("--routine gbmv --shape 10 --shape 10x3 --diagonals 3") ==
        Counts{28 + 20, 8 + 13});
  CHECK(elements("--routine gbmv --shape 3x10 --diagonals 3 --trans all") == Counts{8 + 7, 8 + 7});
  CHECK(elements("--routine symv,spmv,trmv,trsv,syr --shape 10") ==
        Counts{55 + 20, 55 + 20, 55 + 20, 55 + 20, 110 + 10});
  CHECK(elements("--routine copy,axpy,scal,dot,nrm2,asum,iamax --shape 10") ==
        Counts{20, 30, 20, 20, 10, 10, 10});
  CHECK(problems("--routine gemv --shape 10x20")[0].bytes_moved(
            cli::arithmetic_of<clgemm::Mixed<clgemm::half, float>>) == 2 * 220 + 4 * 10);
}

TEST_CASE("the GEMM beside a routine has its sizes and layouts", "[cli]") {
  const auto gemms = [](const char* line) {
    return of_each(line, [](const auto& p) { return p.as_gemm().name(); });
  };
  CHECK(
      gemms("--routine symm,trmm,syrk,gemmt --shape 10x3 --side all --trans T,TT") ==
      cli::Words{"10x3x10 NN", "10x3x3 NN", "10x3x10 TN", "10x3x3 NT", "10x10x3 TN", "10x10x3 TT"});
  CHECK(gemms("--routine convolution --batch 4 --order all --shape 8x6x5 "
              "--shape 2:9x7x3,Stride=2,size=5,padding=0,filters=10") ==
        cli::Words{"192x5x45 NN", "5x192x45 NN", "12x10x75 NN", "10x12x75 NN"});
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
  const auto products = problems("--routine trsm,gemmt --shape 1000 --side R --trans T,NT");
  CHECK(report_of(products, {{0.01, 0.008}, {0.1, std::nullopt}}, true, {"GEMM"}) ==
        "precision,routine,m,n,k,trans,uplo,side,clgemm_us,clgemm_gflops,gemm_gflops,gemm_ratio\n"
        "float,trsm,1000,1000,1000,T,L,R,10000.0,100.0,125.0,0.800\n"
        "float,gemmt,1000,1000,1000,NT,L,,100000.0,10.0,,\n");
  CHECK(report_of(problems("--routine dgmm --shape 1000x500"), {{0.00064}}, true, {}, 8) ==
        "precision,routine,m,n,trans,uplo,diagonals,side,clgemm_us,clgemm_gbps,copy_ratio\n"
        "float,dgmm,1000,500,,,,L,640.0,6.26,0.782\n");
}

TEST_CASE("the CSV has the columns of batches and convolutions where a run has them", "[cli]") {
  const auto csv_of = [](const char* line) {
    return report_of(problems(line), {{1e-6}, {1e-6}}, true, {});
  };
  CHECK(csv_of("--shape 5:10 --shape 10") ==
        "precision,m,n,k,trans_a,trans_b,batch,clgemm_us,clgemm_gflops\n"
        "float,10,10,10,N,N,5,1.00,10.0\n"
        "float,10,10,10,N,N,1,1.00,2.00\n");
  CHECK(csv_of("--routine convolution --shape 2:9x20x5,filters=4,stride=2 --order nhwc") ==
        "precision,routine,m,n,k,trans,uplo,side,images,height,width,channels,filters,size,stride,"
        "padding,order,clgemm_us,clgemm_gflops\n"
        "float,convolution,4,100,45,,,,2,9,20,5,4,3,2,1,nhwc,1.00,36.0\n");
}

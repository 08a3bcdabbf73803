// The whole command, as a user runs it.

#include <algorithm>
#include <clgemm/version.hpp>

#include "../support/catch.hpp"
#include "../support/process.hpp"

using test::contains;

namespace {

test::Outcome command(const std::string& arguments, const std::string& before = "") {
  return test::run(before + " " + test::beside_tests("clgemm") + " " + arguments);
}

/// A short run, which must succeed.
test::Outcome bench(const std::string& arguments, const std::string& before = "") {
  test::Outcome outcome = command("bench --peers none --rounds 1 " + arguments, before);
  UNSCOPED_INFO(outcome.output << outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome;
}

}  // namespace

TEST_CASE("clgemm devices lists them and names the default", "[cli]") {
  const test::Outcome outcome = command("devices", "CLGEMM_DEVICE=0");
  CHECK(outcome.status == 0);
  CHECK(outcome.output.rfind("0: ", 0) == 0);
  CHECK(contains(outcome.output, "\ndefault: 0\n"));
}

TEST_CASE("the command, the macros and CMake give one version", "[cli]") {
  const test::Outcome outcome = command("--version");
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "clgemm " VERSION_IN_CMAKE "\n");
  CHECK(std::to_string(CLGEMM_VERSION / 10000) + "." + std::to_string(CLGEMM_VERSION / 100 % 100) +
            "." + std::to_string(CLGEMM_VERSION % 100) ==
        VERSION_IN_CMAKE);
}

TEST_CASE("clgemm bench survives a band that would overrun OpenBLAS's buffer", "[cli][long]") {
  const test::Outcome outcome =
      command("bench --routine gbmv --shape 30000000 --diagonals 3 --peers openblas --rounds 1");
  INFO(outcome.errors);
  if (contains(outcome.errors, "cannot run") || contains(outcome.errors, " 1 threads"))
    SKIP("it needs OpenBLAS on several threads");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.errors, "could overrun its buffer"));
  CHECK(contains(outcome.output, "gbmv 30000000x30000000"));
}

TEST_CASE("clgemm bench fails where CLGEMM_DEVICE matches nothing", "[cli]") {
  const test::Outcome outcome = command("bench --shape 8", "CLGEMM_DEVICE=abacus");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "CLGEMM_DEVICE is \"abacus\", which matches none of:\n  0: "));
}

TEST_CASE("clgemm bench prints a table", "[cli]") {
  CHECK(contains(bench("--shape 24x16x8").output, "GFLOP/s\n24x16x8 NN "));
}

TEST_CASE("clgemm bench keeps all but the CSV out of standard output", "[cli]") {
  const test::Outcome outcome =
      bench("--shapes /dev/stdin --csv", R"(printf 'm,n,k\n24,16,8\n8,8,8\n' |)");
  CHECK(outcome.output.rfind("precision,m,n,k,", 0) == 0);
  CHECK(contains(outcome.output, "\nfloat,24,16,8,N,N,"));
  CHECK(std::count(outcome.output.begin(), outcome.output.end(), '\n') == 3);
  CHECK(contains(outcome.errors, "[2/2] 8x8x8 NN"));
}

TEST_CASE("clgemm bench measures several routines against one copy", "[cli]") {
  const test::Outcome outcome =
      bench("--routine gbmv,trsv,scal,iamax --shape 40 --diagonals 6 --csv");
  CHECK(outcome.output.rfind("precision,routine,m,n,", 0) == 0);
  CHECK(contains(outcome.output, "\nfloat,gbmv,40,40,N,,6,"));
  CHECK(contains(outcome.output, "\nfloat,trsv,40,40,N,L,,"));
  CHECK(std::count(outcome.output.begin(), outcome.output.end(), '\n') == 5);
  CHECK(contains(outcome.errors, "\ncopy kernel: "));
}

TEST_CASE("clgemm bench measures level 3 beside GEMM", "[cli]") {
  const test::Outcome outcome =
      bench("--routine symm,trsm,syr2k --shape 24x10 --side R --uplo U --trans T --csv");
  CHECK(
      contains(outcome.output, ",clgemm_gflops,gemm_gflops,gemm_ratio\nfloat,symm,24,10,10,,U,R,"));
  CHECK(contains(outcome.output, "\nfloat,syr2k,24,24,10,T,U,,"));
  CHECK(contains(outcome.errors, "ratio to GEMM: geometric mean "));
  CHECK(contains(outcome.errors, " over 3 shapes"));
}

TEST_CASE("clgemm bench measures the rest of level 3", "[cli][long]") {
  const test::Outcome outcome =
      bench("--routine trmm,gemmt,syrk --shape 24x10 --side R --uplo U --trans T,NT");
  CHECK(contains(outcome.output, " over 3 shapes"));
}

TEST_CASE("clgemm bench measures the Hermitian routines", "[cli][long]") {
  const test::Outcome outcome =
      bench("--routine hemm,herk,her2k --shape 12x7 --trans T --precision complex-float");
  CHECK(contains(outcome.output, "\nher2k 12x7 LT "));
}

TEST_CASE("clgemm bench measures a batch, a fused layer and packed weights", "[cli]") {
  const test::Outcome outcome =
      bench("--routine gemm,gemm-relu,gemm-packed --shape 24x16x8 --batch 3 --csv");
  CHECK(contains(outcome.output, "\nfloat,gemm,24,16,8,NN,,,3,"));
  CHECK(contains(outcome.output, "\nfloat,gemm-relu,24,16,8,NN,,,1,"));
  CHECK(contains(outcome.output, "\nfloat,gemm-packed,24,16,8,NN,,,1,"));
}

TEST_CASE("clgemm bench measures depthwise convolutions beside a copy", "[cli][long]") {
  const test::Outcome outcome = bench("--routine depthwise --shape 2:7x6x3 --order all");
  CHECK(contains(outcome.output, "\ndepthwise 2:7x6x3,groups=3 nhwc "));
  CHECK(contains(outcome.output, "of copy"));
}

TEST_CASE("clgemm bench measures convolutions beside GEMM", "[cli]") {
  const test::Outcome outcome =
      bench("--routine convolution --shape 2:7x6x3,filters=5,stride=2 --order all");
  CHECK(contains(outcome.output, "\nconvolution 2:7x6x3,filters=5,stride=2 nhwc "));
  CHECK(contains(outcome.output, "ratio to GEMM: geometric mean "));
}

TEST_CASE("clgemm bench measures copies of a matrix against the copy kernel", "[cli]") {
  const test::Outcome outcome = bench("--routine omatcopy,dgmm --shape 24x10 --trans T --side R");
  CHECK(contains(outcome.output, "of copy\nomatcopy 24x10 T "));
  CHECK(contains(outcome.output, "\ndgmm 24x10 R "));
}

TEST_CASE("clgemm bench measures factorisations", "[cli]") {
  const test::Outcome outcome = bench("--routine potrf,getrf --shape 12 --shape 5:12 --csv");
  CHECK(contains(outcome.output, "m,n,uplo,batch,clgemm_us,clgemm_gflops\nfloat,potrf,12,12,L,1,"));
  CHECK(contains(outcome.output, "\nfloat,getrf,12,12,,5,"));
  CHECK(contains(bench("--routine geqrf --shape 20x12").output, "\ngeqrf 20x12 "));
}

TEST_CASE("clgemm bench measures factorisations beside OpenBLAS's", "[cli][long]") {
  const std::string precision = GENERATE("float", "complex-double");
  for (const char* rows : {"potrf --shape 150 --shape 7:9 --uplo all",
                           "getrf --shape 150x70 --shape 70x150 --shape 7:9 --shape 7:9x5",
                           "geqrf --shape 150x70 --shape 70x150 --shape 1 --shape 9"}) {
    const test::Outcome outcome = command("bench --peers openblas --rounds 1 --precision " +
                                          precision + " --routine " + rows);
    INFO(outcome.output << outcome.errors);
    if (contains(outcome.errors, "cannot run")) SKIP("it needs OpenBLAS");
    CHECK(contains(outcome.output, " over 4 shapes"));
  }
}

TEST_CASE("clgemm bench measures quantized weights", "[cli]") {
  const test::Outcome outcome = bench("--weights q4_0 --shape 256x1x1024 --csv");
  CHECK(contains(outcome.output, ",weights,clgemm_us,clgemm_gflops\nfloat,256,1,1024,T,N,q4_0,"));
  CHECK(contains(outcome.errors, "at least 256 MiB of copies"));
}

TEST_CASE("clgemm bench measures weights in several precisions, beside a peer", "[cli][long]") {
  const test::Outcome outcome = command(
      "bench --weights q4_k,half --precision float,half --shape 256x5x1024 --peers openblas "
      "--rounds 1 --csv");
  INFO(outcome.errors);
  if (contains(outcome.errors, "cannot run")) SKIP("it needs OpenBLAS");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.errors, "on the dequantized weights, all in float"));
  CHECK(contains(outcome.errors, " over 2 shapes"));
  CHECK(contains(outcome.output, ",float\nhalf,256,5,1024,T,N,q4_k,"));
  CHECK(std::count(outcome.output.begin(), outcome.output.end(), '\n') == 5);
}

TEST_CASE("a wrong command line exits with 2 and points to the help", "[cli]") {
  for (const char* arguments : {"", "frobnicate", "devices 1", "bench", "bench --shape 8 --fast"}) {
    const test::Outcome outcome = command(arguments);
    INFO(arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.output.empty());
    CHECK(contains(outcome.errors, "clgemm --help"));
  }
  const test::Outcome help = command("--help");
  CHECK(help.status == 0);
  for (const char* part : {"Usage: clgemm", "\ndevices\n", "--peers", "--seconds", "iamax"})
    CHECK(contains(help.output, part));
}

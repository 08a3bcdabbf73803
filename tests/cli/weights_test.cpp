// A language model's weights in the benchmark: their options, their copies and their checks.

#include <cli/checks.hpp>
#include <cli/dequantize.hpp>
#include <cli/report.hpp>
#include <cstring>
#include <sstream>

#include "../support/catch.hpp"
#include "host_blas.hpp"
#include "workloads.hpp"

using clgemm::Index;
using clgemm::Quant;
using cli::Words;
using test::contains;

namespace {

/// A problem whose copies fill 64 KiB.
cli::Problem with_few_copies(const std::string& line) {
  cli::Problem problem = test::problems(line).front();
  if (problem.weights) problem.weights->cycled_bytes = 1 << 16;
  return problem;
}

cli::Workload filled(const cli::Problem& problem, bool dequantizes) {
  cli::Workload workload(cli::arithmetic_of<float>, {problem}, 1 << 21, dequantizes);
  workload.fill_inputs(problem);
  return workload;
}

/// Of the weights of one block, each times its place counted from 1. No sum is rounded.
double fingerprint(const cli::gguf::BlockFormat& format) {
  std::vector<std::uint8_t> block(static_cast<std::size_t>(format.bytes));
  for (std::size_t i = 0; i < block.size(); ++i)
    block[i] = static_cast<std::uint8_t>(i * 167 + 130);
  double sum = 0;
  int place = 0;
  for (const double weight : cli::dequantize(format.quant, block)) sum += weight * ++place;
  return sum;
}

}  // namespace

TEST_CASE("the host reads blocks as the gguf package does", "[cli]") {
  std::vector<double> found;
  found.reserve(cli::gguf::formats.size());
  for (const cli::gguf::BlockFormat& format : cli::gguf::formats)
    found.push_back(fingerprint(format));
  // From gguf 0.19.
  CHECK(found == std::vector<double>{-1.67816162109375, 5.98114013671875, 92.255859375,
                                     -30770943596.09375, -30770674351.25, -168762370.0, -740.0});
}

TEST_CASE("random blocks have weights of about unit size", "[cli]") {
  for (const cli::gguf::BlockFormat& format : cli::gguf::formats) {
    INFO(clgemm::name_of(format.quant));
    const auto bytes = cli::random_blocks(format.quant, 4096, 1);
    CHECK(static_cast<Index>(bytes.size()) == clgemm::row_bytes(format.quant, 4096));
    CHECK(bytes != cli::random_blocks(format.quant, 4096, 2));
    const std::vector<float> weights = cli::dequantize(format.quant, bytes);
    CHECK(std::all_of(weights.begin(), weights.end(), [](float w) { return std::abs(w) <= 2; }));
    CHECK(std::any_of(weights.begin(), weights.end(), [](float w) { return w > 0.5F; }));
  }
}

TEST_CASE("weights are row-major unless --trans says otherwise", "[cli]") {
  const auto rows = [](const char* line) {
    return test::of_each(line, [](const cli::Problem& p) { return p.name(); });
  };
  CHECK(rows("--weights Q4_K,half --shape 8x1x256 --shape 8x2x256") ==
        Words{"8x1x256 TN q4_k", "8x2x256 TN q4_k", "8x1x256 TN half", "8x2x256 TN half"});
  CHECK(rows("--weights q8_0 --shape 32x1x5 --trans NT") == Words{"32x1x5 NT q8_0"});
  CHECK(rows("--weights mxfp4 --routine gemv --shape 5x64") == Words{"gemv 5x64 T mxfp4"});
  CHECK(test::bench_options("--weights q4_0 --shape 32 --precision half,float").precisions ==
        std::vector{cli::arithmetic_of<clgemm::half>, cli::arithmetic_of<float>});
}

TEST_CASE("weights that do not suit the other flags are refused", "[cli]") {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"--weights q3_k", "--weights: q3_k not in {half,bfloat16,q4_0,"},
           {"--weights q4_0 --routine gemm,symm", "--weights is only for gemm or gemv"},
           {"--weights q4_0 --precision double,float",
            "--weights q4_0 needs --precision float, half or bfloat16, not double"},
           {"--weights half --precision bfloat16",
            "--weights half needs --precision float or half, not bfloat16"},
           {"--weights q4_0,q6_k", "TN q6_k: a row of 32 weights is not whole blocks of 256"},
           {"--weights q4_0 --shape 8x1x32 --trans NN",
            "a column of 8 weights is not whole blocks"},
           {"--weights q4_0 --batch 2", "is a batch, which takes no --weights"},
           {"--precision float,half", "--precision takes a list only with --weights"}}) {
    const std::string words = "--shape 32 " + line;
    const std::string error = test::thrown<cli::UsageError>([&] { test::bench_options(words); });
    INFO(line << ": " << error);
    CHECK(contains(error, message));
  }
}

TEST_CASE("each side's copies of the weights fill 256 MiB", "[cli]") {
  const cli::Problem problem = test::problems("--weights q4_0 --shape 14336x1x4096").front();
  const auto copies = [&](const cli::Arithmetic& precision, bool dequantizes) {
    const cli::Workload workload(precision, {problem}, 1 << 30, dequantizes);
    return std::pair(workload.copies_of_a(problem).count, workload.copies_of_a(problem).stride);
  };
  CHECK(copies(cli::arithmetic_of<float>, false) == std::pair<Index, Index>(9, 14336 * 2304));
  CHECK(copies(cli::arithmetic_of<clgemm::bfloat16>, true) ==
        std::pair<Index, Index>(3, 14336 * 8192));
  CHECK(contains(test::thrown<std::runtime_error>([&] { filled(problem, false); }),
                 "q4_0 needs a buffer of 297271296 bytes for the copies of its weights"));
}

TEST_CASE("a peer gets clgemm's weights dequantized, in every copy", "[cli]") {
  const cli::Problem problem = with_few_copies("--weights q5_k --shape 7x3x512");
  const auto last_copy = [&](bool dequantizes, Index bytes) {
    const cli::Workload workload = filled(problem, dequantizes);
    const cli::Copies copies = workload.copies_of_a(problem);
    const auto* start = workload.a.as<std::uint8_t>() + (copies.count - 1) * copies.stride;
    return std::vector<std::uint8_t>(start, start + bytes);
  };
  const Index count = problem.m * problem.k;
  const auto expected =
      cli::dequantize(Quant::q5_k, last_copy(false, clgemm::row_bytes(Quant::q5_k, count)));
  const auto found = last_copy(true, 4 * count);
  CHECK(std::memcmp(found.data(), expected.data(), found.size()) == 0);
}

TEST_CASE("the check of quantized weights takes only their own product", "[cli]") {
  for (const char* line :
       {"--weights q4_0 --shape 7x3x64", "--weights q6_k --shape 256x2x5 --trans NT",
        "--weights mxfp4 --routine gemv --shape 7x64"}) {
    INFO(line);
    const cli::Problem problem = with_few_copies(line);
    const cli::Workload ours = filled(problem, false);
    const cli::Workload dense = filled(problem, true);
    const auto passes = [&] {
      test::HostBlas(dense, problem).call(1);
      std::memcpy(ours.c.data(), dense.c.data(), ours.c.bytes());
      return cli::result_check(ours, problem)();
    };
    CHECK(passes());
    *dense.a.as<float>() += 0.125F;
    CHECK(!passes());
  }
}

TEST_CASE("gemv counts the bytes of its weights as they are stored", "[cli]") {
  const auto bytes = [](const auto& p) { return p.bytes_moved(cli::arithmetic_of<float>); };
  CHECK(test::of_each("--routine gemv --weights q4_0,half --shape 10x32", bytes) ==
        std::vector<double>{180 + 168, 640 + 168});
}

TEST_CASE("the CSV names the weights, and the precision of each peer", "[cli]") {
  const auto rows = test::problems("--weights q4_0 --shape 1000x1x32000");
  const Words peers = {"OpenBLAS", "cuBLAS"};
  std::ostringstream out;
  cli::Report(out, true, cli::arithmetic_of<float>, rows, peers).add(rows[0], {1e-3, 2e-3, 4e-3});
  cli::Report(out, true, cli::arithmetic_of<clgemm::half>, rows, peers, std::nullopt, true)
      .add(rows[0], {1e-3, std::nullopt, 4e-3});
  CHECK(out.str() ==
        "precision,m,n,k,trans_a,trans_b,weights,clgemm_us,clgemm_gflops,openblas_gflops,"
        "openblas_ratio,openblas_precision,cublas_gflops,cublas_ratio,cublas_precision\n"
        "float,1000,1,32000,T,N,q4_0,1000.0,64.0,32.0,2.00,float,16.0,4.00,bfloat16\n"
        "half,1000,1,32000,T,N,q4_0,1000.0,64.0,,,float,16.0,4.00,half\n");
}

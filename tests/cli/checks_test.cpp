// The benchmark's operands, and its checks of results.

#include <cli/checks.hpp>
#include <limits>

#include "../support/catch.hpp"
#include "host_blas.hpp"
#include "workloads.hpp"

using clgemm::Index;
using cli::Problem;
using test::HostBlas;

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// A problem whose inputs are filled.
struct Trial {
  /// Whether the check takes the result of a call.
  bool passes_after(const HostBlas& blas) const {
    blas.prepare();
    blas.call(p.alphas()[0]);
    return passes();
  }

  /// Whether the check fails once this element is off by `change`, and once it is NaN.
  bool notices_fault(Index offset, double change) const {
    if (p.is("iamax")) {
      ++*workload.c.as<Index>();
      return !passes();
    }
    const cli::AnyScalar right = host.c(offset);
    host.set(offset, right + change);
    bool notices = !passes();
    if (!workload.precision.output.is_integer()) host.set(offset, not_a_number);
    notices = notices && !passes();
    host.set(offset, right);
    return notices;
  }

  const cli::Workload& workload;
  const Problem& p;
  cli::ResultCheck passes = cli::result_check(workload, p);
  HostBlas host{workload, p};
};

template <class Test>
void for_each_trial(const std::string& line, const std::string& precision, Test test) {
  cli::Workload workload = test::workload_of(line + " --precision " + precision);
  for (const Problem& problem : workload.problems) {
    INFO(problem.name() << " in " << precision);
    workload.fill_inputs(problem);
    test(Trial{workload, problem});
  }
}

/// A right result passes, and one with an element that is off by `change` does not.
void test_check(const std::string& line, const std::string& precision, double change) {
  for_each_trial(line, precision, [&](const Trial& t) {
    t.host.prepare();
    CHECK(!(t.p.routine->reads_output() && t.p.n > 1 && t.passes()));
    CHECK(t.passes_after(t.host));
    std::vector<Index> offsets = {t.host.size() - 1};
    if (t.p.is("gemm-relu") || t.p.is("convolution")) offsets = {0, offsets[0], t.host.size() / 2};
    for (const Index z : {Index{0}, t.p.batch / 2}) {
      if (t.p.is_batch()) offsets.push_back((z + 1) * t.p.m * t.p.n - 1);
    }
    for (const Index offset : offsets) CHECK(t.notices_fault(offset, change));
  });
}

/// Each of the problem's options, changed in turn, must give another result.
void test_mistakes(const std::string& line, const std::string& precision) {
  for_each_trial(line, precision, [](const Trial& t) {
    Problem p = t.p;
    for (const auto& [applies, option] : {std::pair{p.routine->takes_trans(), &p.trans_a},
                                          {p.routine->takes_trans_b(), &p.trans_b},
                                          {p.routine->takes_uplo(), &p.upper},
                                          {p.routine->takes_side(), &p.on_right},
                                          {p.is("convolution"), &p.convolution.channels_last}}) {
      if (!applies) continue;
      *option = !*option;
      INFO("run as " << p.name());
      CHECK(!t.passes_after({t.workload, p}));
      *option = !*option;
    }
  });
}

void test_gemm(const std::string& precision) {
  test_check("--shape 13x9x21 --trans all", precision, 1);
  test_mistakes("--shape 13x9x21 --trans all", precision);
  // The second is large enough to be shared among threads.
  test_check("--shape 3:5x4x7 --shape 500:16x9x2 --trans NT,TN", precision, 2);
}

void test_blas(const std::string& precision) {
  const std::string hermitian = precision == "complex-float" ? ",hemm,herk,her2k" : "";
  for (const std::string& line :
       {"--routine symm,trmm,trsm,gemmt,syrk,syr2k" + hermitian + " --uplo all",
        std::string("--routine omatcopy,dgmm")}) {
    test_check(line + " --trans all --side all --shape 13x21 --shape 19x5 --shape 1", precision, 2);
    test_mistakes(line + " --trans all --side all --shape 12", precision);
  }
  for (const char* line :
       {"--routine gemv,gbmv,ger --shape 13x21 --shape 21x5 --shape 1 --diagonals 6 --trans all",
        "--routine symv,spmv,trmv,trsv,syr --shape 19 --shape 1 --trans all --uplo all",
        "--routine iamax,copy,axpy,scal,dot,nrm2,asum --shape 100 --shape 1"})
    test_check(line, precision, 0.5);
}

void test_networks(const std::string& precision) {
  const std::string layers = "--routine gemm-relu --shape 13x9x21 --shape 9x8x1 --trans all";
  test_check(layers, precision, 2);
  for_each_trial(layers, precision, [](const Trial& t) {
    HostBlas without_bias = t.host;
    without_bias.bias_weight = 0;
    CHECK(!t.passes_after(without_bias));
    HostBlas without_relu = t.host;
    without_relu.relu_floor = -1e6;
    CHECK(!t.passes_after(without_relu));
  });
  const std::string convolutions =
      "--routine convolution --order all --shape 2:6x5x3,filters=4 --shape 3:7x10x2,stride=2 "
      "--shape 5x4x3,size=2,padding=0,filters=5 --shape 2:2x3x4,size=1,padding=2,stride=2 "
      "--shape 2:5x4x6,filters=9,groups=3,extra_padding=1" +
      std::string(precision == "int8-int32" ? ",zero_point=5" : "");
  test_check(convolutions, precision, 2);
  test_mistakes(convolutions, precision);
}

void test_repeated_calls(const std::string& precision) {
  const auto test = [](const Trial& t) {
    if (!t.p.routine->reads_output()) return;
    t.host.prepare();
    const std::vector<cli::AnyScalar> alphas = t.p.alphas();
    for (std::size_t call = 0; call < 301; ++call) t.host.call(alphas[call % alphas.size()]);
    for (Index i = 0; i < t.host.size(); ++i) {
      INFO(t.host.c(i));
      CHECK((std::abs(t.host.c(i)) > 0.01 && std::abs(t.host.c(i)) < 10));
    }
  };
  const std::string variants = " --trans all --uplo all";
  for_each_trial("--routine trmv,trsv,ger,syr,axpy,scal --shape 9" + variants, precision, test);
  // The elements that symm leaves behind would put a number near zero on the diagonal.
  for_each_trial("--routine symm,trmm,trsm --shape 9x5 --side all" + variants, precision, test);
}

}  // namespace

TEST_CASE("the check of gemm takes a right result and no other, in every batch entry", "[cli]") {
  test_gemm(GENERATE("float", "double", "complex-float", "complex-double", "half", "int8-int32"));
}

TEST_CASE("the checks of the rest of BLAS take a right result and no other", "[cli]") {
  test_blas(GENERATE("float", "double", "complex-float", "half"));
}

TEST_CASE("the checks of gemm-relu and convolution take a right result and no other", "[cli]") {
  test_networks(GENERATE("float", "double", "half", "int8-int32"));
}

TEST_CASE("values stay moderate however often a routine works in place", "[cli]") {
  test_repeated_calls(GENERATE("float", "complex-float", "half"));
}

TEST_CASE("the benchmark's checks and operands are right in bfloat16", "[cli][long]") {
  for (const auto test : {test_gemm, test_blas, test_networks, test_repeated_calls})
    test("bfloat16");
}

TEST_CASE("the result check of integers is exact", "[cli]") {
  test_check("--shape 1x1x300", "int8-int32", 1);
}

TEST_CASE("a check that is shared among threads misses no part", "[cli]") {
  test_check("--routine gemv,symv,ger --shape 400 --trans all", "float", 0.01);
}

TEST_CASE("a write to the other triangle is a wrong result", "[cli]") {
  for_each_trial("--routine syrk,gemmt --shape 6 --uplo all", "float", [](const Trial& t) {
    CHECK(t.passes_after(t.host));
    t.host.set(t.p.upper ? 1 : t.p.n, 0);
    CHECK(!t.passes());
  });
}

TEST_CASE("the sample of a large gemm-relu meets every row and column", "[cli]") {
  for_each_trial("--routine gemm-relu --shape 200x210x201", "float", [](const Trial& t) {
    CHECK(t.passes_after(t.host));
    auto* c = t.workload.c.as<float>();
    const auto notices_line = [&](Index first, Index count, Index step) {
      for (Index i = 0; i < count; ++i) c[first + i * step] += 1;
      const bool notices = !t.passes();
      for (Index i = 0; i < count; ++i) c[first + i * step] -= 1;
      return notices;
    };
    for (const Index line : {0, 77, 199}) {
      CHECK(notices_line(line, t.p.n, t.p.m));
      CHECK(notices_line(line * t.p.m, t.p.m, 1));
    }
    CHECK(t.passes());
    t.host.set(12345, not_a_number);
    CHECK(!t.passes());
  });
}

TEST_CASE("inputs are filled again only if they do not suit", "[cli]") {
  std::vector<int> versions;
  for_each_trial("--routine gemv,dot,trmv,symv --shape 8", "float",
                 [&](const Trial& t) { versions.push_back(t.workload.a.version); });
  CHECK(versions == std::vector<int>{1, 1, 2, 3});
}

TEST_CASE("a shape too large for the device is refused before memory is taken", "[cli]") {
  const auto error = [](const char* line) {
    return test::thrown<std::runtime_error>([&] { test::workload_of(line); });
  };
  CHECK(error("--shape 1024x1x1024") ==
        "1024x1x1024 NN needs a buffer of 1048576 elements, but the device's largest holds 524288");
  CHECK(test::contains(error("--shape 1073741824:1073741824"), "needs a buffer of"));  // overflows
}

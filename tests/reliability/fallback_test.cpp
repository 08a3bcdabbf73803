// What `Auto` does when the driver fails to build a kernel, or refuses to launch it.

#include "../support/catch.hpp"
#include "../support/exercises.hpp"
#include "../support/made_up.hpp"
#include "../support/spy.hpp"

namespace {

bool has_kernel(const std::string& source, const std::string& name) {
  return test::contains(source, "void " + name + "(");
}

/// A GPU that dislikes some programs, either as they are built or as they are launched.
struct Picky : test::Spy {
  int failures = 0;

  Picky(bool at_launch, const std::function<bool(const std::string&)>& dislikes) {
    disguise_as(test::made_up_devices().at("AMD"));
    const auto fails = [this, dislikes](const std::string& source) {
      failures += dislikes(source) ? 1 : 0;
      return dislikes(source);
    };
    if (at_launch) {
      refuses_launch = fails;
    } else {
      fails_to_build = [=](const std::string& source, const std::string&) { return fails(source); };
    }
  }

  /// The first calls meet the failures, and later ones remember them.
  void check_right(const std::string& name) const {
    INFO(name);
    const test::Exercise& exercise = test::exercise(name);
    for (int call = 0; call < 4; ++call) CHECK(exercise.is_right(exercise.operands()));
    CHECK(failures > 0);
    const int before = failures + builds;
    CHECK(exercise.is_right(exercise.operands()));
    CHECK(failures + builds == before);
  }
};

}  // namespace

TEST_CASE("Auto goes on without a kernel that fails", "[fallback]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe refuses sums this long in one work-item");
  const bool at_launch = GENERATE(false, true);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"gemm", "gemm_direct"}, {"gemm with a long sum", "gemm_split_k_reduce"},
      {"trsm", "gemm_direct"}, {"symm", "matrix_copy"},
      {"gemv", "gemv_tiles"},  {"gemv", "gemv_reduce"},
      {"trsv", "gemv_tiles"}};
  for (const auto& each : cases) {
    INFO(each.second << (at_launch ? " is refused" : " does not build"));
    const Picky driver(at_launch, [&](const std::string& x) { return has_kernel(x, each.second); });
    driver.check_right(each.first);
  }
}

TEST_CASE("every engine gets down to work-groups of one item", "[fallback]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe refuses sums this long in one work-item");
  const Picky driver(true, [](const std::string& source) {
    return !test::contains(source, "#define GROUP_SIZE 1\n") &&
           !test::contains(source, "#define GROUP_M 1\n#define GROUP_N 1\n");
  });
  for (const char* name : {"gemm", "axpy", "sum", "ger", "omatcopy"}) driver.check_right(name);
  CHECK(driver.largest_group == 1);
}

TEST_CASE("if no kernel builds, the error has the log, and the next call tries again",
          "[fallback]") {
  test::Spy spy;
  spy.added_source = "\n#error spoiled\n";
  const clgemm::Gemm<float> gemm(test::queue());
  CHECK(test::contains(test::thrown<clgemm::BuildError>([&] { test::multiplies_ones(gemm); }),
                       "spoiled"));
  spy.added_source.clear();
  CHECK(test::multiplies_ones(gemm));
}

TEST_CASE("a custom struct that fails has no fallback", "[fallback]") {
  const Picky driver(false, [](const std::string& x) { return has_kernel(x, "gemm_direct"); });
  const clgemm::Gemm<float, clgemm::params::GemmDirect> gemm(test::queue());
  CHECK_THROWS_AS(test::multiplies_ones(gemm), clgemm::BuildError);
  CHECK(driver.builds == 1);
}

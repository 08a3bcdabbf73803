// What `Auto` does when the driver fails to build a kernel, or refuses to launch it.

#include "../support/catch.hpp"
#include "../support/exercises.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

namespace {

bool has_kernel(const std::string& source, const std::string& name) {
  return test::contains(source, "void " + name + "(");
}

/// A GPU that dislikes some programs, either as they are built or as they are launched.
struct Picky : test::MockDriver {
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

void check_right_without(const std::string& kernel, const std::string& exercise) {
  if (test::is_llvmpipe()) SKIP("llvmpipe refuses sums this long in one work-item");
  for (const bool at_launch : {false, true}) {
    INFO(kernel << (at_launch ? " is refused" : " does not build"));
    const Picky driver(at_launch, [&](const std::string& x) { return has_kernel(x, kernel); });
    driver.check_right(exercise);
  }
}

void check_right_in_groups_of_one(const std::vector<std::string>& exercises) {
  if (test::is_llvmpipe()) SKIP("llvmpipe refuses sums this long in one work-item");
  const Picky driver(true, [](const std::string& source) {
    return !test::contains(source, "#define GROUP_SIZE 1\n") &&
           !test::contains(source, "#define GROUP_M 1\n#define GROUP_N 1\n");
  });
  for (const std::string& name : exercises) driver.check_right(name);
  CHECK(driver.largest_group == 1);
}

}  // namespace

TEST_CASE("Auto goes on without a kernel that fails", "[fallback]") {
  check_right_without("gemm_direct", "gemm");
}

TEST_CASE("Auto goes on without the other kernels too", "[fallback][long][ci]") {
  check_right_without("gemm_split_k_reduce", "gemm with a long sum");
  check_right_without("gemm_direct", "trsm");
  check_right_without("matrix_copy", "symm");
  check_right_without("gemv_tiles", "gemv");
  check_right_without("gemv_reduce", "gemv");
  check_right_without("gemv_tiles", "trsv");
}

TEST_CASE("Auto gets down to work-groups of one work-item", "[fallback]") {
  check_right_in_groups_of_one({"axpy"});
}

TEST_CASE("every engine gets down to work-groups of one work-item", "[fallback][long][ci]") {
  check_right_in_groups_of_one({"gemm", "axpy", "sum", "ger", "omatcopy"});
}

TEST_CASE("if no kernel builds, the error has the log, and the next call tries again",
          "[fallback]") {
  test::MockDriver mock;
  mock.added_source = "\n#error spoiled\n";
  const clgemm::Gemm<float> gemm(test::queue());
  CHECK(test::contains(test::thrown<clgemm::BuildError>([&] { test::multiplies_ones(gemm); }),
                       "spoiled"));
  mock.added_source.clear();
  CHECK(test::multiplies_ones(gemm));
}

TEST_CASE("a custom struct that fails has no fallback", "[fallback]") {
  const Picky driver(false, [](const std::string& x) { return has_kernel(x, "gemm_direct"); });
  const clgemm::Gemm<float, clgemm::params::GemmDirect> gemm(test::queue());
  CHECK_THROWS_AS(test::multiplies_ones(gemm), clgemm::BuildError);
  CHECK(driver.builds == 1);
}

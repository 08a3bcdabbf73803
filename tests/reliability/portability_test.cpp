// A slice of what the thorough run puts through a strict front end, and through Oclgrind.

#include "../support/catch.hpp"
#include "../support/folder.hpp"
#include "../support/process.hpp"

namespace {

void check_sources_of(const std::string& tag) {
  if (test::run("clang --version").status != 0) SKIP("clang is not installed");
  const test::TemporaryFolder folder;
  PASS_AS_CHILD("CLGEMM_TEST_SOURCES='" + folder.path + "'", tag);
  const test::Outcome outcome =
      test::run(test::beside_tests("check-kernels") + " '" + folder.path + "'");
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
}

}  // namespace

TEST_CASE("every engine's kernels are strict OpenCL C 1.2", "[portability]") {
  check_sources_of("[every-engine]");
}

TEST_CASE("every engine's kernels for a GPU are strict OpenCL C 1.2", "[portability][long][ci]") {
  check_sources_of("[every-engine-as-gpu]");
}

TEST_CASE("Oclgrind has no complaint about any engine", "[portability][long][ci]") {
  PASS_UNDER_OCLGRIND("[every-engine],[small-calls-as-gpu]");
}

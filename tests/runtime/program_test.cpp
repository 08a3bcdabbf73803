// Runs what is built from programs/.

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/folder.hpp"
#include "../support/process.hpp"

using test::beside_tests;

namespace {

void check_prints(const std::string& command, const std::string& expected) {
  const test::Outcome outcome = test::run(command);
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == expected);
}

int count_in(const std::string& whole, const std::string& part) {
  int count = 0;
  for (auto at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("a program of two translation units can call from a static destructor", "[program]") {
  if (test::run(beside_tests("at_exit") + " --bare-kernel").status != 0)
    SKIP("this driver is gone before static destructors run");
  check_prints(beside_tests("at_exit"), "right\nright\n");
}

TEST_CASE("a program may exit just after its first call", "[program]") {
  const test::TemporaryFolder cold;
  check_prints("POCL_CACHE_DIR='" + cold.path + "' " + beside_tests("process_limits") + " exit",
               "");
}

TEST_CASE("a call without address space for its scratch takes a slower route", "[program]") {
  if (std::getenv("ASAN_OPTIONS") != nullptr) SKIP("the sanitizer aborts when memory runs out");
  if (!clgemm::detail::needs_dry_runs(test::device()())) SKIP("it needs PoCL on a CPU");
  check_prints(beside_tests("process_limits") + " address-space", "right\n");
}

TEST_CASE("a call in a forked child is a DeviceError, unless OpenCL starts there", "[program]") {
  const std::string refusal =
      "OpenCL cannot run in a process that was forked after it started: fork before the first "
      "OpenCL call, or start a new program\n";
  const std::string refused = "gemm: " + refusal;
  const std::string later = "right\n" + refused + refused + refusal + "right\n";
  const test::Outcome outcome = test::run(beside_tests("process_limits") + " fork");
  INFO(outcome.output << outcome.errors);
  CHECK(outcome.status == 0);
  // Intel's runtime still works in the child of a parent that has launched no kernel.
  CHECK((outcome.output == "right\n" + refused + later ||
         outcome.output == "right\nright\n" + later));
}

TEST_CASE("a plugin can be unloaded after a call and loaded again", "[program]") {
  if (clgemm::detail::is_rusticl(test::device()())) SKIP("the wait at exit keeps it loaded");
  check_prints(beside_tests("unload") + " " + beside_tests("ones_plugin.so"),
               "right\nunloaded\nright\nunloaded\n");
}

TEST_CASE("results and errors are the same with the bindings' exceptions on", "[program]") {
  check_prints(beside_tests("with_exceptions"), "right\ngemm: A has a null buffer\n");
}

TEST_CASE("CLGEMM_LOG prints the device and each choice and build", "[program]") {
  const test::Outcome outcome = test::run("CLGEMM_LOG=1 " + beside_tests("with_exceptions"));
  INFO(outcome.errors);
  CHECK(count_in(outcome.errors, "clgemm: the default queue is on ") == 1);
  CHECK(count_in(outcome.errors, "clgemm: gemm float 8x8x8 NN: Gemm") == 1);
  CHECK(count_in(outcome.errors, "clgemm: built in ") >= 1);
  CHECK(count_in(outcome.output, "clgemm: ") == 0);
}

TEST_CASE("the library prints nothing unless asked", "[program]") {
  for (const char* setting : {"env -u CLGEMM_LOG ", "CLGEMM_LOG=0 ", "CLGEMM_LOG= "}) {
    const test::Outcome outcome = test::run(setting + beside_tests("with_exceptions"));
    CHECK(outcome.status == 0);
    CHECK(count_in(outcome.errors, "clgemm") == 0);
  }
}

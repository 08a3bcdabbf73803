// Runs what is built from programs/.

#include <clgemm/runtime/drivers.hpp>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/environment.hpp"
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

TEST_CASE("the log has each choice once for a context, or else every call", "[program]") {
  const auto log_with = [](const char* setting) {
    const test::Variable log("CLGEMM_LOG", setting);
    const cl::CommandQueue queue = test::cold_queue();
    const auto a = test::filled(20, 20, 1.F, queue);
    const auto c = test::filled(20, 20, 0.F, queue);
    const clgemm::Gemm<float, clgemm::params::GemmMinimal> gemm{queue};
    return test::errors_of([&] {
      for (int n = 11; n <= 20; ++n) {
        gemm(1, a, a.block(0, 0, 20, n), 0, c.block(0, 0, 20, n));
        gemm(1, transposed(a), a.block(0, 0, 20, n), 0, c.block(0, 0, 20, n));
        clgemm::Axpy<float>{queue}(1, a.col(0), c.col(0)).wait();
      }
    });
  };
  for (int context = 0; context < 2; ++context) {
    const std::string once = log_with("1");
    INFO(once);
    CHECK(count_in(once, "clgemm: gemm ") == 2);
    CHECK(count_in(once, "clgemm: gemm float 20x11x20 NN: ") == 1);
    CHECK(count_in(once, "clgemm: gemm float 20x11x20 TN: ") == 1);
    CHECK(count_in(once, "clgemm: map_axpy ") == 1);
  }
  const std::string all = log_with("2");
  CHECK(count_in(all, "clgemm: gemm ") == 20);
  CHECK(count_in(all, "clgemm: map_axpy ") == 10);
}

TEST_CASE("the log forgets what it has said rather than grow", "[program]") {
  clgemm::detail::LogHistory history;
  CHECK(history.is_new("first"));
  CHECK_FALSE(history.is_new("first"));
  int repeats = 0;
  for (int i = 0; i < 5000; ++i) repeats += history.is_new(std::to_string(i)) ? 0 : 1;
  CHECK(repeats == 0);
  CHECK(history.is_new("first"));
}

TEST_CASE("the library prints nothing unless asked", "[program]") {
  for (const char* setting : {"env -u CLGEMM_LOG ", "CLGEMM_LOG=0 ", "CLGEMM_LOG= "}) {
    const test::Outcome outcome = test::run(setting + beside_tests("with_exceptions"));
    CHECK(outcome.status == 0);
    CHECK(count_in(outcome.errors, "clgemm") == 0);
  }
}

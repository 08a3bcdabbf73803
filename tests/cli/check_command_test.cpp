// clgemm check: its cases, its report, and the whole command on a driver that misbehaves.

#include <algorithm>
#include <clgemm/version.hpp>
#include <cli/check/markdown.hpp>
#include <cli/checks.hpp>
#include <cli/command_line.hpp>

#include "../support/catch.hpp"
#include "../support/folder.hpp"
#include "../support/made_up.hpp"
#include "../support/process.hpp"

using cli::Verdict;
using cli::Words;
using test::contains;

namespace {

struct Checker {
  /// The fault strikes the programs whose source has the words `fault_in`.
  test::Outcome run(const std::string& arguments, const std::string& fault = "",
                    const std::string& fault_in = "map_axpy", const std::string& before = "") {
    const std::string driver =
        "ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" FAULT=" + fault + " FAULT_IN='" +
        fault_in + "' LD_PRELOAD=" + test::beside_tests("faulty_driver.so");
    test::Outcome outcome =
        test::run(before + " " + (fault.empty() ? "" : driver) + " " +
                  test::beside_tests("clgemm") + " check --output '" + path + "' " + arguments);
    report = test::contents_of(path);
    UNSCOPED_INFO(outcome.errors << report);
    return outcome;
  }

  test::TemporaryFolder folder;
  std::string path = folder.path + "/report.md";
  std::string report;
};

const std::string axpy_and_dot = "--only 'axpy float 100003' --only 'dot float 100003'";

std::vector<cli::Case> cases_on(const char* device, const Words& only) {
  return cli::selected(cli::cases_for(test::made_up_devices().at(device)), only);
}

Words names_with(Verdict verdict, const std::vector<cli::Case>& cases) {
  Words names;
  for (const cli::Case& x : cases) {
    if (x.ours.verdict == verdict) names.push_back(x.name);
  }
  return names;
}

}  // namespace

TEST_CASE("clgemm check has cases for the matrix units that a device has", "[cli][check]") {
  const auto cases = cases_on("Hopper", {"family wgmma"});
  CHECK(cases.size() == 6);
  CHECK(names_with(Verdict::skipped, cases).empty());
  CHECK(cases_on("Hopper", {"INT8-int32 family mma"}).size() == 2);

  clgemm::detail::DeviceInfo poor = test::made_up_devices().at("Hopper");
  poor.capabilities = {};
  poor.has_double = false;
  const auto lacking = cli::selected(cli::cases_for(poor), {"wgmma", "double"});
  CHECK(names_with(Verdict::skipped, lacking) ==
        Words{"gemm double 261x133x99 NN", "timed gemm double NN", "family wgmma"});
  CHECK(contains(lacking.back().ours.reason, "compute capability 9.0"));
}

TEST_CASE("the cases that the benchmark lacks do not pass on zeros", "[cli][check]") {
  const auto cases =
      cases_on("Hopper", {"im2col", "col2im", "gemv-batch", "axpy-batch", "omatcopy-quantized"});
  CHECK(cases.size() == cli::untimed_routines().size());
  for (const cli::Case& x : cases) {
    INFO(x.name);
    const cli::Problem problem = x.problem(0);
    cli::Workload workload(x.precision, {problem}, 1 << 21);
    workload.fill_inputs(problem);
    CHECK_FALSE(cli::result_check(workload, problem)());
  }
}

TEST_CASE("clgemm check sizes its timings by the first, and by the memory", "[cli][check]") {
  CHECK(names_with(Verdict::left_out, cases_on("Hopper", {"timed dot"})) ==
        Words{"timed gemm float small NN", "timed dot float"});
  clgemm::detail::DeviceInfo device;
  device.max_buffer_bytes = clgemm::Index{1} << 30;
  CHECK(cli::side_for(device, 1e-5) == 4096);
  CHECK(cli::side_for(device, 1e-3) == 1024);
  CHECK(cli::side_for(device, 10) == 128);
  device.max_buffer_bytes /= 8;
  CHECK(cli::side_for(device, 1e-5) == 2048);
}

TEST_CASE("clgemm check names what is wrong with its command line", "[cli][check]") {
  for (const Words& words : {Words{"check", "--seconds", "0"}, Words{"check", "--timeout", "nan"},
                             Words{"check", "--output", ""}}) {
    CHECK(
        contains(test::thrown<cli::UsageError>([&] { cli::parse_command_line(words); }), words[1]));
  }
  CHECK(test::thrown<cli::UsageError>([] {
          cases_on("Hopper", {"dot", "dot half"});
        }) == "--only: no case has the words 'dot half' in its name");
}

TEST_CASE("a report loses names, paths and serial numbers, and keeps the rest", "[cli][check]") {
  const cli::Personal personal = {{"ann", "desk-7", ""}, {"/home/Ann Lee", ""}};
  const std::vector<std::pair<std::string, std::string>> changes = {
      {"/tmp/comgr-1a/input.cl:3:9: error", "[path]:3:9: error"},
      {"in '/home/Ann Lee/.cache/a.cl' -I../b ~/c", "in '[path]' [path] [path]"},
      {R"(C:\Users\Lee\a.cl)", "C:[path]"},
      {"ann@desk-7 cannot plan", "[name]@[name] cannot plan"},
      {"GPU-5f3c2a1b9d8e7f60, 0a1b2c3d-1111-2222-3333-444455556666", "GPU[number], [number]"}};
  for (const auto& [before, after] : changes) CHECK(personal.removed_from(before) == after);
  for (const char* kept : {"kernels/gemm/direct.hpp:12: a / b // c", "Date: 10/01/21", "ANN=1"})
    CHECK(personal.removed_from(kept) == kept);
}

TEST_CASE("a report gives spills, speeds, and why Auto left the matrix units", "[cli][check]") {
  auto cases = cases_on("Hopper", {"timed gemm half"});
  REQUIRE(cases.size() == 2);
  const std::string log =
      "clgemm: built in 70 ms, private=16 spilled=9216: gemm_mma TILE_M=64\n"
      "clgemm: gemm goes on without mma: the self-test's product came out wrong from gemm_mma A=1\n"
      "clgemm: gemm half 1000x1000x1000 TN: GemmDirect tile_m=64\n";
  cases[1].ours = {Verdict::fell_back, cli::fallback_in(log), log, 1000, 0.01};
  cases[1].clblast = {Verdict::passed, "libclblast.so.1.6", "", 1000, 0.04};
  cases[0].ours = {Verdict::passed, "", "", 256, 0.001};
  cases[0].clblast = {Verdict::crashed, "a | b"};
  const std::string report = cli::markdown_report({{}, "Driver\t1.2\n"}, cases, {});
  INFO(report);
  for (const char* part :
       {"1 passed, 1 fell back.", "| Driver | 1.2 |",
        "| gemm goes on without mma: the self-test's product came out wrong from gemm_mma |",
        "| GFLOP/s | 200.0 | 50.0 | 4.00 |", "| 33.6 | crashed: a \\| b |",
        "| gemm_mma | timed gemm half TN | 16 | 9216 | 70 |",
        "timed gemm half TN\n  gemm half 1000x1000x1000 TN: GemmDirect tile_m=64\n```"})
    CHECK(contains(report, part));
}

TEST_CASE_METHOD(Checker, "clgemm check reports the device, verdicts, kernels and choices",
                 "[cli][check]") {
  CHECK(run(axpy_and_dot + " --only 'family reshaped NN'").status == 0);
  INFO(report);
  for (const char* part :
       {"Of the cases, 3 passed.", "| clgemm | " CLGEMM_VERSION_STRING " |", "| Extensions | ",
        "| axpy float 100003 | passed |", "| map_axpy | axpy float 100003 | ",
        "\n  gemm float 261x133x99 NN: GemmReshaped block_m="})
    CHECK(contains(report, part));
  CHECK_FALSE(contains(report, "What went wrong"));
  CHECK_FALSE(contains(report, "| axpy float 100003 |  |"));  // no private bytes
}

TEST_CASE_METHOD(Checker, "clgemm check gives a fault its verdict, and goes on", "[cli][check]") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"crash", "crashed | the driver crashed (Killed) |"},
      {"exit", "crashed | the driver ended its process |"},
      {"refusal", "failed | axpy: could not build map_axpy |"},
      {"wrong", "wrong | the result differs from the host's |"}};
  for (const auto& [fault, verdict] : faults) {
    CHECK(run(axpy_and_dot, fault).status == 1);
    INFO(report);
    CHECK(contains(report, "| axpy float 100003 | " + verdict));
    CHECK(contains(report, "\nclgemm: building map_axpy "));
    CHECK(contains(report, "| dot float 100003 | passed |"));
  }
}

TEST_CASE_METHOD(Checker, "clgemm check outlasts a compiler that hangs", "[cli][check]") {
  CHECK(run(axpy_and_dot + " --timeout 1", "hang", "kernel").status == 1);
  CHECK(contains(report, "| axpy float 100003 | hung | no answer for 1 s |"));
  CHECK(contains(report, "| dot float 100003 | hung |"));
}

TEST_CASE_METHOD(Checker, "clgemm check says why Auto fell back", "[cli][check]") {
  CHECK(run("--only 'gemv float 517x2309 T'", "refusal", "#define GENERAL 0").status == 1);
  INFO(report);
  CHECK(contains(report, " T | fell back | a kernel has failed: could not build gemv_tiles |"));
  CHECK(contains(report, "\n  gemv_general "));
}

TEST_CASE_METHOD(Checker, "clgemm check keeps a driver's personal words out of the report",
                 "[cli][check]") {
  const std::string before = "USER=ann CLGEMM_TUNING='" + folder.path +
                             "/tuning.txt' LAST_WORDS=\"ann on $(uname -n) lost " + folder.path +
                             "/a.cl!\"";
  CHECK(run("--only 'axpy float 100003'", "crash", "map_axpy", before).status == 1);
  INFO(report);
  CHECK(contains(report, "\n[name] on [name] lost [path]\nthe driver crashed"));
  CHECK_FALSE(contains(report, folder.path));
}

TEST_CASE_METHOD(Checker, "clgemm check saves what it has on Ctrl-C", "[cli][check]") {
  CHECK(run(axpy_and_dot + " --only nrm2", "interrupt", "reduce_dot").status == 130);
  CHECK(contains(report, "| axpy float 100003 | passed |"));
  CHECK(contains(report, "| dot float 100003 | unfinished | the check was interrupted |"));
  CHECK(contains(report, "| nrm2 float 100003 | left out | the check was interrupted |"));
}

TEST_CASE_METHOD(Checker, "clgemm check lists what it had no time for", "[cli][check]") {
  CHECK(run("--seconds 1e-9").status == 1);
  CHECK(contains(report, "| axpy float 100003 | left out | no time was left"));
  CHECK_FALSE(contains(report, "| passed |"));
}

TEST_CASE_METHOD(Checker, "clgemm check starts no case if it cannot write", "[cli][check]") {
  path = folder.path + "/missing/report.md";
  const test::Outcome outcome = run("");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "clgemm: cannot write " + path + ": No such file"));
  CHECK_FALSE(contains(outcome.errors, "Checking"));
}

TEST_CASE_METHOD(Checker, "all of clgemm check passes", "[cli][check][long]") {
  CHECK(run("--seconds 400 --timeout 150").status == 0);
  INFO(report);
  for (const char* part : {"| col2im float 3:19x17x5,stride=2 nhwc | passed |",
                           "| 256x256x256 NN | GFLOP/s | ", "| gemv_general | "})
    CHECK(contains(report, part));
  CHECK_FALSE(contains(report, "| left out |"));
}

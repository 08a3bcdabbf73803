// Whole programs, with the drop-in in place of their BLAS or in front of it.

#include <set>
#include <sstream>

#include "../support/catch.hpp"
#include "../support/process.hpp"

using test::beside_tests;
using test::contains;
using test::Outcome;

namespace {

const std::string client = beside_tests("blas_client");
const std::string plugin_client = beside_tests("blas_host") + " " + beside_tests("blas_plugin.so");

/// The loader cannot take a path with a space in LD_PRELOAD, so it finds those by name.
Outcome run_with(const std::string& blas_folder, const std::string& preload,
                 const std::string& line) {
  return test::run(
      "env -u CLGEMM_BLAS_THRESHOLD -u CLGEMM_BLAS_MEMORY CLGEMM_LOG=1"
      " ASAN_OPTIONS=verify_asan_link_order=0:$ASAN_OPTIONS LD_LIBRARY_PATH='" +
      blas_folder + ":" LIBRARY_FOLDER ":'" + beside_tests(".") +
      "\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\" LD_PRELOAD='blas_faults.so " + preload + "' " +
      line);
}

Outcome replacing(const std::string& line) { return run_with(LIBRARY_FOLDER "/clgemm", "", line); }
Outcome preloaded(const std::string& line) {
  return run_with(REFERENCE_FOLDER, "libclgemm_blas.so", line);
}

int count_of(const std::string& part, const std::string& whole) {
  int count = 0;
  for (auto at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1)) ++count;
  return count;
}

int calls_taken(const Outcome& outcome) { return count_of(": tiles ", outcome.errors); }

void check_prints(const Outcome& outcome, const std::string& output, int taken) {
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == output);
  CHECK(calls_taken(outcome) == taken);
}

void check_stops(const Outcome& outcome, const std::string& output, const std::string& cause) {
  INFO(outcome.errors);
  CHECK(outcome.status == 1);
  CHECK(outcome.output == output);
  CHECK(contains(outcome.errors, cause));
}

std::set<std::string> exports_of(const std::string& library) {
  std::istringstream lines(test::run("nm -D --defined-only '" + library + "'").output);
  std::set<std::string> names;
  for (std::string address, kind, name; lines >> address >> kind >> name;) names.insert(name);
  return names;
}

}  // namespace

TEST_CASE("It exports the reference's interface and gemmt, and nothing else", "[programs]") {
  std::set<std::string> expected;
  for (const std::string& name : exports_of(REFERENCE_FOLDER "/libblas.so.3")) {
    // These serve only the reference's own CBLAS.
    if (!contains(name, "sub_") && name != "CBLAS_CallFromC") expected.insert(name);
  }
  for (const std::string precision : {"s", "d", "c", "z"}) {
    for (const std::string& name : {precision + "gemmt", precision + "gemmtr"}) {
      expected.insert({name + "_", "cblas_" + name});
    }
  }
  CHECK(exports_of(LIBRARY_FOLDER "/libclgemm_blas.so") == expected);
}

TEST_CASE("As libblas.so.3 it takes every call", "[programs]") {
  check_prints(replacing(GENERATE(client, plugin_client) + " 1 20 dot"), "right\nright\nright\n",
               3);
}

TEST_CASE("Preloaded, it takes the calls from the threshold on", "[programs]") {
  const std::string program = GENERATE(client, plugin_client);
  const std::string right = "right\nright\nright\n";
  check_prints(preloaded(program + " 511 512 dot"), right, 1);
  check_prints(preloaded("CLGEMM_BLAS_THRESHOLD=20 " + program + " 19 20 dot"), right, 1);
  check_prints(preloaded("CLGEMM_BLAS_THRESHOLD=0 " + program + " 19 20 dot"), right, 3);
}

TEST_CASE("OpenCL starts only for a call that the device takes", "[programs]") {
  const std::string line = "FAULT=announces_start " + client;
  CHECK(replacing(line).errors.empty());
  CHECK(preloaded(line + " 20 dot").errors.empty());
  CHECK(contains(replacing(line + " dot").errors, "OpenCL starts"));
}

TEST_CASE("A bad argument reaches the handler that it would without the drop-in", "[programs]") {
  const std::string heard = "the plugin hears of DGEMV  8\nrefused\n";
  check_prints(replacing(plugin_client + " bad_fortran"), heard, 0);
  check_prints(preloaded(plugin_client + " bad_fortran"), heard, 0);
  check_prints(preloaded("CLGEMM_BLAS_THRESHOLD=0 " + plugin_client + " bad_fortran"), heard, 0);

  const Outcome alone = replacing(client + " bad_fortran bad_c");
  check_prints(alone, "refused\nrefused\n", 0);
  CHECK(alone.errors ==
        "clgemm: argument 8 of DGEMV is not valid\n"
        "clgemm: argument 14 of cblas_dgemm is not valid\n");
  CHECK(contains(preloaded(client + " bad_c").errors, "Parameter 14 to routine cblas_dgemm"));
}

TEST_CASE("Without a usable device it passes calls on, or stops and says why", "[programs]") {
  const auto [setting, cause] = GENERATE(table<std::string, std::string>(
      {{"FAULT=no_device", "no OpenCL device was found"},
       {"CLGEMM_DEVICE=abacus", "matches none of"},
       {"FAULT=no_build", "cblas_dgemm: gemm: "},
       {"FAULT=first_tile CLGEMM_BLAS_MEMORY=1M", "clWaitForEvents"}}));
  check_stops(replacing(setting + " " + client + " 20"), "", cause);

  const Outcome passed =
      preloaded(setting + " CLGEMM_LOG=0 CLGEMM_BLAS_THRESHOLD=0 " + client + " 20 20");
  check_prints(passed, "right\nright\n", 0);
  CHECK(contains(passed.errors, cause));
  CHECK(count_of("The BLAS behind takes", passed.errors) == 1);
}

TEST_CASE("A call that fails after it has written is not passed on", "[programs]") {
  check_stops(preloaded("FAULT=second_tile CLGEMM_BLAS_MEMORY=2K CLGEMM_BLAS_THRESHOLD=0 " +
                        client + " 20"),
              "", "A part of the result is written");
}

TEST_CASE("A fork can use the device only if its parent has not", "[programs]") {
  check_prints(replacing(client + " fork 20"), "child\nright\n", 1);
  check_prints(preloaded("CLGEMM_BLAS_THRESHOLD=0 " + client + " 20 fork 20"),
               "right\nchild\nright\n", 1);
  check_stops(replacing(client + " 20 fork 20"), "right\nchild\n",
              "forked after OpenCL had started");
}

TEST_CASE("A bad setting stops the program", "[programs]") {
  const std::string setting =
      GENERATE("THRESHOLD=-1", "THRESHOLD=big", "THRESHOLD=1K", "MEMORY=63", "MEMORY=1.5G",
               "MEMORY=2GB", "MEMORY=G", "MEMORY=99999999999999999999");
  const std::size_t equals = setting.find('=');
  check_stops(replacing("CLGEMM_BLAS_" + setting + " " + client + " dot"), "",
              setting.substr(0, equals) + ": \"" + setting.substr(equals + 1) + "\" is not valid");
}

TEST_CASE("PoCL shares the host's memory, so a kernel that fails may have written", "[pocl]") {
  const std::string line = "CLGEMM_DEVICE=Portable CLGEMM_BLAS_THRESHOLD=0 " + client + " 20";
  const Outcome shared = replacing(line);
  if (contains(shared.errors, "matches none of")) SKIP("PoCL is not installed");
  CHECK(contains(shared.errors, "tiles 1, bytes shared 6400, sent 0, fetched 0"));
  check_stops(preloaded("FAULT=first_tile " + line), "", "A part of the result is written");
}

TEST_CASE("It copies what a device cannot share, in tiles if need be", "[programs]") {
  const auto log_with = [](const std::string& settings) {
    const Outcome outcome = replacing(settings + " " + client + " 20");
    check_prints(outcome, "right\n", 1);
    return outcome.errors;
  };
  // A and B are one array.
  const std::string copied = "tiles 1, bytes shared 0, sent 6400, fetched 3200";
  CHECK(contains(log_with("CLGEMM_BLAS_MEMORY=1G"), copied));
  CHECK(contains(log_with("FAULT=discrete"), copied));
  CHECK(contains(log_with("FAULT=pretends_to_share"), copied));

  CHECK(contains(log_with("CLGEMM_BLAS_MEMORY=2400"), "tiles 8, bytes shared 0"));
  for (const std::string fault :
       {"small_memory", "small_buffers", "memory_is_taken CLGEMM_BLAS_MEMORY=1G"}) {
    CHECK_FALSE(contains(log_with("FAULT=" + fault), "tiles 1,"));
  }
}

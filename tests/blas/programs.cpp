// Whole programs, with the drop-in in place of their BLAS or in front of it.

#include "programs.hpp"

#include <regex>
#include <set>
#include <sstream>

using namespace test;

namespace {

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

TEST_CASE("It exports the reference's interface and a few more, in each naming", "[programs]") {
  std::set<std::string> plain = exports_of(REFERENCE_FOLDER "/libblas.so.3");
  for (const std::string precision : {"s", "d", "c", "z"}) {
    for (const char* name : {"gemmt", "gemmtr", "axpby"}) {
      plain.insert({precision + name + "_", "cblas_" + precision + name});
    }
    for (const char* name : {"potrf_", "posv_", "getrf_", "gesv_", "geqrf_"}) {
      plain.insert(precision + name);
    }
  }
  std::set<std::string> expected = plain;
  const std::regex helper(".*(xerbla|lsame|sub_$|RowMajorStrg|CallFromC).*");
  for (const std::string& name : plain) {
    if (std::regex_match(name, helper)) continue;
    expected.insert({name + "64_", "scipy_" + name, "scipy_" + name + "64_"});
    if (name.back() != '_') expected.insert(name + "_64");
  }
  CHECK(exports_of(LIBRARY_FOLDER "/libclgemm_blas.so") == expected);
}

TEST_CASE("The device takes the calls from the threshold on", "[programs]") {
  const std::string program = GENERATE(client, plugin_client);
  const std::string right = "right\nright\nright\n";
  check_prints(preloaded("CLGEMM_BLAS_THRESHOLD= " + program + " 1000 511 512 dot"),
               right + "right\n", 2);
  check_prints(replacing("CLGEMM_BLAS_THRESHOLD= " + program + " 63 64 dot"), right, 1);
  for (const auto run_it : {replacing, preloaded}) {
    check_prints(run_it("CLGEMM_BLAS_THRESHOLD=20 " + program + " 19 20 dot"), right, 1);
    check_prints(run_it("CLGEMM_BLAS_THRESHOLD=0 " + program + " 1 20 dot"), right, 3);
  }
}

TEST_CASE("By default the device takes calls only while it is the faster", "[programs]") {
  const auto taken = [](const std::string& times, const std::string& steps) {
    const Outcome outcome =
        preloaded("CLGEMM_BLAS_THRESHOLD= " + times + " " + client + " 1000" + steps);
    INFO(outcome.errors);
    CHECK(outcome.status == 0);
    CHECK_FALSE(contains(outcome.output, "wrong"));
    return std::max(calls_on_device(outcome) - 1, 0);  // without the first, which starts OpenCL
  };
  const auto calls = [](int count) {
    std::string steps;
    for (int i = 0; i < count; ++i) steps += " 512";
    return steps;
  };
  CHECK(taken("DEVICE_SECONDS=3", calls(2)) == 0);
  CHECK(taken("DEVICE_SECONDS=0.9", calls(2)) == 0);
  CHECK(taken("DEVICE_SECONDS=3 CLGEMM_BLAS_THRESHOLD=512", calls(2)) == 2);
  // One slow call is forgiven. After two, the host takes the rest, unless it is slower still.
  CHECK(taken("", " 512 DEVICE_SECONDS=3 512 DEVICE_SECONDS=0.1" + calls(3)) == 5);
  CHECK(taken("", " 512 DEVICE_SECONDS=3" + calls(5)) == 3);
  CHECK(taken("", " 512 DEVICE_SECONDS=3 HOST_SECONDS=4" + calls(6)) > 3);
  // A host that was only busy at first gets its turn, once the device has worked 50 times as long.
  CHECK(taken("DEVICE_SECONDS=0.55", " 512 HOST_SECONDS=0.2" + calls(94)) == 91);
  // So does one that the device only just beats.
  CHECK(taken("DEVICE_SECONDS=0.75", " 512 DEVICE_SECONDS=0.9" + calls(4)) == 3);
  // A slow spell may use up what the device has gained: the mean passes 0.8 with the third call.
  CHECK(taken("", calls(4) + " DEVICE_SECONDS=2" + calls(4)) == 7);
  // Two slow calls end within 0.15 s of the timing, and do not count.
  CHECK(taken("DEVICE_SECONDS=0.001 HOST_SECONDS=0.01", " 512 DEVICE_SECONDS=0.04" + calls(6)) ==
        5);
}

TEST_CASE("The first products speak for a host that is busy when it is timed", "[programs]") {
  const auto taken_after = [](const std::string& first_seconds) {
    return calls_on_device(preloaded("CLGEMM_BLAS_THRESHOLD= HOST_SECONDS=" + first_seconds + " " +
                                     client + " 512 HOST_SECONDS=1 1000 512"));
  };
  CHECK(taken_after("1") == 2);
  CHECK(taken_after("0.01") == 0);
}

TEST_CASE("A device that only its copies hold back takes larger calls", "[programs]") {
  // The sides are level at order 512, and too slow for the next order to be timed.
  const std::string level = "CLGEMM_BLAS_THRESHOLD= DEVICE_SECONDS=100 HOST_SECONDS=100 ";
  const std::string steps = " " + client + " 1000 512";
  check_prints(preloaded(level + "KERNEL_SECONDS=10" + steps), "right\nright\n", 1);
  check_prints(preloaded(level + "KERNEL_SECONDS=60" + steps), "right\nright\n", 0);
}

TEST_CASE("The log ends with the count of calls taken, or with why there were none", "[programs]") {
  const auto [line, summary] = GENERATE(table<std::string, std::string>(
      {{client + " 20 dot", "blas_client: the device took 2 calls\n"},
       {client + " 20 fork", "took 0 calls"},
       {client, "0 calls, because none came here"},
       {"CLGEMM_BLAS_THRESHOLD= " + client + " 20 dot",
        "0 calls, because all that came here were of level 1 or 2"},
       {"CLGEMM_BLAS_THRESHOLD= DEVICE_SECONDS=3 " + client + " 1000",
        "0 calls, because the device was not"},
       {"CLGEMM_BLAS_THRESHOLD= " + client + " 512", "0 calls, because the large calls so far"},
       {"FAULT=no_device " + client + " 20", "0 calls, because it failed"},
       {client + " start_opencl fork 20", "0 calls, because this process was forked"}}));
  const std::string log = preloaded(line).errors;
  INFO(log);
  CHECK(contains(log, summary));
  CHECK_FALSE(contains(preloaded("CLGEMM_LOG=0 " + line).errors, "the device took"));
}

TEST_CASE("OpenCL starts only for a call that the device takes", "[programs]") {
  const std::string line = "FAULT=announces_start CLGEMM_BLAS_THRESHOLD= CLGEMM_LOG=0 " + client;
  CHECK(replacing(line + " 20 dot").errors.empty());
  CHECK(preloaded(line + " 64 512 dot").errors.empty());
  CHECK(contains(replacing(line + " 64").errors, "OpenCL starts"));
}

TEST_CASE("A bad argument reaches the handler that it would without the drop-in", "[programs]") {
  const std::string heard = "the plugin hears of SGEMV  8\nrefused\n";
  check_prints(replacing(plugin_client + " bad_fortran"), heard, 0);
  check_prints(preloaded(plugin_client + " bad_fortran"), heard, 0);
  check_prints(preloaded("CLGEMM_BLAS_THRESHOLD= " + plugin_client + " bad_fortran"), heard, 0);

  const Outcome alone = replacing("CLGEMM_LOG=0 " + client + " bad_fortran bad_c");
  check_prints(alone, "refused\nrefused\n", 0);
  CHECK(alone.errors ==
        "clgemm: argument 8 of SGEMV is not valid\n"
        "clgemm: argument 14 of cblas_sgemm is not valid\n");
  CHECK(contains(preloaded("CLGEMM_BLAS_THRESHOLD= " + client + " bad_c").errors,
                 "Parameter 14 to routine cblas_sgemm"));
}

TEST_CASE("Without a usable device it says why, once, and computes on the host", "[programs]") {
  const auto [setting, cause] = GENERATE(table<std::string, std::string>(
      {{"FAULT=no_device", "no OpenCL device was found"},
       {"CLGEMM_DEVICE=abacus", "matches none of"},
       {"FAULT=no_build", "cblas_sgemm: gemm: "},
       {"FAULT=first_tile CLGEMM_BLAS_MEMORY=1M", "clWaitForEvents"}}));
  const std::string line = setting + " CLGEMM_LOG=0 " + client + " 20 20";
  for (const auto& [outcome, heir] : {std::pair{replacing(line), "The host's loops take"},
                                      std::pair{preloaded(line), "The BLAS behind takes"}}) {
    check_prints(outcome, "right\nright\n");
    CHECK(contains(outcome.errors, cause));
    CHECK(count_of(heir, outcome.errors) == 1);
  }
}

TEST_CASE("A call that fails after it has written is not passed on", "[programs]") {
  check_stops(preloaded("FAULT=second_tile CLGEMM_BLAS_MEMORY=1K " + client + " 20"), "",
              "A part of the result is written");
}

TEST_CASE("A solve that fails after its factors starts again from the matrix", "[programs]") {
  const Outcome outcome = preloaded("FAULT=refusal FAULT_IN='void laswp(' " + client + " solve");
  check_prints(outcome, "right\n", 0);
  CHECK(contains(outcome.errors, "sgesv_: getrs: "));
}

TEST_CASE("A product in panels survives the failure of any one allocation", "[programs]") {
  const std::string fault = "FAULT=buffer_" + std::to_string(GENERATE(range(1, 17)));
  check_prints(replacing(fault + " CLGEMM_BLAS_MEMORY=1M " + client + " wide"), "right\n", 1);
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
  const std::string line = "CLGEMM_DEVICE=Portable " + client + " 20";
  const Outcome shared = replacing(line);
  if (contains(shared.errors, "matches none of")) SKIP("PoCL is not installed");
  CHECK(contains(shared.errors, "tiles 1, bytes shared 3200, sent 0, fetched 0"));
  check_stops(preloaded("FAULT=first_tile " + line), "", "A part of the result is written");
}

TEST_CASE("It copies what a device cannot share, in tiles if need be", "[programs]") {
  const auto log_with = [](const std::string& settings) {
    const Outcome outcome = replacing(settings + " " + client + " 20");
    check_prints(outcome, "right\n", 1);
    return outcome.errors;
  };
  // A and B are one array.
  const std::string copied = "tiles 1, bytes shared 0, sent 3200, fetched 1600";
  CHECK(contains(log_with("CLGEMM_BLAS_MEMORY=1G"), copied));
  CHECK(contains(log_with("FAULT=discrete"), copied));
  CHECK(contains(log_with("FAULT=pretends_to_share"), copied));

  CHECK(contains(log_with("CLGEMM_BLAS_MEMORY=1200"), "tiles 8, bytes shared 0"));
  for (const std::string fault :
       {"small_memory", "small_buffers", "memory_is_taken CLGEMM_BLAS_MEMORY=1G"}) {
    CHECK_FALSE(contains(log_with("FAULT=" + fault), "tiles 1,"));
  }
}

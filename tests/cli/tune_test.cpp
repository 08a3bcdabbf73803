// clgemm tune, as a user runs it, on a driver that misbehaves.

#include <clgemm/tuning/store.hpp>
#include <cli/command_line.hpp>

#include "../support/catch.hpp"
#include "../support/folder.hpp"
#include "../support/made_up.hpp"
#include "../support/process.hpp"

using cli::Words;
using test::contains;

namespace {

// What their sources hold, in a search without presets.
const std::string first_candidate = "GROUP_SIZE 64";
const std::string second_candidate = "GROUP_SIZE 64\n#define WORK_PER_ITEM 4";

struct Tuner {
  test::Outcome tune(const std::string& arguments, const std::string& fault = "",
                     const std::string& fault_in = first_candidate) const {
    return test::run("ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" CLGEMM_TUNING='" +
                     path + "' FAULT=" + fault + " FAULT_IN='" + fault_in +
                     "' LD_PRELOAD=" + test::beside_tests("faulty_driver.so") + " " +
                     test::beside_tests("clgemm") + " tune axpy --no-presets " + arguments);
  }

  test::TemporaryFolder folder;
  std::string path = folder.path + "/tuning.txt";
};

cli::TuneOptions tune_options(Words words) {
  words.insert(words.begin(), "tune");
  return std::get<cli::TuneOptions>(cli::parse_command_line(words));
}

Words cases_of(const Words& words) {
  Words names;
  for (const auto& tuning_case : tune_options(words).cases(test::made_up_devices().at("Hopper")))
    names.push_back(name_of(tuning_case.call));
  return names;
}

}  // namespace

TEST_CASE("clgemm tune takes routines, precisions and shapes", "[cli][tuning]") {
  CHECK(cases_of({}).size() == 19);
  CHECK(tune_options({}).search.seconds == 300);
  CHECK(cases_of({"gemm", "--precision", "float", "--shape", "150x170x130"}) ==
        Words{"gemm float NN 150x170x130"});
  CHECK(cases_of({"--shape", "8:64", "--trans", "TN", "--precision", "half,tf32"}) ==
        Words{"gemm half TN 8:64x64x64", "gemm tf32 TN 8:64x64x64"});
  CHECK(cases_of({"gemv,ger", "--shape", "3x4", "--trans", "T"}) ==
        Words{"gemv float T 3x4", "ger float 4x3"});
  CHECK(cases_of({"gemm,gemv,axpy", "--shape", "4", "--trans", "NT,T"}) ==
        Words{"gemm float NT 4x4x4", "gemv float T 4x4", "axpy float 4"});

  const test::TemporaryFolder folder;
  const std::string list = folder.path + "/shapes.csv";
  test::write_file(list, "\xEF\xBB\xBF\"K\";N;M;Trans_B\r\n;;;\r\n3,00;\"2\";1.0;t\r\n");
  CHECK(cases_of({"--shapes", list}) == Words{"gemm float NT 1x2x3"});
  test::write_file(list, "m;n;k\n1.000;2;3\n");
  CHECK(contains(test::thrown<std::runtime_error>([&] {
                   cases_of({"--shapes", list});
                 }),
                 "line 2: m is '1.000'"));
}

TEST_CASE("clgemm tune names what is wrong with its command line", "[cli][tuning]") {
  const std::vector<std::pair<Words, std::string>> faults = {
      {{"trsm"}, "trsm"},
      {{"ger", "--precision", "tf32"}, "ger has no tf32"},
      {{"--seconds", "0"}, "--seconds"},
      {{"--trans", "NT"}, "--trans goes with --shape"},
      {{"gemv", "--shapes", "a.csv"}, "--shapes is only for gemm"},
      {{"--output", ""}, "the name is empty"},
      {{"--emit-struct", "--output", "a.txt"}, "--output excludes --emit-struct"},
      {{"--rounds", "3"}, "--rounds"}};
  for (const auto& fault : faults) {
    const std::string message = test::thrown<cli::UsageError>([&] { cases_of(fault.first); });
    INFO(message);
    CHECK(contains(message, fault.second));
  }
}

TEST_CASE_METHOD(Tuner, "clgemm tune outlives a candidate that goes wrong", "[cli][tuning]") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"crash", "the driver crashed (Killed)"},
      {"exit", "the driver ended its process"},
      {"refusal", "build"},
      {"wrong", "a wrong result for axpy float 300007"}};
  for (const auto& [fault, report] : faults) {
    const test::Outcome outcome = tune("--shape 100 --shape 200", fault);
    INFO(fault << "\n" << outcome.output << outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(contains(outcome.errors.substr(outcome.errors.find("[2/2]")), report));
    CHECK(contains(outcome.output, "no candidate works\nNothing to save"));
    CHECK(folder.files().empty());
  }
}

TEST_CASE_METHOD(Tuner, "clgemm tune ends though the compiler hangs", "[cli][tuning]") {
  const test::Outcome outcome = tune("--shape 100 --seconds 2", "hang");
  INFO(outcome.output << outcome.errors);
  CHECK(contains(outcome.errors, " s without an answer"));
  CHECK(contains(outcome.output, "Nothing to save"));
}

TEST_CASE_METHOD(Tuner, "clgemm tune saves what it has on Ctrl-C", "[cli][tuning]") {
  const std::string heading =
      "clgemm tuning 1\n[" + clgemm::detail::title_of(test::device()()) + "]\n";
  test::write_file(path, heading + "axpy float: Level1 group_size=3\n");
  const test::Outcome outcome = tune("--shape 100 --shape 200", "interrupt", second_candidate);
  INFO(outcome.output << outcome.errors);
  CHECK(outcome.status == 130);
  CHECK(contains(outcome.output, "faster\n"));
  CHECK(contains(outcome.output, "not reached\nSaved 1 entry in " + path));
  CHECK(contains(test::contents_of(path), "group_size=3\naxpy float n=100: Level1 group_size=64 "));
}

TEST_CASE_METHOD(Tuner, "clgemm tune --emit-struct prints only C++", "[cli][tuning]") {
  const test::Outcome outcome = tune("--shape 100 --emit-struct", "interrupt", second_candidate);
  INFO(outcome.output << outcome.errors);
  CHECK(outcome.output.rfind("// axpy float 100 on ", 0) == 0);
  CHECK(contains(outcome.output, "\nstruct TunedAxpyFloat100 : clgemm::params::Level1 {\n"));
  CHECK(folder.files().empty());
}

#pragma once

#include <string>

#include "folder.hpp"

namespace test {

struct Outcome {
  int status;  // not zero after a crash either
  std::string output;
  std::string errors;
};

/// The quoted path of a file in the folder of this executable.
std::string beside_tests(const std::string& name);

/// Runs a line in the shell.
Outcome run(const std::string& command);

/// Runs the hidden test with that tag in a new process, for settings that are read only at start.
Outcome run_child(const std::string& environment, const std::string& tag);

}  // namespace test

/// The calling test passes, fails or is skipped as the child is.
#define PASS_AS_CHILD(environment, tag)                               \
  do {                                                                \
    const test::Outcome child = test::run_child(environment, tag);    \
    if (test::contains(child.output, "SKIPPED:")) SKIP(child.output); \
    INFO(child.output << child.errors);                               \
    CHECK(child.status == 0);                                         \
    CHECK(test::contains(child.output, "All tests passed"));          \
  } while (false)

/// The same under Oclgrind, which must log no complaint.
#define PASS_UNDER_OCLGRIND(tag)                                                                \
  do {                                                                                          \
    if (test::run("oclgrind --version").status != 0) SKIP("Oclgrind is not installed");         \
    const test::TemporaryFolder folder;                                                         \
    const std::string log = folder.path + "/log";                                               \
    PASS_AS_CHILD("CLGEMM_DEVICE= oclgrind --check-api --data-races --log '" + log + "'", tag); \
    CHECK(test::contents_of(log).empty());                                                      \
  } while (false)

#pragma once

// Runs the client with the drop-in in place of its BLAS, or in front of it.

#include "../support/catch.hpp"
#include "../support/process.hpp"

namespace test {

inline const std::string client = beside_tests("blas_client");
inline const std::string plugin_client =
    beside_tests("blas_host") + " " + beside_tests("blas_plugin.so");

/// The loader cannot take a path with a space in LD_PRELOAD, so it finds those by name. The
/// threshold is 0 unless the line sets it; empty, it has its default. The device seems the faster.
inline Outcome run_with(const std::string& blas_folder, const std::string& preload,
                        const std::string& line) {
  return run(
      "timeout -s KILL 200 env -u CLGEMM_BLAS_MEMORY CLGEMM_BLAS_THRESHOLD=0 CLGEMM_LOG=1"
      " DEVICE_SECONDS=0.1 HOST_SECONDS=1"
      " ASAN_OPTIONS=verify_asan_link_order=0:$ASAN_OPTIONS LD_LIBRARY_PATH='" +
      blas_folder + ":" LIBRARY_FOLDER ":'" + beside_tests(".") +
      "\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\" LD_PRELOAD='faulty_driver.so " + preload + "' " +
      line);
}

inline Outcome replacing(const std::string& line) {
  return run_with(LIBRARY_FOLDER "/clgemm", "", line);
}

inline Outcome preloaded(const std::string& line) {
  return run_with(REFERENCE_FOLDER, "libclgemm_blas.so", line);
}

inline int count_of(const std::string& part, const std::string& whole) {
  int count = 0;
  for (auto at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1)) ++count;
  return count;
}

inline int calls_on_device(const Outcome& outcome) { return count_of(": tiles ", outcome.errors); }

inline void check_prints(const Outcome& outcome, const std::string& output) {
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == output);
}

inline void check_prints(const Outcome& outcome, const std::string& output, int on_device) {
  check_prints(outcome, output);
  INFO(outcome.errors);
  CHECK(calls_on_device(outcome) == on_device);
}

}  // namespace test

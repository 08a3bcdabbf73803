#pragma once

#include <clgemm/core/opencl.hpp>
#include <map>
#include <set>
#include <string>

namespace test {

/// While one exists, it keeps the books of one thread's OpenCL calls, and can make them fail. It
/// lies between the program and the loader, beneath any `Spy`. A source is compiled only once
/// meanwhile, so that a cold start can be repeated quickly.
struct Ledger {
  Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  /// Every call counts but those that retain and release, whose failure the bindings ignore.
  long calls = 0;
  long first_to_fail = 0;
  long last_to_fail = 0;
  cl_int failure = CL_OUT_OF_RESOURCES;
  std::string failed_function;

  int launches = 0;

  /// References taken less those given back, for each object where that is not zero.
  std::map<const void*, int> references;

  std::map<std::pair<cl_context, std::string>, cl_program> programs;
  std::set<cl_program> built;
};

}  // namespace test

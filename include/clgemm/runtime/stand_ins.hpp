#pragma once

// PoCL compiles a kernel's machine code only when it first runs on a grid of that kind, and a
// binary that is fetched before then lacks that code. Running it on stand-ins brings the moment
// forward.

#include <cstddef>

#include "argument.hpp"
#include "member_table.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// A launch's arguments, with a new buffer of the same size for each of the caller's. Their
/// contents are undefined, so the one buffer that decides addresses, a `MemberTable`'s, stays.
class StandIns {
 public:
  StandIns(cl_context context, const Arguments& real) : StandIns() {
    for (const Argument& argument : real) {
      cl_mem buffer = argument.buffer();
      if (buffer == nullptr || info<cl_mem_flags>(buffer, CL_MEM_FLAGS) == MemberTable::flags) {
        arguments_.add() = argument;
        continue;
      }
      cl_int status = CL_SUCCESS;
      buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, info<std::size_t>(buffer, CL_MEM_SIZE),
                              nullptr, &status);
      check(status, "clCreateBuffer");
      arguments_.add() = owned_.add() = buffer;
    }
  }

  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;
  ~StandIns() {
    for (const Argument& argument : owned_) clReleaseMemObject(argument.buffer());
  }

  const Arguments& arguments() const { return arguments_; }

 private:
  StandIns() = default;  // once it has run, a failure still releases the buffers

  Arguments arguments_;
  Arguments owned_;
};

}  // namespace clgemm::detail

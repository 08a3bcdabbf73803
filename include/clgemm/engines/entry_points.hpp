#pragma once

// What problems.hpp declares. With separate compilation only implementation.hpp includes this, so
// that no other file instantiates an engine.

#include <cstddef>
#include <string>

#include "execute.hpp"

namespace clgemm::detail {

template <class Problem>
cl_event Engine<Problem>::enqueue(const Call& call, Problem problem) {
  return naming_errors(call.routine, [&] {
    check(call.handle, problem);
    return released(launch_checked(call, problem));
  });
}

template <class Problem>
std::size_t Engine<Problem>::scratch_bytes(const Call& call, Problem problem) {
  return naming_errors(call.routine, [&] {
    check(call.handle, problem);
    const Execution execution = planned(call, problem);
    execution.check_possible();
    return static_cast<std::size_t>(execution.scratch_bytes());
  });
}

template <class Problem>
std::string Engine<Problem>::source(const Call& call, const Problem& problem) {
  return naming_errors(call.routine,
                       [&] { return planned(call, problem).main_kernel().recipe.source(); });
}

}  // namespace clgemm::detail
